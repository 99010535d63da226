import type { ColumnData } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { isDictionary } from "../../columns/text/encodings.ts";
import { textCount } from "../../columns/text/texts.ts";
import { scratch } from "../scratch.ts";
import { type Digit, digitsOf } from "./digits.ts";
import { groupHashed } from "./hash_table.ts";

/** A group for each row. Bytes are a quarter of the memory to map and to read. */
export type Ids = Int32Array | Uint8Array;

/** Rows in groups, which are numbered from 0. */
export interface Groups<T extends Ids = Ids> {
  readonly count: number;
  readonly ids: T;
  readonly firstRows: Int32Array;
}

/** The rows of each group in row order: group `g` has `rows[starts[g]]` up to `starts[g + 1]`. */
export interface Runs {
  readonly rows: Int32Array;
  readonly starts: Int32Array;
}

/** Groups rows by scalar keys, in order of first appearance. No keys make one group, even of no rows. */
export function groupRows(keys: readonly ColumnData[], rowCount: number): Groups<Int32Array> {
  const [key] = keys;
  if (keys.length === 1 && key.kind === "text" && isDictionary(key) && key.validity === null) {
    const size = textCount(key.texts);
    if (size <= rowCount) {
      return groupDense({ words: key.codes, size }, scratch(Int32Array, rowCount));
    }
  }
  const digits = digitsOf(keys);
  if (digits.length === 0) {
    const count = keys.length === 0 || rowCount > 0 ? 1 : 0;
    return { count, ids: new Int32Array(rowCount), firstRows: new Int32Array(count) };
  }
  if (digits.length === 1 && digits[0].size <= Math.min(4 * rowCount + 256, 2 ** 30)) {
    return groupDense(digits[0], digits[0].words);
  }
  const { table: { count, firstRows }, ids } = groupHashed(digits.map((digit) => digit.words));
  return { count, ids, firstRows };
}

/** `ids` as row numbers into a table with a row for each group. */
export function asRows(ids: Ids): Int32Array {
  return ids instanceof Int32Array ? ids : new Int32Array(ids);
}

function groupDense({ words, size }: Digit, ids: Int32Array): Groups<Int32Array> {
  const slots = scratch(Int32Array, size).fill(0),
    firstRows = scratch(Int32Array, Math.min(size, ids.length));
  const count = numberSlots(words, ids, slots, firstRows);
  return { count, ids, firstRows: firstRows.subarray(0, count) };
}

/** Turns each slot number into its group. A slot holds its group plus one. */
const numberSlots = hot(
  (words: Int32Array, ids: Int32Array, slots: Int32Array, firstRows: Int32Array): number => {
    let count = 0;
    for (let row = 0; row < ids.length; row++) {
      const slot = words[row];
      if (slots[slot] === 0) {
        firstRows[count] = row;
        slots[slot] = ++count;
      }
      ids[row] = slots[slot] - 1;
    }
    return count;
  },
);

/** Where each group starts, and the last one ends, when rows are laid out by group. */
export const startsOf = hot((ids: Ids, count: number): Int32Array => {
  const starts = new Int32Array(count + 1);
  for (let row = 0; row < ids.length; row++) starts[ids[row] + 1]++;
  for (let group = 0; group < count; group++) starts[group + 1] += starts[group];
  return starts;
});

export const runsOf = hot((ids: Ids, count: number): Runs => {
  const starts = startsOf(ids, count), next = starts.slice(), rows = new Int32Array(ids.length);
  for (let row = 0; row < ids.length; row++) rows[next[ids[row]]++] = row;
  return { rows, starts };
});
