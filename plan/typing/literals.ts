import type { Scalar } from "../../columns/column_data.ts";
import { microsOf, parseScalar } from "../../columns/parse_scalar.ts";
import { quote } from "../../columns/show_value.ts";
import { textOfBytes } from "../../columns/text_types.ts";
import {
  type DataType,
  INTEGER_RANGE,
  isFactor,
  isInteger,
  isNumber,
  MICROS_PER_DAY,
  sameType,
} from "../../columns/types.ts";
import { type Expr, type LiteralExpr, literalExpr } from "../expr.ts";
import { argumentError } from "./arguments.ts";

export const TIME_EXAMPLE = 'a time of day, such as "13:05:00"';

/** A missing value of no particular type: `null`, or a column that holds nothing else. */
export const BLANK: LiteralExpr = literalExpr(null, "bool");

export function isBlank(expr: Expr): boolean {
  return expr.kind === "literal" && expr.value === null && expr.type === "bool";
}

/** A literal that is not missing. It takes the type of its neighbours where it can. */
export type Constant = LiteralExpr & { readonly value: Scalar };

export function isConstant(expr: Expr): expr is Constant {
  return expr.kind === "literal" && expr.value !== null;
}

export function isTemporal(type: DataType): type is "date" | "timestamp" {
  return type === "date" || type === "timestamp";
}

/** Whether values of `type` are bigints, which an `f64` cannot hold exactly. */
export function isBig(type: DataType): type is "i64" | "u64" {
  return type === "i64" || type === "u64";
}

/** A plain JavaScript value as a literal of its natural type. */
export function literalOf(action: string, value: unknown): LiteralExpr {
  if (value === null) return BLANK;
  switch (typeof value) {
    case "boolean":
      return literalExpr(value, "bool");
    case "string":
      return literalExpr(value, "string");
    case "number":
      if (!Number.isSafeInteger(value) || Object.is(value, -0)) return literalExpr(value, "f64");
      return literalExpr(value, (value | 0) === value ? "i32" : "int");
    case "bigint":
      if (BigInt.asIntN(64, value) === value) return literalExpr(value, "i64");
      if (BigInt.asUintN(64, value) === value) return literalExpr(value, "u64");
      throw new RangeError(`Cannot ${action}: ${value}n does not fit in 64 bits`);
  }
  if (value instanceof Uint8Array) return literalExpr(textOfBytes(value), "binary");
  if (!(value instanceof Date)) throw argumentError(action, "an expression or a value", value);
  if (Number.isNaN(value.getTime())) throw new RangeError(`Cannot ${action}: the Date is invalid`);
  return literalExpr(BigInt(value.getTime()) * 1000n, "timestamp");
}

function numberAs(value: number | bigint, type: DataType): Scalar | undefined {
  if (type === "f32") return Math.fround(Number(value));
  if (type === "f64") {
    const near = Number(value);
    return typeof value === "number" || BigInt(near) === value ? near : undefined;
  }
  if (!isInteger(type) || typeof value === "number" && !Number.isInteger(value)) return undefined;
  const [least, most] = INTEGER_RANGE[type];
  if (value < least || value > most) return undefined;
  return isBig(type) ? BigInt(value) : Number(value) + 0;
}

function valueAs({ value, type: own }: Constant, type: DataType): Scalar | undefined {
  if (own === "string" && isFactor(type)) return parseScalar(value as string, type);
  if (isNumber(own) && type === "duration") return microsOf(Number(value));
  if (isNumber(own)) return numberAs(value as number | bigint, type);
  if (own === "date" && type === "timestamp") return BigInt(value) * MICROS_PER_DAY;
  if (own === "timestamp" && type === "date" && BigInt(value) % MICROS_PER_DAY === 0n) {
    return Number(BigInt(value) / MICROS_PER_DAY);
  }
  return undefined;
}

/** `constant` in `type` if that holds it exactly. Any number is rounded to `f32`. */
export function adopt(constant: Constant, type: DataType): LiteralExpr | undefined {
  if (sameType(constant.type, type)) return constant;
  const value = valueAs(constant, type);
  return value === undefined ? undefined : literalExpr(value, type);
}

/** `expr`, read as an ISO date, timestamp or time if it is constant text beside one. */
export function besideType(action: string, expr: Expr, neighbour: DataType): Expr {
  if (!isConstant(expr) || expr.type !== "string" || typeof expr.value !== "string") return expr;
  if (neighbour === "time") {
    const value = parseScalar(expr.value, neighbour);
    if (value !== undefined) return literalExpr(value, neighbour);
    throw new SyntaxError(`Cannot ${action}: ${quote(expr.value)} is not ${TIME_EXAMPLE}`);
  }
  if (!isTemporal(neighbour)) return expr;
  for (const type of ["date", "timestamp"] as const) {
    const value = parseScalar(expr.value, type);
    if (value !== undefined) return literalExpr(value, type);
  }
  throw new SyntaxError(
    `Cannot ${action}: ${quote(expr.value)} is not an ISO date or timestamp, ` +
      `such as "2024-03-31" or "2024-03-31T09:30:00Z"`,
  );
}
