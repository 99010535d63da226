import { type Bitmap, isPresent, sliceBitmap } from "./bitmap.ts";
import {
  ARRAY_OF,
  bytesOf,
  type ColumnData,
  type FixedArray,
  type Table,
  type TextData,
  type UnionData,
  wordsOf,
} from "./column_data.ts";
import { hot } from "./hot.ts";
import { listStart, takeLists } from "./lists.ts";
import { withoutUnusedEntries } from "./text/encodings.ts";
import { sliceTexts, textCount } from "./text/texts.ts";

const MOST_PINNED = 2 ** 12;

type Allocate = <T>(
  Type: { new (length: number): T; BYTES_PER_ELEMENT: number },
  length: number,
) => T;

/** The given rows of `data`, in that order. Row -1 is missing. */
export function takeColumn(data: ColumnData, rows: Int32Array): ColumnData {
  return unpinned(selectColumn(data, rows));
}

/** The same rows, which if they are few no longer keep a great many texts alive. */
export function unpinned(data: ColumnData): ColumnData {
  if (data.kind === "struct") return { ...data, fields: data.fields.map(unpinned) };
  if (data.kind === "list") return { ...data, elements: unpinned(data.elements) };
  const count = data.kind === "text" ? textCount(data.texts) : 0;
  return count > MOST_PINNED && count > 16 * data.length
    ? withoutUnusedEntries(data as TextData)
    : data;
}

/** As {@link takeColumn}, but text keeps all its entries. `gaps` is whether a row is -1. */
export function selectColumn(
  data: ColumnData,
  rows: Int32Array,
  gaps: boolean = rows.includes(-1),
  allocate: Allocate = (Type, length) => new Type(length),
): ColumnData {
  const { length } = rows;
  const taken = { length, validity: takeValidity(data.validity, rows, gaps) };
  switch (data.kind) {
    case "fixed": {
      const values = gather(data.values, rows, allocate<FixedArray>(ARRAY_OF[data.type], length));
      return { ...data, ...taken, values };
    }
    case "text": {
      const codes = data.codes
        ? gather(data.codes, rows, allocate(Int32Array, length))
        : rows.slice();
      return { ...data, ...taken, codes };
    }
    case "struct":
      return {
        ...data,
        ...taken,
        fields: data.fields.map((field) => selectColumn(field, rows, gaps, allocate)),
      };
    case "union":
      return {
        ...data,
        ...taken,
        tags: gather(data.tags, rows, allocate(Int8Array, length)),
        offsets: gather(data.offsets, rows, allocate(Int32Array, length)),
      };
    case "list": {
      if (data.offsets) {
        const { offsets, elements } = takeLists(data.offsets, rows);
        const own = selectColumn(data.elements, elements, false, allocate);
        return { ...data, ...taken, offsets, elements: own };
      }
      const elements = selectColumn(
        data.elements,
        elementRows(rows, data.type.size!),
        gaps,
        allocate,
      );
      return { ...data, ...taken, elements };
    }
  }
}

/** The same values, with members that hold exactly the rows in use, in row order. */
export function compactUnion(data: UnionData): UnionData {
  const { length, validity, tags } = data;
  const counts = new Int32Array(data.members.length);
  const offsets = new Int32Array(length);
  let moved = false;
  for (let row = 0; row < length; row++) {
    if (!isPresent(validity, row)) continue;
    offsets[row] = counts[tags[row]]++;
    moved ||= offsets[row] !== data.offsets[row];
  }
  if (!moved && data.members.every((member, tag) => member.length === counts[tag])) return data;

  const used = Array.from(counts, (count) => new Int32Array(count));
  for (let row = 0; row < length; row++) {
    if (isPresent(validity, row)) used[tags[row]][offsets[row]] = data.offsets[row];
  }
  const members = data.members.map((member, tag) => takeColumn(member, used[tag]));
  return { ...data, offsets, members };
}

export function takeValidity(
  validity: Bitmap | null,
  rows: Int32Array,
  gaps: boolean = rows.includes(-1),
): Bitmap | null {
  if (validity === null && !gaps) return null;
  const bytes = new Uint8Array(Math.ceil(rows.length / 8));
  const all = validity?.bytes.length
    ? takeBits(validity.bytes, validity.offset, rows, bytes)
    : markRows(rows, bytes);
  return all ? null : { bytes, offset: 0 };
}

function bitAt(bytes: Uint8Array, offset: number, row: number): number {
  const gap = row >> 31, at = offset + (row & ~gap) | 0;
  return bytes[at >>> 3] >> (at & 7) & ~gap & 1;
}

// These say whether every bit is set.

const takeBits = hot(
  (from: Uint8Array, offset: number, rows: Int32Array, to: Uint8Array): boolean => {
    let all = 255, i = 0;
    for (; i + 8 <= rows.length; i += 8) {
      all &= to[i >>> 3] = bitAt(from, offset, rows[i]) | bitAt(from, offset, rows[i + 1]) << 1 |
        bitAt(from, offset, rows[i + 2]) << 2 |
        bitAt(from, offset, rows[i + 3]) << 3 | bitAt(from, offset, rows[i + 4]) << 4 |
        bitAt(from, offset, rows[i + 5]) << 5 |
        bitAt(from, offset, rows[i + 6]) << 6 | bitAt(from, offset, rows[i + 7]) << 7;
    }
    for (; i < rows.length; i++) {
      to[i >>> 3] |= bitAt(from, offset, rows[i]) << (i & 7);
      all *= bitAt(from, offset, rows[i]);
    }
    return all === 255;
  },
);

const markRows = hot((rows: Int32Array, to: Uint8Array): boolean => {
  let any = 0;
  for (let i = 0; i < rows.length; i++) {
    to[i >>> 3] |= ~rows[i] >>> 31 << (i & 7);
    any |= rows[i];
  }
  return any >= 0;
});

function elementRows(rows: Int32Array, size: number): Int32Array {
  const elements = new Int32Array(rows.length * size);
  for (let i = 0, at = 0; i < rows.length; i++) {
    for (let j = 0; j < size; j++) elements[at++] = rows[i] < 0 ? -1 : rows[i] * size + j;
  }
  return elements;
}

/** Copies `from` at each of `rows` into `to`. For row -1 it copies anything. */
export function gather<T extends FixedArray>(from: FixedArray, rows: Int32Array, to: T): T {
  // One loop for each class of array. Only floats are copied as floats, which may change a NaN.
  const width = from.BYTES_PER_ELEMENT;
  if (from.length === 0) return to;
  if (from instanceof Float64Array) gatherDoubles(from, rows, to as Float64Array);
  else if (width === 8) gather64(wordsOf(from), rows, wordsOf(to));
  else if (width === 4) gather32(wordsOf(from), rows, wordsOf(to));
  else if (width === 2) gather16(halvesOf(from), rows, halvesOf(to));
  else gather8(bytesOf(from), rows, bytesOf(to));
  return to;
}

function halvesOf(values: FixedArray): Uint16Array {
  return new Uint16Array(values.buffer, values.byteOffset, values.length);
}

const gather8 = hot((from: Uint8Array, rows: Int32Array, to: Uint8Array): void => {
  for (let i = 0; i < rows.length; i++) to[i] = from[rows[i] & ~(rows[i] >> 31)];
});

const gather16 = hot((from: Uint16Array, rows: Int32Array, to: Uint16Array): void => {
  for (let i = 0; i < rows.length; i++) to[i] = from[rows[i] & ~(rows[i] >> 31)];
});

const gather32 = hot((from: Int32Array, rows: Int32Array, to: Int32Array): void => {
  for (let i = 0; i < rows.length; i++) to[i] = from[rows[i] & ~(rows[i] >> 31)];
});

const gatherDoubles = hot((from: Float64Array, rows: Int32Array, to: Float64Array): void => {
  for (let i = 0; i < rows.length; i++) to[i] = from[rows[i] & ~(rows[i] >> 31)];
});

const gather64 = hot((from: Int32Array, rows: Int32Array, to: Int32Array): void => {
  for (let i = 0; i < rows.length; i++) {
    const at = 2 * (rows[i] & ~(rows[i] >> 31));
    to[2 * i] = from[at];
    to[2 * i + 1] = from[at + 1];
  }
});

/** Rows `[from, to)`, which are in range, over the same storage. */
export function sliceColumn(data: ColumnData, from: number, to: number): ColumnData {
  if (from === 0 && to === data.length) return data;
  const rows = { length: to - from, validity: sliceBitmap(data.validity, from) };
  switch (data.kind) {
    case "fixed":
      return { ...data, ...rows, values: data.values.subarray(from, to) };
    case "text":
      if (data.codes === null) return { ...data, ...rows, texts: sliceTexts(data.texts, from, to) };
      return { ...data, ...rows, codes: data.codes.subarray(from, to) };
    case "struct":
      return { ...data, ...rows, fields: data.fields.map((field) => sliceColumn(field, from, to)) };
    case "union":
      return {
        ...data,
        ...rows,
        tags: data.tags.subarray(from, to),
        offsets: data.offsets.subarray(from, to),
      };
    case "list": {
      const elements = sliceColumn(data.elements, listStart(data, from), listStart(data, to));
      const sized = data.offsets && { offsets: data.offsets.subarray(from, to + 1) };
      return { ...data, ...rows, ...sized, elements };
    }
  }
}

/** Rows `[from, to)` of every column, over the same storage. */
export function sliceTable(table: Table, from: number, to: number): Table {
  const columns = new Map<string, ColumnData>();
  for (const [name, data] of table.columns) columns.set(name, sliceColumn(data, from, to));
  return { rowCount: to - from, columns };
}
