import type { ColumnData } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { isFloat } from "../../columns/types.ts";
import { forEachBlock, isWide } from "../numbers.ts";

/** What is known of a column of whole numbers. It takes in whatever missing rows hold. */
export interface Statistics {
  readonly least: number;
  readonly greatest: number;
  readonly ascending: boolean;
}

const known = new WeakMap<ColumnData, Statistics | undefined>();

/** Measured once for each column; `undefined` unless it has rows of whole numbers that fit doubles. */
export function statisticsOf(data: ColumnData): Statistics | undefined {
  if (data.kind !== "fixed" || isFloat(data.type) || data.length === 0) return undefined;
  if (!known.has(data)) {
    const found = Float64Array.of(Infinity, -Infinity, -Infinity, 0), wide = isWide(data);
    if (!wide) forEachBlock({ ...data, validity: null }, ({ values }) => measure(values, found));
    const ascending = found[3] === 0 && data.validity === null;
    known.set(data, wide ? undefined : { least: found[0], greatest: found[1], ascending });
  }
  return known.get(data);
}

/** `found` has the least value so far, the greatest, the latest, and how many were a step down. */
const measure = hot((values: Float64Array, found: Float64Array): void => {
  let least = found[0], greatest = found[1], latest = found[2], descents = 0;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (value < least) least = value;
    if (value > greatest) greatest = value;
    descents += +(value < latest);
    latest = value;
  }
  found.set([least, greatest, latest, found[3] + descents]);
});
