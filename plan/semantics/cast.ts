import type { Scalar } from "../../columns/column_data.ts";
import { storageOf } from "../../columns/logical.ts";
import { type DataType, INTEGER_RANGE, type IntegerType, isInteger } from "../../columns/types.ts";
import type { Outcome, Rule } from "./rule.ts";

/** The integer type that stores `type`, if one does. Plans for Spark keep their dates. */
export function integerTypeOf(type: DataType): IntegerType | undefined {
  const stored = storageOf(type);
  return isInteger(stored) ? stored : undefined;
}

/** `value` as a scalar of `type`, or `undefined` if it does not fit. */
export function fitInteger(value: bigint, type: IntegerType): number | bigint | undefined {
  const [least, greatest] = INTEGER_RANGE[type];
  if (value < least || value > greatest) return undefined;
  return type === "i64" || type === "u64" ? value : Number(value);
}

function toInteger(value: Scalar, type: IntegerType): Outcome {
  if (typeof value !== "number") return fitInteger(BigInt(value), type);
  return Number.isFinite(value) ? fitInteger(BigInt(Math.trunc(value)), type) : undefined;
}

function toSingle(value: Scalar): Outcome {
  if (typeof value === "bigint" && !Number.isSafeInteger(Number(value))) {
    // Going through f64 would round twice, so the bits that f64 lacks leave a sticky one.
    const sticky = (value & 0xfffn) === 0n ? 0n : 0x1000n;
    return Math.fround(Number(value & ~0xfffn | sticky));
  }
  const double = Number(value), single = Math.fround(double);
  return Number.isFinite(double) && !Number.isFinite(single) ? undefined : single;
}

export const castRule: Rule = ({ type }) => {
  const integer = integerTypeOf(type);
  if (integer !== undefined) return (value: Scalar) => toInteger(value, integer);
  if (type === "bool") return (value: Scalar) => Number(value) !== 0;
  return type === "f32" ? toSingle : (value: Scalar) => Number(value);
};
