import { quote } from "../../columns/show_value.ts";
import { describeLevels, levelsOf } from "../../columns/text_types.ts";
import { type FactorType, isFactor } from "../../columns/types.ts";
import { callExpr, type CallOptions, type Expr, literalExpr } from "../expr.ts";
import { printExpr } from "../print_expr.ts";
import { balanced, ifElse, refuseText, safeCast } from "./build.ts";
import { pick } from "./tables.ts";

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
export function toFactor(expr: Expr, type: FactorType, { invalid }: CallOptions = {}): Expr {
  const text = factorAsText(expr), { codes } = levelsOf(type);
  const among = (wanted: (code: number) => boolean): Expr => {
    const own = isFactor(expr.type) ? expr.type.factor : type.factor;
    const values = own.filter((level) => codes.has(level) && wanted(codes.get(level)!));
    return callExpr("isIn", "bool", [expr], { values });
  };
  // Each bit of the code is one test of a set, so a thousand levels take ten.
  const bits = Array.from({ length: 32 - Math.clz32(Math.max(1, codes.size - 1)) }, (_, bit) => {
    const isSet = safeCast(among((code) => (code >> bit & 1) === 1), "i32");
    return callExpr("shiftLeft", "i32", [isSet, literalExpr(bit, "i32")]);
  });
  const code = balanced(bits, (a, b) => callExpr("bitOr", "i32", [a, b]));
  const known = among(() => true), subject = `cast ${printExpr(expr)} to a factor`;
  const other = invalid
    ? literalExpr(null, "i32")
    : refuseText(known, text, "i32", { subject, expected: describeLevels(type) });
  return safeCast(ifElse(known, code, other), type);
}
