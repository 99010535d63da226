import { escapeControls } from "../columns/show_value.ts";
import { formatType } from "../columns/types.ts";
import { RelationshipError } from "./engine.ts";
import type { Expr } from "./expr.ts";
import type { JoinNode } from "./plan.ts";
import { printExpr } from "./print_expr.ts";

// Failures that every engine words alike.

/** What follows "Cannot" where a value of `expr` lies outside its type. */
export function overflowOf(expr: Expr): string {
  return expr.failure ??
    `compute ${printExpr(expr)}: a result does not fit in ${formatType(expr.type)}`;
}

export function overflowError(expr: Expr): RangeError {
  return new RangeError(`Cannot ${overflowOf(expr)}`);
}

/** A key repeats on a side where the join's `relationship` forbids it. */
export function relationshipError(join: JoinNode, side: "left" | "right"): RangeError {
  const keys = escapeControls(join.leftKeys.join(", "));
  return new RelationshipError(
    `Cannot join as ${join.relationship}: a value of ${keys} repeats in the ${side} frame`,
  );
}

/** The message for a join whose result is too large to allocate. */
export function joinSizeMessage(rows: bigint | number, limit: string, orMore = false): string {
  const count = `${orMore ? "at least " : ""}${rows.toLocaleString("en-US")}`;
  return `Cannot join: the result would have ${count} rows, more than ${limit}. ` +
    "Check the keys for repeats, narrow any where, or aggregate one side first";
}
