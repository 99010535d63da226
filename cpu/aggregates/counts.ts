import { isPresent } from "../../columns/bitmap.ts";
import type { ColumnData } from "../../columns/column_data.ts";
import { asRows, groupRows, type Groups } from "../keys/groups.ts";

/** How many rows each group has. */
export function countRows({ ids, count }: Groups): Float64Array {
  if (count === 1) return Float64Array.of(ids.length);
  const counts = new Int32Array(count);
  for (let row = 0; row < ids.length; row++) counts[ids[row]]++;
  return new Float64Array(counts);
}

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

/** How many distinct present values each group has. */
export function countDistinct(data: ColumnData, { ids, count }: Groups): Float64Array {
  const { length, validity } = data, counts = new Float64Array(count);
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
