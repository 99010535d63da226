import type { ColumnData } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { allRows, pick } from "../rows.ts";
import { scratch } from "../scratch.ts";
import { digitsOf } from "./digits.ts";

/** More buckets than this scatter writes over more cache lines than a core keeps. */
const MOST_BITS = 11;

/** The rows in the stable order of scalar `keys`, missing last, by a radix sort. */
export function sortedRows(
  keys: readonly ColumnData[],
  rowCount: number,
  descending: readonly boolean[] = keys.map(() => false),
): Int32Array {
  let rows = allRows(rowCount);
  if (rowCount < 2) return rows;
  let spareRows: Int32Array = scratch(Int32Array, rowCount);
  let spareWords: Int32Array = scratch(Int32Array, rowCount);
  let moved = false;
  for (const digit of digitsOf(keys, descending).reverse()) {
    let words: Int32Array = moved ? pick(digit.words, rows) : digit.words;
    if (isAscending(words)) continue;
    const bits = 32 - Math.clz32(digit.size - 1);
    const step = Math.ceil(bits / Math.ceil(bits / MOST_BITS));
    for (let shift = 0; shift < bits; shift += step) {
      scatter(words, rows, spareWords, spareRows, shift, bucketStarts(words, shift, step));
      [words, spareWords, rows, spareRows] = [spareWords, words, spareRows, rows];
    }
    moved = true;
  }
  return rows;
}

const isAscending = hot((words: Int32Array): boolean => {
  for (let i = 1; i < words.length; i++) if (words[i - 1] >>> 0 > words[i] >>> 0) return false;
  return true;
});

const bucketStarts = hot((words: Int32Array, shift: number, bits: number): Int32Array => {
  const starts = new Int32Array(1 << bits), mask = starts.length - 1;
  for (let i = 0; i < words.length; i++) starts[words[i] >>> shift & mask]++;
  for (let bucket = 0, total = 0; bucket <= mask; bucket++) {
    const size = starts[bucket];
    starts[bucket] = total;
    total += size;
  }
  return starts;
});

const scatter = hot((
  words: Int32Array,
  rows: Int32Array,
  toWords: Int32Array,
  toRows: Int32Array,
  shift: number,
  next: Int32Array,
): void => {
  const mask = next.length - 1;
  for (let i = 0; i < words.length; i++) {
    const word = words[i], at = next[word >>> shift & mask]++;
    toWords[at] = word;
    toRows[at] = rows[i];
  }
});
