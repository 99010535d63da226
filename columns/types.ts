import { escapeControls } from "./show_value.ts";

/** Whole numbers. `int` is a safe integer stored in 64 bits; `i64` and `u64` are bigints. */
export type IntegerType = "i8" | "u8" | "i16" | "u16" | "i32" | "u32" | "int" | "i64" | "u64";
/** IEEE binary32 and binary64. */
export type FloatType = "f32" | "f64";
/** Any number. */
export type NumberType = IntegerType | FloatType;
/**
 * A scalar of fixed width. `date` counts days and `timestamp` microseconds from 1970, in UTC.
 * `duration` counts microseconds, and `time` those since midnight.
 */
export type FixedType = NumberType | "bool" | "date" | "timestamp" | "duration" | "time";

/** Text that is one of the given levels, and is ordered as they are. */
export interface FactorType {
  readonly factor: readonly string[];
}

/** A scalar that the host keeps as text. */
export type TextType = "string" | "binary" | FactorType;
/** A type with no parts. */
export type ScalarType = FixedType | TextType;

/** Named fields, each of which may be missing. */
export interface StructType {
  readonly struct: { readonly [field: string]: DataType };
}

/** One of several tagged members. With `discriminator`, the tag is a property of the value. */
export interface UnionType {
  readonly union: { readonly [tag: string]: DataType };
  readonly discriminator?: string;
}

/** A list of any length, or of exactly `size` elements. */
export interface ListType {
  readonly list: DataType;
  readonly size?: number;
}

/** The type of a column. Every type also holds the missing value. */
export type DataType = ScalarType | StructType | UnionType | ListType;

/** A `timestamp` counts this many for each day of a `date`. */
export const MICROS_PER_DAY = 86_400_000_000n;

const SAFE = BigInt(Number.MAX_SAFE_INTEGER);

/** The least and greatest value of each integer type. */
export const INTEGER_RANGE: Readonly<Record<IntegerType, readonly [bigint, bigint]>> = {
  i8: [-128n, 127n],
  u8: [0n, 255n],
  i16: [-32768n, 32767n],
  u16: [0n, 65535n],
  i32: [-(2n ** 31n), 2n ** 31n - 1n],
  u32: [0n, 2n ** 32n - 1n],
  int: [-SAFE, SAFE],
  i64: [-(2n ** 63n), 2n ** 63n - 1n],
  u64: [0n, 2n ** 64n - 1n],
};

export function isScalar(type: DataType): type is ScalarType {
  return typeof type === "string" || "factor" in type;
}

export function isFactor(type: DataType): type is FactorType {
  return typeof type !== "string" && "factor" in type;
}

export function isTextType(type: DataType): type is TextType {
  return type === "string" || type === "binary" || isFactor(type);
}

export function isFixed(type: DataType): type is FixedType {
  return isScalar(type) && !isTextType(type);
}

export function isInteger(type: DataType): type is IntegerType {
  return typeof type === "string" && Object.hasOwn(INTEGER_RANGE, type);
}

export function isFloat(type: DataType): type is FloatType {
  return type === "f32" || type === "f64";
}

export function isNumber(type: DataType): type is NumberType {
  return isInteger(type) || isFloat(type);
}

export function isStruct(type: DataType): type is StructType {
  return !isScalar(type) && "struct" in type;
}

export function isUnion(type: DataType): type is UnionType {
  return !isScalar(type) && "union" in type;
}

export function isList(type: DataType): type is ListType {
  return !isScalar(type) && "list" in type;
}

/** The fields of a struct or the members of a union, in storage order. */
export function partsOf(type: StructType | UnionType): [name: string, type: DataType][] {
  return Object.entries(isStruct(type) ? type.struct : type.union);
}

/** Whether a list occurs anywhere in `type`. */
export function holdsList(type: DataType): boolean {
  if (isScalar(type)) return false;
  return isList(type) || partsOf(type).some(([, part]) => holdsList(part));
}

export function isVariableList(type: DataType): boolean {
  return isList(type) && type.size === undefined;
}

/** Whether a list with no size occurs anywhere in `type`. */
export function holdsVariableList(type: DataType): boolean {
  if (isScalar(type)) return false;
  if (isList(type)) return type.size === undefined || holdsVariableList(type.list);
  return partsOf(type).some(([, part]) => holdsVariableList(part));
}

/** Equality of types. The order of fields and members counts. */
export function sameType(a: DataType, b: DataType): boolean {
  if (a === b) return true;
  if (isFactor(a) && isFactor(b)) {
    return a.factor.length === b.factor.length && a.factor.every((it, i) => it === b.factor[i]);
  }
  if (isScalar(a) || isScalar(b)) return false;
  if (isList(a) || isList(b)) {
    return isList(a) && isList(b) && a.size === b.size && sameType(a.list, b.list);
  }
  if (isUnion(a) !== isUnion(b)) return false;
  if (isUnion(a) && isUnion(b) && a.discriminator !== b.discriminator) return false;
  const left = partsOf(a), right = partsOf(b);
  return left.length === right.length &&
    left.every(([name, type], i) => name === right[i][0] && sameType(type, right[i][1]));
}

/** A type as tables and messages show it. */
export function formatType(type: DataType): string {
  if (isScalar(type)) return isFactor(type) ? "factor" : type;
  if (isList(type)) return `list<${formatType(type.list)}${type.size ? `, ${type.size}` : ""}>`;
  const parts = partsOf(type).map(([name, part]) => `${escapeControls(name)}: ${formatType(part)}`);
  return isStruct(type) ? `struct<${parts.join(", ")}>` : `union<${parts.join(" | ")}>`;
}
