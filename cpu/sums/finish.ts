import type { FixedData } from "../../columns/column_data.ts";
import type { AggregateExpr } from "../../plan/expr.ts";
import type { MomentOp } from "../../plan/semantics/moments.ts";
import { makeNumbers, storeNumbers } from "../numbers.ts";
import { type GroupSums, spreadOf } from "./group_sums.ts";
import { Totals } from "./totals.ts";

/**
 * An aggregate that follows from each group's count and exact sums: one for `sum` and `mean`, and
 * those that `MOMENTS` lists for the variance family.
 */
export function finishSums(
  expr: AggregateExpr,
  counts: Float64Array,
  sums: readonly GroupSums[],
): FixedData {
  if (expr.op !== "sum" && expr.op !== "mean") return spreads(expr.op as MomentOp, counts, sums);
  const totals = new Totals(expr, counts.length), [sum] = sums, mean = expr.op === "mean";
  for (let group = 0; group < counts.length; group++) {
    if (counts[group] === 0) continue;
    const rounded = mean ? sum.rounded(group) / counts[group] : sum.rounded(group);
    if (!totals.set(group, rounded)) totals.setExact(group, sum.exact(group)!);
  }
  return totals.finish();
}

function spreads(op: MomentOp, counts: Float64Array, sums: readonly GroupSums[]): FixedData {
  const values = new Float64Array(counts.length), present = new Uint8Array(counts.length);
  for (let group = 0; group < counts.length; group++) {
    if (counts[group] < 2) continue;
    values[group] = spreadOf(op, counts[group], sums, group);
    present[group] = 1;
  }
  return storeNumbers(makeNumbers("f64", values, present));
}
