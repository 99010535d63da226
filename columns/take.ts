import { type Bitmap, isPresent } from "./bitmap.ts";
import {
  ARRAY_OF,
  type ColumnData,
  type FixedArray,
  type TextData,
  type UnionData,
} from "./column_data.ts";
import { withoutUnusedEntries } from "./text/encodings.ts";
import { textCount } from "./text/texts.ts";
import { bytesOf, wordsOf } from "./words.ts";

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
      const elements = selectColumn(
        data.elements,
        elementRows(rows, data.type.size),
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
  let all = 1;
  for (let i = 0; i < rows.length; i++) {
    const bit = +(rows[i] >= 0 && isPresent(validity, rows[i]));
    bytes[i >>> 3] |= bit << (i & 7);
    all &= bit;
  }
  return all ? null : { bytes, offset: 0 };
}

function elementRows(rows: Int32Array, size: number): Int32Array {
  const elements = new Int32Array(rows.length * size);
  for (let i = 0, at = 0; i < rows.length; i++) {
    for (let j = 0; j < size; j++) elements[at++] = rows[i] < 0 ? -1 : rows[i] * size + j;
  }
  return elements;
}

// One loop for each width: each sees a single array class, and copies bits, never numbers.
export function gather<T extends FixedArray>(from: FixedArray, rows: Int32Array, to: T): T {
  const width = from.BYTES_PER_ELEMENT;
  if (width === 8) gather64(wordsOf(from), rows, wordsOf(to));
  else if (width === 4) gather32(wordsOf(from), rows, wordsOf(to));
  else if (width === 2) gather16(halvesOf(from), rows, halvesOf(to));
  else gather8(bytesOf(from), rows, bytesOf(to));
  return to;
}

function halvesOf(values: FixedArray): Uint16Array {
  return new Uint16Array(values.buffer, values.byteOffset, values.length);
}

function gather8(from: Uint8Array, rows: Int32Array, to: Uint8Array): void {
  for (let i = 0; i < rows.length; i++) if (rows[i] >= 0) to[i] = from[rows[i]];
}

function gather16(from: Uint16Array, rows: Int32Array, to: Uint16Array): void {
  for (let i = 0; i < rows.length; i++) if (rows[i] >= 0) to[i] = from[rows[i]];
}

function gather32(from: Int32Array, rows: Int32Array, to: Int32Array): void {
  for (let i = 0; i < rows.length; i++) if (rows[i] >= 0) to[i] = from[rows[i]];
}

function gather64(from: Int32Array, rows: Int32Array, to: Int32Array): void {
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    if (row < 0) continue;
    to[2 * i] = from[2 * row];
    to[2 * i + 1] = from[2 * row + 1];
  }
}
