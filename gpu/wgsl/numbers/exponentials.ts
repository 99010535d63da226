import { inverseFactorial } from "../../../plan/semantics/exact.ts";
import { ln2, polynomial, wordsLiteral } from "./fixed_point.ts";

/**
 * `exp`, `log` and `pow` in fixed point. They are right to about 58 bits before they round, so a
 * result that `f64` can hold comes out exact. "Qn" marks an integer that counts units of 2^-n.
 */
export const EXPONENTIALS: string = /* wgsl */ `
// The number mantissa * 2^exponent, with a sign. One of the mantissa's top two bits is set, or none.
struct WideFloat {
  negative: bool,
  mantissa: vec4u,
  exponent: i32,
}

fn wide_float_exp(a: WideFloat) -> vec2u {
  // As Q96. Capping the magnitude near 2^12 leaves it far enough out to overflow or underflow.
  let magnitude = wide_shr(a.mantissa, u32(max(-96 - a.exponent, 20)));
  // Write a + 8192 ln(2), which is positive, as twos * ln(2) + rest. twos is never too large.
  let raised = wide_add(wide_neg_if(magnitude, a.negative), ${wordsLiteral(ln2(96) << 13n, 4)});
  let twos = u32_mul_wide(u32_funnel_left(raised.z, raised.w, 18u), ${
  (1n << 95n) / ln2(64)
}u).y >> 17u;
  let rest = wide_add(raised, wide_mul_word(${wordsLiteral(-ln2(96), 4)}, twos)).yz;
  // (exp(rest) - 1) / rest, as Q63.
  ${polynomial("rest", 17, (power) => wordsLiteral(inverseFactorial(power + 1)))}
  let mantissa = u64_add(vec2u(0u, 0x40000000u), u64_shr(u64_mul_high(sum, rest), 1u));
  return f64_from_parts(FloatParts(false, mantissa, i32(twos) - 8192 - 62));
}

// The logarithm of a finite magnitude, right to 67 bits: pow multiplies its error by up to 745.
fn wide_float_log(a: vec2u) -> WideFloat {
  // Write a as m * 2^twos, with m between the roots of 1/2 and 2. Both m and one are Q62.
  let x = f64_normal_parts(a);
  let below_one = x.mantissa.y > 0xb504f333u;
  let twos = x.exponent + 63 + i32(below_one);
  let m = u64_shr(x.mantissa, 1u + u32(below_one));
  let one = vec2u(0u, 0x40000000u);

  // ln(m) = 2 atanh(s) for s = (m - 1) / (m + 1), whose magnitude is ratio * 2^(-128 - scale).
  let top = parts_normalise(FloatParts(false, i64_magnitude(u64_sub(m, one)), 0));
  let bottom = parts_normalise(FloatParts(false, u64_add(m, one), 0));
  let scale = u32(bottom.exponent - top.exponent - 1);
  let high = divide_wide(vec4u(0u, 0u, u64_shr(top.mantissa, 1u)), bottom.mantissa);
  let ratio = vec4u(0u, divide_step(high.zw, 0u, bottom.mantissa).quotient, high.xy);

  // atanh(s) / s = 1 + s^2 * (1/3 + s^2/5 + ...). fine_square is Q69, and the sum Q65.
  let fine_square = wide_shr(u64_mul_wide(ratio.zw, ratio.zw), 59u + 2u * scale).xy;
  let square = u64_shr(fine_square, 5u);
  ${polynomial("square", 13, (power) => wordsLiteral((1n << 65n) / BigInt(2 * power + 3)))}
  let tail = wide_shr(u64_mul_wide(ratio.zw, u64_mul_high(sum, fine_square)), 7u);
  var total = wide_add(wide_shr(ratio, 1u), tail);
  var exponent = -126 - i32(scale);
  var negative = below_one;
  if (twos != 0) {
    negative = twos < 0;
    let fraction = wide_neg_if(wide_shr(total, 10u + scale), below_one != negative);
    total = wide_add(wide_mul_word(${wordsLiteral(ln2(116), 4)}, u32(abs(twos))), fraction);
    exponent = -116;
  }
  let shift = countLeadingZeros(total.w);
  return WideFloat(negative, wide_shl(total, shift), exponent - i32(shift));
}

fn f64_exp(a: vec2u) -> vec2u {
  let x = f64_normal_parts(a);
  let result = wide_float_exp(WideFloat(x.negative, vec4u(0u, 0u, x.mantissa), x.exponent - 64));
  return select(result, F64_NAN, f64_is_nan(a));
}

fn f64_log(a: vec2u) -> vec2u {
  let x = wide_float_log(a);
  var result = f64_from_parts(FloatParts(x.negative, x.mantissa.zw, x.exponent + 64));
  result = select(select(a, result, f64_is_finite(a)), F64_NAN, i64_is_negative(a));
  return select(result, f64_neg(F64_INFINITY), f64_is_zero(a));
}

fn f64_pow(a: vec2u, b: vec2u) -> vec2u {
  let x = wide_float_log(a);
  let y = f64_normal_parts(b);
  let product = wide_mul_high(x.mantissa, y.mantissa);
  var result = wide_float_exp(
    WideFloat(x.negative != y.negative, product, x.exponent + y.exponent + 64),
  );
  let extreme = f64_is_zero(a) | !f64_is_finite(a);
  result = select(result, select(F64_INFINITY, vec2u(), f64_is_zero(a) != y.negative), extreme);

  let whole = all(f64_floor(b) == b);
  let count = f64_whole_magnitude(b);
  let odd = whole & count.ok & ((count.value.x & 1u) == 1u);
  result = f64_neg_if(result, i64_is_negative(a) & odd);

  let complex = i64_is_negative(a) & !extreme & !whole;
  let indeterminate = all(f64_abs(a) == F64_ONE) & !f64_is_finite(b);
  result = select(result, F64_NAN, f64_is_nan(a) | f64_is_nan(b) | complex | indeterminate);
  return select(result, F64_ONE, f64_is_zero(b));
}
`;
