import { type Bitmap, countMissing, isPresent } from "../../columns/bitmap.ts";
import type { ColumnData } from "../../columns/column_data.ts";
import { groupRows, type Groups } from "../keys/groups.ts";

/** How many rows of each group `validity` marks as present. */
export function countPresent(validity: Bitmap | null, { ids, count }: Groups): Float64Array {
  if (count === 1) return Float64Array.of(ids.length - countMissing(validity, ids.length));
  const counts = new Int32Array(count);
  if (validity === null) countRows(ids, counts);
  else countMarked(ids, validity, counts);
  return new Float64Array(counts);
}

function countRows(ids: Int32Array, counts: Int32Array): void {
  for (let row = 0; row < ids.length; row++) counts[ids[row]]++;
}

function countMarked(ids: Int32Array, { bytes, offset }: Bitmap, counts: Int32Array): void {
  for (let row = 0; row < ids.length; row++) {
    counts[ids[row]] += bytes[offset + row >>> 3] >> (offset + row & 7) & 1;
  }
}

/** How many distinct present values each group has. */
export function countDistinct(data: ColumnData, { ids, count }: Groups): Float64Array {
  const { length, validity } = data, counts = new Float64Array(count);
  const group: ColumnData = { kind: "fixed", type: "i32", length, validity: null, values: ids };
  const { firstRows } = groupRows([group, data], length);
  for (let i = 0; i < firstRows.length; i++) {
    if (isPresent(validity, firstRows[i])) counts[ids[firstRows[i]]]++;
  }
  return counts;
}
