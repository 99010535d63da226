import { formatType } from "../columns/types.ts";
import type { Expr } from "./expr.ts";
import type { JoinNode } from "./plan.ts";
import { printExpr } from "./print_expr.ts";

// Failures that every engine words alike.

/** A value of `expr` lies outside its type. */
export function overflowError(expr: Expr): RangeError {
  return new RangeError(
    `Cannot compute ${printExpr(expr)}: a result does not fit in ${formatType(expr.type)}`,
  );
}

/** A key repeats on a side where the join's `relationship` forbids it. */
export function relationshipError(join: JoinNode, side: "left" | "right"): RangeError {
  return new RangeError(
    `Cannot join as ${join.relationship}: a value of ${join.leftKeys.join(", ")} repeats in the ` +
      `${side} frame`,
  );
}

/** The message for a join whose result is too large to allocate. */
export function joinSizeMessage(rows: bigint | number, limit: string): string {
  return `Cannot join: the result would have ${rows.toLocaleString("en-US")} rows, more than ` +
    `${limit}. Check the keys for repeats, or aggregate one side first`;
}
