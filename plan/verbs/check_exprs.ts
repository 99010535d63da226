import { quote } from "../../columns/show_value.ts";
import { formatType, sameType } from "../../columns/types.ts";
import { type Expr, operandsOf } from "../expr.ts";
import { MAX_EXPRESSION_DEPTH } from "../limits.ts";
import type { Schema } from "../plan.ts";
import { fieldOf } from "./schema.ts";

/** Refuses expressions that are too deep, or that were built from another frame's columns. */
export function checkExprs(action: string, schema: Schema, roots: readonly Expr[]): void {
  const heights = new Map<Expr, number>();

  function heightOf(expr: Expr, above: number): number {
    let height = heights.get(expr);
    if (above + (height ?? 0) > MAX_EXPRESSION_DEPTH) {
      throw new RangeError(
        `Cannot ${action}: an expression is more than ${MAX_EXPRESSION_DEPTH} operations deep. ` +
          `Combine its terms in pairs, or collect part of it first`,
      );
    }
    if (height !== undefined) return height;
    if (expr.kind === "column") {
      const { name, type } = fieldOf(schema, expr.name, action);
      if (!sameType(type, expr.type)) {
        throw new TypeError(
          `Cannot ${action}: ${quote(name)} is ${formatType(type)} here, but the ` +
            `expression was built on a frame where it is ${formatType(expr.type)}`,
        );
      }
    }
    height = 0;
    for (const operand of operandsOf(expr)) {
      height = Math.max(height, 1 + heightOf(operand, above + 1));
    }
    heights.set(expr, height);
    return height;
  }

  for (const root of roots) heightOf(root, 0);
}
