import type { Scalar } from "../../columns/column_data.ts";
import type { StorageType } from "../../columns/logical.ts";
import {
  type DataType,
  INTEGER_RANGE,
  type IntegerType,
  isFloat,
  isList,
  isScalar,
  isUnion,
  partsOf,
  type ScalarType,
  type StructType,
  type UnionType,
} from "../../columns/types.ts";
import type { SparkType } from "../connect/protocol.ts";
import {
  between,
  cast,
  choose,
  DECIMAL,
  decimal,
  fn,
  literal,
  LONG,
  type Term,
  termOf,
} from "./terms.ts";

// How Spark, which has no unsigned integers and no unions, holds each of Lacuna's types.

/** The scalars of a plan for Spark, which has dates and timestamps of its own. */
export type SparkScalar = StorageType | "date" | "timestamp";

/** The Lacuna type whose Arrow form is what Spark holds, and Spark's name for it. */
export const STORAGE: Record<SparkScalar, readonly [stored: ScalarType, kind: string]> = {
  bool: ["bool", "boolean"],
  i8: ["i8", "byte"],
  u8: ["i16", "short"],
  i16: ["i16", "short"],
  u16: ["i32", "integer"],
  i32: ["i32", "integer"],
  u32: ["i64", "long"],
  int: ["i64", "long"],
  i64: ["i64", "long"],
  // Less `U64_BIAS`, which keeps its order.
  u64: ["i64", "long"],
  f32: ["f32", "float"],
  f64: ["f64", "double"],
  date: ["date", "date"],
  timestamp: ["timestamp", "timestamp"],
  string: ["string", "string"],
};

export const U64_BIAS = 2n ** 63n;

/** The name of a stored struct's field. Users' names stay on this side. */
export const fieldName = (position: number): string => `f${position}`;

/**
 * The fields that store a struct or union. A union is its member's number, then every member, all
 * but one missing. A struct with no fields has one that is always missing.
 */
export function storedFields(type: StructType | UnionType): DataType[] {
  const parts = partsOf(type).map(([, part]) => part);
  if (isUnion(type)) return ["i8", ...parts];
  return parts.length === 0 ? ["bool"] : parts;
}

export function sparkTypeOf(type: DataType): SparkType {
  if (isScalar(type)) return { [STORAGE[type as SparkScalar][1]]: {} };
  if (isList(type)) return { array: { elementType: sparkTypeOf(type.list), containsNull: true } };
  const fields = storedFields(type).map((part, i) => ({
    name: fieldName(i),
    dataType: sparkTypeOf(part),
    nullable: true,
  }));
  return { struct: { fields } };
}

export function constant(value: Scalar | null, type: DataType): Term {
  if (value === null) return literal({ null: sparkTypeOf(type) });
  if (typeof value === "string") return termOf(value);
  const stored = type === "u64" ? value as bigint - U64_BIAS : value;
  const kind = STORAGE[type as SparkScalar][1];
  return literal({ [kind]: kind === "long" || kind === "timestamp" ? String(stored) : stored });
}

/** A key: one value for both zeros and one for every NaN. */
export function canonical(term: Term, type: DataType): Term {
  if (!isFloat(type)) return term;
  return fn("nanvl", fn("+", term, constant(0, type)), constant(NaN, type));
}

/** The value of a stored integer: a `long`, or a `decimal` for `u64`. */
export function widen(term: Term, type: DataType): Term {
  return type === "u64" ? fn("+", cast(term, DECIMAL), decimal(U64_BIAS)) : cast(term, LONG);
}

/** Stores a `long` or `decimal` that lies within `type`. */
export function narrow(wide: Term, type: IntegerType): Term {
  return cast(type === "u64" ? fn("-", wide, decimal(U64_BIAS)) : wide, sparkTypeOf(type));
}

/** Stores a `long` or `decimal`, or gives missing if it lies outside `type`. */
export function fit(wide: Term, type: IntegerType): Term {
  const [least, greatest] = INTEGER_RANGE[type];
  const inRange = between(wide, least, type === "u64" ? decimal(greatest) : greatest);
  return choose(inRange, narrow(wide, type));
}

/** The two's complement of a stored integer, as a `long`. */
export function bitsOf(term: Term, type: DataType): Term {
  return type === "u64" ? fn("^", term, -U64_BIAS) : cast(term, LONG);
}

/** Stores the low bits of a `long`. Gives missing for an `int` beyond the safe range. */
export function fromBits(bits: Term, type: IntegerType): Term {
  if (type === "u64") return bitsOf(bits, type);
  if (type === "u32") return fn("&", bits, 0xffff_ffffn);
  return type === "int" ? fit(bits, type) : cast(bits, sparkTypeOf(type));
}
