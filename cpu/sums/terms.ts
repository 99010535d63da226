import type { FixedData } from "../../columns/column_data.ts";
import { sliceColumn } from "../../columns/slice.ts";
import { wordsOf } from "../../columns/words.ts";
import { exactOf, multiplyExact } from "../../plan/meaning/exact.ts";
import type { Groups, Ids } from "../keys/groups.ts";
import { BLOCK_ROWS, bothPresent, forEachBlock, isWide, readNumbers } from "../numbers.ts";
import { GroupSums } from "./group_sums.ts";

/** Columns that read as doubles and sum to exactly `data`: itself, or its high and low words. */
export function termsOf(data: FixedData): FixedData[] {
  if (!isWide(data)) return [data];
  const words = wordsOf(data.values), unsigned = data.type === "u64";
  const high = new Float64Array(data.length), low = new Float64Array(data.length);
  for (let row = 0; row < data.length; row++) {
    high[row] = (unsigned ? words[2 * row + 1] >>> 0 : words[2 * row + 1]) * 2 ** 32;
    low[row] = words[2 * row] >>> 0;
  }
  return [high, low].map((values) => ({ ...data, type: "f64", values }));
}

/** Each group's sum of the present values of `data`, whose `missing` rows are given. */
export function sumValues(data: FixedData, missing: Int32Array, { ids, count }: Groups): GroupSums {
  const sums = new GroupSums(count), { values } = data;
  if (values instanceof Int32Array) {
    const lows = new Int32Array(count);
    addWords(ids, values, lows, sums.pairs);
    for (let group = 0; group < count; group++) sums.add(group, lows[group]);
    for (let i = 0; i < missing.length; i++) sums.add(ids[missing[i]], -values[missing[i]]);
    return sums;
  }
  const scratch = new Float64Array(Math.min(BLOCK_ROWS, data.length));
  for (const term of termsOf(data)) {
    let next = 0;
    // Zeros in place of missing values spare the loop a branch that it could not predict.
    forEachBlock({ ...term, validity: null }, (block, from) => {
      let { values } = block;
      if (missing.length > 0) {
        (values = scratch.subarray(0, block.length)).set(block.values);
        for (; next < missing.length && missing[next] < from + block.length; next++) {
          values[missing[next] - from] = 0;
        }
      }
      sums.addAll(ids.subarray(from), values);
    });
  }
  return sums;
}

/** Adds every row, missing or not, in 32 bits. What overflows goes to the first of a pair. */
function addWords(ids: Ids, values: Int32Array, lows: Int32Array, pairs: Float64Array): void {
  for (let row = 0; row < values.length; row++) {
    const group = ids[row], value = values[row], low = lows[group], sum = low + value | 0;
    lows[group] = sum;
    if (((low ^ sum) & (value ^ sum)) < 0) pairs[2 * group] += value < 0 ? -(2 ** 32) : 2 ** 32;
  }
}

/** Each group's sum of the exact products of the complete pairs of `a` and `b`. */
export function sumProducts(a: FixedData, b: FixedData, { ids, count }: Groups): GroupSums {
  // The products' rounding errors lie far below them, so they need a pair of doubles of their own.
  const sums = new GroupSums(count), errors = new GroupSums(count), others = termsOf(b);
  for (const term of termsOf(a)) {
    for (const other of others) {
      forEachBlock(term, (x, from) => {
        const y = a === b && others.length === 1
          ? x
          : readNumbers(sliceColumn(other, from, from + x.length) as FixedData);
        const present = bothPresent(x.present, y.present);
        addProducts(sums, errors, ids.subarray(from), x.values, y.values, present);
      });
    }
  }
  for (let group = 0; group < count; group++) sums.addTotal(group, errors.total(group));
  return sums;
}

const SPLITTER = 2 ** 27 + 1;
/** Between these, neither the halves of two factors nor their products overflow or underflow. */
const TINY = 1e-130, HUGE = 1e130;

function splits(x: number): boolean {
  return Math.abs(x) < HUGE && (Math.abs(x) > TINY || x === 0);
}

/** Dekker's product: the factors' 26-bit halves give exactly what the rounded product lacks. */
function addProducts(
  sums: GroupSums,
  errors: GroupSums,
  ids: Ids,
  xs: Float64Array,
  ys: Float64Array,
  present: Uint8Array | null,
): void {
  for (let i = 0; i < xs.length; i++) {
    if (present !== null && present[i] === 0) continue;
    const x = xs[i], y = ys[i];
    if (splits(x) && splits(y)) {
      const xHigh = SPLITTER * x - (SPLITTER * x - x), xLow = x - xHigh;
      const yHigh = SPLITTER * y - (SPLITTER * y - y), yLow = y - yHigh;
      const error = xHigh * yHigh - x * y + xHigh * yLow + xLow * yHigh + xLow * yLow;
      sums.add(ids[i], x * y);
      if (error !== 0) errors.add(ids[i], error);
    } else if (Number.isFinite(x) && Number.isFinite(y)) {
      sums.addExact(ids[i], multiplyExact(exactOf(x), exactOf(y)));
    } else {
      sums.add(ids[i], NaN);
    }
  }
}
