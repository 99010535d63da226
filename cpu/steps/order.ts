import type { Table } from "../../columns/column_data.ts";
import type { SortKey, TopKNode } from "../../plan/plan.ts";
import { digitsOf } from "../keys/digits.ts";
import { type Groups, startsOf } from "../keys/groups.ts";
import { groupLoosely } from "../keys/loose_groups.ts";
import { sortedRows } from "../keys/sort.ts";
import { columnsNamed, markedRows, takeRows } from "../rows.ts";

export function sort(input: Table, by: readonly SortKey[]): Table {
  const keys = columnsNamed(input, by.map(({ name }) => name));
  return takeRows(input, sortedRows(keys, input.rowCount, by.map((key) => key.descending)));
}

/** Finds each group's best rows in one pass, and sorts only those. */
export function topK({ keys, by, count }: TopKNode, input: Table): Table {
  const groups = groupLoosely(columnsNamed(input, keys), input.rowCount);
  const digits = digitsOf(
    columnsNamed(input, by.map(({ name }) => name)),
    by.map((key) => key.descending),
  );
  const best = count === 0
    ? new Int32Array(0)
    : bestRows(groups, digits.map((digit) => digit.words), count);
  return sort(takeRows(input, best), [...keys.map((name) => ({ name, descending: false })), ...by]);
}

/** The first `limit` rows of each group in the order of `digits`, given in row order. */
function bestRows({ ids, count }: Groups, digits: Int32Array[], limit: number): Int32Array {
  // Each group has a heap of the rows that it has kept so far, with the worst on top.
  const all = startsOf(ids, count), starts = new Int32Array(count + 1);
  for (let group = 0; group < count; group++) {
    starts[group + 1] = starts[group] + Math.min(limit, all[group + 1] - all[group]);
  }
  const heaps = new Int32Array(starts[count]), free = starts.slice(1);
  // Most rows lose to the top of a full heap on their leading digit, which is kept at hand.
  const [leading = new Int32Array(ids.length)] = digits, bars = new Int32Array(count).fill(-1);
  for (let row = 0; row < ids.length; row++) {
    const group = ids[row];
    if (leading[row] >>> 0 > bars[group] >>> 0) continue;
    const start = starts[group], size = starts[group + 1] - start;
    // Filling from the leaves up makes a heap in linear time.
    if (free[group] > start) sink(heaps, start, size, --free[group] - start, row, digits);
    else if (precedes(digits, row, heaps[start])) sink(heaps, start, size, 0, row, digits);
    if (free[group] === start) bars[group] = leading[heaps[start]];
  }
  const marks = new Uint8Array(ids.length);
  for (let i = 0; i < heaps.length; i++) marks[heaps[i]] = 1;
  return markedRows(marks);
}

function precedes(digits: readonly Int32Array[], a: number, b: number): boolean {
  for (let d = 0; d < digits.length; d++) {
    const words = digits[d];
    if (words[a] !== words[b]) return words[a] >>> 0 < words[b] >>> 0;
  }
  return a < b;
}

/** Puts `row` at position `at` of a heap, or as far beneath it as it belongs. */
function sink(
  heaps: Int32Array,
  start: number,
  size: number,
  at: number,
  row: number,
  digits: readonly Int32Array[],
): void {
  for (let child = 2 * at + 1; child < size; at = child, child = 2 * at + 1) {
    if (child + 1 < size && precedes(digits, heaps[start + child], heaps[start + child + 1])) {
      child++;
    }
    if (precedes(digits, heaps[start + child], row)) break;
    heaps[start + at] = heaps[start + child];
  }
  heaps[start + at] = row;
}
