import type { DataType } from "../../columns/types.ts";
import type { Expr, WindowExpr } from "../expr.ts";
import type { WindowOp } from "../operators.ts";
import { checkFlag, checkOptions, checkWhole } from "./arguments.ts";
import { operand } from "./build.ts";
import { keepingUnit } from "./durations.ts";
import { SCALAR, SUMMABLE } from "./families.ts";
import { isBlank } from "./literals.ts";
import { wideType } from "./numbers.ts";

/** No frame has more rows, so a larger offset or window means the same as this one. */
const MAX_SIZE = 2 ** 31 - 1;

function windowExpr(
  op: WindowOp,
  type: DataType,
  args: readonly Expr[],
  settings?: Pick<WindowExpr, "size" | "descending">,
): WindowExpr {
  return Object.freeze({ kind: "window", type, op, args, ...settings });
}

/** A window that picks one of its operand's values. */
function picking(op: WindowOp, value: Expr, settings?: { size: number }): Expr {
  return isBlank(value) ? value : windowExpr(op, value.type, [value], settings);
}

export function rowNumber(): Expr {
  return windowExpr("rowNumber", "int", []);
}

export function shift(name: "lag" | "lead", expr: Expr, rows: unknown): Expr {
  const size = Math.min(checkWhole(`use ${name}`, "the offset", rows, 0, Infinity), MAX_SIZE);
  return size === 0 ? expr : picking("lag", expr, { size: name === "lag" ? size : -size });
}

export function fill(op: "fillForward" | "fillBackward", expr: Expr): Expr {
  return picking(op, expr);
}

export function rank(op: "rank" | "denseRank", expr: Expr, options: unknown): Expr {
  const action = `use ${op}`;
  const given = checkOptions(action, options, ["descending"]);
  const descending = checkFlag(action, "descending", given.descending ?? false);
  return windowExpr(op, "int", [operand(action, SCALAR, expr)], { descending });
}

export function rollingSize(size: unknown): number {
  return Math.min(checkWhole("use rolling", "the size", size, 1, Infinity), MAX_SIZE);
}

/** A cumulative window, or with `size` a rolling one. */
export function running(
  op: Extract<WindowOp, `cum${string}` | `rolling${string}`>,
  expr: Expr,
  size?: number,
): Expr {
  const action = `use ${op}`;
  const settings = size === undefined ? undefined : { size };
  if (op.endsWith("Min") || op.endsWith("Max")) {
    return picking(op, operand(action, SCALAR, expr), settings);
  }
  return keepingUnit(expr, (value) => {
    const type = op === "rollingMean" ? "f64" : wideType(value.type);
    return windowExpr(op, type, [operand(action, SUMMABLE, value)], settings);
  });
}
