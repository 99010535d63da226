import { ARRAY_OF, type ColumnData } from "./column_data.ts";
import { NO_TEXTS } from "./text/texts.ts";
import { type DataType, isList, isScalar, isStruct, isTextType, partsOf } from "./types.ts";

/** A column of `length` missing values. */
export function missingColumn(type: DataType, length: number): ColumnData {
  const rows = { length, validity: { bytes: new Uint8Array(Math.ceil(length / 8)), offset: 0 } };
  if (isTextType(type)) {
    return { kind: "text", type, ...rows, codes: new Int32Array(length), texts: NO_TEXTS };
  }
  if (isScalar(type)) return { kind: "fixed", type, ...rows, values: new ARRAY_OF[type](length) };
  if (isList(type)) {
    const elements = missingColumn(type.list, length * (type.size ?? 0));
    const sized = type.size === undefined && { offsets: new Int32Array(length + 1) };
    return { kind: "list", type, ...rows, ...sized, elements };
  }
  if (isStruct(type)) {
    const fields = partsOf(type).map(([, field]) => missingColumn(field, length));
    return { kind: "struct", type, ...rows, fields };
  }
  return {
    kind: "union",
    type,
    ...rows,
    tags: new Int8Array(length),
    offsets: new Int32Array(length),
    members: partsOf(type).map(([, member]) => missingColumn(member, 0)),
  };
}
