import { countBits } from "../../columns/bitmap.ts";
import { hot } from "../../columns/hot.ts";
/** A set of numbers from 0, which knows each one's place among them. It is small enough to cache. */
export interface RankedSet {
  readonly bits: Int32Array;
  /** For each word of `bits`, how many members come before it. */
  readonly before: Int32Array;
}

/** The words of a set of numbers under `size`. The last is empty, and stands for all outside. */
export function wordsForSet(size: number): number {
  return (size >>> 5) + 2;
}

/** Puts `members`, less `base` each, in an empty set, and says how many it then has. */
export const fillSet = hot(
  ({ bits, before }: RankedSet, members: Int32Array, base: number): number => {
    for (let i = 0; i < members.length; i++) {
      const value = members[i] - base | 0;
      bits[value >>> 5] |= 1 << value;
    }
    let count = 0;
    for (let i = 0; i < bits.length; i++) {
      before[i] = count;
      count += countBits(bits[i]);
    }
    return count;
  },
);

/** Writes the positions of the members among `words`, less `base` each, and says how many. */
export const selectMembers = hot((
  { bits }: RankedSet,
  words: Int32Array,
  base: number,
  kept: Int32Array,
): number => {
  const last = bits.length - 1;
  let count = 0;
  for (let row = 0; row < words.length; row++) {
    const value = words[row] - base | 0, over = last - (value >>> 5) | 0;
    kept[count] = row;
    count += bits[(value >>> 5) + (over & over >> 31)] >>> value & 1;
  }
  return count;
});

/** Replaces each of `members`, less `base`, by its place in the set. */
export const rankMembers = hot(
  ({ bits, before }: RankedSet, members: Int32Array, base: number): void => {
    for (let i = 0; i < members.length; i++) {
      const value = members[i] - base | 0, word = value >>> 5;
      members[i] = before[word] + countBits(bits[word] & ~(-1 << value));
    }
  },
);
