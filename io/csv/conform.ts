import { isPresent, packBitmap, unpackBitmap } from "../../columns/bitmap.ts";
import type { ColumnData, Scalar, Table, TextData, UnionData } from "../../columns/column_data.ts";
import { parseScalar } from "../../columns/parse_scalar.ts";
import { columnOfScalars } from "../../columns/scalars.ts";
import { takeColumn } from "../../columns/take.ts";
import { toDictionary } from "../../columns/text/encodings.ts";
import { textAt, textCount } from "../../columns/text/texts.ts";
import { asFactor } from "../../columns/text_types.ts";
import {
  formatType,
  isFactor,
  isUnion,
  type ScalarType,
  type UnionType,
} from "../../columns/types.ts";
import { checkTable, SchemaError } from "../../columns/zod.ts";
import { TIME_EXAMPLE } from "../../plan/typing/literals.ts";
import { ForwardReader } from "./input.ts";
import { type Decimal, withPoint } from "./kinds.ts";
import type { CsvFile } from "./layout.ts";
import { BlockParser } from "./parse_block.ts";
import { isMadeFromText, type Selected } from "./selection.ts";

const SPELLINGS: Readonly<Record<string, string>> = {
  duration: "a duration in milliseconds",
  time: TIME_EXAMPLE,
  binary: "binary in base64",
};

/** Where some of a table's rows lie in its file. */
export interface Span {
  readonly start: number;
  readonly end: number;
  readonly rows: number;
}

/** `table` with its unions, factors and the like made from their text, once it has met the caller's schema. */
export async function conform(
  table: Table,
  selected: readonly Selected[],
  schema: unknown,
  file: CsvFile,
  spans: readonly Span[],
): Promise<Table> {
  try {
    const columns = new Map<string, ColumnData>(table.columns);
    for (const { name, type, missing } of selected) {
      if (type === undefined || !isMadeFromText(type)) continue;
      const make = isUnion(type) ? unionOf : scalarsOf;
      columns.set(
        name,
        make(name, columns.get(name) as TextData, type as never, missing, file.decimal),
      );
    }
    if (schema !== undefined) checkTable({ ...table, columns }, schema);
    return { ...table, columns };
  } catch (error) {
    if (!(error instanceof SchemaError)) throw error;
    const offset = await offsetOfRow(file, spans, error.row);
    throw await (await import("./faults.ts")).rowError(file, offset, error.column, error.problem);
  }
}

/** The first member that can hold `text`, and the value. Text itself is the last resort. */
export function memberOf(
  text: string,
  members: readonly ScalarType[],
  decimal: Decimal,
): [tag: number, value: Scalar] {
  for (const [tag, member] of members.entries()) {
    const value = member === "string" ? undefined : parseScalar(withPoint(text, decimal), member);
    if (value !== undefined) return [tag, value];
  }
  return [members.indexOf("string"), text];
}

/** A factor, duration, time or binary column. Each distinct text is read once. */
function scalarsOf(
  name: string,
  data: TextData,
  type: ScalarType,
  missing: readonly string[],
  decimal: Decimal,
): ColumnData {
  const refuse = (row: number, problem: string): never => {
    throw new SchemaError("", name, row, `which is ${problem}`);
  };
  if (isFactor(type)) return asFactor(data, type, (row, _, problem) => refuse(row, problem));
  const { length, validity, codes, texts } = toDictionary(data);
  const values = Array.from({ length: textCount(texts) }, (_, entry) => {
    const text = textAt(texts, entry);
    // Empty binary is written as quoted empty text.
    if (type === "binary") return parseScalar(text, type);
    return missing.includes(text) ? null : parseScalar(withPoint(text, decimal), type);
  });
  const entries = new Int32Array(length).fill(-1);
  for (let row = 0; row < length; row++) {
    if (!isPresent(validity, row)) continue;
    if (values[entries[row] = codes[row]] === undefined) {
      refuse(row, `not ${SPELLINGS[type as string]}`);
    }
  }
  return takeColumn(columnOfScalars(values.map((value) => value ?? null), type), entries);
}

function unionOf(
  name: string,
  data: TextData,
  type: UnionType,
  missing: readonly string[],
  decimal: Decimal,
): UnionData {
  const { length, codes, texts } = toDictionary(data),
    present = unpackBitmap(data.validity, length);
  const types = Object.values(type.union) as ScalarType[];
  const distinct = types.map((): Scalar[] => []), counts = new Int32Array(types.length);
  const tagOf = new Int8Array(textCount(texts)).fill(-1), placeOf = new Int32Array(tagOf.length);
  const tags = new Int8Array(length), offsets = new Int32Array(length);
  for (let row = 0; row < length; row++) {
    if (!present[row]) continue;
    const code = codes[row];
    if (tagOf[code] < 0) {
      const [tag, value] = memberOf(textAt(texts, code), types, decimal);
      // A quoted marker is text only where there is a member for text.
      if (!types.includes("string") && missing.includes(textAt(texts, code))) {
        present[row] = 0;
        continue;
      }
      if (tag < 0) {
        throw new SchemaError("", name, row, `which is no member of ${formatType(type)}`);
      }
      tagOf[code] = tag;
      placeOf[code] = distinct[tag].push(value) - 1;
    }
    offsets[row] = counts[tags[row] = tagOf[code]]++;
  }
  const picks = Array.from(counts, (count) => new Int32Array(count));
  for (let row = 0; row < length; row++) {
    if (present[row]) picks[tags[row]][offsets[row]] = placeOf[codes[row]];
  }
  const members = types.map((member, i) =>
    takeColumn(columnOfScalars(distinct[i], member), picks[i])
  );
  return { kind: "union", type, length, validity: packBitmap(present), tags, offsets, members };
}

async function offsetOfRow(file: CsvFile, spans: readonly Span[], row: number): Promise<number> {
  let i = 0;
  while (row >= spans[i].rows) row -= spans[i++].rows;
  const { start: from, end: limit } = spans[i], { dialect, names } = file;
  await using reader = new ForwardReader(file.input);
  reader.release(from);
  const extent = { ...await reader.extent(from, limit), final: true };
  const task = { extent, from, limit, exact: true, dialect, width: names.length };
  return new BlockParser(0).recordStarts(task)[row];
}
