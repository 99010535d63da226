import { type DataType, isFloat, isList, isScalar, isUnion, partsOf } from "../../columns/types.ts";
import {
  type AggregateExpr,
  callExpr,
  columnExpr,
  ELEMENT_NAMES,
  type Expr,
  literalExpr,
} from "../expr.ts";
import type { AggregateOp } from "../operators.ts";
import { argumentError, checkFlag, checkOptions } from "./arguments.ts";
import { balanced, FALSE, ifElse, operand, safeCast, test, TRUE } from "./build.ts";
import { keepingUnit } from "./durations.ts";
import { BOOLEAN, SCALAR, SUMMABLE } from "./families.ts";
import { BLANK, isBlank } from "./literals.ts";
import { asBits, wideType } from "./numbers.ts";

export type PublicOp = Exclude<AggregateOp, "exactSum" | "quantile" | "list">;

export function aggregateExpr(
  op: AggregateOp,
  type: DataType,
  args: readonly Expr[],
  settings?: Pick<AggregateExpr, "fraction" | "keepMissing" | "byOperand">,
): AggregateExpr {
  return Object.freeze({ kind: "aggregate", type, op, args, ...settings });
}

/** A number, with booleans as 0 and 1. */
export function measure(action: string, expr: Expr): Expr {
  const value = operand(action, SUMMABLE, expr);
  return value.type === "bool" ? safeCast(value, "i32") : value;
}

function skippingMissing(action: string, op: PublicOp, args: readonly Expr[]): AggregateExpr {
  const [value] = args;
  switch (op) {
    case "count":
      return aggregateExpr(op, "int", args);
    case "countDistinct":
      return aggregateExpr(op, "int", [operand(action, SCALAR, value)]);
    case "sum":
      return aggregateExpr(op, wideType(value.type), [operand(action, SUMMABLE, value)]);
    case "mean":
      return aggregateExpr(op, "f64", [operand(action, SUMMABLE, value)]);
    case "min":
    case "max":
      return aggregateExpr(op, value.type, [operand(action, SCALAR, value)]);
    case "first":
    case "last":
      return aggregateExpr(op, value.type, args);
    case "any":
    case "all":
      return aggregateExpr(op, "bool", [operand(action, BOOLEAN, value)]);
    case "bitOrAll":
    case "bitAndAll": {
      const bits = asBits(action, value);
      return aggregateExpr(op, bits.type, [bits]);
    }
    default:
      return aggregateExpr(op, "f64", args.map((arg) => measure(action, arg)));
  }
}

/** Whether some row of the group lacks one of `args`. */
export function lacksAny(args: readonly Expr[]): Expr {
  const lacks = balanced(args.map((arg) => test("isMissing", arg)), (a, b) => test("or", a, b));
  return aggregateExpr("any", "bool", [lacks]);
}

export function skipsMissing(action: string, options: unknown): boolean {
  const { skipMissing = true } = checkOptions(action, options, ["skipMissing"]);
  return checkFlag(action, "skipMissing", skipMissing);
}

/** `result`, or what R gives when `skipMissing` is false and the group has a missing value. */
function withOptions(action: string, result: AggregateExpr, options?: unknown): Expr {
  if (skipsMissing(action, options)) return result;
  const { op, type, args } = result;
  if (op === "first" || op === "last") return aggregateExpr(op, type, args, { keepMissing: true });
  const anyMissing = lacksAny(args);
  // One true value settles `any`, and one false value `all`, whatever the missing ones are.
  if (op === "any") return test("or", result, ifElse(anyMissing, BLANK, FALSE));
  if (op === "all") return test("and", result, ifElse(anyMissing, BLANK, TRUE));
  return ifElse(anyMissing, literalExpr(null, type), result);
}

export function aggregate(op: PublicOp, args: readonly Expr[], options?: unknown): Expr {
  if (args[0]?.type === "duration" && (op === "sum" || op === "mean" || op === "sd")) {
    return keepingUnit(args[0], (micros) => aggregate(op, [micros], options));
  }
  const action = `use ${op}`;
  const result = withOptions(action, skippingMissing(action, op, args), options);
  const picksValue = op === "min" || op === "max" || op === "first" || op === "last";
  return picksValue && isBlank(args[0]) ? BLANK : withOneZeroInside(result);
}

function holdsFloat(type: DataType): boolean {
  if (isScalar(type)) return isFloat(type);
  return isList(type) ? holdsFloat(type.list) : partsOf(type).some(([, part]) => holdsFloat(part));
}

/** Engines give 0 for an aggregate of -0. This does the same inside a union, a struct or a list. */
export function withOneZeroInside(expr: Expr): Expr {
  const { type } = expr;
  if (isScalar(type) || !holdsFloat(type)) return expr;
  if (isList(type)) {
    const each = withOneZero(columnExpr(ELEMENT_NAMES[0], type.list));
    return callExpr("eachElement", type, [expr], { each, implicit: true });
  }
  const parts = partsOf(type).map(([, part], index) =>
    withOneZero(callExpr(isUnion(type) ? "as" : "field", part, [expr], { index }))
  );
  if (!isUnion(type)) {
    return ifElse(
      test("isMissing", expr),
      literalExpr(null, type),
      callExpr("struct", type, parts),
    );
  }
  const arms = parts.map((part, index) => (
    { members: [index], value: callExpr("tagged", type, [part], { index }) }
  ));
  return Object.freeze({ kind: "match", type, subject: expr, arms });
}

function withOneZero(expr: Expr): Expr {
  if (!isFloat(expr.type)) return withOneZeroInside(expr);
  const wide = expr.type === "f64" ? expr : callExpr("cast", "f64", [expr], { implicit: true });
  const sum = callExpr("add", "f64", [wide, literalExpr(0, "f64")]);
  return expr.type === "f64" ? sum : callExpr("cast", expr.type, [sum]);
}

export function quantile(action: string, expr: Expr, fraction: unknown, options?: unknown): Expr {
  if (typeof fraction !== "number") throw argumentError(action, "a fraction", fraction);
  if (!(fraction >= 0 && fraction <= 1)) {
    throw new RangeError(`Cannot ${action}: the fraction must be from 0 to 1, not ${fraction}`);
  }
  return keepingUnit(expr, (number) => {
    const value = safeCast(measure(action, number), "f64");
    return withOptions(action, aggregateExpr("quantile", "f64", [value], { fraction }), options);
  });
}

/** On each row, how many rows of its group have its value; 0 where that is missing. */
export function countOfEqual(value: Expr): Expr {
  return aggregateExpr("count", "int", [value], { byOperand: true });
}
