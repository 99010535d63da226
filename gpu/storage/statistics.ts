import { type DataType, INTEGER_RANGE, isFloat } from "../../columns/types.ts";
import { integerTypeOf } from "../../plan/semantics/cast.ts";
import { bitLength } from "../../plan/semantics/exact.ts";
import { greatestMagnitude, type Interval, spanning } from "../../plan/semantics/intervals.ts";

/** Limits on the present values of anything stored as a whole number, text codes included. */
export interface IntegerBounds extends Interval {
  /** Whether a pass found these, so that measuring again would gain nothing. */
  readonly measured?: boolean;
}

/** Each finite value but 0 is a multiple of `2 ** low`, from `2 ** least` to `2 ** high` in size. */
export interface FloatBounds {
  readonly low: number;
  readonly least: number;
  readonly high: number;
  readonly negative: boolean;
  /** Whether NaN or an infinity may occur. */
  readonly special: boolean;
  readonly measured?: boolean;
}

export type Bounds = IntegerBounds | FloatBounds;

export const ANY_FLOAT: FloatBounds = {
  low: -1074,
  least: -1074,
  high: 1024,
  negative: true,
  special: true,
};

/** What a type alone says. */
export function boundsOfType(type: DataType): Bounds {
  if (isFloat(type)) {
    return type === "f64" ? ANY_FLOAT : { ...ANY_FLOAT, low: -149, least: -149, high: 128 };
  }
  if (type === "bool") return { min: 0n, max: 1n };
  const [min, max] = INTEGER_RANGE[integerTypeOf(type) ?? "u32"];
  return { min, max };
}

export function asFloatBounds(bounds: Bounds): FloatBounds {
  if ("low" in bounds) return bounds;
  const high = bitLength(greatestMagnitude(bounds));
  return { low: 0, least: 0, high, negative: bounds.min < 0n, special: false };
}

/** Bounds that hold for the values of each of `all`, which are of one kind and at least one. */
export function hull(all: readonly Bounds[]): Bounds {
  return all.reduce((a, b) => {
    if ("min" in a && "min" in b) return spanning([a.min, a.max, b.min, b.max]);
    const x = a as FloatBounds, y = b as FloatBounds;
    return {
      low: Math.min(x.low, y.low),
      least: Math.min(x.least, y.least),
      high: Math.max(x.high, y.high),
      negative: x.negative || y.negative,
      special: x.special || y.special,
    };
  });
}

/** The fewest bytes that hold every value, in two's complement if some are negative. */
export function narrowestWidth({ min, max }: IntegerBounds): 1 | 2 | 4 | 8 {
  const bits = min < 0n ? 1 + bitLength(~min > max ? ~min : max) : bitLength(max);
  return bits <= 8 ? 1 : bits <= 16 ? 2 : bits <= 32 ? 4 : 8;
}
