import type { ColumnData, FixedData } from "../../columns/column_data.ts";
import type { WindowExpr } from "../../plan/expr.ts";
import { comparable, isLess } from "../keys/comparable.ts";
import { makeNumbers, readNumbers, storeNumbers } from "../numbers.ts";
import { roundingError, RunningSum } from "../sums/running_sum.ts";
import { termsOf } from "../sums/terms.ts";
import { Totals } from "../sums/totals.ts";
import type { Frames } from "./frames.ts";

// Aggregates over a frame of rows that moves through each group. The cost per row does not depend on
// the frame's size. The cumulative ones stay missing where the operand is.

export function runningSums(
  expr: WindowExpr,
  data: FixedData,
  { starts, firsts, ends }: Frames,
): ColumnData {
  const [{ values, present }, second] = termsOf(data).map((term) => readNumbers(term));
  const totals = new Totals(expr, data.length), sum = new RunningSum();
  const mean = expr.op === "rollingMean", needed = expr.op === "cumSum" ? present : null;
  /** Moves a row into or out of the sum, and gives the change in its count. */
  const move = (row: number, sign: 1 | -1): number => {
    if (present !== null && present[row] === 0) return 0;
    sum.add(values[row], sign);
    if (second !== undefined) sum.add(second.values[row], sign);
    return sign;
  };
  for (let group = 0; group + 1 < starts.length; group++) {
    sum.clear();
    for (let i = starts[group], first = i, end = i, count = 0; i < starts[group + 1]; i++) {
      while (end < ends[i]) count += move(end++, 1);
      while (first !== firsts[i]) count += first < firsts[i] ? move(first++, -1) : move(--first, 1);
      if (count === 0 || needed !== null && needed[i] === 0) continue;
      const rounded = mean ? sum.rounded() / count : sum.rounded();
      if (!totals.set(i, rounded)) totals.setExact(i, sum.exact());
    }
  }
  return totals.finish();
}

/** For each row, the row that holds its window's least or greatest value, or -1. */
export function runningExtremes(
  { op }: WindowExpr,
  data: ColumnData,
  { starts, firsts, ends }: Frames,
): Int32Array {
  const { values, present } = readNumbers(comparable(data)), greatest = op.endsWith("Max");
  const sources = new Int32Array(data.length).fill(-1);
  const needed = op.startsWith("cum") ? present : null;
  // The rows that beat every later one so far. The first of them inside a frame is its extreme.
  const queue = new Int32Array(data.length);
  for (let group = 0; group + 1 < starts.length; group++) {
    for (let i = starts[group], end = i, head = 0, tail = 0; i < starts[group + 1]; i++) {
      for (; end < ends[i]; end++) {
        if (present !== null && present[end] === 0) continue;
        for (const value = values[end]; tail > 0; tail--) {
          const older = values[queue[tail - 1]];
          if (greatest ? isLess(value, older) : isLess(older, value)) break;
        }
        head = Math.min(head, tail);
        queue[tail++] = end;
      }
      while (head < tail && queue[head] < firsts[i]) head++;
      while (head > 0 && queue[head - 1] >= firsts[i]) head--;
      if (head < tail && (needed === null || needed[i] === 1)) sources[i] = queue[head];
    }
  }
  return sources;
}

/** Each row's value plus `decay` times the result before it. */
export function decayedSums(data: FixedData, starts: Int32Array, decay: number): ColumnData {
  const { values } = readNumbers(data), sums = new Float64Array(data.length), loss = 1 - decay;
  for (let group = 0; group + 1 < starts.length; group++) {
    for (let i = starts[group], sum = 0, error = 0; i < starts[group + 1]; i++) {
      if (decay < 0.5) {
        sum = sum * decay + values[i];
      } else {
        // A slow decay would pile up the errors of millions of rows, so they are carried along.
        const step = values[i] - loss * sum + decay * error, next = sum + step;
        error = roundingError(sum, step, next);
        sum = next;
      }
      sums[i] = sum;
    }
  }
  return storeNumbers(makeNumbers("f64", sums, null));
}
