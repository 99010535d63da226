import { isPresent } from "../../columns/bitmap.ts";
import type { ColumnData } from "../../columns/column_data.ts";
import { digitsOf } from "../keys/digits.ts";
import type { Groups, Runs } from "../keys/groups.ts";
import { sortedRows } from "../keys/sort.ts";
import { makeNumbers, presenceOf, storeNumbers } from "../numbers.ts";

// Windows that depend on where a row stands in its group. A source row of -1 gives missing.

export function rowNumbers({ ids, count }: Groups): ColumnData {
  const seen = new Int32Array(count), values = new Float64Array(ids.length);
  for (let row = 0; row < ids.length; row++) values[row] = seen[ids[row]]++;
  return storeNumbers(makeNumbers("int", values, null));
}

/** For each row, the one that lies `size` before it in its group. */
export function laggedRows({ rows, starts }: Runs, size: number): Int32Array {
  const sources = new Int32Array(rows.length).fill(-1);
  for (let group = 0; group + 1 < starts.length; group++) {
    const end = starts[group + 1] + Math.min(0, size);
    for (let i = starts[group] + Math.max(0, size); i < end; i++) sources[rows[i]] = rows[i - size];
  }
  return sources;
}

/** For each row, the nearest present one of its group at or before it, or at or after it. */
export function filledRows(
  data: ColumnData,
  { ids, count }: Groups,
  backward: boolean,
  order?: Int32Array,
): Int32Array {
  const sources = new Int32Array(ids.length), latest = new Int32Array(count).fill(-1);
  for (let i = 0; i < ids.length; i++) {
    const at = backward ? ids.length - 1 - i : i, row = order ? order[at] : at;
    if (isPresent(data.validity, row)) latest[ids[row]] = row;
    sources[row] = latest[ids[row]];
  }
  return sources;
}

/** Ranks from 1, in which ties take the lowest. Dense ranks leave no gap after a tie. */
export function ranks(
  data: ColumnData,
  { ids, count }: Groups,
  descending: boolean,
  dense: boolean,
): ColumnData {
  const { length, validity } = data, values = new Float64Array(length);
  const order = sortedRows([data], length, [descending]);
  const digits = digitsOf([data]).map((digit) => digit.words);
  // For each group: its rows so far, its latest rank, and which distinct value took that rank.
  const seen = new Int32Array(count), rank = new Int32Array(count), ranked = new Int32Array(count);
  for (let i = 0, value = 1; i < length; i++) {
    const row = order[i], group = ids[row];
    if (i > 0 && differ(digits, row, order[i - 1])) value++;
    seen[group]++;
    if (ranked[group] !== value) rank[group] = dense ? rank[group] + 1 : seen[group];
    ranked[group] = value;
    values[row] = rank[group];
  }
  return storeNumbers(makeNumbers("int", values, presenceOf(validity, length)));
}

function differ(digits: readonly Int32Array[], a: number, b: number): boolean {
  for (let d = 0; d < digits.length; d++) if (digits[d][a] !== digits[d][b]) return true;
  return false;
}
