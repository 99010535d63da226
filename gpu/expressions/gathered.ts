import type { CallExpr, Expr } from "../../plan/expr.ts";
import { isLeaf, type Stored } from "../storage/stored.ts";

/**
 * The rows of a scalar column that its one operand numbers. Joins, sorts and compaction pass only such
 * numbers on, so a column's values move once, in the pass that uses them.
 */
export interface Gathered extends CallExpr {
  readonly source: Stored;
  /** Whether a row that no filter removes may have the number `NO_ROW`, and so be missing. */
  readonly gaps: boolean;
}

export function gathered(source: Stored, index: Expr, gaps: boolean): Gathered {
  return { kind: "call", type: source.type, op: "get", args: [index], options: {}, source, gaps };
}

export function isGathered(expr: Expr): expr is Gathered {
  return "source" in expr;
}

/** Whether `expr` only moves the values of a column. */
export function isCopy(expr: Expr): boolean {
  return isLeaf(expr) || isGathered(expr);
}

/** `false` is certain; `true` is cautious. */
export function mayBeMissing(expr: Expr): boolean {
  for (; isGathered(expr); expr = expr.args[0]) if (expr.gaps || expr.source.selectors) return true;
  return isLeaf(expr) ? expr.stored.selectors !== undefined : true;
}
