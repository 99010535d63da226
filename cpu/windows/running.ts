import type { ColumnData, FixedData } from "../../columns/column_data.ts";
import type { WindowExpr } from "../../plan/expr.ts";
import { comparable, isLess } from "../keys/comparable.ts";

import { readNumbers } from "../numbers.ts";
import { RunningSum } from "../sums/running_sum.ts";
import { termsOf } from "../sums/terms.ts";
import { Totals } from "../sums/totals.ts";

// Aggregates over the last `size` rows of a group. With an infinite size they are cumulative, and
// stay missing where the operand is. The cost per row does not depend on the size. Rows are laid
// out by group, and `starts` says where each group begins.

export function runningSums(
  expr: WindowExpr,
  data: FixedData,
  starts: Int32Array,
  size: number,
): ColumnData {
  const [{ values, present }, second] = termsOf(data).map((term) => readNumbers(term));
  const totals = new Totals(expr, data.length), sum = new RunningSum();
  const mean = expr.op === "rollingMean";
  /** Moves a row into or out of the sum, and gives the change in its count. */
  const move = (row: number, sign: 1 | -1): number => {
    if (present !== null && present[row] === 0) return 0;
    sum.add(values[row], sign);
    if (second !== undefined) sum.add(second.values[row], sign);
    return sign;
  };
  for (let group = 0; group + 1 < starts.length; group++) {
    sum.clear();
    for (let i = starts[group], count = 0; i < starts[group + 1]; i++) {
      const added = move(i, 1);
      count += added;
      if (i - starts[group] >= size) count += move(i - size, -1);
      if (size === Infinity ? added === 0 : count === 0) continue;
      const rounded = mean ? sum.rounded() / count : sum.rounded();
      if (!totals.set(i, rounded)) totals.setExact(i, sum.exact());
    }
  }
  return totals.finish();
}

/** For each row, the row that holds its window's least or greatest value, or -1. */
export function runningExtremes(
  data: ColumnData,
  starts: Int32Array,
  size: number,
  greatest: boolean,
): Int32Array {
  const { values, present } = readNumbers(comparable(data));
  const sources = new Int32Array(data.length).fill(-1);
  // The positions that may yet be the extreme, from the oldest, which is, to the newest.
  const queue = new Int32Array(data.length);
  for (let group = 0; group + 1 < starts.length; group++) {
    for (let i = starts[group], head = 0, tail = 0; i < starts[group + 1]; i++) {
      const value = values[i];
      if (head < tail && i - queue[head] >= size) head++;
      if (present === null || present[i] === 1) {
        for (; tail > head; tail--) {
          const older = values[queue[tail - 1]];
          if (greatest ? isLess(value, older) : isLess(older, value)) break;
        }
        queue[tail++] = i;
      } else if (size === Infinity) {
        continue;
      }
      if (head < tail) sources[i] = queue[head];
    }
  }
  return sources;
}
