/** Testing, ordering, unpacking and packing floats by their bits. */
export const FLOAT_BITS: string = /* wgsl */ `
const F64_ONE = vec2u(0u, 0x3ff00000u);

const F64_INFINITY = vec2u(0u, 0x7ff00000u);

const F64_NAN = vec2u(0u, 0x7ff80000u);

fn f64_neg(a: vec2u) -> vec2u {
  return vec2u(a.x, a.y ^ 0x80000000u);
}

fn f64_neg_if(a: vec2u, negate: bool) -> vec2u {
  return vec2u(a.x, a.y ^ select(0u, 0x80000000u, negate));
}

fn f64_abs(a: vec2u) -> vec2u {
  return vec2u(a.x, a.y & 0x7fffffffu);
}

fn f64_biased_exponent(a: vec2u) -> u32 {
  return (a.y >> 20u) & 0x7ffu;
}

fn f64_is_zero(a: vec2u) -> bool {
  return u64_is_zero(f64_abs(a));
}

fn f64_is_nan(a: vec2u) -> bool {
  return ((a.y & 0x7fffffffu) | u32(a.x != 0u)) > 0x7ff00000u;
}

fn f64_is_finite(a: vec2u) -> bool {
  return (a.y & 0x7ff00000u) != 0x7ff00000u;
}

// Keys order as unsigned integers: 2^63 plus or minus the magnitude, so both zeros share one.
fn f64_key(a: vec2u) -> vec2u {
  let key = select(f64_neg(a), u64_neg(a), i64_is_negative(a));
  return select(key, vec2u(1u, 0xfff00000u), f64_is_nan(a));
}

fn f64_from_key(key: vec2u) -> vec2u {
  let a = select(u64_neg(key), f64_neg(key), i64_is_negative(key));
  return select(a, F64_NAN, f64_is_nan(a));
}

fn f64_eq(a: vec2u, b: vec2u) -> bool {
  return all(a == b) | f64_is_zero(a | b) | (f64_is_nan(a) & f64_is_nan(b));
}

fn f32_key(bits: u32) -> u32 {
  let key = select(bits | 0x80000000u, 0u - bits, bits >= 0x80000000u);
  return select(key, 0xff800001u, (bits & 0x7fffffffu) > 0x7f800000u);
}

fn f32_from_key(key: u32) -> u32 {
  let bits = select(0u - key, key & 0x7fffffffu, key >= 0x80000000u);
  return select(bits, 0x7fc00000u, key > 0xff800000u);
}

// The number mantissa * 2^exponent, with a sign. An inexact mantissa has its lowest bit set.
struct FloatParts {
  negative: bool,
  mantissa: vec2u,
  exponent: i32,
}

// The parts of a finite number, whose mantissa is below 2^53.
fn f64_parts(a: vec2u) -> FloatParts {
  let biased = f64_biased_exponent(a);
  let mantissa = vec2u(a.x, (a.y & 0xfffffu) | select(0x100000u, 0u, biased == 0u));
  return FloatParts(i64_is_negative(a), mantissa, i32(max(biased, 1u)) - 1075);
}

// Shifts the mantissa until its top bit is set, unless it is zero.
fn parts_normalise(a: FloatParts) -> FloatParts {
  let shift = u64_leading_zeros(a.mantissa);
  return FloatParts(a.negative, u64_shl(a.mantissa, shift), a.exponent - i32(shift));
}

fn f64_normal_parts(a: vec2u) -> FloatParts {
  return parts_normalise(f64_parts(a));
}

// Drops count bits, at least 2, rounding to nearest with ties to even.
fn u64_shr_round(a: vec2u, count: u32) -> vec2u {
  let kept = u64_shr_sticky(a, count - 2u);
  return u64_shr(u64_add(kept, vec2u(1u + ((kept.x >> 2u) & 1u), 0u)), 2u);
}

// The nearest f64.
fn f64_from_parts(parts: FloatParts) -> vec2u {
  let a = parts_normalise(parts);
  let biased = a.exponent + 1086;
  let mantissa = u64_shr_round(a.mantissa, 11u + u32(max(1 - biased, 0)));
  // The mantissa's leading bit, and any carry out of it, add to the exponent.
  var bits = vec2u(mantissa.x, mantissa.y + (u32(max(biased, 1) - 1) << 20u));
  bits = select(bits, F64_INFINITY, biased >= 2047);
  return f64_neg_if(select(bits, vec2u(), a.mantissa.y == 0u), a.negative);
}
`;
