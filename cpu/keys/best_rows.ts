import { isPresent } from "../../columns/bitmap.ts";
import type { ColumnData, TextData } from "../../columns/column_data.ts";
import { entryAt } from "../../columns/text/encodings.ts";
import { compareBytes, viewOf } from "../../columns/text/utf8.ts";
import { markedRows } from "../rows.ts";
import { digitsOf } from "./digits.ts";
import { startsOf } from "./groups.ts";
import { groupLoosely } from "./loose_groups.ts";
import { isCheapToRank } from "./words.ts";

/** Negative if row `a` sorts before row `b`, and zero if neither does. */
export type Comparison = (a: number, b: number) => number;

/** Compares rows by their bytes, missing last. */
export function textComparison(data: TextData, descending: boolean): Comparison {
  const { validity, texts: { bytes, offsets } } = data,
    view = viewOf(bytes),
    sign = descending ? -1 : 1;
  return (a, b) => {
    const hasA = isPresent(validity, a), hasB = isPresent(validity, b);
    if (!hasA || !hasB) return +hasB - +hasA;
    const x = entryAt(data, a), y = entryAt(data, b);
    return sign * compareBytes(view, offsets[x], offsets[x + 1], view, offsets[y], offsets[y + 1]);
  };
}

/** The first `limit` rows of each group of `keys` in the order of `by`, given in row order. */
export function bestRows(
  keys: readonly ColumnData[],
  by: readonly ColumnData[],
  descending: readonly boolean[],
  limit: number,
  rowCount: number,
): Int32Array {
  if (limit === 0) return new Int32Array(0);
  const { ids, count } = groupLoosely(keys, rowCount),
    { leading, compare } = orderOf(by, descending, rowCount);
  // Each group has a heap of the rows that it has kept so far, with the worst on top.
  const all = startsOf(ids, count), starts = new Int32Array(count + 1);
  for (let group = 0; group < count; group++) {
    starts[group + 1] = starts[group] + Math.min(limit, all[group + 1] - all[group]);
  }
  const heaps = new Int32Array(starts[count]), free = starts.slice(1);
  const precedes = (a: number, b: number): boolean =>
    leading[a] !== leading[b] ? leading[a] >>> 0 < leading[b] >>> 0 : (compare(a, b) || a - b) < 0;
  // Most rows lose to the top of a full heap on their leading digit, which is kept at hand.
  const bars = new Int32Array(count).fill(-1);
  for (let row = 0; row < ids.length; row++) {
    const group = ids[row];
    if (leading[row] >>> 0 > bars[group] >>> 0) continue;
    const start = starts[group], size = starts[group + 1] - start;
    // Filling from the leaves up makes a heap in linear time.
    if (free[group] > start) sink(heaps, start, size, --free[group] - start, row, precedes);
    else if (precedes(row, heaps[start])) sink(heaps, start, size, 0, row, precedes);
    if (free[group] === start) bars[group] = leading[heaps[start]];
  }
  const marks = new Uint8Array(ids.length);
  for (let i = 0; i < heaps.length; i++) marks[heaps[i]] = 1;
  return markedRows(marks);
}

/** Rows sort by `leading`, and then by `compare`. Text that seldom repeats is not worth ranking. */
function orderOf(
  by: readonly ColumnData[],
  descending: readonly boolean[],
  rowCount: number,
): { leading: Int32Array; compare: Comparison } {
  const steps: (Int32Array | Comparison)[] = [];
  for (let from = 0, to = 0; from < by.length; from = ++to) {
    while (to < by.length && isCheapToRank(by[to])) to++;
    steps.push(
      ...digitsOf(by.slice(from, to), descending.slice(from, to)).map(({ words }) => words),
    );
    if (to < by.length) steps.push(textComparison(by[to] as TextData, descending[to]));
  }
  const leading = steps[0] instanceof Int32Array
    ? steps.shift() as Int32Array
    : new Int32Array(rowCount);
  const compare: Comparison = (a, b) => {
    for (const step of steps) {
      const sign = typeof step === "function" ? step(a, b) : (step[a] >>> 0) - (step[b] >>> 0);
      if (sign !== 0) return sign;
    }
    return 0;
  };
  return { leading, compare };
}

/** Puts `row` at position `at` of a heap, or as far beneath it as it belongs. */
function sink(
  heaps: Int32Array,
  start: number,
  size: number,
  at: number,
  row: number,
  precedes: (a: number, b: number) => boolean,
): void {
  for (let child = 2 * at + 1; child < size; at = child, child = 2 * at + 1) {
    if (child + 1 < size && precedes(heaps[start + child], heaps[start + child + 1])) child++;
    if (precedes(heaps[start + child], row)) break;
    heaps[start + at] = heaps[start + child];
  }
  heaps[start + at] = row;
}
