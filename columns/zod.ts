import { countMissing, isPresent } from "./bitmap.ts";
import { checkType } from "./check_type.ts";
import type { ColumnData, StructData, Table, UnionData } from "./column_data.ts";
import { listStart, offsetsFromZero } from "./lists.ts";
import { elementPlace, partPlace, type Place, placeOf, valueMessage } from "./place.ts";
import { compactUnion, takeColumn } from "./take.ts";
import { textCount } from "./text/texts.ts";
import { recordReader, valueAt } from "./to_values.ts";
import { type DataType, isScalar, isUnion } from "./types.ts";
import { rowShapeOf, type Shape } from "./zod_shape.ts";

/** A value that a schema refuses. A reader can add where in its file `row` lies. */
export class SchemaError extends TypeError {
  constructor(
    message: string,
    /** The column at fault, unless a refinement refused the row as a whole. */
    readonly column: string | undefined,
    readonly row: number,
    /** What the schema asks, to follow the value in a sentence. */
    readonly problem: string,
  ) {
    super(message);
  }
}

/** The type of each column that a `z.object()` describes, in order. */
export function typesOfSchema(schema: unknown): Map<string, DataType> {
  const { parts } = rowShapeOf(schema);
  return new Map(Array.from(parts!, ([name, shape]) => [name, checkType(shape.type)]));
}

/**
 * Throws a {@link SchemaError} unless the values meet what `schema` asks beyond their types, which
 * they already have. Columns that only one of the two has are not checked. Messages count rows
 * from `firstRow`.
 */
export function checkTable(table: Table, schema: unknown, firstRow = 0): void {
  const shape = rowShapeOf(schema);
  const placeFor = (name?: string): Place => ({ ...placeOf(name), rowOf: (i) => firstRow + i });
  const names = [...shape.parts!.keys()].filter((name) => table.columns.has(name));
  const columns = names.map((name) => table.columns.get(name)!);
  names.forEach((name, i) => check(columns[i], shape.parts!.get(name)!, placeFor(name)));

  if (!shape.refined || names.length < shape.parts!.size) return;
  const read = recordReader(names, columns);
  for (let row = 0; row < table.rowCount; row++) {
    const problem = problemOf(read(row), shape);
    if (problem === undefined) continue;
    const at = firstRow + row;
    throw new SchemaError(`Cannot use row ${at}, ${problem}`, undefined, at, problem);
  }
}

function refuse(place: Place, index: number, value: unknown, problem: string): never {
  const message = valueMessage(place, index, value, problem);
  throw new SchemaError(message, place.name, place.rowOf(index), problem);
}

function check(data: ColumnData, shape: Shape, place: Place): void {
  const hasMissing = countMissing(data.validity, data.length) > 0;
  if (hasMissing && shape.missing === "never") {
    let row = 0;
    while (isPresent(data.validity, row)) row++;
    refuse(place, row, null, "but the schema allows no missing value there; add .nullable()");
  }
  if (!isScalar(shape.type) && !isScalar(data.type)) {
    // The parts of a missing value are missing too, which is no fault of theirs.
    const rows = hasMissing ? rowsWhere(data.length, (row) => isPresent(data.validity, row)) : null;
    if (rows === null) checkParts(data, shape, place);
    else {checkParts(takeColumn(data, rows), shape, {
        ...place,
        rowOf: (i) => place.rowOf(rows[i]),
      });}
  }
  if (shape.refined) checkValues(data, shape, place);
}

function checkParts(data: ColumnData, shape: Shape, place: Place): void {
  if (data.kind === "struct") {
    Object.keys(data.type.struct).forEach((name, i) => {
      const field = shape.parts?.get(name);
      if (field) check(data.fields[i], field, partPlace(place, name));
    });
  } else if (data.kind === "union") {
    checkMembers(compactUnion(data), shape, place);
  } else if (data.kind === "list") {
    if (shape.elements?.length === 1) {
      return check(data.elements, shape.elements[0], elementPlace(place, offsetsFromZero(data)));
    }
    shape.elements?.forEach((element, i) => {
      const rows = new Int32Array(data.length).map((_, row) => listStart(data, row) + i);
      check(takeColumn(data.elements, rows), element, partPlace(place, String(i)));
    });
  }
}

function checkMembers(data: UnionData, shape: Shape, place: Place): void {
  const rows = data.members.map((member) => new Int32Array(member.length));
  data.tags.forEach((tag, row) => rows[tag][data.offsets[row]] = row);
  Object.keys(data.type.union).forEach((tag, i) => {
    const member = shape.parts?.get(tag);
    if (member === undefined) return;
    checkParts(data.members[i] as StructData, member, partPlace(place, tag, rows[i]));
    // A member's own refinement expects the discriminator, which only the whole value has.
    if (member.refined) { for (const row of rows[i]) checkValue(data, row, member, place); }
  });
}

function checkValues(data: ColumnData, shape: Shape, place: Place): void {
  const seen = new Uint8Array(data.kind === "text" && data.codes ? textCount(data.texts) : 0);
  for (let row = 0; row < data.length; row++) {
    if (data.kind === "text" && data.codes && isPresent(data.validity, row)) {
      if (seen[data.codes[row]]) continue;
      seen[data.codes[row]] = 1;
    }
    checkValue(data, row, shape, place);
  }
}

function checkValue(data: ColumnData, row: number, shape: Shape, place: Place): void {
  const value = valueAt(data, row);
  const problem = problemOf(value, shape);
  if (problem !== undefined) refuse(place, row, value, problem);
}

function problemOf(value: unknown, shape: Shape): string | undefined {
  const issue = shape.schema.safeParse(inputOf(value, shape)).error?.issues[0];
  if (issue === undefined) return undefined;
  const path = issue.path.length === 0 ? "" : ` at ${issue.path.map(String).join(".")}`;
  return `which the schema refuses${path}: ${issue.message}`;
}

/** `value` with `undefined` for each `null` that the schema calls optional. */
function inputOf(value: unknown, shape: Shape): unknown {
  const { type, parts, elements } = shape;
  if (value === null) return shape.missing === "undefined" ? undefined : null;
  if (elements && Array.isArray(value)) {
    return value.map((element, i) => inputOf(element, elements[i % elements.length]));
  }
  if (parts === undefined) return value;
  const record = value as Record<string, unknown>;
  if (isUnion(type)) {
    const member = parts.get(record[type.discriminator!] as string);
    return member ? inputOf(value, member) : value;
  }
  return Object.fromEntries(
    Object.entries(record).map(([name, field]) => {
      const part = parts.get(name);
      return [name, part ? inputOf(field, part) : field];
    }),
  );
}

function rowsWhere(length: number, test: (row: number) => boolean): Int32Array {
  const rows = new Int32Array(length);
  let count = 0;
  for (let row = 0; row < length; row++) if (test(row)) rows[count++] = row;
  return rows.subarray(0, count);
}
