import type { DataType } from "../../columns/types.ts";
import type { Expr, WindowExpr } from "../expr.ts";
import type { WindowOp } from "../operators.ts";
import { countOfEqual } from "./aggregates.ts";
import { checkChoice, checkFlag, checkOptions } from "./arguments.ts";
import { operand, safeCast } from "./build.ts";
import { intOp } from "./clock.ts";
import { keepingUnit } from "./durations.ts";
import { SCALAR, SUMMABLE } from "./families.ts";
import { isBlank } from "./literals.ts";
import { add, mul, wideType } from "./numbers.ts";

/** No frame has more rows, so a larger offset or window means the same as this one. */
export const MAX_SIZE = 2 ** 31 - 1;

export function windowExpr(
  op: WindowOp,
  type: DataType,
  args: readonly Expr[],
  settings?: Pick<WindowExpr, "size" | "ahead" | "decay" | "descending">,
): WindowExpr {
  return Object.freeze({ kind: "window", type, op, args, ...settings });
}

/** Which rows a window takes, and in what order. */
export interface Reach extends Pick<WindowExpr, "size" | "ahead"> {
  /** Its operands after the first. */
  readonly order?: readonly Expr[];
}

/** A window that picks one of its operand's values. */
export function picking(op: WindowOp, value: Expr, { order = [], ...settings }: Reach): Expr {
  return isBlank(value) ? value : windowExpr(op, value.type, [value, ...order], settings);
}

export function rowNumber(): Expr {
  return windowExpr("rowNumber", "int", []);
}

export function fill(
  op: "fillForward" | "fillBackward",
  expr: Expr,
  order?: readonly Expr[],
): Expr {
  return picking(op, expr, { order });
}

export function rank(op: "rank" | "denseRank", expr: Expr, options: unknown): Expr {
  const action = `use ${op}`;
  const given: Record<string, unknown> = checkOptions(
    action,
    options,
    op === "rank" ? ["descending", "ties"] : ["descending"],
  );
  const descending = checkFlag(action, "descending", given.descending ?? false);
  const ties = checkChoice(action, "setting of ties", given.ties ?? "min", ["min", "average"]);
  const value = operand(action, SCALAR, expr),
    least = windowExpr(op, "int", [value], { descending });
  if (ties === "min") return least;
  const others = safeCast(intOp("sub", countOfEqual(value), 1), "f64");
  return add(safeCast(least, "f64"), mul(others, 0.5));
}

/** A cumulative window, or a rolling one. */
export function running(
  op: Extract<WindowOp, `cum${string}` | `rolling${string}`>,
  expr: Expr,
  reach: Reach = {},
): Expr {
  const action = `use ${op}`;
  const { order = [], ...settings } = reach;
  if (op.endsWith("Min") || op.endsWith("Max")) {
    return picking(op, operand(action, SCALAR, expr), reach);
  }
  return keepingUnit(expr, (value) => {
    const type = op.endsWith("Sum") ? wideType(value.type) : "f64";
    const term = operand(action, SUMMABLE, value);
    const first = op === "rollingSd" ? safeCast(term, "f64") : term;
    return windowExpr(op, type, [first, ...order], settings);
  });
}
