// Constants for the transcendental functions, worked out in integers and written as WGSL.

import { inverseTangent } from "../../../plan/semantics/exact.ts";

/** `ln(2) * 2^bits`. */
export function ln2(bits: number): bigint {
  return inverseTangent(3n, 1n, bits + 1);
}

/** The lowest `count` words of `value` as `u32` literals, lowest first. */
export function words(value: bigint, count: number): string[] {
  return Array.from(
    { length: count },
    (_, i) => `0x${BigInt.asUintN(32, value >> BigInt(32 * i)).toString(16)}u`,
  );
}

/** `value` as a WGSL vector of `count` words. */
export function wordsLiteral(value: bigint, count: 2 | 4 = 2): string {
  return `vec${count}u(${words(value, count).join(", ")})`;
}

/**
 * Statements that leave a polynomial's value in `sum`, in the scale of its coefficients, by Horner's
 * rule. `x` counts units of 2^-64. With `u64_sub`, the terms alternate in sign.
 */
export function polynomial(
  x: string,
  terms: number,
  coefficient: (power: number) => string,
  combine: "u64_add" | "u64_sub" = "u64_add",
): string {
  const lines = [`var sum = ${coefficient(terms - 1)};`];
  for (let power = terms - 2; power >= 0; power--) {
    lines.push(`sum = ${combine}(${coefficient(power)}, u64_mul_high(sum, ${x}));`);
  }
  return lines.join("\n  ");
}
