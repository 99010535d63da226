import * as arrow from "apache-arrow";
import { firstIllFormed, textsOfRows } from "../../columns/arrow/encode_text.ts";
import { arrowOfColumn } from "../../columns/arrow/to_arrow.ts";
import { isPresent, packBitmap, unpackBitmap } from "../../columns/bitmap.ts";
import type { ColumnData, Table, UnionData } from "../../columns/column_data.ts";
import { offsetsFromZero } from "../../columns/lists.ts";
import { missingColumn } from "../../columns/scalars.ts";
import { takeColumn } from "../../columns/take.ts";
import type { FixedType } from "../../columns/types.ts";
import { fieldName, type SparkScalar, STORAGE } from "../lower/storage.ts";
import { checkText } from "../lower/terms.ts";
import { recode } from "./recode.ts";

function structOf(
  names: readonly string[],
  children: arrow.Data[],
  rows: { length: number; nullBitmap?: Uint8Array },
): arrow.Data<arrow.Struct> {
  const fields = names.map((name, i) => new arrow.Field(name, children[i].type, true));
  return arrow.makeData({ type: new arrow.Struct(fields), ...rows, children });
}

/** The tag, then each member as a column of every row. */
function spread({ length, validity, tags, offsets, members }: UnionData): ColumnData[] {
  const rowsOf = (tag: number): Int32Array =>
    offsets.map((at, row) => tags[row] === tag && isPresent(validity, row) ? at : -1);
  return [
    { kind: "fixed", type: "i8", length, validity, values: tags },
    ...members.map((member, tag) => takeColumn(member, rowsOf(tag))),
  ];
}

/** A column in the form of `storage.ts`. Text is never a dictionary, whose bare codes Spark keeps. */
function encode(column: ColumnData): arrow.Data {
  const { length, validity } = column;
  if (column.kind === "fixed") {
    return arrowOfColumn(recode(column, STORAGE[column.type as SparkScalar][0] as FixedType))
      .data[0];
  }
  if (column.kind === "text") {
    const texts = textsOfRows(column);
    checkText(firstIllFormed(texts) ?? "");
    return arrowOfColumn({ ...column, texts, codes: null }, { text: "utf8" }).data[0];
  }
  const rows = { length, nullBitmap: packBitmap(unpackBitmap(validity, length))?.bytes };
  if (column.kind === "list") {
    const child = encode(column.elements);
    const type = new arrow.List(new arrow.Field("element", child.type, true));
    const valueOffsets = offsetsFromZero(column);
    return arrow.makeData({ type, ...rows, valueOffsets, child });
  }
  const parts = column.kind === "union" ? spread(column) : column.fields;
  const fields = parts.length > 0 ? parts : [missingColumn("bool", length)];
  return structOf(fields.map((_, i) => fieldName(i)), fields.map(encode), rows);
}

/** An Arrow stream of `table`, after a column named `position` that numbers its rows. */
export function encodeTable({ rowCount: length, columns }: Table, position: string): Uint8Array {
  const values = new Int32Array(length).map((_, row) => row);
  const numbers: ColumnData = { kind: "fixed", type: "i32", length, validity: null, values };
  const children = [numbers, ...columns.values()].map(encode);
  const data = structOf([position, ...columns.keys()], children, { length });
  const batch = new arrow.RecordBatch(new arrow.Schema(data.type.children), data);
  return arrow.tableToIPC(new arrow.Table(batch), "stream");
}
