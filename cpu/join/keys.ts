import { type ColumnData, type TextData, wordsOf } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { rangeOf } from "../keys/digits.ts";
import { findTexts, type TextIndex } from "../keys/text_index.ts";
import { halvesOf, hasTwoWords, keyWords } from "../keys/words.ts";
import { bothPresent, presenceOf } from "../numbers.ts";
import { scratch } from "../scratch.ts";

// Both sides of a join spell their keys as digits in the same way, which the indexed side decides.

/** The range of one word of a key, and the digit that it goes into. */
interface Place {
  readonly least: number;
  readonly size: number;
  readonly digit: number;
}

export interface KeyLayout {
  readonly texts: readonly (TextIndex | null)[];
  /** For each key, whether it has 64 bits of which 32 are enough. */
  readonly narrow: readonly boolean[];
  readonly places: readonly Place[];
  /** How many values each digit has. */
  readonly sizes: readonly number[];
}

export interface PackedKeys {
  readonly digits: readonly Int32Array[];
  /** What is yet to be taken from the first digit. */
  readonly base: number;
  /** 0 for a row that can match nothing. */
  readonly usable: Uint8Array | null;
}

const WORD = 2 ** 32;

/** The least and the greatest value of a word. */
type WordRange = readonly [least: number, greatest: number];

/** What some rows of the indexed side show of one key that is not text. */
export interface KeySpan {
  readonly ranges: readonly WordRange[];
  /** Whether it has 64 bits of which 32 are enough. */
  readonly narrow: boolean;
  readonly ascending: boolean;
}

const ascends = hot((words: Int32Array): boolean => {
  for (let row = 1; row < words.length; row++) if (words[row] < words[row - 1]) return false;
  return true;
});

export function spanOf(key: ColumnData): KeySpan {
  const words = keyWords(key, false), narrow = hasTwoWords(key) && words.length === 1;
  const ranges = (hasTwoWords(key) ? halvesOf(key) : words).map((own) => rangeOf(own));
  return { ranges, narrow, ascending: words.length === 1 && ascends(words[0]) };
}

export function joinSpans(a: KeySpan, b: KeySpan): KeySpan {
  const ranges = a.ranges.map((
    [least, greatest],
    i,
  ): WordRange => [Math.min(least, b.ranges[i][0]), Math.max(greatest, b.ranges[i][1])]);
  return { ranges, narrow: a.narrow && b.narrow, ascending: a.ascending && b.ascending };
}

/** The layout for keys that have `spans`, with any text given as the entries of its index. */
export function layOut(spans: readonly KeySpan[]): KeyLayout {
  const sizes = [1];
  const places = spans.flatMap(({ ranges, narrow }) => ranges.slice(+narrow))
    .map(([least, greatest]) => {
      const size = greatest - least + 1;
      if (sizes.at(-1)! * size > WORD) sizes.push(1);
      sizes[sizes.length - 1] *= size;
      return { least, size, digit: sizes.length - 1 };
    });
  return { texts: [], narrow: spans.map(({ narrow }) => narrow), places, sizes };
}

/** The keys of a batch of either side. */
export function packKeys(layout: KeyLayout, keys: readonly ColumnData[]): PackedKeys {
  let usable = presentInAll(keys);
  const words = keys.flatMap((key, k) => {
    if (layout.texts[k]) return [findTexts(layout.texts[k]!, key as TextData)];
    if (!hasTwoWords(key)) return keyWords(key, false);
    if (!layout.narrow[k]) return halvesOf(key);
    const low = scratch(Int32Array, key.length), fits = scratch(Uint8Array, key.length);
    if (!narrowWords(wordsOf(key.values), low, fits)) usable = bothPresent(usable, fits);
    return [low];
  });
  return pack(layout, words, usable);
}

function presentInAll(keys: readonly ColumnData[]): Uint8Array | null {
  return keys.map(({ validity, length }) => presenceOf(validity, length)).reduce(bothPresent);
}

/** Says whether all fit. */
const narrowWords = hot((words: Int32Array, low: Int32Array, fits: Uint8Array): boolean => {
  let all = 1;
  for (let row = 0; row < low.length; row++) {
    const word = low[row] = words[2 * row];
    all &= fits[row] = +(words[2 * row + 1] === word >> 31);
  }
  return all === 1;
});

function pack(
  { places, sizes }: KeyLayout,
  words: readonly Int32Array[],
  present: Uint8Array | null,
): PackedKeys {
  // A lone word out of range spells no other key, so it needs no check.
  if (words.length === 1) return { digits: words, base: places[0].least, usable: present };
  const { length } = words[0], usable = scratch(Uint8Array, length).fill(1);
  const digits = sizes.map(() => scratch(Int32Array, length).fill(0));
  places.forEach(({ least, size, digit }, i) =>
    append(digits[digit], words[i], least, size - 1 | 0, usable)
  );
  return { digits, base: 0, usable: bothPresent(usable, present) };
}

const append = hot((
  to: Int32Array,
  words: Int32Array,
  least: number,
  span: number,
  usable: Uint8Array,
): void => {
  for (let row = 0; row < to.length; row++) {
    const value = words[row] - least | 0;
    to[row] = Math.imul(to[row], span + 1 | 0) + value;
    usable[row] &= +(value >>> 0 <= span >>> 0);
  }
});
