import { hot } from "../../columns/hot.ts";
import { scratch } from "../scratch.ts";
import type { GroupSums } from "../sums/group_sums.ts";
import { roundingError } from "../sums/running_sum.ts";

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
export const countRows = hot(
  (
    { cells, stride, offset }: Cells,
    ids: Int32Array,
    firsts: Float64Array,
    position: number,
  ): void => {
    for (let row = 0; row < ids.length; row++) {
      if (cells[Math.imul(ids[row], stride) + offset]++ === 0) firsts[ids[row]] = position + row;
    }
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
      const at = Math.imul(ids[row], stride) + offset, sum = cells[at] + values[row];
      if (Math.abs(sum) <= Number.MAX_SAFE_INTEGER) cells[at] = sum;
      else rest.add(ids[row], values[row]);
    }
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
      const at = Math.imul(ids[row], stride) + offset, value = values[row];
      const high = cells[at], low = cells[at + 1];
      const sum = high + value, error = roundingError(high, value, sum), errors = low + error;
      if (roundingError(low, error, errors) === 0) {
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
      const at = Math.imul(ids[row], stride) + offset, value = values[row];
      if (!(value >= cells[at]) && value === value) cells[at] = value;
    }
  },
);

export const raise = hot(
  ({ cells, stride, offset }: Cells, ids: Int32Array, values: Float64Array): void => {
    for (let row = 0; row < values.length; row++) {
      const at = Math.imul(ids[row], stride) + offset, value = values[row];
      if (value > cells[at] || value !== value) cells[at] = value;
    }
  },
);
