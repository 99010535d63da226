import { isPresent } from "../../columns/bitmap.ts";
import type { ColumnData, FixedData, Table, UnionData } from "../../columns/column_data.ts";
import { formatScalar } from "../../columns/format_scalar.ts";
import { scalarAt } from "../../columns/scalars.ts";
import { showValue } from "../../columns/show_value.ts";
import { textAt, textCount, textsOf } from "../../columns/text/texts.ts";
import { formatType, isInteger, type ScalarType } from "../../columns/types.ts";
import type { Schema } from "../../plan/plan.ts";
import type { Target } from "../sink.ts";
import { labelOf } from "../source.ts";
import { memberOf } from "./conform.ts";
import { FieldOutput } from "./field_output.ts";
import { fitsField } from "./selection.ts";
import { checkDelimiter, isTsv } from "./settings.ts";
import { LF } from "./split.ts";

/** How a file is written. */
export interface WriteSettings {
  readonly delimiter: string;
  readonly spreadsheet: boolean;
  readonly signal?: AbortSignal;
}

/** Adds the field of a present row. */
type Writer = (row: number) => void;

const CHUNK_BYTES = 2 ** 20;

/** Throws unless every column fits in a field. */
export function checkWritable(schema: Schema): void {
  if (schema.length === 0) throw new TypeError("Cannot write CSV: the frame has no columns");
  for (const { name, type } of schema) {
    if (fitsField(type)) continue;
    throw new TypeError(
      `Cannot write CSV: column ${showValue(name)} is ${formatType(type)}, but a field holds a ` +
        "scalar or a union of scalars. Derive a column for each part, or use writeArrow",
    );
  }
}

/** The delimiter that is `given`, or else the one that the target's name implies. */
export function delimiterFor(target: Target, given: unknown): string {
  if (given !== undefined) return checkDelimiter("write CSV", given);
  const named = typeof target === "string" || target instanceof URL;
  return named && isTsv(labelOf(target)) ? "\t" : ",";
}

/** The bytes of a file that holds `batches`. */
export async function* encodeCsv(
  schema: Schema,
  batches: AsyncIterable<Table>,
  { delimiter, spreadsheet, signal }: WriteSettings,
): AsyncGenerator<Uint8Array> {
  const between = delimiter.charCodeAt(0), output = new FieldOutput(between, spreadsheet);
  const last = schema.length - 1, names = textsOf(schema.map(({ name }) => name));
  // Without a byte-order mark, Excel takes the file to be in the system's encoding.
  if (spreadsheet) { for (const byte of [0xef, 0xbb, 0xbf]) output.addByte(byte); }
  schema.forEach(({ name }, i) => {
    output.textWriter(names, name)(i);
    output.addByte(i < last ? between : LF);
  });
  for await (const table of batches) {
    const columns = schema.map(({ name }) => table.columns.get(name)!);
    const writers = columns.map((data, i) => writerOf(data, schema[i].name, output));
    const validities = columns.map(({ validity }) => validity);
    for (let row = 0; row < table.rowCount; row++) {
      for (let i = 0; i <= last; i++) {
        if (isPresent(validities[i], row)) writers[i](row);
        output.addByte(i < last ? between : LF);
      }
      if (output.length < CHUNK_BYTES) continue;
      yield output.take();
      signal?.throwIfAborted();
    }
  }
  if (output.length > 0) yield output.take();
}

function writerOf(data: ColumnData, name: string, output: FieldOutput): Writer {
  if (data.kind === "fixed") {
    const format = formatterOf(data, output.spreadsheet);
    return (row) => output.addAscii(format(row));
  }
  if (data.kind !== "text") return unionWriter(data as UnionData, name, output);
  const { codes, type } = data;
  const texts = type !== "binary"
    ? data.texts
    : textsOf(Array.from({ length: textCount(data.texts) }, (_, i) =>
      formatScalar(textAt(data.texts, i), type)));
  const write = output.textWriter(texts, name);
  return codes === null ? write : (row) => write(codes[row]);
}

function formatterOf(data: FixedData, spreadsheet: boolean): (row: number) => string {
  const { type, values } = data;
  if (type === "f64" || type === "f32") {
    return (row) => {
      const value = values[row] as number;
      if (Object.is(value, -0)) return "-0";
      return spreadsheet && value === -Infinity ? "'-Inf" : formatScalar(value, type);
    };
  }
  if (isInteger(type) && type !== "int") return (row) => `${values[row]}`;
  const write = (row: number): string => formatScalar(scalarAt(data, row)!, type);
  if (!spreadsheet || (type !== "date" && type !== "timestamp")) return write;
  // Spreadsheets know neither `T` nor `Z`, and a year with a sign would start a formula.
  return (row) => write(row).replace("T", " ").replace("Z", "").replace(/^[+-]/, "'$&");
}

function unionWriter(data: UnionData, name: string, output: FieldOutput): Writer {
  const { type, tags, offsets, members } = data;
  const writers = members.map((member) => writerOf(member, name, output));
  const types = Object.values(type.union) as ScalarType[], names = Object.keys(type.union);
  return (row) => {
    const tag = tags[row];
    writers[tag](offsets[row]);
    if (output.spreadsheet) return;
    const text = formatScalar(scalarAt(members[tag], offsets[row])!, types[tag]);
    const [read] = memberOf(text, types, ".");
    if (read === tag) return;
    throw new TypeError(
      `Cannot write CSV: in column ${showValue(name)}, ${showValue(text)} is tagged ` +
        `${showValue(names[tag])} but would read back as ${
          showValue(names[read])
        }. Derive the tag ` +
        "and the value as two columns, or use writeArrow",
    );
  };
}
