import {
  type ColumnData,
  type FixedData,
  type NumberArray,
  type TextData,
  wordsOf,
} from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { isDictionary, withoutUnusedEntries } from "../../columns/text/encodings.ts";
import { rankTexts } from "../../columns/text/sort.ts";
import { textCount } from "../../columns/text/texts.ts";
import { scratch } from "../scratch.ts";
import { indexTexts } from "./text_index.ts";

const SIGN = 1 << 31;

/**
 * A scalar column as one or two signed words per row, the more significant first. Equal values have
 * equal words; with `ordered`, the words also sort as the values do. Missing rows hold anything.
 */
export function keyWords(data: ColumnData, ordered: boolean): Int32Array[] {
  if (data.kind === "text") {
    return [ordered ? textRanks(data) : isDictionary(data) ? data.codes : indexTexts(data).entries];
  }
  const { type, values } = data as FixedData;
  if (values instanceof Int32Array) return [values];
  if (type === "f64") return doubleWords(values as Float64Array);
  if (type === "f32") return [singleWords(values as Float32Array)];
  if (type === "u32") return [wordsOf(values).map((word) => word ^ SIGN)];
  if (values.BYTES_PER_ELEMENT === 8) return integerWords(wordsOf(values), type === "u64");
  return [new Int32Array(values as NumberArray)];
}

export function hasTwoWords(key: ColumnData): key is FixedData {
  return key.kind === "fixed" && typeof key.values[0] === "bigint";
}

/** Both words of each value, however small the values are. */
export const halvesOf = hot(({ values, length }: FixedData): Int32Array[] => {
  const words = wordsOf(values),
    high = scratch(Int32Array, length),
    low = scratch(Int32Array, length);
  for (let row = 0; row < length; row++) {
    low[row] = words[2 * row];
    high[row] = words[2 * row + 1];
  }
  return [high, low];
});

/** Whether ordering all of a column's values takes little beside a look at each row. */
export function isCheapToRank(data: ColumnData): boolean {
  return data.kind !== "text" || 16 * textCount(data.texts) <= data.length;
}

/** For each row, a number that orders its text. */
export function textRanks(data: TextData): Int32Array {
  // A few rows of a long column still carry its whole dictionary, which is not worth sorting.
  if (textCount(data.texts) > 2 * data.length) data = withoutUnusedEntries(data);
  const { codes } = data, ranks = rankTexts(data.texts);
  if (codes === null) return ranks;
  const ranked = new Int32Array(codes.length);
  for (let row = 0; row < ranked.length; row++) {
    if (codes[row] >>> 0 < ranks.length) ranked[row] = ranks[codes[row]];
  }
  return ranked;
}

const integerWords = hot((words: Int32Array, unsigned: boolean): Int32Array[] => {
  const low = scratch(Int32Array, words.length / 2);
  let beyond = 0;
  for (let row = 0; row < low.length; row++) {
    low[row] = words[2 * row];
    beyond |= words[2 * row + 1] ^ low[row] >> 31;
  }
  if (beyond === 0 && !unsigned) return [low];
  const high = scratch(Int32Array, low.length), flip = unsigned ? SIGN : 0;
  for (let row = 0; row < low.length; row++) {
    high[row] = words[2 * row + 1] ^ flip;
    low[row] ^= SIGN;
  }
  return [high, low];
});

// A float's bits order it once those of a negative one are flipped. Both zeros stay 0.

const singleWords = hot((values: Float32Array): Int32Array => {
  const bits = wordsOf(values), words = new Int32Array(values.length);
  for (let row = 0; row < words.length; row++) {
    const value = values[row];
    if (value !== value) words[row] = 0x7fc00000;
    else if (value !== 0) words[row] = bits[row] ^ bits[row] >> 31 >>> 1;
  }
  return words;
});

const doubleWords = hot((values: Float64Array): Int32Array[] => {
  const bits = wordsOf(values);
  const high = scratch(Int32Array, values.length).fill(0),
    low = scratch(Int32Array, values.length).fill(SIGN);
  for (let row = 0; row < high.length; row++) {
    const value = values[row], negative = bits[2 * row + 1] >> 31;
    if (value !== value) {
      high[row] = 0x7ff80000;
    } else if (value !== 0) {
      high[row] = bits[2 * row + 1] ^ negative >>> 1;
      low[row] ^= bits[2 * row] ^ negative;
    }
  }
  return [high, low];
});
