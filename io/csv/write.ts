import { isPresent } from "../../columns/bitmap.ts";
import type { ColumnData, FixedData, Table, UnionData } from "../../columns/column_data.ts";
import { formatScalar } from "../../columns/format_scalar.ts";
import { MISSING_TEXTS } from "../../columns/parse_scalar.ts";
import { scalarAt } from "../../columns/scalars.ts";
import { showValue } from "../../columns/show_value.ts";
import { mapEntries } from "../../columns/text/encodings.ts";
import { textAt } from "../../columns/text/texts.ts";
import { formatType, isInteger, type ScalarType } from "../../columns/types.ts";
import type { Schema } from "../../plan/plan.ts";
import { memberOf } from "./conform.ts";
import { fitsField } from "./selection.ts";
import { LF } from "./split.ts";

/** Gives the field for a present row. */
type Writer = (row: number) => string;

const CHUNK_BYTES = 2 ** 20, COMMA = 0x2c;
const NEEDS_QUOTES = /[",;\t|\r\n]|^[ \ufeff]| $|^sep=/;
const RUNS_AS_FORMULA = /^(?:\s*[=+\-@＝＋－＠]|[\t\r\n])/;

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

/** The bytes of a file that holds `batches`. */
export async function* encodeCsv(
  schema: Schema,
  batches: AsyncIterable<Table>,
  spreadsheet: boolean,
  signal?: AbortSignal,
): AsyncGenerator<Uint8Array> {
  const output = new Output();
  const header = schema.map(({ name }) => textField(name, name, spreadsheet)).join();
  // Without a byte-order mark, Excel takes the file to be in the system's encoding.
  output.add(spreadsheet ? `\ufeff${header}` : header, LF);
  for await (const table of batches) {
    const columns = schema.map(({ name }) => table.columns.get(name)!);
    const writers = columns.map((data, i) => writerOf(data, schema[i].name, spreadsheet));
    const validities = columns.map(({ validity }) => validity), last = writers.length - 1;
    for (let row = 0; row < table.rowCount; row++) {
      for (let i = 0; i <= last; i++) {
        output.add(isPresent(validities[i], row) ? writers[i](row) : "", i < last ? COMMA : LF);
      }
      if (output.length < CHUNK_BYTES) continue;
      yield output.take();
      signal?.throwIfAborted();
    }
  }
  if (output.length > 0) yield output.take();
}

/** Gathers fields as UTF-8, which is much faster than joining them as strings. */
class Output {
  length = 0;
  #bytes = new Uint8Array(1024);
  readonly #encoder = new TextEncoder();

  add(field: string, separator: number): void {
    const most = this.length + 3 * field.length + 1;
    if (most > this.#bytes.length) {
      this.#bytes = new Uint8Array(this.#bytes.buffer.transfer(2 * most));
    }
    const bytes = this.#bytes;
    let at = this.length, units = 0;
    for (let i = 0; i < field.length; i++) units |= bytes[at++] = field.charCodeAt(i);
    if (units > 0x7f) {
      at = this.length + this.#encoder.encodeInto(field, bytes.subarray(this.length)).written;
    }
    bytes[at] = separator;
    this.length = at + 1;
  }

  take(): Uint8Array {
    const chunk = this.#bytes.slice(0, this.length);
    this.length = 0;
    return chunk;
  }
}

function writerOf(data: ColumnData, name: string, spreadsheet: boolean): Writer {
  if (data.kind === "fixed") return fixedWriter(data, spreadsheet);
  if (data.kind !== "text") return unionWriter(data as UnionData, name, spreadsheet);
  return mapEntries(data, (entry) => textField(textAt(data.texts, entry), name, spreadsheet));
}

function textField(text: string, name: string, spreadsheet: boolean): string {
  if (!text.isWellFormed()) {
    throw new TypeError(
      `Cannot write CSV: column ${showValue(name)} has ${showValue(text)}, with half of a ` +
        "surrogate pair, which UTF-8 cannot hold",
    );
  }
  const guarded = spreadsheet && RUNS_AS_FORMULA.test(text) ? `'${text}` : text;
  const bare = !NEEDS_QUOTES.test(guarded) && !MISSING_TEXTS.includes(guarded);
  return bare ? guarded : `"${guarded.replaceAll('"', '""')}"`;
}

function fixedWriter(data: FixedData, spreadsheet: boolean): Writer {
  const { type, values } = data;
  if (type === "f64" || type === "f32") {
    return (row) => {
      const value = values[row] as number;
      if (Object.is(value, -0)) return "-0";
      return spreadsheet && value === -Infinity ? "'-Inf" : formatScalar(value, type);
    };
  }
  if (isInteger(type) && type !== "int") return (row) => `${values[row]}`;
  const write: Writer = (row) => formatScalar(scalarAt(data, row)!, type);
  if (!spreadsheet || (type !== "date" && type !== "timestamp")) return write;
  // Spreadsheets know neither `T` nor `Z`, and a year with a sign would start a formula.
  return (row) => write(row).replace("T", " ").replace("Z", "").replace(/^[+-]/, "'$&");
}

function unionWriter(data: UnionData, name: string, spreadsheet: boolean): Writer {
  const { type, tags, offsets, members } = data;
  const writers = members.map((member) => writerOf(member, name, spreadsheet));
  const types = Object.values(type.union) as ScalarType[], names = Object.keys(type.union);
  return (row) => {
    const tag = tags[row], field = writers[tag](offsets[row]);
    if (spreadsheet) return field;
    const text = types[tag] === "string" ? scalarAt(members[tag], offsets[row]) as string : field;
    const [read] = memberOf(text, types, ".");
    if (read === tag) return field;
    throw new TypeError(
      `Cannot write CSV: in column ${showValue(name)}, ${showValue(text)} is tagged ` +
        `${showValue(names[tag])} but would read back as ${
          showValue(names[read])
        }. Derive the tag ` +
        "and the value as two columns, or use writeArrow",
    );
  };
}
