import { isRecord, showValue } from "../../columns/show_value.ts";
import { formatType } from "../../columns/types.ts";
import { type Expr as Node, operandsOf, withOperands } from "../../plan/expr.ts";
import { printExpr, printReceiver } from "../../plan/print_expr.ts";
import type { Expr } from "../expr.ts";

/** The way between a user's operands and plan nodes. */
export interface Context {
  /** What an error says could not be done, such as "use clip". */
  readonly action: string;
  node(operand: unknown): Node;
  /** As `node`, but text names a column. */
  column(operand: unknown): Node;
  wrap(node: Node): Expr;
  /** Refuses JavaScript's `||` and `??` in a callback that takes an expression. */
  check(callback: object): void;
}

/** What `expr.ts` makes a method from. */
export interface Definition {
  /** The most arguments that it takes. */
  readonly most: number;
  /** Checks a call, and writes it in the operators that engines know. */
  readonly lower: (self: Node, args: unknown[], context: Context) => Node | object;
}

/** A definition, under the static type of the method that is made from it. */
export function method<Signature>(most: number, lower: Definition["lower"]): Signature {
  return { most, lower } satisfies Definition as Signature;
}

/** A method whose arguments are all operands. `rule` takes them after the expression itself. */
export function ofOperands<Signature>(rule: (...operands: Node[]) => Node): Signature {
  const most = rule.length - 1;
  return method(
    most,
    (self, args, { node }) => rule(self, ...Array.from({ length: most }, (_, i) => node(args[i]))),
  );
}

// Definitions rewrite a call such as `t.year()` into other operators. Messages still show the call.

const MAX_LENGTH = 240, MAX_ITEMS = 12;

/** A user's call of a method or a function. */
export interface UserCall {
  readonly name: string;
  readonly self?: Node;
  readonly args: readonly unknown[];
  /** The node of each argument, or part of one, that was taken as an operand. */
  readonly operands: ReadonlyMap<unknown, Node>;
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

/** `result`, which a definition made for `call`, worded so that it prints and fails as that call. */
export function asWritten(result: Node, call: UserCall): Node {
  const given = new Set([call.self, ...call.operands.values()]);
  const isGiven = (expr: Node): boolean => given.has(expr) || expr.kind === "literal";
  const isPlain = (expr: Node): boolean =>
    isGiven(expr) || expr.kind === "call" && !!expr.options.implicit && isPlain(expr.args[0]);
  const isDirect = "op" in result && result.op === call.name && result.args.every(isPlain);
  if (isDirect || isGiven(result) || result.kind === "match") return result;

  const written = printCall(call), type = formatType(result.type);
  const failure = `compute ${written}: a result does not fit in ${type}`;
  const done = new Map<Node, Node>();
  const word = (expr: Node): Node => {
    if (isGiven(expr) || expr.kind === "column") return expr;
    if (!done.has(expr)) {
      done.set(expr, Object.freeze({ failure, ...withOperands(expr, operandsOf(expr).map(word)) }));
    }
    return done.get(expr)!;
  };
  return Object.freeze({ ...word(result), written });
}
