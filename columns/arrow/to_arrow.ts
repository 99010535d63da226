import * as arrow from "apache-arrow";
import { type Bitmap, countMissing, isPresent, packBitmap, unpackBitmap } from "../bitmap.ts";
import type { ColumnData, FixedData, Table, TextData, UnionData } from "../column_data.ts";
import { offsetsFromZero } from "../lists.ts";
import { takeColumn } from "../take.ts";
import { type DictionaryData, toDictionary, withoutUnusedEntries } from "../text/encodings.ts";
import { asFactor, rawBytes } from "../text_types.ts";
import { type FixedType, isFactor, partsOf } from "../types.ts";
import { TYPE_KEY } from "./arrow_types.ts";
import { runsOfBytes, runsOfTexts, textsOfRows } from "./encode_text.ts";

export interface ArrowLayout {
  /** By default a dictionary, which shares the column's codes. */
  readonly text?: "dictionary" | "utf8";
  /** By default dense. As a `struct`, a union has a field for each member, and a row has one. */
  readonly unions?: "dense" | "struct";
  /** The type and dictionary to use for the next factor, which the batches of a file must share. */
  readonly share?: (factor: arrow.Data) => arrow.Data;
}

const FIXED_TYPES: Readonly<Record<FixedType, () => arrow.DataType>> = {
  bool: () => new arrow.Bool(),
  i8: () => new arrow.Int8(),
  u8: () => new arrow.Uint8(),
  i16: () => new arrow.Int16(),
  u16: () => new arrow.Uint16(),
  i32: () => new arrow.Int32(),
  u32: () => new arrow.Uint32(),
  int: () => new arrow.Int64(),
  i64: () => new arrow.Int64(),
  u64: () => new arrow.Uint64(),
  f32: () => new arrow.Float32(),
  f64: () => new arrow.Float64(),
  date: () => new arrow.DateDay(),
  timestamp: () => new arrow.TimestampMicrosecond("UTC"),
  duration: () => new arrow.DurationMicrosecond(),
  time: () => new arrow.TimeMicrosecond(),
};

/** An apache-arrow table of one batch, which shares the columns' storage where it can. */
export function arrowOfTable(table: Table, layout: ArrowLayout = {}): arrow.Table {
  const children: arrow.Data[] = [], fields: arrow.Field[] = [];
  for (const [name, column] of table.columns) {
    const data = encode(column, layout), { type } = column;
    const plain = typeof type === "string" && type !== "int";
    const metadata = new Map(plain ? [] : [[TYPE_KEY, JSON.stringify(type)]]);
    fields.push(new arrow.Field(name, data.type, true, metadata));
    children.push(data);
  }
  const data = arrow.makeData({ type: new arrow.Struct(fields), length: table.rowCount, children });
  return new arrow.Table(new arrow.RecordBatch(new arrow.Schema(fields), data));
}

/** An apache-arrow vector, which shares the column's storage where it can. */
export function arrowOfColumn(column: ColumnData, layout: ArrowLayout = {}): arrow.Vector {
  return new arrow.Vector([encode(column, layout)]);
}

/** The properties of `makeData` that every type but a union has. */
function rowsOf(
  { length, validity }: ColumnData,
): { length: number; nullCount: number; nullBitmap: Uint8Array | null } {
  const nullCount = countMissing(validity, length);
  return { length, nullCount, nullBitmap: nullCount === 0 ? null : bitsOf(validity!, length) };
}

/** Bits from bit 0, since parts of apache-arrow mishandle an offset. */
function bitsOf(bitmap: Bitmap, length: number): Uint8Array {
  if (bitmap.offset === 0) return bitmap.bytes.subarray(0, Math.ceil(length / 8));
  return packBits(unpackBitmap(bitmap, length));
}

function packBits(flags: Uint8Array): Uint8Array {
  return packBitmap(flags)?.bytes ?? new Uint8Array(Math.ceil(flags.length / 8)).fill(0xff);
}

function fieldsOf(names: readonly string[], children: readonly arrow.Data[]): arrow.Field[] {
  return names.map((name, i) => new arrow.Field(name, children[i].type, true));
}

function encode(column: ColumnData, layout: ArrowLayout): arrow.Data {
  const struct = (names: string[], parts: readonly ColumnData[]): arrow.Data => {
    const children = parts.map((part) => encode(part, layout));
    const type = new arrow.Struct(fieldsOf(names, children));
    return arrow.makeData({ type, ...rowsOf(column), children });
  };
  switch (column.kind) {
    case "fixed":
      return encodeFixed(column);
    case "text":
      if (column.type === "binary") return encodeBinary(column);
      if (isFactor(column.type)) {
        const own = encodeDictionary(asFactor(column, column.type), true);
        const { type, dictionary } = layout.share?.(own) ?? own;
        return arrow.makeData({
          type: type as arrow.Dictionary,
          ...rowsOf(column),
          data: own.values,
          dictionary,
        });
      }
      return layout.text === "utf8"
        ? encodeUtf8(column)
        : encodeDictionary(withoutUnusedEntries(toDictionary(column)), false);
    case "struct":
      return struct(Object.keys(column.type.struct), column.fields);
    case "union":
      if (layout.unions !== "struct") return encodeDense(column, layout);
      return struct(Object.keys(column.type.union), spreadMembers(column));
    case "list": {
      const child = encode(column.elements, layout);
      const [item] = fieldsOf(["item"], [child]), { size } = column.type, rows = rowsOf(column);
      if (size) {
        return arrow.makeData({ type: new arrow.FixedSizeList(size, item), ...rows, child });
      }
      const valueOffsets = offsetsFromZero(column);
      return arrow.makeData({ type: new arrow.List(item), ...rows, valueOffsets, child });
    }
  }
}

function encodeFixed(column: FixedData): arrow.Data {
  const data = column.type === "bool" ? packBits(column.values as Uint8Array) : column.values;
  return arrow.makeData({ type: FIXED_TYPES[column.type]() as arrow.Int, ...rowsOf(column), data });
}

function encodeUtf8(column: TextData): arrow.Data {
  const { offsets: valueOffsets, bytes: data } = runsOfTexts(textsOfRows(column));
  return arrow.makeData({ type: new arrow.Utf8(), ...rowsOf(column), valueOffsets, data });
}

function encodeBinary(column: TextData): arrow.Data {
  const { offsets: valueOffsets, bytes: data } = runsOfBytes(rawBytes(textsOfRows(column)));
  return arrow.makeData({ type: new arrow.Binary(), ...rowsOf(column), valueOffsets, data });
}

function encodeDictionary(column: DictionaryData, ordered: boolean): arrow.Data {
  const { codes, texts } = column;
  const { offsets: valueOffsets, bytes: data } = runsOfTexts(texts);
  const entries = arrow.makeData({ type: new arrow.Utf8(), valueOffsets, data });
  return arrow.makeData({
    type: new arrow.Dictionary(entries.type, new arrow.Int32(), undefined, ordered),
    ...rowsOf(column),
    data: codes,
    dictionary: new arrow.Vector([entries]),
  });
}

/** Each member as a column of every row, missing where the row holds another. */
function spreadMembers({ validity, tags, offsets, members }: UnionData): ColumnData[] {
  return members.map((member, tag) =>
    takeColumn(
      member,
      offsets.map((at, row) => tags[row] === tag && isPresent(validity, row) ? at : -1),
    )
  );
}

/** An Arrow union has no bitmap, so a missing row becomes a missing value of the first member. */
function encodeDense(column: UnionData, layout: ArrowLayout): arrow.Data {
  const { length, validity, members } = column;
  const typeIds = validity === null
    ? column.tags
    : column.tags.map((tag, row) => isPresent(validity, row) ? tag : 0);
  const counts = new Int32Array(members.length), valueOffsets = new Int32Array(length);
  for (let row = 0; row < length; row++) valueOffsets[row] = counts[typeIds[row]]++;
  const used = Array.from(counts, (count) => new Int32Array(count));
  for (let row = 0; row < length; row++) {
    used[typeIds[row]][valueOffsets[row]] = isPresent(validity, row) ? column.offsets[row] : -1;
  }
  const children = members.map((member, tag) => {
    const whole = used[tag].length === member.length && used[tag].every((at, i) => at === i);
    return encode(whole ? member : takeColumn(member, used[tag]), layout);
  });
  const names = partsOf(column.type).map(([tag]) => tag);
  const type = new arrow.DenseUnion(names.map((_, tag) => tag), fieldsOf(names, children));
  return arrow.makeData({ type, length, typeIds, valueOffsets, children });
}
