import { type Bitmap, isPresent } from "../../columns/bitmap.ts";
import type { ColumnData } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { isDictionary } from "../../columns/text/encodings.ts";
import { textCount } from "../../columns/text/texts.ts";
import { digitsOf } from "../keys/digits.ts";
import { asRows, groupRows, type Groups, type Ids } from "../keys/groups.ts";
import { presenceOf } from "../numbers.ts";

/** How many rows each group has. */
export const countRows = hot(({ ids, count }: Groups): Float64Array => {
  if (count === 1) return Float64Array.of(ids.length);
  const counts = new Int32Array(count);
  for (let row = 0; row < ids.length; row++) counts[ids[row]]++;
  return new Float64Array(counts);
});

/** How many of each group's rows, of which it has `sizes`, are not among the `missing`. */
export function countPresent(
  missing: Int32Array,
  { ids }: Groups,
  sizes: Float64Array,
): Float64Array {
  const counts = sizes.slice();
  for (let i = 0; i < missing.length; i++) counts[ids[missing[i]]]--;
  return counts;
}

/** Adds each row's own count to that of its group. */
export const addCounts = hot((counts: Float64Array, ids: Ids, own: Float64Array): void => {
  for (let row = 0; row < ids.length; row++) counts[ids[row]] += own[row];
});

/** Adds each present row to the count of its group. */
export const addPresent = hot((counts: Float64Array, ids: Ids, validity: Bitmap | null): void => {
  for (let row = 0; row < ids.length; row++) counts[ids[row]] += +isPresent(validity, row);
});

/** How many distinct present values each group has. */
export function countDistinct(data: ColumnData, { ids, count }: Groups): Float64Array {
  const { length, validity } = data, counts = new Float64Array(count);
  if (data.kind === "text" && isDictionary(data) && count * textCount(data.texts) <= length) {
    const size = textCount(data.texts), seen = new Uint8Array(count * size + 1);
    markPairs(ids, data.codes, size, validity, seen);
    for (let pair = 0; pair < count * size; pair++) counts[pair / size | 0] += seen[pair + 1];
    return counts;
  }
  const digits = count > length / SHORT_RUN ? digitsOf([data]) : [];
  if (
    digits.length === 1 && countInRuns(ids, digits[0].words, presenceOf(validity, length), counts)
  ) return counts;
  counts.fill(0);
  const group: ColumnData = {
    kind: "fixed",
    type: "i32",
    length,
    validity: null,
    values: asRows(ids),
  };
  const { firstRows } = groupRows([group, data], length);
  for (let i = 0; i < firstRows.length; i++) {
    if (isPresent(validity, firstRows[i])) counts[ids[firstRows[i]]]++;
  }
  return counts;
}

/** A missing row marks the first place, and pairs come after it. */
const markPairs = hot(
  (ids: Ids, codes: Int32Array, size: number, validity: Bitmap | null, seen: Uint8Array): void => {
    for (let row = 0; row < codes.length; row++) {
      seen[Math.imul(ids[row], size) + codes[row] + 1 & 0 - +isPresent(validity, row)] = 1;
    }
  },
);

const SHORT_RUN = 16;

/** Counts with no table, if each group is a short run of rows, and says whether that was so. */
const countInRuns = hot(
  (ids: Ids, words: Int32Array, present: Uint8Array | null, counts: Float64Array): boolean => {
    const seen = new Int32Array(4 * SHORT_RUN);
    for (let row = 0, size = 0; row < ids.length; row++) {
      if (row > 0 && ids[row] !== ids[row - 1]) {
        if (ids[row] < ids[row - 1]) return false;
        size = 0;
      }
      if (size === seen.length) return false;
      let fresh = present === null ? 1 : present[row];
      for (let i = 0; i < size; i++) fresh &= +(seen[i] !== words[row]);
      seen[size] = words[row];
      counts[ids[row]] = size += fresh;
    }
    return true;
  },
);
