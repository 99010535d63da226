import type { DataType as ArrowType, Field } from "apache-arrow";
import { checkType } from "../check_type.ts";
import type { DataType } from "../types.ts";

/** apache-arrow's `Type`, so that reading its objects does not load it. */
export const ID = {
  dictionary: -1,
  null: 1,
  int: 2,
  float: 3,
  binary: 4,
  utf8: 5,
  bool: 6,
  decimal: 7,
  date: 8,
  time: 9,
  timestamp: 10,
  list: 12,
  struct: 13,
  union: 14,
  fixedBinary: 15,
  fixedList: 16,
  map: 17,
  duration: 18,
  largeBinary: 19,
  largeUtf8: 20,
  largeList: 21,
  binaryView: 23,
  utf8View: 24,
} as const;

/** The field metadata that holds a column's type as JSON. Files depend on it: never change it. */
export const TYPE_KEY = "lacuna:type";

/** The type that the metadata of `field` gives it, if there is one that this release knows. */
export function notedType(field: Field): DataType | undefined {
  if (field.metadata.get("ARROW:extension:name") === "arrow.uuid") return "string";
  const text = field.metadata.get(TYPE_KEY);
  try {
    return text === undefined ? undefined : checkType(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** An Arrow type as messages name it. */
export function nameOfArrowType(type: ArrowType): string {
  if (type.typeId !== ID.decimal) return String(type);
  const { precision, scale } = type as ArrowType & { precision: number; scale: number };
  return `Decimal(${precision}, ${scale})`;
}

/** IPC leaves out an empty name, which apache-arrow then gives as `null`. */
export function nameOfField(field: Field): string {
  return field.name ?? "";
}
