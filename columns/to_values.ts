import { isPresent } from "./bitmap.ts";
import {
  type ColumnData,
  type FixedData,
  integerAt,
  type StructData,
  type UnionData,
  wordsOf,
} from "./column_data.ts";
import { formatScalar } from "./format_scalar.ts";
import { listStart } from "./lists.ts";
import { stringReader } from "./text/encodings.ts";
import { bytesOfText } from "./text_types.ts";
import { partsOf } from "./types.ts";

export const MILLISECONDS_PER_DAY = 86_400_000;

/** Reads one row of a column as the JavaScript value that users see. */
export type Getter = (row: number) => unknown;

const getters = new WeakMap<ColumnData, Getter>();

/** The JavaScript value at `row`, or `null` where it is missing. */
export function valueAt(data: ColumnData, row: number): unknown {
  let read = getters.get(data);
  if (read === undefined) getters.set(data, read = getterOf(data));
  return read(row);
}

/** Every row as a JavaScript value. */
export function valuesOf(data: ColumnData): unknown[] {
  const read = getterOf(data);
  const values = new Array<unknown>(data.length);
  for (let row = 0; row < data.length; row++) values[row] = read(row);
  return values;
}

/** Reads a row of named columns as one object, after the properties of `start`. */
export function recordReader(
  names: readonly string[],
  columns: readonly ColumnData[],
  start: Record<string, unknown> = {},
): (row: number) => Record<string, unknown> {
  const reads = columns.map(getterOf);
  // Copies of a template share one shape, and own a `__proto__` that assignment cannot create.
  const template = { ...start, ...Object.fromEntries(names.map((name) => [name, null])) };
  return (row) => {
    const record: Record<string, unknown> = { ...template };
    for (let i = 0; i < names.length; i++) record[names[i]] = reads[i](row);
    return record;
  };
}

function getterOf(data: ColumnData): Getter {
  const read = presentGetter(data), { validity } = data;
  return validity === null ? read : (row) => isPresent(validity, row) ? read(row) : null;
}

function presentGetter(data: ColumnData): Getter {
  switch (data.kind) {
    case "fixed":
      return fixedGetter(data);
    case "text": {
      const read = stringReader(data);
      return data.type === "binary" ? (row) => bytesOfText(read(row)) : read;
    }
    case "struct":
      return structGetter(data);
    case "union":
      return unionGetter(data);
    case "list": {
      const read = getterOf(data.elements);
      return (row) => {
        const start = listStart(data, row), list = new Array(listStart(data, row + 1) - start);
        for (let i = 0; i < list.length; i++) list[i] = read(start + i);
        return list;
      };
    }
  }
}

function structGetter(data: StructData, start?: Record<string, unknown>): Getter {
  return recordReader(Object.keys(data.type.struct), data.fields, start);
}

function unionGetter({ type, members, tags, offsets }: UnionData): Getter {
  const reads = partsOf(type).map(([tag], i): Getter => {
    if (type.discriminator !== undefined) {
      return structGetter(members[i] as StructData, { [type.discriminator]: tag });
    }
    const read = presentGetter(members[i]);
    return (row) => ({ tag, value: read(row) });
  });
  return (row) => reads[tags[row]](offsets[row]);
}

function fixedGetter({ type, values }: FixedData): Getter {
  const dateAt = (row: number, milliseconds: number): Date => {
    const date = new Date(milliseconds);
    if (!Number.isNaN(date.getTime())) return date;
    throw new RangeError(
      `Cannot make a Date: the ${type} stored as ${values[row]} is beyond JavaScript's range`,
    );
  };
  switch (type) {
    case "bool":
      return (row) => values[row] !== 0;
    case "int": {
      const words = wordsOf(values);
      return (row) => integerAt(words, row);
    }
    case "date":
      return (row) => dateAt(row, (values[row] as number) * MILLISECONDS_PER_DAY);
    case "timestamp":
      return (row) => {
        const microseconds = values[row] as bigint;
        return dateAt(row, Number(microseconds / 1000n) - +(microseconds % 1000n < 0n));
      };
    case "duration":
      return (row) => Number(values[row]) / 1000;
    case "time":
      return (row) => formatScalar(values[row], type);
    default:
      return (row) => values[row];
  }
}
