import type { ColumnData, FixedData, Table, TextData } from "./column_data.ts";
import { asFactor, factorOfCodes } from "./text_types.ts";
import {
  type DataType,
  type FactorType,
  type FixedType,
  isFactor,
  isList,
  isScalar,
  isStruct,
  type NumberType,
  partsOf,
  type ScalarType,
  type StructType,
} from "./types.ts";

/** The scalars that engines compute on. */
export type StorageType = NumberType | "bool" | "string";

export type LogicalName = Exclude<ScalarType, StorageType | FactorType> | "factor";

/**
 * The storage of each logical type. Stored values are equal, and in order, exactly when the logical
 * ones are. So every step that moves, groups, joins or sorts values works on a new row here.
 */
export const STORAGE_OF: Readonly<Record<LogicalName, StorageType>> = {
  date: "i32",
  timestamp: "i64",
  duration: "i64",
  time: "i64",
  /** The number of the level. */
  factor: "i32",
  /** A code point under 256 for each byte, so that no text kernel meets invalid UTF-8. */
  binary: "string",
};

const NONE: readonly LogicalName[] = [];
const known = new WeakMap<object, DataType>();

/** `type` with each logical type in it, but those of `kept`, replaced by its storage type. */
export function storageOf(type: DataType, kept: readonly LogicalName[] = NONE): DataType {
  if (isScalar(type)) {
    const name = (isFactor(type) ? "factor" : type) as LogicalName;
    return Object.hasOwn(STORAGE_OF, name) && !kept.includes(name) ? STORAGE_OF[name] : type;
  }
  if (kept === NONE && known.has(type)) return known.get(type)!;
  let stored: DataType = type;
  if (isList(type)) {
    const list = storageOf(type.list, kept);
    if (list !== type.list) stored = { ...type, list };
  } else {
    const old = partsOf(type), parts = old.map(([name, part]) => [name, storageOf(part, kept)]);
    if (parts.some(([, part], i) => part !== old[i][1])) {
      stored = { ...type, [isStruct(type) ? "struct" : "union"]: Object.fromEntries(parts) };
    }
  }
  if (kept === NONE) known.set(type, stored);
  return stored;
}

/** Whether a logical type occurs anywhere in `type`. */
export function holdsLogical(type: DataType): boolean {
  return storageOf(type) !== type;
}

/** `data` as its storage type, or stored data as its logical `type`. Both share their arrays. */
export function relabel(data: ColumnData, type: DataType): ColumnData {
  if (data.type === type) return data;
  const parts = (columns: readonly ColumnData[]): ColumnData[] =>
    partsOf(type as StructType).map(([, part], i) => relabel(columns[i], part));
  switch (data.kind) {
    case "fixed":
      return isFactor(type) ? factorOfCodes(data, type) : { ...data, type: type as FixedType };
    case "text":
      return isFactor(data.type) && !isFactor(type)
        ? codesOf(data)
        : { ...data, type } as ColumnData;
    case "struct":
      return { ...data, type, fields: parts(data.fields) } as ColumnData;
    case "union":
      return { ...data, type, members: parts(data.members) } as ColumnData;
    case "list":
      return {
        ...data,
        type,
        elements: relabel(data.elements, isList(type) ? type.list : type),
      } as ColumnData;
  }
}

function codesOf(data: TextData): FixedData {
  const { length, validity, codes } = asFactor(data, data.type as FactorType);
  return { kind: "fixed", type: "i32", length, validity, values: codes };
}

/** `table` with each column relabelled to the type that `typeOf` gives for it. */
export function relabelTable(
  table: Table,
  typeOf: (name: string, data: ColumnData) => DataType,
): Table {
  const columns = new Map(table.columns);
  for (const [name, data] of columns) columns.set(name, relabel(data, typeOf(name, data)));
  return { rowCount: table.rowCount, columns };
}
