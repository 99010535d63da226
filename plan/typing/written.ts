import { isRecord, showValue } from "../../columns/show_value.ts";
import { formatType } from "../../columns/types.ts";
import { type Expr, operandsOf, withOperands } from "../expr.ts";
import { printExpr, printReceiver } from "../print_expr.ts";

// Type rules rewrite a call such as `t.year()` into other operators. Messages still show the call.

const MAX_LENGTH = 240, MAX_ITEMS = 12;

/** A user's call of a method or a function. */
export interface UserCall {
  readonly name: string;
  readonly self?: Expr;
  readonly args: readonly unknown[];
  /** The node of each argument, or part of one, that was taken as an operand. */
  readonly operands: ReadonlyMap<unknown, Expr>;
}

function printArgument(value: unknown, call: UserCall, depth = 0): string {
  const operand = call.operands.get(value);
  if (operand) return printExpr(operand);
  const list = (items: readonly unknown[], print: (item: never) => string): string =>
    depth > 2 ? "…" : items.slice(0, MAX_ITEMS).map((item) => print(item as never))
      .concat(items.length > MAX_ITEMS ? ["…"] : []).join(", ");
  const part = (item: unknown): string => printArgument(item, call, depth + 1);
  if (Array.isArray(value)) return `[${list(value, part)}]`;
  if (!isRecord(value)) return value instanceof RegExp ? String(value) : showValue(value);
  return `{ ${list(Object.keys(value), (name) => `${name}: ${part(value[name])}`)} }`;
}

function printCall(call: UserCall): string {
  const args = call.args.slice(0, MAX_ITEMS).map((arg) => printArgument(arg, call));
  if (call.args.length > MAX_ITEMS) args.push("…");
  const text = `${call.self ? `${printReceiver(call.self)}.` : ""}${call.name}(${args.join(", ")})`;
  return text.length > MAX_LENGTH ? `…${text.slice(-MAX_LENGTH).toWellFormed()}` : text;
}

/** `result`, which a type rule made for `call`, worded so that it prints and fails as that call. */
export function asWritten(result: Expr, call: UserCall): Expr {
  const given = new Set([call.self, ...call.operands.values()]);
  const isGiven = (expr: Expr): boolean => given.has(expr) || expr.kind === "literal";
  const isPlain = (expr: Expr): boolean =>
    isGiven(expr) || expr.kind === "call" && !!expr.options.implicit && isPlain(expr.args[0]);
  const isDirect = "op" in result && result.op === call.name && result.args.every(isPlain);
  if (isDirect || isGiven(result) || result.kind === "match") return result;

  const written = printCall(call), type = formatType(result.type);
  const failure = `compute ${written}: a result does not fit in ${type}`;
  const done = new Map<Expr, Expr>();
  const word = (expr: Expr): Expr => {
    if (isGiven(expr) || expr.kind === "column") return expr;
    if (!done.has(expr)) {
      done.set(expr, Object.freeze({ failure, ...withOperands(expr, operandsOf(expr).map(word)) }));
    }
    return done.get(expr)!;
  };
  return Object.freeze({ ...word(result), written });
}
