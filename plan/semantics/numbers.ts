import { isInteger } from "../../columns/types.ts";
import type { NumberOp } from "../operators.ts";
import { castRule, fitInteger } from "./cast.ts";
import { bitLength, exactOf, inverseFactorial, pi, scale, twoOverPi } from "./exact.ts";
import type { Rule } from "./rule.ts";

/** The nearest whole number, taking halves away from zero. */
export function roundAway(x: number): number {
  return x < 0 ? -Math.round(-x) : Math.round(x);
}

/** The remainder that has the divisor's sign. */
export function floatMod(a: number, b: number): number {
  const rest = a % b;
  if (rest === 0) return 0;
  return rest < 0 !== b < 0 ? rest + b : rest;
}

/** The quotient that goes with {@link floatMod}. */
export function floatIntDiv(a: number, b: number): number {
  const quotient = a / b;
  if (!(Math.abs(quotient) < 2 ** 52) || !Number.isFinite(b)) return Math.floor(quotient);
  return roundAway((a - floatMod(a, b)) / b) + 0;
}

let fixed: { turns: bigint; quarter: bigint; terms: bigint[] } | undefined;

/** The tangent of an angle beyond ±2^20, as a sine over a cosine in the fixed point of a GPU. */
export function farTangent(x: number): number {
  if (!Number.isFinite(x)) return NaN;
  if (Math.abs(x) <= 2 ** 20) return 0;
  const { turns, quarter, terms } = fixed ??= {
    turns: twoOverPi(1184),
    quarter: pi(62),
    terms: Array.from({ length: 20 }, (_, n) => inverseFactorial(n)),
  };
  const { mantissa, exponent } = exactOf(Math.abs(x)), shift = 64 - bitLength(mantissa);
  // Only 192 bits of 2 / pi matter. They give the angle in quarter turns, with 126 bits of fraction.
  const bits = BigInt.asUintN(192, turns >> BigInt(994 - exponent + shift));
  const place = bits * (mantissa << BigInt(shift)) >> 64n, offset = BigInt.asIntN(126, place);
  const zeros = 126 - bitLength(offset), size = offset < 0n ? -offset : offset;
  const angle = (size << BigInt(zeros - 62)) * quarter >> 64n;
  const square = angle * angle >> BigInt(62 + 2 * zeros);
  const series = (first: number): bigint => {
    let sum = 0n;
    for (let n = 18 + first; n >= 0; n -= 2) sum = terms[n] - (sum * square >> 64n);
    return sum;
  };
  const sine = scale(Number(series(1) * angle >> 64n), -62 - zeros) * (offset < 0n ? -1 : 1);
  const cosine = scale(Number(series(0)), -63), isOdd = place - offset >> 126n & 1n;
  return Math.sign(x) * (isOdd ? -cosine / sine : sine / cosine);
}

function integerMod(a: bigint, b: bigint): bigint {
  return (a % b + b) % b;
}

function arithmetic(
  onFloats: (a: number, b: number) => number,
  onIntegers: (a: bigint, b: bigint) => bigint | null,
): Rule {
  return ({ type }) => {
    if (!isInteger(type)) return onFloats;
    return (a: number | bigint, b: number | bigint = 0n) => {
      const exact = onIntegers(BigInt(a), BigInt(b));
      return exact === null ? null : fitInteger(exact, type);
    };
  };
}

export const NUMBER_RULES: Record<NumberOp, Rule> = {
  add: arithmetic((a, b) => a + b, (a, b) => a + b),
  sub: arithmetic((a, b) => a - b, (a, b) => a - b),
  mul: arithmetic((a, b) => a * b, (a, b) => a * b),
  neg: arithmetic((a) => -a, (a) => -a),
  abs: arithmetic(Math.abs, (a) => a < 0n ? -a : a),
  intDiv: arithmetic(floatIntDiv, (a, b) => b === 0n ? null : (a - integerMod(a, b)) / b),
  mod: arithmetic(floatMod, (a, b) => b === 0n ? null : integerMod(a, b)),
  div: () => (a: number, b: number) => a / b,
  sqrt: () => Math.sqrt,
  pow: () => Math.pow,
  exp: () => Math.exp,
  log: () => Math.log,
  sin: () => Math.sin,
  cos: () => Math.cos,
  farTan: () => farTangent,
  floor: () => Math.floor,
  ceil: () => Math.ceil,
  round: () => roundAway,
  isNaN: () => Number.isNaN,
  cast: castRule,
};
