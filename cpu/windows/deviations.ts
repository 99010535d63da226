import type { ColumnData, FixedData } from "../../columns/column_data.ts";
import { exactOf, multiplyExact } from "../../plan/semantics/exact.ts";
import { finishMoments } from "../../plan/semantics/moments.ts";
import { makeNumbers, readNumbers, storeNumbers } from "../numbers.ts";
import { roundingError, RunningSum } from "../sums/running_sum.ts";
import type { Frames } from "./frames.ts";

// Rolling standard deviations, from the exact sums of the values and of their squares.

/** Between these sizes, the product of two numbers and its error neither overflow nor underflow. */
const TINY = 2 ** -400, HUGE = 2 ** 400;
/** Pairs of doubles carry 100 bits, of which the subtraction may cancel this share. */
const LEAST_SHARE = 2 ** -50;

/** Exactly what `product`, the rounded `a * b`, lacks (Dekker, 1971). */
function productError(a: number, b: number, product: number): number {
  const x = a * 134217729, aHigh = x - (x - a), aLow = a - aHigh;
  const y = b * 134217729, bHigh = y - (y - b), bLow = b - bHigh;
  return aHigh * bHigh - product + aHigh * bLow + aLow * bHigh + aLow * bLow;
}

/** The sum of the parts, which is `high + low` to 100 bits. */
function asPair({ parts, partCount }: RunningSum, pair: { high: number; low: number }): void {
  let high = 0, low = 0;
  for (let i = 0; i < partCount; i++) {
    const sum = high + parts[i];
    low += roundingError(high, parts[i], sum);
    high = sum;
  }
  pair.high = high + low;
  pair.low = roundingError(high, low, pair.high);
}

export function rollingDeviations(data: FixedData, { starts, firsts, ends }: Frames): ColumnData {
  const { values, present } = readNumbers(data);
  const results = new Float64Array(data.length), given = new Uint8Array(data.length);
  const sum = new RunningSum(), squares = new RunningSum();
  const x = { high: 0.5, low: 0.5 }, xx = { high: 0.5, low: 0.5 };
  let extremes = 0;

  function deviation(n: number): number {
    if (sum.special() !== 0) return NaN;
    if (extremes === 0) {
      asPair(sum, x);
      asPair(squares, xx);
      const scaled = n * xx.high, square = x.high * x.high;
      const spread = scaled - square +
        (productError(n, xx.high, scaled) - productError(x.high, x.high, square) +
          (n * xx.low - 2 * x.high * x.low));
      if (spread >= scaled * LEAST_SHARE) return Math.sqrt(spread / (n * (n - 1)));
    }
    return finishMoments("sd", n, [sum.exact(), squares.exact()]);
  }

  /** Moves a row into or out of the sums, and gives the change in their count. */
  function move(row: number, sign: 1 | -1): number {
    if (present !== null && present[row] === 0) return 0;
    const value = values[row], size = Math.abs(value), square = value * value;
    sum.add(value, sign);
    if (size > TINY && size < HUGE) {
      squares.add(square, sign);
      squares.add(productError(value, value, square), sign);
    } else if (size > 0 && size < Infinity) {
      extremes += sign;
      squares.addExact(multiplyExact(exactOf(value), exactOf(sign * value)));
    }
    return sign;
  }

  for (let group = 0; group + 1 < starts.length; group++) {
    sum.clear();
    squares.clear();
    extremes = 0;
    for (let i = starts[group], first = i, end = i, count = 0; i < starts[group + 1]; i++) {
      while (end < ends[i]) count += move(end++, 1);
      while (first !== firsts[i]) count += first < firsts[i] ? move(first++, -1) : move(--first, 1);
      if (count < 2) continue;
      results[i] = deviation(count);
      given[i] = 1;
    }
  }
  return storeNumbers(makeNumbers("f64", results, given));
}
