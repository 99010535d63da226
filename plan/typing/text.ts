import { callExpr, type Expr } from "../expr.ts";
import { balanced, operand, safeCast } from "./build.ts";
import { cast } from "./cast.ts";
import { convert } from "./convert.ts";
import { INTEGER, SCALAR, TEXT } from "./families.ts";

const RESULTS = {
  lower: "string",
  upper: "string",
  trim: "string",
  length: "i32",
  startsWith: "bool",
  endsWith: "bool",
  contains: "bool",
  replace: "string",
} as const;

export function position(action: string, expr: Expr): Expr {
  return convert(action, operand(action, INTEGER, expr), "int");
}

/** A call whose operands are all strings. */
export function textCall(op: keyof typeof RESULTS, args: readonly Expr[]): Expr {
  // Binary is stored with a character for each byte, so these measure and search it as it is.
  const onBytes = RESULTS[op] !== "string" && args.every(({ type }) => type === "binary");
  const texts = args.map((arg) =>
    onBytes ? safeCast(arg, "string") : operand(`use ${op}`, TEXT, arg)
  );
  return callExpr(op, RESULTS[op], texts);
}

/** Parts after the first may be any scalars, which are written as CSV writes them. */
export function concatText(first: Expr, rest: readonly Expr[]): Expr {
  const parts = rest.map((part) => cast(operand("use concat", SCALAR, part), "string"));
  const head = operand("use concat", TEXT, first);
  return balanced([head, ...parts], (a, b) => callExpr("concat", "string", [a, b]));
}

export function substring(text: Expr, bounds: readonly Expr[]): Expr {
  const action = "use substring";
  const args = [operand(action, TEXT, text), ...bounds.map((bound) => position(action, bound))];
  return callExpr("substring", "string", args);
}
