import { INTEGER_RANGE, isFloat, isInteger } from "../../columns/types.ts";
import { type CallExpr, type Expr, nodesOf } from "../expr.ts";
import { integerTypeOf } from "./cast.ts";

/** The least and greatest value that an integer expression can have. */
type Bounds = readonly [least: bigint, greatest: bigint];

function hull(values: readonly bigint[]): Bounds {
  return [values.reduce((a, b) => a < b ? a : b), values.reduce((a, b) => a > b ? a : b)];
}

/** Bounds on a call before its result is checked; `null` if there are none. */
function uncheckedBounds(call: CallExpr, [a, b]: (Bounds | null)[], own: Bounds): Bounds | null {
  if (call.op === "cast") return call.args[0].type === "bool" ? [0n, 1n] : a;
  if (a === null || b === null) return own;
  switch (call.op) {
    case "add":
      return [a[0] + b[0], a[1] + b[1]];
    case "sub":
      return [a[0] - b[1], a[1] - b[0]];
    case "mul":
      return hull(a.flatMap((x) => b.map((y) => x * y)));
    case "neg":
      return [-a[1], -a[0]];
    case "abs":
      return hull([0n, -a[0], a[1]]);
    case "intDiv":
      return hull(b[0] < 0n ? [-a[0], -a[1], ...a] : [0n, ...a]);
    case "mod":
      return hull([0n, ...b]);
    case "shiftLeft":
    case "bitAnd":
    case "bitOr":
    case "bitXor":
      return call.type === "int" ? null : own;
    default:
      return own;
  }
}

/** Whether a node fails for some reason other than an integer call leaving its bounds. */
function failsOtherwise(node: Expr): boolean {
  if (node.kind === "aggregate" || node.kind === "window") {
    if (node.op === "bitAndAll") return node.type === "int";
    return ["sum", "cumSum", "rollingSum"].includes(node.op) && isInteger(node.type) &&
      node.args[0].type !== "bool";
  }
  if (node.kind !== "call" || isExcused(node)) return false;
  if (node.op === "cast") return node.type === "f32" && isFloat(node.args[0].type);
  return node.op === "parse" || node.op === "parseDate" || node.op === "parseTimestamp";
}

function isExcused({ options }: CallExpr): boolean {
  return options.invalid === "missing" || options.implicit === true;
}

/** Whether evaluating `expr` could throw on some row. `false` is certain; `true` is cautious. */
export function canThrow(expr: Expr): boolean {
  const known = new Map<Expr, Bounds>();
  for (const node of nodesOf([expr])) {
    if (failsOtherwise(node)) return true;
    const type = integerTypeOf(node.type);
    if (type === undefined) continue;
    const own = INTEGER_RANGE[type];
    known.set(node, own);
    if (node.kind === "literal" && node.value !== null) {
      known.set(node, hull([BigInt(node.value)]));
    } else if (node.kind === "call") {
      const bounds = uncheckedBounds(node, node.args.map((arg) => known.get(arg) ?? null), own);
      if (bounds !== null && bounds[0] >= own[0] && bounds[1] <= own[1]) known.set(node, bounds);
      else if (!isExcused(node)) return true;
    }
  }
  return false;
}
