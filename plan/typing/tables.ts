import type { DataType } from "../../columns/types.ts";
import { callExpr, type Expr } from "../expr.ts";
import { safeCast } from "./build.ts";

/** The value at `index` of a constant list. The index is in range wherever the result is used. */
export function pick(index: Expr, values: readonly (number | string)[], type: DataType): Expr {
  return callExpr("pick", type, [safeCast(index, "i32")], { values });
}

/** How many of the ascending `bounds` an `int` has reached. */
export function search(value: Expr, bounds: readonly number[]): Expr {
  return callExpr("search", "i32", [value], { values: bounds });
}
