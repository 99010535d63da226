import { type ColumnData, type FixedData, wordsOf } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { sliceColumn } from "../../columns/take.ts";
import { isFloat } from "../../columns/types.ts";
import { exactOf, multiplyExact } from "../../plan/semantics/exact.ts";
import type { Groups, Ids } from "../keys/groups.ts";
import { BLOCK_ROWS, bothPresent, filled, forEachBlock, isWide, readNumbers } from "../numbers.ts";
import { absentRows, missingRows } from "../rows.ts";
import { scratch, withScratch } from "../scratch.ts";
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
  } else addValues(sums, ids, data, missing);
  return sums;
}

/** Adds a column, or the products of two, to sums that are under way. Its time is that of the rows. */
export function addRows(sums: GroupSums, ids: Ids, factors: readonly ColumnData[]): void {
  const [a, b] = factors as FixedData[];
  if (b !== undefined) addPairs(sums, sums, ids, a, b);
  else addValues(sums, ids, a, missingRows(a.validity, a.length));
}

function addValues(sums: GroupSums, ids: Ids, data: FixedData, missing: Int32Array): void {
  const room = scratch(Float64Array, Math.min(BLOCK_ROWS, data.length));
  for (const term of termsOf(data)) {
    let next = 0;
    // Zeros in place of missing values spare the loop a branch that it could not predict.
    forEachBlock({ ...term, validity: null }, (block, from) => {
      let { values } = block;
      if (missing.length > 0) {
        (values = room.subarray(0, block.length)).set(block.values);
        for (; next < missing.length && missing[next] < from + block.length; next++) {
          values[missing[next] - from] = 0;
        }
      }
      sums.addAll(ids.subarray(from), values, !isFloat(data.type));
    });
  }
}

/** Adds every row, missing or not, in 32 bits. What overflows goes to the first of a pair. */
const addWords = hot(
  (ids: Ids, values: Int32Array, lows: Int32Array, pairs: Float64Array): void => {
    for (let row = 0; row < values.length; row++) {
      const group = ids[row], value = values[row], low = lows[group], sum = low + value | 0;
      lows[group] = sum;
      if (((low ^ sum) & (value ^ sum)) < 0) pairs[2 * group] += value < 0 ? -(2 ** 32) : 2 ** 32;
    }
  },
);

/** Each group's sum of the exact products of the complete pairs of `a` and `b`. */
export function sumProducts(a: FixedData, b: FixedData, { ids, count }: Groups): GroupSums {
  // The products' rounding errors lie far below them, so they need a pair of doubles of their own.
  const sums = new GroupSums(count), errors = new GroupSums(count);
  addPairs(sums, errors, ids, a, b);
  sums.merge(errors.state());
  return sums;
}

function addPairs(sums: GroupSums, errors: GroupSums, ids: Ids, a: FixedData, b: FixedData): void {
  const others = termsOf(b);
  for (const term of termsOf(a)) {
    for (const other of others) {
      forEachBlock(term, (x, from) => {
        const y = a === b && others.length === 1
          ? x
          : readNumbers(sliceColumn(other, from, from + x.length) as FixedData);
        withScratch(() => {
          const absent = absentRows(bothPresent(x.present, y.present));
          const [xs, ys] = [x, y].map(({ values }) => filled(values, absent, 0));
          addProducts(
            sums,
            errors,
            ids.subarray(from),
            xs,
            ys,
            !isFloat(a.type) && !isFloat(b.type),
          );
        });
      });
    }
  }
}

const SPLITTER = 2 ** 27 + 1;
/** Between these, neither the halves of two factors nor their products overflow or underflow. */
const TINY = 1e-130, HUGE = 1e130;

function splits(x: number): boolean {
  return Math.abs(x) < HUGE && (Math.abs(x) > TINY || x === 0);
}

/** Adds the rounded products to `sums`, and what they lack to `errors`. */
export function addProducts(
  sums: GroupSums,
  errors: GroupSums,
  ids: Ids,
  xs: Float64Array,
  ys: Float64Array,
  whole: boolean,
): void {
  const products = scratch(Float64Array, xs.length);
  if (whole && multiplyWholes(xs, ys, products)) return sums.addAll(ids, products, true);
  const lost = scratch(Float64Array, xs.length);
  for (let i = 0; (i = multiply(xs, ys, products, lost, i)) < xs.length; i++) {
    const x = xs[i], y = ys[i], finite = Number.isFinite(x) && Number.isFinite(y);
    if (finite) sums.addExact(ids[i], multiplyExact(exactOf(x), exactOf(y)));
    products[i] = finite ? 0 : NaN;
    lost[i] = 0;
  }
  sums.addAll(ids, products);
  errors.addAll(ids, lost);
}

/** Says whether every product is exact. */
const multiplyWholes = hot(
  (xs: Float64Array, ys: Float64Array, products: Float64Array): boolean => {
    for (let i = 0; i < xs.length; i++) {
      if (!(Math.abs(products[i] = xs[i] * ys[i]) <= Number.MAX_SAFE_INTEGER)) return false;
    }
    return true;
  },
);

/**
 * Dekker's product: the factors' 26-bit halves give exactly what the rounded product lacks. It goes
 * from `from` up to the first factors that do not split, and gives that position.
 */
function multiply(
  xs: Float64Array,
  ys: Float64Array,
  products: Float64Array,
  lost: Float64Array,
  from: number,
): number {
  for (; from < xs.length && splits(xs[from]) && splits(ys[from]); from++) {
    const x = xs[from], y = ys[from];
    const xHigh = SPLITTER * x - (SPLITTER * x - x), xLow = x - xHigh;
    const yHigh = SPLITTER * y - (SPLITTER * y - y), yLow = y - yHigh;
    products[from] = x * y;
    lost[from] = xHigh * yHigh - x * y + xHigh * yLow + xLow * yHigh + xLow * yLow;
  }
  return from;
}
