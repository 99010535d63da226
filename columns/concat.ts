import { type Bitmap, isPresent } from "./bitmap.ts";
import {
  ARRAY_OF,
  bytesOf,
  type ColumnData,
  type FixedArray,
  type FixedData,
  type ListData,
  type StructData,
  type Table,
  type TextData,
  type UnionData,
} from "./column_data.ts";
import { concatOffsets } from "./lists.ts";
import { compactUnion } from "./take.ts";
import { entryAt, isDictionary, Recoder, withoutUnusedEntries } from "./text/encodings.ts";
import { concatTexts, textCount, type Texts } from "./text/texts.ts";
import { sameBytes, viewOf } from "./text/utf8.ts";

/** One or more columns of one type, end to end. */
export function concatColumns(parts: readonly ColumnData[]): ColumnData {
  const filled = parts.filter((part) => part.length > 0);
  if (filled.length <= 1) return filled[0] ?? parts[0];
  const [first] = filled;
  const length = filled.reduce((sum, part) => sum + part.length, 0);
  const rows = { length, validity: concatValidity(filled, length) };
  switch (first.kind) {
    case "fixed": {
      const arrays = (filled as FixedData[]).map((part) => part.values);
      return { ...first, ...rows, values: join(arrays, new ARRAY_OF[first.type](length)) };
    }
    case "text":
      return { ...first, ...rows, ...concatText(filled as TextData[], length) };
    case "struct": {
      const fields = first.fields.map((_, i) =>
        concatColumns((filled as StructData[]).map((part) => part.fields[i]))
      );
      return { ...first, ...rows, fields };
    }
    case "union":
      return { ...first, ...rows, ...concatUnions(filled as UnionData[], length) };
    case "list": {
      const lists = filled as ListData[];
      const sized = first.offsets && { offsets: concatOffsets(lists, length) };
      const elements = concatColumns(lists.map((part) => part.elements));
      return { ...first, ...rows, ...sized, elements };
    }
  }
}

/** One or more tables with the same names and types, end to end. */
export function concatTables(parts: readonly Table[]): Table {
  const columns = new Map<string, ColumnData>();
  for (const name of parts[0].columns.keys()) {
    columns.set(name, concatColumns(parts.map((part) => part.columns.get(name)!)));
  }
  return { rowCount: parts.reduce((sum, part) => sum + part.rowCount, 0), columns };
}

function join<T extends FixedArray>(arrays: readonly FixedArray[], joined: T): T {
  const bytes = bytesOf(joined);
  let at = 0;
  for (const array of arrays) {
    bytes.set(bytesOf(array), at);
    at += array.byteLength;
  }
  return joined;
}

export function concatValidity(
  parts: readonly Pick<ColumnData, "length" | "validity">[],
  length: number,
): Bitmap | null {
  if (parts.every((part) => part.validity === null)) return null;
  const bytes = new Uint8Array(Math.ceil(length / 8));
  let at = 0;
  for (const part of parts) {
    copyBits(part.validity, part.length, bytes, at);
    at += part.length;
  }
  return { bytes, offset: 0 };
}

/** Copies single bits up to a byte boundary of `to`, then whole bytes, then the rest. */
function copyBits(from: Bitmap | null, length: number, to: Uint8Array, at: number): void {
  const copyBit = (row: number): void => {
    to[at + row >>> 3] |= +isPresent(from, row) << (at + row & 7);
  };
  let row = 0;
  for (; row < length && (at + row & 7) !== 0; row++) copyBit(row);
  const count = length - row >>> 3, start = at + row >>> 3;
  if (from === null) {
    to.fill(0xff, start, start + count);
  } else {
    const shift = from.offset + row & 7;
    const source = from.bytes.subarray(from.offset + row >>> 3);
    if (shift === 0) to.set(source.subarray(0, count), start);
    for (let i = 0; shift !== 0 && i < count; i++) {
      to[start + i] = (source[i] | source[i + 1] << 8) >> shift;
    }
  }
  for (row += count * 8; row < length; row++) copyBit(row);
}

function concatText(parts: readonly TextData[], length: number): Pick<TextData, "texts" | "codes"> {
  if (parts.every((part) => part.codes === null)) {
    return { texts: concatTexts(parts.map((part) => part.texts)), codes: null };
  }
  const codes = new Int32Array(length);
  const longest = parts.reduce((a, b) => textCount(b.texts) > textCount(a.texts) ? b : a).texts;
  if (parts.every((part) => part.codes !== null && startsTexts(part, longest))) {
    return { texts: longest, codes: join(parts.map((part) => part.codes!), codes) };
  }
  let at = 0, texts = longest;
  const coded = parts.reduce((sum, part) => sum + (isDictionary(part) ? part.length : 0), 0);
  if (coded >= 0.875 * length) {
    const recoder = new Recoder();
    for (const part of parts) {
      ({ texts } = recoder.recode(part, codes.subarray(at, at += part.length)));
    }
    return { texts, codes };
  }

  // Rows that share an entry go on sharing it, and so do parts that share their texts.
  const firsts = new Map<Texts, number>(), rowsOf = new Map<Texts, number>();
  for (const part of parts) rowsOf.set(part.texts, (rowsOf.get(part.texts) ?? 0) + part.length);
  let count = 0;
  for (let part of parts) {
    if (textCount(part.texts) > 2 * rowsOf.get(part.texts)!) part = withoutUnusedEntries(part);
    if (!firsts.has(part.texts)) {
      firsts.set(part.texts, count);
      count += textCount(part.texts);
    }
    const first = firsts.get(part.texts)!;
    for (let row = 0; row < part.length; row++) codes[at++] = first + entryAt(part, row);
  }
  return { texts: concatTexts([...firsts.keys()]), codes };
}

/** Whether the texts of a part are the first entries of `whole`, as in a growing dictionary. */
function startsTexts({ texts: start, length }: TextData, whole: Texts): boolean {
  const same = (a: ArrayBufferView, b: ArrayBufferView): boolean =>
    a.buffer === b.buffer && a.byteOffset === b.byteOffset;
  const count = textCount(start), { offsets } = start;
  if (count === 0 || same(start.bytes, whole.bytes) && same(offsets, whole.offsets)) return true;
  // A dictionary moves as it grows. Comparing it costs less than giving its rows new codes.
  return count <= length && offsets.every((offset, i) => offset === whole.offsets[i]) &&
    sameBytes(
      viewOf(start.bytes),
      offsets[0],
      viewOf(whole.bytes),
      offsets[0],
      offsets[count] - offsets[0],
    );
}

function concatUnions(
  parts: readonly UnionData[],
  length: number,
): Pick<UnionData, "tags" | "offsets" | "members"> {
  const compact = parts.map(compactUnion);
  const offsets = new Int32Array(length);
  const counts = new Int32Array(parts[0].members.length);
  let at = 0;
  for (const { validity, tags } of compact) {
    for (let row = 0; row < tags.length; row++) {
      if (isPresent(validity, row)) offsets[at + row] = counts[tags[row]]++;
    }
    at += tags.length;
  }
  return {
    tags: join(compact.map((part) => part.tags), new Int8Array(length)),
    offsets,
    members: parts[0].members.map((_, i) => concatColumns(compact.map((part) => part.members[i]))),
  };
}
