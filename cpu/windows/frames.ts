import type { ColumnData, FixedData } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { isWide, presenceOf, readNumbers } from "../numbers.ts";

/**
 * For rows laid out by group, the rows `[firsts[i], ends[i])` that the window of row `i` holds. Within
 * a group `ends` never falls. `firsts` may: a month before 31 March can be earlier than before the 30th.
 */
export interface Frames {
  /** Where each group begins, and the last one ends. */
  readonly starts: Int32Array;
  readonly firsts: Int32Array;
  readonly ends: Int32Array;
}

function emptyFrames(starts: Int32Array): Frames {
  const length = starts[starts.length - 1];
  return { starts, firsts: new Int32Array(length), ends: new Int32Array(length) };
}

/** Up to `size` rows that end `ahead` rows after each. */
export const framesOfRows = hot((starts: Int32Array, size: number, ahead: number): Frames => {
  const frames = emptyFrames(starts), { firsts, ends } = frames;
  for (let group = 0; group + 1 < starts.length; group++) {
    for (let i = starts[group]; i < starts[group + 1]; i++) {
      firsts[i] = Math.max(starts[group], i + 1 + ahead - size);
      ends[i] = Math.min(starts[group + 1], i + 1 + ahead);
    }
  }
  return frames;
});

/** The rows whose `by`, which ascends, is above a row's `after` and at most its own `by`. */
export function framesOfSpan(starts: Int32Array, by: ColumnData, after: ColumnData): Frames {
  const both = [by, after] as FixedData[], areWide = both.some((data) => isWide(data));
  const [times, limits] = both.map((data) => areWide ? data.values : readNumbers(data).values);
  const frames = emptyFrames(starts);
  sweep(
    frames,
    times,
    limits,
    presenceOf(after.validity, after.length),
    presenceOf(by.validity, by.length),
  );
  return frames;
}

type Positions = ArrayLike<number | bigint>;

const sweep = hot((
  { starts, firsts, ends }: Frames,
  times: Positions,
  limits: Positions,
  hasLimit: Uint8Array | null,
  hasTime: Uint8Array | null,
): void => {
  for (let group = 0; group + 1 < starts.length; group++) {
    const start = starts[group];
    let last = starts[group + 1];
    for (; hasTime !== null && last > start && hasTime[last - 1] === 0; last--) {
      firsts[last - 1] = ends[last - 1] = last;
    }
    for (let i = start, first = start, end = start; i < last; i++) {
      // NaN sorts last, and is above nothing.
      while (end < last && !(times[end] > times[i]) && (end <= i || times[end] === times[end])) {
        end++;
      }
      if (hasLimit !== null && hasLimit[i] === 0) first = end;
      else {
        while (first < end && !(times[first] > limits[i])) first++;
        while (first > start && times[first - 1] > limits[i]) first--;
      }
      firsts[i] = first;
      ends[i] = end;
    }
  }
});
