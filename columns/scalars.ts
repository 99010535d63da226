import { isPresent, packBitmap } from "./bitmap.ts";
import { ARRAY_OF, type ColumnData, type Scalar, setInteger, wordsOf } from "./column_data.ts";
import { columnOfStrings, entryAt, stringReader } from "./text/encodings.ts";
import { NO_TEXTS, textAt } from "./text/texts.ts";
import {
  type DataType,
  formatType,
  isList,
  isScalar,
  isStruct,
  isTextType,
  partsOf,
  type ScalarType,
} from "./types.ts";

/** The value at `row` of a scalar column, as plans and engines see it. */
export function scalarAt(data: ColumnData, row: number): Scalar | null {
  if (!isPresent(data.validity, row)) return null;
  if (data.kind === "text") return textAt(data.texts, entryAt(data, row));
  if (data.kind !== "fixed") {
    throw new TypeError(`Cannot read a scalar: the column is ${formatType(data.type)}`);
  }
  const value = data.values[row];
  if (data.type === "bool") return value !== 0;
  return data.type === "int" ? Number(value) : value;
}

/** As {@link scalarAt}, and faster over many rows of text. */
export function scalarReader(data: ColumnData): (row: number) => Scalar | null {
  if (data.kind !== "text") return (row) => scalarAt(data, row);
  const read = stringReader(data), { validity } = data;
  return (row) => isPresent(validity, row) ? read(row) : null;
}

/** A column of scalars that are known to be of `type`. */
export function columnOfScalars(values: ArrayLike<Scalar | null>, type: ScalarType): ColumnData {
  const { length } = values;
  const present = new Uint8Array(length);
  for (let row = 0; row < length; row++) present[row] = +(values[row] !== null);
  const validity = packBitmap(present);

  if (isTextType(type)) return { ...columnOfStrings(values, validity), type };

  const stored = new ARRAY_OF[type](length);
  if (type === "int") {
    const words = wordsOf(stored);
    for (let row = 0; row < length; row++) {
      if (present[row]) setInteger(words, row, values[row] as number);
    }
  } else {
    for (let row = 0; row < length; row++) {
      if (present[row]) stored[row] = values[row] as number | bigint;
    }
  }
  return { kind: "fixed", type, length, validity, values: stored };
}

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
