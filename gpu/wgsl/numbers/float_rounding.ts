/** Rounding `f64` to whole numbers, and division with a remainder. */
export const FLOAT_ROUNDING: string = /* wgsl */ `
// The bits below the units place of a number whose magnitude is at least 1.
fn f64_fraction_mask(a: vec2u) -> vec2u {
  let whole_bits = clamp(f64_biased_exponent(a), 1023u, 1075u) - 1023u;
  return u64_shr(vec2u(0xffffffffu, 0xfffffu), whole_bits);
}

// Adds to the fraction, whose carry may reach the exponent, and then drops it. A magnitude below 1
// has no units place, and becomes 1 or 0 as small_rises says.
fn f64_drop_fraction(a: vec2u, increment: vec2u, small_rises: bool) -> vec2u {
  let small = f64_neg_if(select(vec2u(), F64_ONE, small_rises), i64_is_negative(a));
  let large = u64_add(a, increment) & ~f64_fraction_mask(a);
  return select(large, small, f64_biased_exponent(a) < 1023u);
}

fn f64_floor(a: vec2u) -> vec2u {
  let away = i64_is_negative(a) & !f64_is_zero(a);
  return f64_drop_fraction(a, select(vec2u(), f64_fraction_mask(a), away), away);
}

fn f64_ceil(a: vec2u) -> vec2u {
  return f64_neg(f64_floor(f64_neg(a)));
}

// Takes halves away from zero.
fn f64_round(a: vec2u) -> vec2u {
  let mask = f64_fraction_mask(a);
  return f64_drop_fraction(a, mask ^ u64_shr(mask, 1u), f64_biased_exponent(a) == 1022u);
}

// JavaScript's a % b, which is exact.
fn f64_remainder(a: vec2u, b: vec2u) -> vec2u {
  if (!f64_is_finite(a) | f64_is_nan(b) | f64_is_zero(b)) {
    return F64_NAN;
  }
  if (u64_lt(f64_abs(a), f64_abs(b))) {
    return a;
  }
  let x = f64_normal_parts(a);
  let y = f64_normal_parts(b);
  // Halving loses nothing, and starts the remainder below the divisor.
  var rest = u64_shr(x.mantissa, 1u);
  for (var gap = x.exponent + 1 - y.exponent; gap > 0; gap -= 32) {
    let shifted = wide_shl(vec4u(rest, 0u, 0u), u32(min(gap, 32)));
    rest = divide_step(shifted.yz, shifted.x, y.mantissa).remainder;
  }
  return f64_from_parts(FloatParts(x.negative, rest, y.exponent));
}

// The result has the divisor's sign, or is +0.
fn f64_mod(a: vec2u, b: vec2u) -> vec2u {
  let rest = f64_remainder(a, b);
  return select(select(rest, f64_add(rest, b), i64_is_negative(rest ^ b)), vec2u(), f64_is_zero(rest));
}

fn f64_int_div(a: vec2u, b: vec2u) -> vec2u {
  let quotient = f64_div(a, b);
  if (!f64_is_finite(b) | (f64_biased_exponent(quotient) >= 1075u)) {
    return f64_floor(quotient);
  }
  let whole = f64_round(f64_div(f64_sub(a, f64_mod(a, b)), b));
  return select(whole, vec2u(), f64_is_zero(whole));
}
`;
