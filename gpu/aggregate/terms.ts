/** Values, and products of two, as the fixed-point integers in which sums are exact. */

import { type DataType, isFloat } from "../../columns/types.ts";
import { bitLength } from "../../plan/semantics/exact.ts";
import { greatestMagnitude, productOf, spanning } from "../../plan/semantics/intervals.ts";
import { allOf, anyOf, bitsOf, type Value, widened } from "../expressions/value.ts";
import type { RowPass } from "../passes/row_pass.ts";
import {
  asFloatBounds,
  type Bounds,
  type FloatBounds,
  type IntegerBounds,
} from "../storage/statistics.ts";

/** How a sum is kept: a two's-complement multiple of `2 ** exponent`, in 32-bit limbs. */
export interface Scale {
  readonly factors: readonly Bounds[];
  readonly exponent: number;
  readonly limbs: number;
  /** The lowest and highest limb at which a term's digits can start. */
  readonly positions: readonly [number, number];
  /** Whether a term may be NaN or infinite. */
  readonly special: boolean;
  /** Bounds on the sum, if it is one of integers. */
  readonly total?: IntegerBounds;
}

/** One row's share of a sum. */
export interface Term {
  /** The magnitude, lowest word first. It is arbitrary if `special` is not 0. */
  readonly digits: readonly string[];
  /** The limb of the first digit. It wraps below 0, where the digits are 0. */
  readonly position: string;
  readonly negative: string;
  /** Two bits: 1 for infinity, 2 for negative infinity, and both for NaN, as their sum is NaN. */
  readonly special?: string;
}

/**
 * The scale for a sum of `rows` products of `factors`. With `additive`, its exponent is the sum of
 * those that the factors would have alone, which the variance family relies on.
 */
export function scaleOf(factors: readonly Bounds[], rows: number, additive = false): Scale {
  const n = BigInt(rows);
  if (factors.every((factor) => "min" in factor)) {
    const term = factors.reduce(productOf);
    const total = spanning([0n, n * term.min, n * term.max]);
    const limbs = Math.ceil((bitLength(greatestMagnitude(total)) + 1) / 32);
    return { factors, exponent: 0, limbs, positions: [0, 0], special: false, total };
  }
  const floats = factors.map(asFloatBounds);
  const sum = (part: (bounds: FloatBounds, whole: boolean) => number): number =>
    floats.reduce((all, bounds, i) => all + part(bounds, "min" in factors[i]), 0);
  const limbsFrom = (exponent: number): number =>
    Math.ceil((Math.max(sum(({ high }) => high) - exponent, 0) + bitLength(n) + 1) / 32);
  // The exponents of the last place of the least and the greatest term.
  const [finest, coarsest] = (["least", "high"] as const).map((end) =>
    sum((bounds, whole) => whole ? 0 : Math.max(bounds[end] - 52, -1074))
  );
  // Starting at the finest place leaves terms fewer positions, and is often free.
  const low = sum(({ low }) => low), limbs = limbsFrom(low);
  const exponent = !additive && finest < low && limbsFrom(finest) === limbs ? finest : low;
  const positions = [finest - exponent >> 5, coarsest - exponent >> 5] as const;
  return { factors, exponent, limbs, positions, special: floats.some(({ special }) => special) };
}

interface Factor {
  readonly magnitude: string;
  readonly exponent?: string;
  readonly negative: string;
  readonly special?: string;
}

function factorOf(pass: RowPass, type: DataType, value: Value, bounds: Bounds): Factor {
  if (!isFloat(type)) {
    const bits = bitsOf({ words: widened(type, value) });
    if ((bounds as IntegerBounds).min >= 0n) return { magnitude: bits, negative: "false" };
    return {
      magnitude: pass.let(`i64_magnitude(${bits})`),
      negative: pass.let(`i64_is_negative(${bits})`),
    };
  }
  const { negative, special } = asFloatBounds(bounds);
  const x = pass.let(type === "f32" ? `f64_from_f32(${bitsOf(value)})` : bitsOf(value));
  const parts = pass.let(`f64_parts(${x})`);
  const kind = `select(1u + u32(${parts}.negative), 3u, f64_is_nan(${x}))`;
  return {
    magnitude: `${parts}.mantissa`,
    exponent: `${parts}.exponent`,
    negative: negative ? `${parts}.negative` : "false",
    special: special ? pass.let(`select(${kind}, 0u, f64_is_finite(${x}))`) : undefined,
  };
}

export function termOf(
  pass: RowPass,
  scale: Scale,
  operands: readonly { readonly type: DataType; readonly value: Value }[],
): Term {
  const factors = operands.map(({ type, value }, i) =>
    factorOf(pass, type, value, scale.factors[i])
  );
  const [a, b] = factors;
  const magnitude = pass.let(b ? `u64_mul_wide(${a.magnitude}, ${b.magnitude})` : a.magnitude);
  const words = [..."xyzw"].slice(0, 2 * factors.length).map((word) => `${magnitude}.${word}`);
  const negative = !b
    ? a.negative
    : operands[0].value === operands[1].value || a.negative === b.negative
    ? "false"
    : pass.let(`${a.negative} != ${b.negative}`);

  if (scale.total) {
    const most = scale.factors.reduce(
      (all, one) => all * greatestMagnitude(one as IntegerBounds),
      1n,
    );
    const digits = words.slice(0, Math.max(1, Math.ceil(bitLength(most) / 32)));
    return { digits, position: "0u", negative };
  }
  const exponents = factors.flatMap(({ exponent }) => exponent ?? []).join(" + ");
  const shift = pass.let(`${exponents} - bitcast<i32>(${pass.param(scale.exponent)})`);
  const bits = pass.let(`bitcast<u32>(${shift}) & 31u`);
  const digits = [...words, "0u"].map((word, i) =>
    pass.let(`u32_funnel_left(${words[i - 1] ?? "0u"}, ${word}, ${bits})`)
  );
  const specials = factors.flatMap(({ special }) => special ?? []);
  const special = !b || specials.length === 0
    ? a.special
    : pass.let(`select(0u, 3u, ${anyOf(...specials.map((kind) => `(${kind} != 0u)`))})`);
  const fixed = scale.positions.every((position) => position === 0);
  const position = fixed ? "0u" : pass.let(`bitcast<u32>(${shift} >> 5u)`);
  return { digits, position, negative, special };
}

/** Whether a term's digits count: it is `given` and finite. */
export function isAdded({ special }: Term, given: string): string {
  return allOf(given, special ? `(${special} == 0u)` : "true");
}
