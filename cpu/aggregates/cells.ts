import { hot } from "../../columns/hot.ts";
import { scratch } from "../scratch.ts";
import type { GroupSums } from "../sums/group_sums.ts";
import { isExactSum, roundingError } from "../sums/running_sum.ts";

// A group's running values lie side by side, so that a row waits for memory once and not for each.

/** One value of each group: that of group `g` is `cells[g * stride + offset]`. */
export interface Cells {
  readonly cells: Float64Array;
  readonly stride: number;
  readonly offset: number;
}

/** The values of `groups`, in scratch memory. */
export const readCells = hot(
  ({ cells, stride, offset }: Cells, groups: Int32Array): Float64Array => {
    const values = scratch(Float64Array, groups.length);
    for (let i = 0; i < values.length; i++) values[i] = cells[groups[i] * stride + offset];
    return values;
  },
);

/** Counts rows, and notes `position` plus the place of each group's first. */
export function countRows(
  { cells, stride }: Cells,
  ids: Int32Array,
  firsts: Float64Array,
  position: number,
): void {
  // Few groups are counted faster as integers, in a batch that brings no new one.
  if (8 * firsts.length <= ids.length) {
    const counts = scratch(Int32Array, firsts.length).fill(0);
    tally(ids, counts);
    if (addCounts(cells, stride, counts)) return;
  }
  countAndNote(cells, stride, ids, firsts, position);
}

const tally = hot((ids: Int32Array, counts: Int32Array): void => {
  let row = 0;
  // V8 checks for interrupts on every turn of a loop, which here is much of the work.
  for (; row + 4 <= ids.length; row += 4) {
    const a = ids[row], b = ids[row + 1], c = ids[row + 2], d = ids[row + 3];
    counts[a]++;
    counts[b]++;
    counts[c]++;
    counts[d]++;
  }
  for (; row < ids.length; row++) counts[ids[row]]++;
});

/** Does nothing, and says so, if a group is new. */
const addCounts = hot((cells: Float64Array, stride: number, counts: Int32Array): boolean => {
  for (let group = 0; group < counts.length; group++) {
    if (cells[group * stride] === 0 && counts[group] > 0) return false;
  }
  for (let group = 0; group < counts.length; group++) cells[group * stride] += counts[group];
  return true;
});

const countAndNote = hot((
  cells: Float64Array,
  stride: number,
  ids: Int32Array,
  firsts: Float64Array,
  position: number,
): void => {
  for (let row = 0; row < ids.length; row++) {
    if (cells[Math.imul(ids[row], stride)]++ === 0) firsts[ids[row]] = position + row;
  }
});

/** Adds the counts of the groups `sources` in `others`, and keeps the earlier of the first rows. */
export const mergeCounts = hot((
  { cells, stride }: Cells,
  firsts: Float64Array,
  others: Float64Array,
  theirFirsts: Float64Array,
  sources: Int32Array,
): void => {
  for (let group = 0; group < sources.length; group++) {
    const source = sources[group], count = others[source * stride];
    if (count === 0) continue;
    if (cells[group * stride] === 0 || theirFirsts[source] < firsts[group]) {
      firsts[group] = theirFirsts[source];
    }
    cells[group * stride] += count;
  }
});

/** Adds `sign` times the counts of the groups `sources`. */
export const addAt = hot(
  (to: Float64Array, counts: Float64Array, sources: Int32Array, sign: number): void => {
    for (let group = 0; group < to.length; group++) to[group] += sign * counts[sources[group]];
  },
);

/** Adds integers, whose sum is exact while it is safe. What would not be goes to `rest`. */
export const addWholes = hot(
  (
    { cells, stride, offset }: Cells,
    ids: Int32Array,
    values: Float64Array,
    rest: GroupSums,
  ): void => {
    for (let row = 0; row < values.length; row++) {
      const at = Math.imul(ids[row], stride) + offset | 0, sum = cells[at] + values[row];
      if (Math.abs(sum) <= Number.MAX_SAFE_INTEGER) cells[at] = sum;
      else rest.add(ids[row], values[row]);
    }
  },
);

/** Each of `count` groups' sum of a batch of integers, which have at most 32 bits and so need no check. */
export const sumBatch = hot(
  (ids: Int32Array, values: Float64Array, count: number): Float64Array => {
    const sums = scratch(Float64Array, count).fill(0);
    for (let row = 0; row < values.length; row++) sums[ids[row]] += values[row];
    return sums;
  },
);

/** Adds to a rounded sum and, in the next cell, its error. What those cannot hold goes to `rest`. */
export const addFloats = hot(
  (
    { cells, stride, offset }: Cells,
    ids: Int32Array,
    values: Float64Array,
    rest: GroupSums,
  ): void => {
    for (let row = 0; row < values.length; row++) {
      const at = Math.imul(ids[row], stride) + offset | 0, value = values[row];
      const high = cells[at], low = cells[at + 1];
      const sum = high + value, error = roundingError(high, value, sum), errors = low + error;
      if (isExactSum(low, error, errors)) {
        cells[at] = sum;
        cells[at + 1] = errors;
      } else rest.add(ids[row], value);
    }
  },
);

// NaN is the greatest value.

export const lower = hot(
  ({ cells, stride, offset }: Cells, ids: Int32Array, values: Float64Array): void => {
    for (let row = 0; row < values.length; row++) {
      const at = Math.imul(ids[row], stride) + offset | 0, value = values[row];
      if (!(value >= cells[at]) && value === value) cells[at] = value;
    }
  },
);

export const raise = hot(
  ({ cells, stride, offset }: Cells, ids: Int32Array, values: Float64Array): void => {
    for (let row = 0; row < values.length; row++) {
      const at = Math.imul(ids[row], stride) + offset | 0, value = values[row];
      if (value > cells[at] || value !== value) cells[at] = value;
    }
  },
);
