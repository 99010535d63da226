import type { ColumnData } from "../../columns/column_data.ts";
import { rehashed } from "../../columns/hash_slots.ts";
import { CapacityError } from "../../plan/engine.ts";

import { type Digit, digitsOf } from "./digits.ts";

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

/** A table for more would have positions beyond 31 bits. */
const MOST_HASHED = 2 ** 29;
// No result depends on it, and no fixed set of keys can collide in every run.
const SEED = Math.random() * 2 ** 32 | 0;

/**
 * Groups rows by scalar keys, in order of first appearance. No keys make one group, even of no rows.
 * Only the first `hashed` rows enter a hash table. Later ones that it lacks may get the id -1.
 */
export function groupRows(
  keys: readonly ColumnData[],
  rowCount: number,
  hashed: number = rowCount,
): Groups<Int32Array> {
  const digits = digitsOf(keys);
  if (digits.length === 0) {
    const count = keys.length === 0 || rowCount > 0 ? 1 : 0;
    return { count, ids: new Int32Array(rowCount), firstRows: new Int32Array(count) };
  }
  const dense = digits.length === 1 && digits[0].size <= Math.min(4 * rowCount + 256, 2 ** 30);
  return dense ? groupDense(digits[0]) : groupHashed(digits.map((digit) => digit.words), hashed);
}

/** `ids` as row numbers into a table with a row for each group. */
export function asRows(ids: Ids): Int32Array {
  return ids instanceof Int32Array ? ids : new Int32Array(ids);
}

function groupDense({ words: ids, size }: Digit): Groups<Int32Array> {
  const slots = new Int32Array(size), firstRows = new Int32Array(Math.min(size, ids.length));
  const count = numberSlots(ids, slots, firstRows);
  return { count, ids, firstRows: firstRows.subarray(0, count) };
}

/** Turns each slot number into its group. A slot holds its group plus one. */
function numberSlots(ids: Int32Array, slots: Int32Array, firstRows: Int32Array): number {
  let count = 0;
  for (let row = 0; row < ids.length; row++) {
    const slot = ids[row];
    if (slots[slot] === 0) {
      firstRows[count] = row;
      slots[slot] = ++count;
    }
    ids[row] = slots[slot] - 1;
  }
  return count;
}

function groupHashed(digits: readonly Int32Array[], hashed: number): Groups<Int32Array> {
  const ids = new Int32Array(digits[0].length).fill(SEED), firstRows = new Int32Array(hashed);
  for (const words of digits) mix(ids, words);
  // Mixing is one-to-one, so equal hashes and equal later digits imply an equal first digit.
  const later = digits.slice(1);
  // Pairs of a hash and its group plus one.
  let table: Int32Array = new Int32Array(256), count = 0;
  for (let row = 0; row < ids.length; row++) {
    const hash = ids[row], mask = table.length - 2;
    let at = hash << 1 & mask;
    while (table[at + 1] !== 0) {
      if (table[at] === hash && sameDigits(later, row, firstRows, table[at + 1] - 1)) break;
      at = at + 2 & mask;
    }
    if (table[at + 1] !== 0 || row >= hashed) {
      ids[row] = table[at + 1] - 1;
      continue;
    }
    firstRows[count] = row;
    ids[row] = count;
    table[at] = hash;
    table[at + 1] = ++count;
    if (count * 4 <= table.length) continue;
    if (count > MOST_HASHED) {
      throw new CapacityError(
        `Cannot group on the CPU: the keys have over ${MOST_HASHED} distinct values`,
      );
    }
    // Where nearly every row has been new so far, most of the rest will be.
    const expected = count > 2 ** 16 && count > 0.98 * row
      ? Math.min(hashed, 16 * count, MOST_HASHED)
      : count;
    table = rehashed(table, 4 * 2 ** (32 - Math.clz32(expected - 1)));
  }
  return { count, ids, firstRows: firstRows.subarray(0, count) };
}

function mix(hashes: Int32Array, words: Int32Array): void {
  for (let row = 0; row < hashes.length; row++) {
    let hash = hashes[row] ^ words[row];
    hash = Math.imul(hash ^ hash >>> 16, 0x85ebca6b);
    hash = Math.imul(hash ^ hash >>> 13, 0xc2b2ae35);
    hashes[row] = hash ^ hash >>> 16;
  }
}

function sameDigits(
  digits: readonly Int32Array[],
  row: number,
  firstRows: Int32Array,
  group: number,
): boolean {
  for (let d = 0; d < digits.length; d++) {
    if (digits[d][row] !== digits[d][firstRows[group]]) return false;
  }
  return true;
}

/** Where each group starts, and the last one ends, when rows are laid out by group. */
export function startsOf(ids: Ids, count: number): Int32Array {
  const starts = new Int32Array(count + 1);
  for (let row = 0; row < ids.length; row++) starts[ids[row] + 1]++;
  for (let group = 0; group < count; group++) starts[group + 1] += starts[group];
  return starts;
}

export function runsOf(ids: Ids, count: number): Runs {
  const starts = startsOf(ids, count), next = starts.slice(), rows = new Int32Array(ids.length);
  for (let row = 0; row < ids.length; row++) rows[next[ids[row]]++] = row;
  return { rows, starts };
}
