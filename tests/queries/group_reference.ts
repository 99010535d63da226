import type { ScalarType } from "../../columns/types.ts";
import { exactSum, nearest, order, SCALE, scaled } from "../support/reference.ts";
import { fit, isFloat, type Value, wide } from "./edges.ts";

// Aggregates of a group's present values, of which there is at least one.

export const positiveZero = (value: Value): Value => Object.is(value, -0) ? 0 : value;

export function sum(values: Value[], type: ScalarType): Value {
  if (isFloat(type)) return exactSum(values);
  return fit(values.reduce((total, value) => total + BigInt(value), 0n), wide(type));
}

export const mean = (values: Value[]): number => positiveZero(exactSum(values) / values.length);
export const min = (values: Value[]): Value => positiveZero(values.toSorted(order)[0]);
export const max = (values: Value[]): Value => positiveZero(values.toSorted(order).at(-1));

export function distinct(values: Value[]): Value[] {
  return values.filter((value, i) => values.findIndex((other) => order(value, other) === 0) === i);
}

export function quantile(values: Value[], fraction: number): number {
  const sorted = values.map(Number).sort(order), rank = (sorted.length - 1) * fraction;
  const a = sorted[Math.floor(rank)], b = sorted[Math.ceil(rank)], h = rank % 1;
  if (h === 0 || a === b) return positiveZero(a);
  return positiveZero(Number.isFinite(b - a) ? a + (b - a) * h : a * (1 - h) + b * h);
}

/** `n * (n - 1)` times the covariance, in units of `4 ** -SCALE`. */
function comoment(xs: Value[], ys: Value[]): bigint {
  const total = (terms: bigint[]) => terms.reduce((a, b) => a + b);
  const [a, b] = [xs.map(scaled), ys.map(scaled)];
  return BigInt(a.length) * total(a.map((x, i) => x * b[i])) - total(a) * total(b);
}

function root(square: bigint): bigint {
  let guess = 1n << BigInt(square.toString(2).length + 1 >> 1);
  while (guess * guess > square) guess = guess + square / guess >> 1n;
  return guess;
}

export function moment(
  op: "variance" | "sd" | "cov" | "corr",
  xs: Value[],
  ys = xs,
): number | null {
  if (xs.length < 2) return null;
  if (![...xs, ...ys].every((value) => Number.isFinite(Number(value)))) return NaN;
  const pairs = BigInt(xs.length * (xs.length - 1)), both = comoment(xs, ys);
  if (op === "sd") return nearest(root((both << 200n) / pairs), 1n << SCALE + 100n);
  if (op !== "corr") return nearest(both, pairs << 2n * SCALE) + 0;
  const spread = root(comoment(xs, xs) * comoment(ys, ys) << 200n);
  return spread === 0n ? NaN : nearest(both << 100n, spread) + 0;
}
