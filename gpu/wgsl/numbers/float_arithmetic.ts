/** Correctly rounded IEEE binary64 arithmetic, from integers alone. */
export const FLOAT_ARITHMETIC: string = /* wgsl */ `
fn f64_add(a: vec2u, b: vec2u) -> vec2u {
  let swap = u64_lt(f64_abs(a), f64_abs(b));
  let larger = select(a, b, swap);
  let smaller = select(b, a, swap);
  let x = f64_parts(larger);
  let y = f64_parts(smaller);
  let opposed = x.negative != y.negative;
  // Ten spare bits below each mantissa decide the rounding, and one above takes the carry.
  let aligned = u64_shr_sticky(u64_shl(y.mantissa, 10u), u32(x.exponent - y.exponent));
  let total = u64_add(u64_shl(x.mantissa, 10u), u64_neg_if(aligned, opposed));
  let negative = x.negative & !(opposed & u64_is_zero(total));
  let sum = f64_from_parts(FloatParts(negative, total, x.exponent - 10));
  let special = select(larger, F64_NAN, opposed & !f64_is_finite(smaller));
  return select(special, sum, f64_is_finite(larger));
}

fn f64_sub(a: vec2u, b: vec2u) -> vec2u {
  return f64_add(a, f64_neg(b));
}

// Both operands are normalised.
fn parts_mul(a: FloatParts, b: FloatParts) -> FloatParts {
  let product = u64_mul_wide(a.mantissa, b.mantissa);
  let mantissa = vec2u(product.z | u32(!u64_is_zero(product.xy)), product.w);
  return FloatParts(a.negative != b.negative, mantissa, a.exponent + b.exponent + 64);
}

fn f64_mul(a: vec2u, b: vec2u) -> vec2u {
  let product = parts_mul(f64_normal_parts(a), f64_normal_parts(b));
  let invalid = f64_is_nan(a) | f64_is_nan(b) | u64_is_zero(product.mantissa);
  let special = select(f64_neg_if(F64_INFINITY, product.negative), F64_NAN, invalid);
  return select(special, f64_from_parts(product), f64_is_finite(a) & f64_is_finite(b));
}

// Both operands are normalised, and the divisor is not zero.
fn parts_div(a: FloatParts, b: FloatParts) -> FloatParts {
  let dividend = vec4u(0u, a.mantissa.x << 31u, u64_shr(a.mantissa, 1u));
  let result = divide_wide(dividend, b.mantissa);
  let mantissa = vec2u(result.x | u32(!u64_is_zero(result.zw)), result.y);
  return FloatParts(a.negative != b.negative, mantissa, a.exponent - b.exponent - 63);
}

fn f64_div(a: vec2u, b: vec2u) -> vec2u {
  let quotient = parts_div(f64_normal_parts(a), f64_normal_parts(b));
  let infinite = !f64_is_finite(a) | f64_is_zero(b);
  let zero = f64_is_zero(a) | !f64_is_finite(b);
  let limit = f64_neg_if(select(vec2u(), F64_INFINITY, infinite), quotient.negative);
  let result = select(f64_from_parts(quotient), limit, infinite | zero);
  return select(result, F64_NAN, f64_is_nan(a) | f64_is_nan(b) | (infinite & zero));
}

// Makes the exponent of normalised parts even, so that it can be halved.
fn parts_even(a: FloatParts) -> FloatParts {
  let odd = a.exponent & 1;
  return FloatParts(a.negative, u64_shr(a.mantissa, u32(odd)), a.exponent + odd);
}

fn f64_sqrt(a: vec2u) -> vec2u {
  let x = parts_even(f64_normal_parts(a));
  // To 54 bits, the root's floor is this estimate or the number below. The sign of the remainder
  // tells which, and lies within its low 64 bits.
  let estimate = u64_shr_round(u64_root_estimate(x.mantissa), 10u);
  let rest = u64_sub(u64_shl(x.mantissa, 44u), u64_mul(estimate, estimate));
  let below = u64_sub(estimate, vec2u(u32(i64_is_negative(rest)), 0u));
  let mantissa = u64_shl(below, 1u) | vec2u(u32(!u64_is_zero(rest)), 0u);
  let root = f64_from_parts(FloatParts(false, mantissa, (x.exponent >> 1u) - 23));
  let result = select(select(a, root, f64_is_finite(a)), F64_NAN, x.negative);
  return select(result, a, f64_is_zero(a));
}
`;
