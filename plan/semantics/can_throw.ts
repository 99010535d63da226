import { INTEGER_RANGE, isFloat, isInteger } from "../../columns/types.ts";
import { type CallExpr, type Expr, nodesOf } from "../expr.ts";
import { integerTypeOf } from "./cast.ts";
import { arithmeticInterval, type Interval, isWithin, spanning } from "./intervals.ts";

const BIT_OPS: readonly string[] = ["shiftLeft", "bitAnd", "bitOr", "bitXor"];

/** Bounds on a call before its result is checked; `null` if there are none. */
function uncheckedBounds(
  call: CallExpr,
  [a, b]: (Interval | null)[],
  own: Interval,
): Interval | null {
  if (call.op === "cast") return call.args[0].type === "bool" ? { min: 0n, max: 1n } : a;
  if (a === null || b === null) return own;
  if (BIT_OPS.includes(call.op)) return call.type === "int" ? null : own;
  return arithmeticInterval(call.op, a, b) ?? own;
}

/** Whether a node fails for some reason other than an integer call leaving its bounds. */
export function failsOtherwise(node: Expr): boolean {
  if (node.kind === "aggregate" || node.kind === "window") {
    if (node.op === "bitAndAll") return node.type === "int";
    return ["sum", "cumSum", "rollingSum"].includes(node.op) && isInteger(node.type) &&
      node.args[0].type !== "bool";
  }
  if (node.kind !== "call" || isExcused(node)) return false;
  if (node.options.each) return canThrow(node.options.each);
  if (node.op === "cast") return node.type === "f32" && isFloat(node.args[0].type);
  return ["parse", "parseDate", "parseTimestamp", "indexIn"].includes(node.op);
}

function isExcused({ options }: CallExpr): boolean {
  return options.invalid === "missing" || options.implicit === true;
}

/** Whether evaluating `expr` could throw on some row. `false` is certain; `true` is cautious. */
export function canThrow(expr: Expr): boolean {
  const known = new Map<Expr, Interval>();
  for (const node of nodesOf([expr])) {
    if (failsOtherwise(node)) return true;
    const type = integerTypeOf(node.type);
    if (type === undefined) continue;
    const own = spanning(INTEGER_RANGE[type]);
    known.set(node, own);
    if (node.kind === "literal" && node.value !== null) {
      known.set(node, spanning([BigInt(node.value)]));
    } else if (node.kind === "call") {
      const bounds = uncheckedBounds(node, node.args.map((arg) => known.get(arg) ?? null), own);
      if (bounds !== null && isWithin(bounds, own)) known.set(node, bounds);
      else if (!isExcused(node)) return true;
    }
  }
  return false;
}
