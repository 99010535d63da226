import type { FixedData } from "../../columns/column_data.ts";
import type { Groups } from "../keys/groups.ts";
import { forEachBlock, interpolate, makeNumbers, storeNumbers } from "../numbers.ts";

/** Present values laid out by group: numbers from `starts` up to `ends`, then room for the NaNs. */
export interface Samples {
  readonly values: Float64Array;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
}

/** Lays out `data`, of which each group has `counts` present values. */
export function samplesOf(data: FixedData, { ids, count }: Groups, counts: Float64Array): Samples {
  const starts = new Int32Array(count + 1);
  for (let group = 0; group < count; group++) starts[group + 1] = starts[group] + counts[group];
  const ends = starts.slice(), laid = new Float64Array(starts[count]);
  forEachBlock(data, ({ values, present }, from) => {
    for (let i = 0; i < values.length; i++) {
      if (values[i] !== values[i] || present !== null && present[i] === 0) continue;
      laid[ends[ids[from + i]]++] = values[i];
    }
  });
  return { values: laid, starts, ends };
}

/** R's type 7 quantile of each group. It reorders the values within their groups. */
export function quantiles({ values, starts, ends }: Samples, fraction: number): FixedData {
  const count = starts.length - 1, out = new Float64Array(count), present = new Uint8Array(count);
  for (let group = 0; group < count; group++) {
    const start = starts[group], end = ends[group], size = starts[group + 1] - start;
    if (size === 0) continue;
    const position = (size - 1) * fraction, below = Math.floor(position), h = position - below;
    const at = start + below;
    const a = at < end ? select(values, start, end, at) : NaN;
    const b = h === 0 ? a : at + 1 < end ? least(values, at + 1, end) : NaN;
    out[group] = interpolate(a, b, h);
    present[group] = 1;
  }
  return storeNumbers(makeNumbers("f64", out, present));
}

/**
 * Puts the value that sorts to `target` there, with none less after it. Pivots are random, so no
 * order of the input is slow, and equal values split evenly.
 */
function select(values: Float64Array, start: number, end: number, target: number): number {
  let low = start, high = end - 1;
  while (low < high) {
    const pivot = values[low + (Math.random() * (high - low + 1) | 0)];
    let i = low, j = high;
    while (i <= j) {
      while (values[i] < pivot) i++;
      while (values[j] > pivot) j--;
      if (i > j) break;
      const moved = values[i];
      values[i++] = values[j];
      values[j--] = moved;
    }
    if (j < target) low = i;
    if (target < i) high = j;
  }
  return values[target];
}

function least(values: Float64Array, start: number, end: number): number {
  let found = values[start];
  for (let i = start + 1; i < end; i++) if (values[i] < found) found = values[i];
  return found;
}
