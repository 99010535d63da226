import { hot } from "../../columns/hot.ts";
import { rehashed } from "../../columns/text/interner.ts";
import { CapacityError } from "../../plan/engine.ts";
import { scratch } from "../scratch.ts";

/** Numbers tuples of digits, in order of first appearance. */
export interface HashTable {
  /** Pairs of a hash and its group plus one. */
  readonly slots: Int32Array;
  readonly firstRows: Int32Array;
  readonly count: number;
}

/** A table for more would have positions beyond 31 bits. */
const MOST_HASHED = 2 ** 29;
const MOST_CACHED = 2 ** 16;

/** No result depends on it, and no fixed set of keys can collide under every one. */
export function randomSeed(): number {
  return Math.random() * 2 ** 32 | 0;
}

/** Mixing is one-to-one, so equal hashes and equal later digits imply an equal first digit. */
export function hashesOf(digits: readonly Int32Array[], seed: number): Int32Array {
  const hashes = scratch(Int32Array, digits[0].length).fill(seed);
  for (const words of digits) mix(hashes, words);
  return hashes;
}

export function groupHashed(
  digits: readonly Int32Array[],
  seed: number = randomSeed(),
): { table: HashTable; ids: Int32Array } {
  const { length } = digits[0], later = digits.slice(1);
  const ids = hashesOf(digits, seed), firstRows = scratch(Int32Array, length);
  // Growing costs more than clearing a table that the cache can hold.
  const first = 4 * 2 ** (32 - Math.clz32(Math.min(length, MOST_CACHED - 1) | 1));
  let slots: Int32Array = scratch(Int32Array, first).fill(0), count = 0;
  for (let row = 0; row < length; row++) {
    const hash = ids[row], mask = slots.length - 2;
    let at = hash << 1 & mask;
    while (slots[at + 1] !== 0) {
      if (slots[at] === hash && sameDigits(later, row, later, firstRows[slots[at + 1] - 1])) break;
      at = at + 2 & mask;
    }
    if (slots[at + 1] !== 0) {
      ids[row] = slots[at + 1] - 1;
      continue;
    }
    firstRows[count] = row;
    ids[row] = count;
    slots[at] = hash;
    slots[at + 1] = ++count;
    if (count * 4 <= slots.length) continue;
    checkHashed(count);
    // Where nearly every row has been new so far, most of the rest will be.
    const expected = count > 2 ** 10 && count > 0.98 * row
      ? Math.min(length, 16 * count, MOST_HASHED)
      : count;
    slots = rehashed(slots, 4 * 2 ** (32 - Math.clz32(expected - 1)));
  }
  return { table: { slots, firstRows: firstRows.subarray(0, count), count }, ids };
}

export function checkHashed(count: number): void {
  if (count <= MOST_HASHED) return;
  throw new CapacityError(
    `Cannot group on the CPU: the keys have over ${MOST_HASHED} distinct values`,
  );
}

export const mix = hot((hashes: Int32Array, words: Int32Array): void => {
  for (let row = 0; row < hashes.length; row++) {
    let hash = hashes[row] ^ words[row];
    hash = Math.imul(hash ^ hash >>> 16, 0x85ebca6b | 0);
    hash = Math.imul(hash ^ hash >>> 13, 0xc2b2ae35 | 0);
    hashes[row] = hash ^ hash >>> 16;
  }
});

export function sameDigits(
  digits: readonly Int32Array[],
  row: number,
  others: readonly Int32Array[],
  other: number,
): boolean {
  for (let d = 0; d < digits.length; d++) if (digits[d][row] !== others[d][other]) return false;
  return true;
}
