import type { Op } from "../operators.ts";

/** The least and greatest value that an integer can have. */
export interface Interval {
  readonly min: bigint;
  readonly max: bigint;
}

export function spanning(values: readonly bigint[]): Interval {
  return {
    min: values.reduce((a, b) => a < b ? a : b),
    max: values.reduce((a, b) => a > b ? a : b),
  };
}

export function isWithin(inner: Interval, outer: Interval): boolean {
  return inner.min >= outer.min && inner.max <= outer.max;
}

export function greatestMagnitude({ min, max }: Interval): bigint {
  return -min > max ? -min : max;
}

export function productOf(a: Interval, b: Interval): Interval {
  return spanning([a.min * b.min, a.min * b.max, a.max * b.min, a.max * b.max]);
}

/** Where integer arithmetic lands before its result is checked; `undefined` for other operators. */
export function arithmeticInterval(op: Op, a: Interval, b: Interval): Interval | undefined {
  switch (op) {
    case "add":
      return { min: a.min + b.min, max: a.max + b.max };
    case "sub":
      return { min: a.min - b.max, max: a.max - b.min };
    case "mul":
      return productOf(a, b);
    case "neg":
      return { min: -a.max, max: -a.min };
    case "abs":
      return { min: 0n, max: greatestMagnitude(a) };
    case "intDiv":
      return spanning(b.min < 0n ? [-a.min, -a.max, a.min, a.max] : [0n, a.min, a.max]);
    case "mod":
      return spanning([0n, b.min, b.max]);
    default:
      return undefined;
  }
}
