import { type Bitmap, countMissing, isPresent } from "../columns/bitmap.ts";
import type { ColumnData, Table } from "../columns/column_data.ts";
import { hot } from "../columns/hot.ts";
import { takeColumn } from "../columns/take.ts";
import { scratch } from "./scratch.ts";

const NO_ROWS = new Int32Array(0);

/** The rows 0 to `length - 1`. */
export const allRows = hot((length: number): Int32Array => {
  const rows = new Int32Array(length);
  for (let row = 0; row < length; row++) rows[row] = row;
  return rows;
});

/** The positions of the ones among bytes that are 0 or 1. */
export const markedRows = hot((marks: Uint8Array): Int32Array => {
  let count = 0;
  for (let row = 0; row < marks.length; row++) count += marks[row];
  const rows = new Int32Array(count);
  // Writing before testing leaves no branch to mispredict.
  for (let row = 0, at = 0; at < count; row++) {
    rows[at] = row;
    at += marks[row];
  }
  return rows;
});

/** The missing ones of `length` rows. They are usually few, so this looks at 32 rows at a time. */
export const missingRows = hot((validity: Bitmap | null, length: number): Int32Array => {
  if (validity === null) return NO_ROWS;
  const { bytes, offset } = validity, view = new DataView(bytes.buffer, bytes.byteOffset);
  const rows = scratch(Int32Array, length <= 2 ** 16 ? length : countMissing(validity, length));
  let count = 0, row = 0;
  for (; row < length && (offset + row & 7) !== 0; row++) {
    if (!isPresent(validity, row)) rows[count++] = row;
  }
  for (; row + 32 <= length; row += 32) {
    let gaps = ~view.getInt32(offset + row >>> 3, true);
    for (; gaps !== 0; gaps &= gaps - 1 | 0) {
      rows[count++] = row + 31 - Math.clz32(gaps & ~(gaps - 1 | 0));
    }
  }
  for (; row < length; row++) if (!isPresent(validity, row)) rows[count++] = row;
  return rows.subarray(0, count);
});

/** The zeros of bytes that were made from a list of them, and so need not be searched. */
export const KNOWN_ABSENT: WeakMap<Uint8Array, Int32Array> = new WeakMap();

/** The positions of the zeros among bytes that are 0 or 1. */
export const absentRows = hot((present: Uint8Array | null): Int32Array => {
  if (present === null) return NO_ROWS;
  if (KNOWN_ABSENT.has(present)) return KNOWN_ABSENT.get(present)!;
  const rows = scratch(Int32Array, present.length);
  let count = 0;
  for (let row = 0; row < present.length; row++) {
    rows[count] = row;
    count += 1 - present[row];
  }
  return rows.subarray(0, count);
});

/** Those of the first `count` positions in `kept` that are present. */
export const keepPresent = hot((
  kept: Int32Array,
  count: number,
  present: Uint8Array | null,
): Int32Array => {
  if (present === null) return kept.subarray(0, count);
  let left = 0;
  for (let i = 0; i < count; i++) {
    const row = kept[left] = kept[i];
    left += present[row];
  }
  return kept.subarray(0, left);
});

/** `values` at each of `positions`. */
export const pick = hot((
  values: Int32Array,
  positions: Int32Array,
  picked: Int32Array = new Int32Array(positions.length),
): Int32Array => {
  for (let i = 0; i < picked.length; i++) picked[i] = values[positions[i]];
  return picked;
});

/** The position of each row in `order`, which has every row once. */
export const inverseOf = hot((order: Int32Array): Int32Array => {
  const positions = new Int32Array(order.length);
  for (let i = 0; i < order.length; i++) positions[order[i]] = i;
  return positions;
});

export function columnsNamed(table: Table, names: readonly string[]): ColumnData[] {
  return names.map((name) => table.columns.get(name)!);
}

/** The columns `names` of `table`, in that order. */
export function selectColumns(table: Table, names: Iterable<string>): Table {
  const columns = new Map(Array.from(names, (name) => [name, table.columns.get(name)!]));
  return { rowCount: table.rowCount, columns };
}

/** The given rows of every column. Row -1 is missing. */
export function takeRows(table: Table, rows: Int32Array): Table {
  if (rows.length === table.rowCount && isIdentity(rows)) return table;
  const columns = new Map<string, ColumnData>();
  for (const [name, data] of table.columns) columns.set(name, takeColumn(data, rows));
  return { rowCount: rows.length, columns };
}

export const isIdentity = hot((rows: Int32Array): boolean => {
  for (let i = 0; i < rows.length; i++) if (rows[i] !== i) return false;
  return true;
});
