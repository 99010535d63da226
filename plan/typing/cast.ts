import { checkType } from "../../columns/check_type.ts";
import { formatType, isInteger, isScalar, sameType } from "../../columns/types.ts";
import { callExpr, type CallOptions, type Expr, literalExpr } from "../expr.ts";
import { checkChoice, checkOptions } from "./arguments.ts";
import { safeCast, showOperand } from "./build.ts";
import { convert } from "./convert.ts";
import { dateOf } from "./dates.ts";
import { SUMMABLE } from "./families.ts";
import { isBlank, isTemporal } from "./literals.ts";

const COUNTED_IN = { date: "i32", timestamp: "i64" } as const;

/** The call options that a user's `{ invalid }` stands for. */
export function invalidOption(action: string, options: unknown): CallOptions {
  const { invalid = "throw" } = checkOptions(action, options, ["invalid"]);
  const choice = checkChoice(action, "setting of invalid", invalid, ["throw", "missing"]);
  return choice === "missing" ? { invalid: choice } : {};
}

export function cast(expr: Expr, target: unknown, given?: unknown): Expr {
  const from = expr.type, type = checkType(target), options = invalidOption("cast", given);
  if (sameType(from, type)) return expr;
  if (isBlank(expr)) return literalExpr(null, type);
  if (isScalar(from) && isScalar(type)) {
    const checked = (value: Expr, to: typeof type): Expr =>
      value.type === to ? value : callExpr("cast", to, [value], options);
    if (from === "string") return callExpr("parse", type, [expr], options);
    if (type === "string") return callExpr("format", type, [expr]);
    if (SUMMABLE.has(from) && SUMMABLE.has(type)) return checked(expr, type);
    if (from === "timestamp" && type === "date") return dateOf(expr);
    if (from === "date" && type === "timestamp") return convert("cast", expr, type);
    if (isTemporal(from) && isInteger(type)) {
      return checked(callExpr("cast", COUNTED_IN[from], [expr]), type);
    }
    if (isInteger(from) && isTemporal(type)) return safeCast(checked(expr, COUNTED_IN[type]), type);
  }
  throw new TypeError(
    `Cannot cast ${showOperand(expr)} to ${formatType(type)}: no such conversion exists`,
  );
}
