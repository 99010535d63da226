/**
 * The fewest digits that tell a float from its neighbours, by Giulietti's Schubfach method: the
 * value and the ends of its rounding interval are scaled by a power of ten known to 128 bits, and
 * rounded to odd, which keeps every comparison with an even number exact.
 */

const LEAST_POWER = -292, GREATEST_POWER = 324;

let powers: Uint32Array | undefined;

/** The leading 128 bits of each power of ten, rounded up, which a kernel binds as `powers`. */
export function powersOfTen(): Uint32Array {
  if (powers !== undefined) return powers;
  const halves = new BigUint64Array(2 * (GREATEST_POWER - LEAST_POWER + 1));
  for (let power = LEAST_POWER; power <= GREATEST_POWER; power++) {
    const shift = BigInt(127 - (power * 1741647 >> 19)), ten = 10n ** BigInt(Math.abs(power));
    const bits = power < 0 ? (1n << shift) / ten + 1n : -(-ten << shift);
    halves.set([bits, bits >> 64n], 2 * (power - LEAST_POWER));
  }
  return powers = new Uint32Array(halves.buffer);
}

export const SHORTEST: string = /* wgsl */ `
// The number digits * 10^exponent.
struct Decimal { digits: vec2u, exponent: i32 }

// value * 2^twos / 10^tens, rounded to odd.
fn scaled_to_odd(value: vec2u, twos: i32, tens: i32) -> vec2u {
  let shift = twos + ((-tens * 1741647) >> 19u) + 1;
  let product = wide_mul_high(powers[${-LEAST_POWER} - tens], u64_shl(value, u32(max(shift, 0))));
  let odd = vec2u(product.z | u32(product.y != 0u || product.x > 1u), product.w);
  return u64_shr_sticky(odd, u32(max(-shift, 0)));
}

// For a positive finite f64. Of equally short decimals it is the nearest, as in JavaScript.
fn shortest_f64(bits: vec2u) -> Decimal {
  let biased = bits.y >> 20u;
  let fraction = vec2u(bits.x, bits.y & 0xfffffu);
  let twos = i32(max(biased, 1u)) - 1075;
  let narrow_below = u64_is_zero(fraction) && biased > 1u;
  let tens = (twos * 1262611 - select(0, 524031, narrow_below)) >> 22u;
  // All in quarters. A tie rounds to the even neighbour, so an odd one has no claim to it.
  let quarters = u64_shl(fraction | vec2u(0u, u32(biased > 0u) << 20u), 2u);
  let odd = vec2u(bits.x & 1u, 0u);
  let below = u64_sub(quarters, vec2u(2u - u32(narrow_below), 0u));
  let least = u64_add(scaled_to_odd(below, twos, tens), odd);
  let most = u64_sub(scaled_to_odd(u64_add(quarters, vec2u(2u, 0u)), twos, tens), odd);
  let value = scaled_to_odd(quarters, twos, tens);
  let whole = u64_shr(value, 2u);

  let split = u64_div_mod(value, vec2u(40u, 0u));
  let round = u64_sub(value, split.zw);
  let round_below = !u64_lt(round, least);
  let round_above = !u64_lt(most, u64_add(round, vec2u(40u, 0u)));
  if (!u64_is_zero(split.xy) && round_below != round_above) {
    return Decimal(u64_add(split.xy, vec2u(u32(round_above), 0u)), tens + 1);
  }
  let down = u64_shl(whole, 2u);
  let fits_above = !u64_lt(most, u64_add(down, vec2u(4u, 0u)));
  let nearer_above = (value.x & 3u) + (whole.x & 1u) > 2u;
  let up = select(nearer_above, fits_above, u64_lt(down, least) == fits_above);
  return Decimal(u64_add(whole, vec2u(u32(up), 0u)), tens);
}

// Half the gap between doubles round a number of up to 56 bits, or 1.
fn half_f64_gap(value: vec2u) -> vec2u {
  return vec2u(1u << (10u - min(u64_leading_zeros(value), 10u)), 0u);
}

// For a positive finite f32: the value rounded half up to the fewest digits that read back as it,
// both directly and by way of an f64.
fn shortest_f32(bits: u32) -> Decimal {
  let biased = bits >> 23u;
  let mantissa = (bits & 0x7fffffu) | (u32(biased > 0u) << 23u);
  let twos = i32(max(biased, 1u)) - 150;
  let tens = ((twos * 1262611) >> 22u) - 1;
  let spare = countLeadingZeros(mantissa) - 8u;
  let wide = u64_shl(vec2u(0u, mantissa), spare);
  let half = u64_shl(vec2u(1u << 31u, 0u), spare);
  var below = u64_sub(wide, u64_shr(half, u32(mantissa == 0x800000u && biased > 1u)));
  var above = u64_add(wide, half);
  let odd = vec2u(bits & 1u, 0u);
  if (odd.x == 1u) {
    // What is this near a tie becomes the tie as an f64, and then the even neighbour.
    below = u64_add(below, half_f64_gap(below));
    above = u64_sub(above, half_f64_gap(above));
  }
  let to_quarters = twos - 30 - i32(spare);
  let least = u64_add(scaled_to_odd(below, to_quarters, tens), odd);
  let most = u64_sub(scaled_to_odd(above, to_quarters, tens), odd);
  let halves = u64_shr(scaled_to_odd(wide, to_quarters, tens), 1u).x;
  var digits = (halves + 1u) / 2u;
  for (var unit = 1u; unit <= halves / 20u;) {
    unit *= 10u;
    let rounded = (halves / unit + 1u) / 2u * unit;
    let quarters = u64_shl(vec2u(rounded, 0u), 2u);
    if (!u64_lt(quarters, least) && !u64_lt(most, quarters)) { digits = rounded; }
  }
  return Decimal(vec2u(digits, 0u), tens);
}
`;
