import { type Bitmap, unpackBitmap } from "../../columns/bitmap.ts";
import type { ColumnData } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { isDictionary } from "../../columns/text/encodings.ts";
import { textCount } from "../../columns/text/texts.ts";
import { scratch } from "../scratch.ts";
import { keyWords } from "./words.ts";

/** For each row, an unsigned number under `size`, which is at most 2 ** 32. */
export interface Digit {
  readonly words: Int32Array;
  size: number;
}

const WORD = 2 ** 32;

/**
 * Packs scalar keys into as few digits as their ranges allow, the most significant first. Rows with
 * equal keys have equal digits. Given each key's direction, the digits also sort as the rows must,
 * with missing last. Keys that never vary may give no digit at all.
 */
export function digitsOf(keys: readonly ColumnData[], descending?: readonly boolean[]): Digit[] {
  const digits: Digit[] = [];
  const makeRoom = (size: number, length: number): Int32Array => {
    const last = digits.at(-1);
    if (last === undefined || last.size * size > WORD) {
      // Memory that is read before it is written is mapped twice.
      digits.push({ words: scratch(Int32Array, length).fill(0), size });
    } else {
      last.size *= size;
    }
    return digits.at(-1)!.words;
  };

  keys.forEach((key, k) => {
    const { length, validity } = key, flip = descending?.[k] ? -1 : 0;
    if (length === 0) return;
    keyWords(key, descending !== undefined).forEach((words, position) => {
      const [least, greatest] = key.kind === "text" && isDictionary(key) && !descending
        ? [0, Math.max(0, textCount(key.texts) - 1)]
        : rangeOf(words);
      let size = greatest - least + 1, forMissing = 0;
      if (validity !== null && position === 0) {
        if (size < WORD) forMissing = size++;
        else append(makeRoom(2, length), 2, new Int32Array(unpackBitmap(validity, length)), -1, -2);
      }
      if (size === 1) return;
      const target = makeRoom(size, length), base = flip ? ~greatest : least;
      if (validity === null) append(target, size | 0, words, flip, base);
      else appendPresent(target, size | 0, words, flip, base, validity, forMissing | 0);
    });
  });
  return digits;
}

export const rangeOf = hot((words: Int32Array): [least: number, greatest: number] => {
  let least = words[0], greatest = least;
  for (let row = 1; row < words.length; row++) {
    const word = words[row];
    if (word < least) least = word;
    if (word > greatest) greatest = word;
  }
  return [least, greatest];
});

const append = hot(
  (to: Int32Array, size: number, words: Int32Array, flip: number, base: number): void => {
    for (let row = 0; row < to.length; row++) {
      to[row] = Math.imul(to[row], size) + (words[row] ^ flip) - base;
    }
  },
);

const appendPresent = hot((
  to: Int32Array,
  size: number,
  words: Int32Array,
  flip: number,
  base: number,
  { bytes, offset }: Bitmap,
  forMissing: number,
): void => {
  for (let row = 0; row < to.length; row++) {
    const mask = -(bytes[offset + row >>> 3] >> (offset + row & 7) & 1);
    to[row] = Math.imul(to[row], size) + ((words[row] ^ flip) - base & mask | forMissing & ~mask);
  }
});
