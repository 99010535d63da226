/** Wrapping 64-bit integer operations on pairs of words. */
export const INTEGERS: string = /* wgsl */ `
fn i64_from_i32(a: i32) -> vec2u {
  return vec2u(bitcast<u32>(a), select(0u, 0xffffffffu, a < 0));
}

fn u64_is_zero(a: vec2u) -> bool {
  return (a.x | a.y) == 0u;
}

fn i64_is_negative(a: vec2u) -> bool {
  return a.y >= 0x80000000u;
}

fn u64_lt(a: vec2u, b: vec2u) -> bool {
  return select(a.y < b.y, a.x < b.x, a.y == b.y);
}

fn u64_add(a: vec2u, b: vec2u) -> vec2u {
  let low = a.x + b.x;
  return vec2u(low, a.y + b.y + u32(low < a.x));
}

fn u64_sub(a: vec2u, b: vec2u) -> vec2u {
  return vec2u(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

fn u64_neg(a: vec2u) -> vec2u {
  return u64_sub(vec2u(), a);
}

fn u64_neg_if(a: vec2u, negate: bool) -> vec2u {
  return select(a, u64_neg(a), negate);
}

// The absolute value as an unsigned number, which holds even that of -2^63.
fn i64_magnitude(a: vec2u) -> vec2u {
  return u64_neg_if(a, i64_is_negative(a));
}

// The high word of a pair shifted left by 0 to 31. Two shifts keep each count below 32.
fn u32_funnel_left(low: u32, high: u32, count: u32) -> u32 {
  return (high << count) | ((low >> 1u) >> (31u - count));
}

// The low word of a pair shifted right by 0 to 31.
fn u32_funnel_right(low: u32, high: u32, count: u32) -> u32 {
  return (low >> count) | ((high << 1u) << (31u - count));
}

// Shifts take their count modulo 64.
fn u64_shl(a: vec2u, count: u32) -> vec2u {
  let bits = count & 31u;
  let low = a.x << bits;
  return select(vec2u(low, u32_funnel_left(a.x, a.y, bits)), vec2u(0u, low), (count & 32u) != 0u);
}

fn u64_shr(a: vec2u, count: u32) -> vec2u {
  let bits = count & 31u;
  let high = a.y >> bits;
  let near = vec2u(u32_funnel_right(a.x, a.y, bits), high);
  return select(near, vec2u(high, 0u), (count & 32u) != 0u);
}

fn i64_shr(a: vec2u, count: u32) -> vec2u {
  let fill = vec2u(select(0u, 0xffffffffu, i64_is_negative(a)));
  return u64_shr(a ^ fill, count) ^ fill;
}

// Shifts by any count, and sets the lowest bit if a set bit was lost, as rounding needs to know.
fn u64_shr_sticky(a: vec2u, count: u32) -> vec2u {
  let bits = min(count, 63u);
  let kept = u64_shr(a, bits);
  return vec2u(kept.x | u32(any(u64_shl(kept, bits) != a)), kept.y);
}

fn u64_leading_zeros(a: vec2u) -> u32 {
  return countLeadingZeros(select(a.y, a.x, a.y == 0u)) + select(0u, 32u, a.y == 0u);
}

fn u32_mul_wide(a: u32, b: u32) -> vec2u {
  let a0 = a & 0xffffu;
  let a1 = a >> 16u;
  let b0 = b & 0xffffu;
  let b1 = b >> 16u;
  let first = a1 * b0 + ((a0 * b0) >> 16u);
  let second = a0 * b1 + (first & 0xffffu);
  return vec2u(a * b, a1 * b1 + (first >> 16u) + (second >> 16u));
}

fn u64_mul(a: vec2u, b: vec2u) -> vec2u {
  let low = u32_mul_wide(a.x, b.x);
  return vec2u(low.x, low.y + a.x * b.y + a.y * b.x);
}

fn u64_mul_wide(a: vec2u, b: vec2u) -> vec4u {
  let low = u32_mul_wide(a.x, b.x);
  let first = u64_add(u32_mul_wide(a.y, b.x), vec2u(low.y, 0u));
  let second = u64_add(u32_mul_wide(a.x, b.y), vec2u(first.x, 0u));
  let high = u64_add(u32_mul_wide(a.y, b.y), vec2u(first.y, 0u));
  return vec4u(low.x, second.x, u64_add(high, vec2u(second.y, 0u)));
}

fn u64_mul_high(a: vec2u, b: vec2u) -> vec2u {
  return u64_mul_wide(a, b).zw;
}
`;
