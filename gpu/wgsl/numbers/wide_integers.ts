/** Wrapping 128-bit integer operations on four words, lowest first. */
export const WIDE_INTEGERS: string = /* wgsl */ `
fn wide_add(a: vec4u, b: vec4u) -> vec4u {
  let low = u64_add(a.xy, b.xy);
  return vec4u(low, u64_add(u64_add(a.zw, b.zw), vec2u(u32(u64_lt(low, a.xy)), 0u)));
}

fn wide_neg_if(a: vec4u, negate: bool) -> vec4u {
  let high = u64_add(~a.zw, vec2u(u32(u64_is_zero(a.xy)), 0u));
  return select(a, vec4u(u64_neg(a.xy), high), negate);
}

// Shifts left by 0 to 63.
fn wide_shl(a: vec4u, count: u32) -> vec4u {
  let words = select(a, vec4u(0u, a.xyz), count >= 32u);
  let bits = vec4u(count & 31u);
  return (words << bits) | ((vec4u(0u, words.xyz) >> vec4u(1u)) >> (vec4u(31u) - bits));
}

// Shifts right by any count.
fn wide_shr(a: vec4u, count: u32) -> vec4u {
  var words = select(a, vec4u(), count >= 128u);
  words = select(words, vec4u(words.zw, 0u, 0u), (count & 64u) != 0u);
  words = select(words, vec4u(words.yzw, 0u), (count & 32u) != 0u);
  let bits = vec4u(count & 31u);
  return (words >> bits) | ((vec4u(words.yzw, 0u) << vec4u(1u)) << (vec4u(31u) - bits));
}

// The high 128 bits of the 192-bit product.
fn wide_mul_high(a: vec4u, b: vec2u) -> vec4u {
  return wide_add(u64_mul_wide(a.zw, b), vec4u(u64_mul_high(a.xy, b), 0u, 0u));
}

fn wide_mul_word(a: vec4u, b: u32) -> vec4u {
  let even = vec4u(u32_mul_wide(a.x, b), u32_mul_wide(a.z, b));
  return wide_add(even, vec4u(0u, u32_mul_wide(a.y, b), a.w * b));
}
`;
