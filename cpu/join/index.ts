import type { ColumnData } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { hashesOf, sameDigits } from "../keys/hash_table.ts";
import { type RankedSet, rankMembers, selectMembers } from "../keys/ranked_set.ts";
import { regionOf } from "../keys/text_index.ts";
import { selectWords } from "../pipeline/select.ts";
import { keepPresent, pick } from "../rows.ts";
import { scratch } from "../scratch.ts";
import { type KeyLayout, packKeys } from "./keys.ts";

/** A hash table in equal regions, one for each value of a hash's top bits. */
export interface HashedKeys {
  readonly seed: number;
  /** There are two to this many regions. */
  readonly regionBits: number;
  /** Pairs of a hash and its key's number plus one. A search goes round within its region. */
  readonly slots: Int32Array;
  /** Each key's digits after the first, which its hash then implies. */
  readonly later: readonly Int32Array[];
  /** A bit for the top bits of each hash. It spares most absent keys a search. */
  readonly filter: Int32Array;
}

/** The rows of one side of a join by their keys. Keys with a missing part are left out. */
export interface JoinIndex {
  /** `null` if there are no rows. */
  readonly layout: KeyLayout | null;
  /** Numbers the distinct keys. Keys that fill their range number themselves. */
  readonly keys: RankedSet | HashedKeys | "range" | null;
  /** The rows, by key and then in order; `null` if each row is the number of its key. */
  readonly rows: Int32Array | null;
  /** Where each key's rows start; `null` if no key repeats. */
  readonly starts: Int32Array | null;
  /** The most rows that one key has. */
  readonly longest: number;
}

/** The positions in a batch whose keys are in an index, and if asked for, the numbers of those keys. */
export function matchKeys(
  { layout, keys }: JoinIndex,
  columns: readonly ColumnData[],
  numbered: boolean,
): [positions: Int32Array, ids: Int32Array] {
  const kept = scratch(Int32Array, columns[0].length), none = kept.subarray(0, 0);
  if (layout === null || keys === null) return [none, none];
  const { digits, base, usable } = packKeys(layout, columns);
  if (keys === "range") {
    const count = selectWords(digits[0], base, layout.sizes[0] - 1, kept);
    const positions = keepPresent(kept, count, usable);
    return [positions, numbered ? offsetsOf(digits[0], positions, base) : none];
  }
  if ("bits" in keys) {
    const positions = keepPresent(kept, selectMembers(keys, digits[0], base, kept), usable);
    if (!numbered) return [positions, none];
    const ids = pick(digits[0], positions, scratch(Int32Array, positions.length));
    rankMembers(keys, ids, base);
    return [positions, ids];
  }
  const hashes = hashesOf(digits, keys.seed);
  const positions = keepPresent(kept, selectLikely(keys.filter, hashes, kept), usable);
  const ids = scratch(Int32Array, positions.length);
  const count = search(keys, hashes, digits.slice(1), positions, ids);
  return [positions.subarray(0, count), ids.subarray(0, count)];
}

const offsetsOf = hot((words: Int32Array, positions: Int32Array, base: number): Int32Array => {
  const offsets = scratch(Int32Array, positions.length);
  for (let i = 0; i < offsets.length; i++) offsets[i] = words[positions[i]] - base | 0;
  return offsets;
});

/** How far a hash is shifted to give its bit of `filter`, whose length is a power of two. */
export function filterShift(filter: Int32Array): number {
  return Math.clz32(filter.length) - 4;
}

const selectLikely = hot((filter: Int32Array, hashes: Int32Array, kept: Int32Array): number => {
  const shift = filterShift(filter);
  let count = 0;
  for (let row = 0; row < hashes.length; row++) {
    const bit = hashes[row] >>> shift;
    kept[count] = row;
    count += filter[bit >>> 5] >>> bit & 1;
  }
  return count;
});

/** Keeps the `positions` whose keys are there, writes the numbers of those, and says how many. */
const search = hot((
  { slots, later, regionBits }: HashedKeys,
  hashes: Int32Array,
  own: readonly Int32Array[],
  positions: Int32Array,
  ids: Int32Array,
): number => {
  const size = slots.length >>> regionBits, mask = size - 2;
  // In so short a loop the processor waits for many slots at once.
  for (let i = 0; i < positions.length; i++) {
    const hash = hashes[positions[i]];
    ids[i] = slots[regionOf(hash, regionBits, size) + (hash << 1 & mask) + 1];
  }
  let count = 0;
  for (let i = 0; i < positions.length; i++) {
    const row = positions[i], hash = hashes[row], region = regionOf(hash, regionBits, size);
    for (let at = hash << 1 & mask, id = ids[i]; id !== 0; id = slots[region + at + 1]) {
      if (slots[region + at] === hash && sameDigits(own, row, later, id - 1)) {
        positions[count] = row;
        ids[count++] = id - 1;
        break;
      }
      at = at + 2 & mask;
    }
  }
  return count;
});
