import { tableFromIPC } from "apache-arrow";
import { ColumnReader } from "../../columns/arrow/from_arrow.ts";
import type { ColumnData, FixedData, Table } from "../../columns/column_data.ts";
import { missingColumn } from "../../columns/scalars.ts";
import {
  type DataType,
  type FixedType,
  isList,
  isScalar,
  isUnion,
  type ListType,
  partsOf,
  type StructType,
} from "../../columns/types.ts";
import type { Schema } from "../../plan/plan.ts";
import type { Batch } from "../connect/protocol.ts";
import { fieldName, type SparkScalar, STORAGE, storedFields } from "../lower/storage.ts";
import { recode } from "./recode.ts";

/** The Lacuna type that reads what Spark holds for `type`. */
function storedType(type: DataType): DataType {
  if (isScalar(type)) return STORAGE[type as SparkScalar][0];
  if (isList(type)) return { ...type, list: storedType(type.list) };
  const fields = storedFields(type).map((part, i) => [fieldName(i), storedType(part)]);
  return { struct: Object.fromEntries(fields) };
}

function restore(stored: ColumnData, type: DataType): ColumnData {
  if (stored.kind === "fixed") return recode(stored, type as FixedType);
  if (stored.kind === "list") {
    const list = type as ListType;
    return { ...stored, type: list, elements: restore(stored.elements, list.list) };
  }
  if (stored.kind !== "struct") return stored;
  const { length, validity, fields } = stored, first = +isUnion(type);
  const parts = partsOf(type as StructType).map(([, part], i) => restore(fields[first + i], part));
  if (!isUnion(type)) return { ...stored, type: type as StructType, fields: parts };
  const tags = (fields[0] as FixedData).values as Int8Array;
  const offsets = new Int32Array(length).map((_, row) => row);
  return { kind: "union", type, length, validity, tags, offsets, members: parts };
}

/** The Arrow streams of a result, whose columns are those of `schema` by position. */
export function decodeTable(batches: readonly Batch[], schema: Schema): Table {
  let readers: ColumnReader[] | undefined, rowCount = 0;
  for (const { data: stream, rowCount: stated = 0, startOffset = rowCount } of batches) {
    // Typed arrays need their bytes aligned, which those inside a message are not.
    const table = tableFromIPC(new Uint8Array(stream));
    if (startOffset !== rowCount || stated !== table.numRows) {
      throw new Error(
        `Cannot read Spark's result: a batch should hold ${stated} rows from row ${startOffset}, ` +
          `and holds ${table.numRows} from row ${rowCount}`,
      );
    }
    readers ??= table.schema.fields.map((field, i) =>
      new ColumnReader(field, {
        label: "Spark's result",
        types: new Map([[field.name, storedType(schema[i].type)]]),
      })
    );
    for (const { data } of table.batches.filter(({ numRows }) => numRows > 0)) {
      readers.forEach((reader, i) => reader.add(data.children[i]));
    }
    rowCount += table.numRows;
  }
  const columns = schema.map(({ name, type }, i) =>
    [name, rowCount === 0 ? missingColumn(type, 0) : restore(readers![i].finish(), type)] as const
  );
  return { rowCount, columns: new Map(columns) };
}
