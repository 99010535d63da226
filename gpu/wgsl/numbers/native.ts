/** Replacements for portable definitions on a device with 64-bit integers. */
export const NATIVE_INTEGERS: string = /* wgsl */ `
fn native_u64(a: vec2u) -> u64 {
  return u64(a.x) | (u64(a.y) << 32u);
}

fn native_words(a: u64) -> vec2u {
  return vec2u(u32(a), u32(a >> 32u));
}

fn u64_lt(a: vec2u, b: vec2u) -> bool {
  return native_u64(a) < native_u64(b);
}

fn u64_add(a: vec2u, b: vec2u) -> vec2u {
  return native_words(native_u64(a) + native_u64(b));
}

fn u64_sub(a: vec2u, b: vec2u) -> vec2u {
  return native_words(native_u64(a) - native_u64(b));
}

fn u64_shl(a: vec2u, count: u32) -> vec2u {
  return native_words(native_u64(a) << (count & 63u));
}

fn u64_shr(a: vec2u, count: u32) -> vec2u {
  return native_words(native_u64(a) >> (count & 63u));
}

fn u32_mul_wide(a: u32, b: u32) -> vec2u {
  return native_words(u64(a) * u64(b));
}

fn u64_div_mod(a: vec2u, b: vec2u) -> vec4u {
  let quotient = native_words(native_u64(a) / native_u64(b));
  return vec4u(quotient, u64_sub(a, u64_mul(quotient, b)));
}
`;

/** Replacements for portable definitions on a device with `f64` as well. */
export const NATIVE_FLOATS: string = /* wgsl */ `
// Drivers fuse, reassociate and simplify float operations, so operands are disguised. The two
// disguises differ, or a - a would still fold to 0. Results have none, as two would cancel.
fn native_left(a: vec2u) -> f64 {
  return bitcast<f64>(native_u64(vec2u(a.x ^ opaque_zero(), a.y)));
}

fn native_right(a: vec2u) -> f64 {
  return bitcast<f64>(native_u64(vec2u(a.x, a.y ^ opaque_zero())));
}

fn native_bits(a: f64) -> vec2u {
  return native_words(bitcast<u64>(a));
}

fn f64_add(a: vec2u, b: vec2u) -> vec2u {
  return native_bits(native_left(a) + native_right(b));
}

fn f64_mul(a: vec2u, b: vec2u) -> vec2u {
  return native_bits(native_left(a) * native_right(b));
}

fn f64_from_u32(a: u32) -> vec2u {
  return native_bits(f64(a));
}

fn f64_from_i32(a: i32) -> vec2u {
  return native_bits(f64(a));
}

// Both halves convert exactly, so only their sum rounds.
fn f64_from_u64(a: vec2u) -> vec2u {
  return f64_add(native_bits(f64(a.y) * 4294967296.0lf), f64_from_u32(a.x));
}
`;

/** The same, for what a device may round wrongly. */
export const NATIVE_DIVISION: string = /* wgsl */ `
fn f64_div(a: vec2u, b: vec2u) -> vec2u {
  return native_bits(native_left(a) / native_right(b));
}

fn f64_sqrt(a: vec2u) -> vec2u {
  return native_bits(sqrt(native_left(a)));
}
`;
