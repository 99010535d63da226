import { showValue } from "../../columns/show_value.ts";
import { GIVE_ENCODING } from "./encoding_error.ts";
import { chunksOf, ForwardReader, type Input } from "./input.ts";
import type { CsvFile } from "./layout.ts";
import { MAX_COLUMNS, MAX_RECORD_BYTES } from "./limits.ts";
import type { Sighting } from "./parse_block.ts";
import { lenient, type LooseRecord, readRecord, textOf } from "./record.ts";
import { type Dialect, PADDING, seal } from "./split.ts";

// Lines are counted only once something is wrong, by reading the file again up to that place.

export async function lineAt(input: Input, offset: number, { newline }: Dialect): Promise<number> {
  if (input.rowAt) return input.rowAt(offset);
  let line = 1;
  for await (const chunk of chunksOf(input)) {
    const end = Math.min(chunk.length, offset);
    for (let at = 0; at < end; at++) if (chunk[at] === newline) line++;
    if ((offset -= end) === 0) break;
  }
  return line;
}

/** Says that the named column's field at `offset` is not UTF-8. */
export async function undecodableError(
  file: CsvFile,
  name: string,
  offset: number,
): Promise<Error> {
  const line = await lineAt(file.input, offset, file.dialect);
  return new SyntaxError(
    `Cannot read ${file.input.label}: line ${line} is not valid UTF-8, in column ` +
      `${showValue(name)}. ${GIVE_ENCODING}`,
  );
}

/** A record, kept short, for a message. */
export function show({ fields }: LooseRecord, { delimiter }: Dialect): string {
  const texts = fields.slice(0, 64).map((field) => lenient.decode(field.subarray(0, 256)));
  return showValue(texts.join(String.fromCharCode(delimiter)));
}

export async function tooLongError(input: Input, dialect: Dialect, at: number): Promise<Error> {
  return new RangeError(
    `Cannot read ${input.label}: the record on line ${await lineAt(
      input,
      at,
      dialect,
    )} is longer ` +
      `than ${MAX_RECORD_BYTES / 2 ** 20} MiB. It may have an unclosed quote; see quote: false`,
  );
}

export async function quoteError(
  input: Input,
  dialect: Dialect,
  from: number,
  { misquoted, fields }: LooseRecord,
  names: readonly string[],
): Promise<Error> {
  const { field, at, unclosed } = misquoted!;
  const column = field < names.length ? showValue(names[field]) : field + 1;
  return new SyntaxError(
    `Cannot read ${input.label}: line ${await lineAt(input, from + at, dialect)}, column ` +
      `${column}, has an unclosed quote${
        unclosed ? "" : ", or text after its closing quote,"
      } in ` +
      `${showValue(lenient.decode(fields[field]))}. A quote inside quotes is written twice. ` +
      "If the file does not quote its fields, give quote: false",
  );
}

/** What is wrong with the record at `offset`. */
export async function recordError(file: CsvFile, offset: number): Promise<Error> {
  const { input, dialect, names } = file;
  const record = await recordAt(file, offset), { fields } = record;
  if (record.misquoted) return await quoteError(input, dialect, offset, record, names);
  const count = fields.length > MAX_COLUMNS ? `over ${MAX_COLUMNS}` : fields.length;
  const detail = fields.length < names.length
    ? `none for column ${showValue(names[fields.length])}`
    : `${showValue(textOf(fields[names.length]))} comes after the last column, ` +
      showValue(names.at(-1));
  const advice = offset - file.start < 4 * file.rowBytes || names.length === 1
    ? ". If there are lines above the header, give skip; if the fields are split wrongly, delimiter"
    : "";
  const commas = names.length === 1 ? "; if a comma is part of a number, decimal" : "";
  return new SyntaxError(
    `Cannot read ${input.label}: line ${await lineAt(input, offset, dialect)}, ` +
      `${show(record, dialect)}, has ${count} field${count === 1 ? "" : "s"} instead of ` +
      `${names.length}: ${detail}${advice}${commas}`,
  );
}

async function recordAt({ input, dialect }: CsvFile, offset: number): Promise<LooseRecord> {
  await using reader = new ForwardReader(input);
  reader.release(offset);
  for (let size = 2 ** 16;; size *= 32) {
    const bytes = await reader.read(offset, offset + size), { length } = bytes;
    const padded = new Uint8Array(bytes.buffer.transfer(length + PADDING));
    const record = readRecord(seal(padded, length, true, dialect.newline), 0, dialect);
    const whole = record.end <= length && !record.misquoted?.unclosed;
    if (whole || length < size || size >= MAX_RECORD_BYTES) return record;
  }
}

/** Says that a value, in the named column, has `problem`. */
export async function valueError(
  file: CsvFile,
  name: string,
  { offset, text }: Sighting,
  problem: string,
): Promise<TypeError> {
  const line = await lineAt(file.input, offset, file.dialect);
  return new TypeError(
    `Cannot read ${file.input.label}: line ${line}, column ${showValue(name)}, has ` +
      `${showValue(text)}, ${problem}`,
  );
}

/** Says that the record at `offset`, or its field in the named column, has `problem`. */
export async function rowError(
  file: CsvFile,
  offset: number,
  name: string | undefined,
  problem: string,
): Promise<TypeError> {
  const record = await recordAt(file, offset);
  if (name !== undefined && file.names.includes(name)) {
    const field = record.fields[file.names.indexOf(name)];
    const sighting = { offset: offset + field.byteOffset, text: textOf(field, file.dialect) };
    return await valueError(file, name, sighting, problem);
  }
  const line = await lineAt(file.input, offset, file.dialect);
  return new TypeError(
    `Cannot read ${file.input.label}: line ${line} is ${show(record, file.dialect)}, ${problem}`,
  );
}
