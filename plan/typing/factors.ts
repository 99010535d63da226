import { quote } from "../../columns/show_value.ts";
import { describeLevels } from "../../columns/text_types.ts";
import { type FactorType, isFactor } from "../../columns/types.ts";
import { callExpr, type CallOptions, type Expr, literalExpr } from "../expr.ts";
import { printExpr } from "../print_expr.ts";
import { pick, safeCast } from "./build.ts";

// A cast between a factor and `i32` gives or takes the number of the level.

/** A factor as the text of its levels. Anything else stays as it is. */
export function factorAsText(expr: Expr): Expr {
  const { type } = expr;
  if (!isFactor(type)) return expr;
  if (expr.kind === "literal") return literalExpr(expr.value, "string");
  if (type.factor.length === 0) return literalExpr(null, "string");
  return Object.freeze({ ...pick(expr, type.factor, "string"), written: printExpr(expr) });
}

export function unknownLevel(action: string, text: string, type: FactorType): RangeError {
  return new RangeError(`Cannot ${action}: ${quote(text)} is not ${describeLevels(type)}`);
}

/** Text or another factor as `type`. A value that is no level throws, unless it is `invalid`. */
export function toFactor(expr: Expr, type: FactorType, options?: CallOptions): Expr {
  const refusal = {
    subject: `cast ${printExpr(expr)} to a factor`,
    expected: describeLevels(type),
  };
  const settings = { ...options, values: type.factor, refusal };
  return safeCast(callExpr("indexIn", "i32", [factorAsText(expr)], settings), type);
}
