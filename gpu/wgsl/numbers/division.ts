/**
 * Long division and square roots without loops. A divisor is normalised when its top bit is set; a
 * digit guessed from its top digit is then at most 2 too large (Knuth, TAOCP 4.3.1).
 */
export const DIVISION: string = /* wgsl */ `
// Divides upper * 2^16 + digit by a normalised divisor above upper. Gives (quotient, remainder).
fn divide_half_word(upper: u32, digit: u32, divisor: u32) -> vec2u {
  let top = divisor >> 16u;
  let guess = min(upper / top, 0xffffu);
  let rest = upper - guess * top;
  let have = (rest << 16u) | digit;
  let owed = guess * (divisor & 0xffffu);
  let over = (rest <= 0xffffu) & (owed > have);
  let excess = u32(over) + u32(over & (owed - have > divisor));
  return vec2u(guess - excess, have - owed + excess * divisor);
}

// Divides by a normalised word above the dividend's high word.
fn divide_by_word(dividend: vec2u, divisor: u32) -> u32 {
  let high = divide_half_word(dividend.y, dividend.x >> 16u, divisor);
  return (high.x << 16u) | divide_half_word(high.y, dividend.x & 0xffffu, divisor).x;
}

struct QuotientWord {
  quotient: u32,
  remainder: vec2u,
}

// Divides upper * 2^32 + word by a normalised divisor above upper.
fn divide_step(upper: vec2u, word: u32, divisor: vec2u) -> QuotientWord {
  let guess = select(divide_by_word(upper, divisor.y), 0xffffffffu, upper.y >= divisor.y);
  let rest = u64_sub(upper, u32_mul_wide(guess, divisor.y));
  let have = vec2u(word, rest.x);
  let owed = u32_mul_wide(guess, divisor.x);
  let once = (rest.y == 0u) & u64_lt(have, owed);
  let twice = once & u64_lt(divisor, u64_sub(owed, have));
  let refund = u64_add(select(vec2u(), divisor, once), select(vec2u(), divisor, twice));
  return QuotientWord(guess - u32(once) - u32(twice), u64_add(u64_sub(have, owed), refund));
}

// Divides by a normalised divisor above the dividend's high half. Gives (quotient, remainder).
fn divide_wide(dividend: vec4u, divisor: vec2u) -> vec4u {
  let high = divide_step(dividend.zw, dividend.y, divisor);
  let low = divide_step(high.remainder, dividend.x, divisor);
  return vec4u(low.quotient, high.quotient, low.remainder);
}

// Gives (quotient, remainder).
fn u64_div_mod(a: vec2u, b: vec2u) -> vec4u {
  let shift = u64_leading_zeros(b) & 63u;
  let result = divide_wide(wide_shl(vec4u(a, 0u, 0u), shift), u64_shl(b, shift));
  return vec4u(result.xy, u64_shr(result.zw, shift));
}

fn u64_div(a: vec2u, b: vec2u) -> vec2u {
  return u64_div_mod(a, b).xy;
}

fn u64_mod(a: vec2u, b: vec2u) -> vec2u {
  return u64_div_mod(a, b).zw;
}

// The root of a * 2^64 for a >= 2^62, right to 58 bits, by Newton's method at three widths.
fn u64_root_estimate(a: vec2u) -> vec2u {
  var short = (a.y >> 17u) + 0x8000u;
  short = (short + a.y / short) >> 1u;
  short = (short + a.y / short) >> 1u;
  short = (short + a.y / short) >> 1u;
  let halved = u64_shr(a, 1u);
  let above = (min(short, 0xffffu) << 16u) | 0xffffu;
  let word = max((above >> 1u) + divide_by_word(halved, above), 0x80000000u);
  let guess = vec2u(0u, word);
  let root = u64_add(u64_shr(guess, 1u), divide_wide(vec4u(0u, 0u, halved), guess).xy);
  // Just below 2^64 the sum can wrap.
  return select(root, vec2u(0xffffffffu), root.y == 0u);
}
`;
