import { markAt, otherFormat } from "../signature.ts";
import type { HeadFault } from "./head_faults.ts";
import {
  bestReading,
  COMMA,
  DELIMITERS,
  judgeCommas,
  SEMICOLON,
  splitNumberOf,
  TAB,
} from "./find_delimiter.ts";
import type { Reading } from "./find_table.ts";
import { decoding, ForwardReader, type Input } from "./input.ts";
import type { Decimal } from "./kinds.ts";
import { MAX_COLUMNS, MAX_RECORD_BYTES } from "./limits.ts";
import { findNewline, linesPastQuotes, skipLines } from "./lines.ts";
import type { Sighting } from "./parse_block.ts";
import { type LooseRecord, strict, textOf } from "./record.ts";
import { isTsv, type Settings } from "./settings.ts";
import { DAY_ZERO, type SpellingOptions } from "./spellings.ts";
import { type Dialect, PADDING, seal, type Sealed } from "./split.ts";

/** A file whose first lines have been understood. */
export interface CsvFile {
  readonly input: Input;
  readonly dialect: Dialect;
  readonly decimal: Decimal;
  readonly spelling: SpellingOptions;
  readonly names: readonly string[];
  /** The names that were made up, for columns that have none. */
  readonly unnamed: ReadonlySet<string>;
  /** The columns whose types a workbook gave, and not the caller. */
  readonly stated?: ReadonlySet<string>;
  /** The first rows, and whether there are no others. */
  readonly sample: readonly LooseRecord[];
  readonly sampledWhole: boolean;
  /** Two fields that may be one number, where that would explain a header one field short. */
  readonly splitNumber?: Sighting;
  /** Where the rows begin. */
  readonly start: number;
  /** The bytes in a row, by the first few. */
  readonly rowBytes: number;
}

const HEAD_BYTES = 2 ** 16, ENOUGH_RECORDS = 4;

export async function layoutOf(input: Input, settings: Settings): Promise<CsvFile> {
  const { trim, quote, spreadsheet: skipEmpty, skip = 0 } = settings;
  await using reader = new ForwardReader(input);
  await checkFormat(reader, settings);
  const opening = await reader.read(0, HEAD_BYTES), newline = findNewline(opening, quote);
  const marked = opening[0] === 0xef && opening[1] === 0xbb && opening[2] === 0xbf;
  if (skip > 0 && quote) await checkSkip(input, marked ? 3 : 0, newline, settings);
  let from = await skipLines(reader, marked ? 3 : 0, skip, newline);
  // Excel's way to state the delimiter.
  const stated = /^sep=([!#-~\t])[\r\n]/.exec(markAt(await reader.read(from, from + 6), 0, 6));
  if (stated) from = await skipLines(reader, from, 1, newline);
  const delimiter = settings.delimiter ?? stated?.[1];

  for (let size = HEAD_BYTES;; size = Math.min(size * 8, MAX_RECORD_BYTES + 1)) {
    const bytes = await reader.read(from, from + size), { length } = bytes;
    const padded = new Uint8Array(bytes.buffer.transfer(length + PADDING));
    const head = seal(padded, length, length < size, newline);
    const found = bestReading(head, { newline, trim, quote, skipEmpty }, delimiter, settings);
    const { records } = found.reading;
    const tooWide = records.some((record) => record.fields.length > MAX_COLUMNS);
    if (head.final || tooWide || records.length >= ENOUGH_RECORDS || size > MAX_RECORD_BYTES) {
      return await completeLayout(input, settings, { head, from, ...found, guessed: !delimiter });
    }
  }
}

/** Throws if the input is a file of another format. With a delimiter, any text is taken for CSV. */
async function checkFormat(reader: ForwardReader, { delimiter }: Settings): Promise<void> {
  const { input } = reader, decoded = input.encoding !== "utf-8";
  // A decoder would change or refuse the bytes that tell a format.
  await using saved = new ForwardReader({ ...input, encoding: "utf-8" });
  const head = await (decoded ? saved : reader).read(0, HEAD_BYTES);
  const error = await otherFormat(input.label, head, delimiter === undefined);
  if (error !== undefined) throw error;
}

async function checkSkip(
  input: Input,
  from: number,
  newline: number,
  settings: Settings,
): Promise<void> {
  const { skip, delimiter = DELIMITERS } = settings;
  await using reader = new ForwardReader(input);
  const lines = await linesPastQuotes(reader, from, skip!, newline, delimiter);
  if (lines === undefined) return;
  throw new SyntaxError(
    `Cannot read ${input.label}: skip: ${skip} ends inside a quoted field, whose record runs to ` +
      `line ${lines}. skip counts lines, so give ${lines} to pass that record`,
  );
}

interface Finding {
  readonly head: Sealed;
  readonly from: number;
  readonly reading: Reading;
  readonly rival?: Reading;
  readonly guessed: boolean;
}

async function completeLayout(
  input: Input,
  settings: Settings,
  finding: Finding,
): Promise<CsvFile> {
  const { head, from, reading } = finding, { header, spreadsheet, decimal, dateFormat } = settings;
  const [first, ...rows] = reading.records;
  let { dialect, short } = reading;
  const refuse = async (cause: HeadFault): Promise<never> => {
    const { headError } = await import("./head_faults.ts");
    throw await headError(input, cause, from, dialect, reading.records, finding.rival?.dialect);
  };
  if (first === undefined && !head.final) await refuse("too long");
  if (first === undefined && typeof header === "boolean") await refuse("empty");
  if (first?.fields.length > MAX_COLUMNS) await refuse("too wide");
  const texts = await decoding(
    input,
    () => first?.fields.map((field) => textOf(field, dialect, strict)) ?? [],
  );
  if (texts.some((text) => text.includes("\0"))) await refuse("not text");
  if (finding.rival !== undefined) await refuse("delimiters");

  let names = typeof header === "boolean" ? texts.map((_, i) => `column${i + 1}`) : header;
  let written: readonly string[] = header === false ? [] : names;
  if (header === true) {
    const oneName = finding.guessed && texts.length === 1 && dialect.delimiter === COMMA;
    // A file of one column has no tab to find.
    const tabbed = oneName && !short && isTsv(input.label);
    if (tabbed) dialect = { ...dialect, delimiter: TAB };
    if (reading.unclear) await refuse("title");
    if (first.misquoted) await refuse("misquoted");
    if (oneName) {
      const commas = judgeCommas(first, rows, decimal);
      if (commas === "unclear") await refuse("commas");
      if (commas === "number") [dialect, short] = [{ ...dialect, delimiter: SEMICOLON }, false];
    }
    const trailing = short && rows.every(({ fields }) => fields.at(-1)!.length === 0);
    // A spreadsheet writes no row names.
    if (trailing && !spreadsheet) await refuse("trailing");
    written = trailing ? [...texts, ""] : short ? ["", ...texts] : texts;
    names = namesOf(written);
  }
  if (names.length === 0) await refuse("empty");
  const end = Math.min(reading.records.at(-1)?.end ?? 0, head.size);
  return {
    input,
    dialect,
    decimal: decimal ?? (dialect.delimiter === SEMICOLON ? "either" : "."),
    spelling: {
      spreadsheet,
      decimal,
      dateFormat,
      ...spreadsheet && { dayZero: DAY_ZERO.from1900 },
    },
    names,
    unnamed: new Set(names.filter((_, i) => !written[i])),
    sample: header === true ? rows : reading.records,
    sampledWhole: head.final && end === head.size,
    splitNumber: finding.guessed && header === true && short && dialect.delimiter === COMMA
      ? splitNumberOf(first, rows, from)
      : undefined,
    start: from + (header === true ? Math.min(first.end, head.size) : 0),
    rowBytes: Math.max(1, rows.length === 0 ? end : (end - rows[0].start) / rows.length),
  };
}

function namesOf(texts: readonly string[]): string[] {
  const written = new Set(texts), taken = new Set<string>(), counts = new Map<string, number>();
  return texts.map((text, i) => {
    const base = text || (i === 0 ? "rownames" : `column${i + 1}`);
    let name = base, count = counts.get(base) ?? 1;
    // A made-up name gives way to one that the file has.
    while (taken.has(name) || (name !== text && written.has(name))) name = `${base}_${++count}`;
    counts.set(base, count);
    taken.add(name);
    return name;
  });
}
