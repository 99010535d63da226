import { isInteger } from "../../columns/types.ts";
import type { NumberOp } from "../operators.ts";
import { castRule, fitInteger } from "./cast.ts";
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
  floor: () => Math.floor,
  ceil: () => Math.ceil,
  round: () => roundAway,
  isNaN: () => Number.isNaN,
  cast: castRule,
};
