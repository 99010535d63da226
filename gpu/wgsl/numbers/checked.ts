/** 64-bit integer arithmetic that reports overflow, and division that floors. */
export const CHECKED: string = /* wgsl */ `
struct Checked {
  value: vec2u,
  ok: bool,
}

// Whether a signed value lies within 2^53 - 1 of zero.
fn int_is_safe(a: vec2u) -> bool {
  return u64_lt(u64_add(a, vec2u(0xffffffffu, 0x1fffffu)), vec2u(0xffffffffu, 0x3fffffu));
}

fn i64_from_magnitude(magnitude: vec2u, negative: bool) -> Checked {
  let fits = u64_lt(magnitude, vec2u(u32(negative), 0x80000000u));
  return Checked(u64_neg_if(magnitude, negative), fits);
}

fn u64_add_checked(a: vec2u, b: vec2u) -> Checked {
  let sum = u64_add(a, b);
  return Checked(sum, !u64_lt(sum, a));
}

fn u64_sub_checked(a: vec2u, b: vec2u) -> Checked {
  return Checked(u64_sub(a, b), !u64_lt(a, b));
}

fn u64_mul_checked(a: vec2u, b: vec2u) -> Checked {
  let product = u64_mul_wide(a, b);
  return Checked(product.xy, u64_is_zero(product.zw));
}

fn i64_add_checked(a: vec2u, b: vec2u) -> Checked {
  let sum = u64_add(a, b);
  return Checked(sum, !i64_is_negative((a ^ sum) & (b ^ sum)));
}

fn i64_sub_checked(a: vec2u, b: vec2u) -> Checked {
  let difference = u64_sub(a, b);
  return Checked(difference, !i64_is_negative((a ^ b) & (a ^ difference)));
}

fn i64_mul_checked(a: vec2u, b: vec2u) -> Checked {
  let magnitude = u64_mul_checked(i64_magnitude(a), i64_magnitude(b));
  let product = i64_from_magnitude(magnitude.value, i64_is_negative(a ^ b));
  return Checked(product.value, magnitude.ok & product.ok);
}

fn i64_div_floor(a: vec2u, b: vec2u) -> Checked {
  let negative = i64_is_negative(a ^ b);
  let result = u64_div_mod(i64_magnitude(a), i64_magnitude(b));
  let away = u32(negative & !u64_is_zero(result.zw));
  return i64_from_magnitude(u64_add(result.xy, vec2u(away, 0u)), negative);
}

// The result has the divisor's sign.
fn i64_mod_floor(a: vec2u, b: vec2u) -> vec2u {
  let rest = u64_neg_if(u64_mod(i64_magnitude(a), i64_magnitude(b)), i64_is_negative(a));
  return select(rest, u64_add(rest, b), i64_is_negative(a ^ b) & !u64_is_zero(rest));
}
`;
