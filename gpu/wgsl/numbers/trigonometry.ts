import { inverseFactorial, pi, twoOverPi } from "../../../plan/semantics/exact.ts";
import { polynomial, words, wordsLiteral } from "./fixed_point.ts";

/** The bits of 2 / pi, highest word first: three words of zeros, then the fraction. */
const TWO_OVER_PI: string[] = words(twoOverPi(37 * 32), 40).reverse();

/** A term of the series in the angle's square, for the cosine or for sine over angle. */
function coefficient(power: number): string {
  const [cosine, sine] = [2 * power, 2 * power + 1].map((n) => wordsLiteral(inverseFactorial(n)));
  return `select(${sine}, ${cosine}, cosine)`;
}

/**
 * `sin` and `cos` in fixed point, right to about 59 bits before they round, for any argument.
 * `farTangent` in plan/semantics/numbers.ts takes the same steps, and must get the same bits.
 */
export const TRIGONOMETRY: string = /* wgsl */ `
// A magnitude of at least 2^-27 in quarter turns, modulo 4, in units of 2^-126. Only 192 bits of
// 2 / pi matter: higher ones add whole turns, and lower ones too little (Payne and Hanek).
fn f64_quarter_turns(a: vec2u) -> vec4u {
  var table = array<u32, 40>(${TWO_OVER_PI.join(", ")});
  let x = f64_normal_parts(a);
  let first_bit = u32(clamp(x.exponent + 94, 0, 1054));
  let i = first_bit >> 5u;
  let shift = first_bit & 31u;
  let upper = wide_shl(vec4u(table[i + 3u], table[i + 2u], table[i + 1u], table[i]), shift);
  let lower = wide_shl(vec4u(table[i + 6u], table[i + 5u], table[i + 4u], table[i + 3u]), shift);
  let high = u64_mul(upper.zw, x.mantissa);
  return wide_add(wide_mul_high(vec4u(lower.yzw, upper.y), x.mantissa), vec4u(0u, 0u, high));
}

// The sine of a's magnitude plus a number of quarter turns.
fn f64_shifted_sine(a: vec2u, quarters: u32) -> vec2u {
  let turns = f64_quarter_turns(a);
  let quadrant = ((turns.w + 0x20000000u) >> 30u) + quarters;
  let cosine = (quadrant & 1u) == 1u;
  // The distance from the nearest quarter turn. No f64 comes within 2^-62 of one.
  let short = (turns.w & 0x20000000u) != 0u;
  let offset = wide_neg_if(wide_shl(turns, 2u), short);
  let zeros = u64_leading_zeros(offset.zw);
  let angle = u64_mul_high(wide_shl(offset, zeros).zw, ${wordsLiteral(pi(62))});
  let square = wide_shr(u64_mul_wide(angle, angle), 62u + 2u * zeros).xy;
  ${polynomial("square", 10, coefficient, "u64_sub")}
  let negative = ((quadrant & 2u) != 0u) != (short & !cosine);
  let mantissa = select(u64_mul_high(sum, angle), sum, cosine);
  let result = f64_from_parts(FloatParts(negative, mantissa, select(-62 - i32(zeros), -63, cosine)));
  return select(F64_NAN, result, f64_is_finite(a));
}

// Below 2^-27, the sine rounds to the angle and the cosine to 1.
fn f64_sin(a: vec2u) -> vec2u {
  let sine = f64_neg_if(f64_shifted_sine(a, 0u), i64_is_negative(a));
  return select(sine, a, f64_biased_exponent(a) < 996u);
}

fn f64_cos(a: vec2u) -> vec2u {
  return select(f64_shifted_sine(a, 1u), F64_ONE, f64_biased_exponent(a) < 996u);
}
`;
