import type { HeadFault } from "./faults.ts";
import { type Reading, readingOf } from "./find_table.ts";
import { decoding, ForwardReader, type Input } from "./input.ts";
import type { Decimal } from "./kinds.ts";
import { MAX_COLUMNS, MAX_RECORD_BYTES } from "./limits.ts";
import { findNewline, skipLines } from "./lines.ts";
import { lenient, type LooseRecord, textOf } from "./record.ts";
import type { Settings } from "./settings.ts";
import { type Dialect, PADDING, QUOTE, seal, type Sealed } from "./split.ts";
import { strict } from "./text_table.ts";

/** A file whose first lines have been understood. */
export interface CsvFile {
  readonly input: Input;
  readonly dialect: Dialect;
  readonly decimal: Decimal;
  readonly names: readonly string[];
  /** Where the rows begin. */
  readonly start: number;
  /** The bytes in a row, by the first few. */
  readonly rowBytes: number;
}

const COMMA = 0x2c, SEMICOLON = 0x3b;
const HEAD_BYTES = 2 ** 16, ENOUGH_RECORDS = 4;

export async function layoutOf(input: Input, settings: Settings): Promise<CsvFile> {
  await using reader = new ForwardReader(input);
  const opening = await reader.read(0, HEAD_BYTES), newline = findNewline(opening);
  const marked = opening[0] === 0xef && opening[1] === 0xbb && opening[2] === 0xbf;
  let from = await skipLines(reader, marked ? 3 : 0, settings.skip ?? 0, newline);
  // Excel's way to state the delimiter.
  const stated = /^sep=([!#-~\t])[\r\n]/.exec(
    String.fromCharCode(...await reader.read(from, from + 6)),
  );
  if (stated) from = await skipLines(reader, from, 1, newline);
  const delimiter = settings.delimiter ?? stated?.[1];

  for (let size = HEAD_BYTES;; size = Math.min(size * 8, MAX_RECORD_BYTES + 1)) {
    const bytes = await reader.read(from, from + size), { length } = bytes;
    const padded = new Uint8Array(bytes.buffer.transfer(length + PADDING));
    const head = seal(padded, length, length < size, newline);
    const reading = bestReading(head, newline, delimiter, settings), { records } = reading;
    const tooWide = records.some((record) => record.fields.length > MAX_COLUMNS);
    if (head.final || tooWide || records.length >= ENOUGH_RECORDS || size > MAX_RECORD_BYTES) {
      return await settle(input, settings, { head, from, reading, guessed: !delimiter });
    }
  }
}

function bestReading(
  head: Sealed,
  newline: number,
  delimiter: string | undefined,
  { decimal, header, skip, trim }: Settings,
): Reading {
  const candidates = Array.from(delimiter ?? (decimal === "," ? ";\t|," : ",;\t|"))
    .map((character) => character.charCodeAt(0))
    .filter((byte, i) => i === 0 || head.bytes.includes(byte));
  const titles = header === true && skip === undefined;
  return candidates
    .map((delimiter) => readingOf(head, { delimiter, newline, trim }, titles))
    // A comma that is the decimal mark needs a clear case to be the delimiter too.
    .filter((it, i) =>
      i === 0 || decimal !== "," || it.dialect.delimiter !== COMMA || it.misfit === 0
    )
    .reduce((best, reading) => reading.misfit < best.misfit ? reading : best);
}

interface Finding {
  readonly head: Sealed;
  readonly from: number;
  readonly reading: Reading;
  readonly guessed: boolean;
}

async function settle(input: Input, settings: Settings, finding: Finding): Promise<CsvFile> {
  const { head, from, reading } = finding, { header } = settings;
  const [first, ...rows] = reading.records;
  let { dialect, short } = reading;
  const refuse = async (cause: HeadFault): Promise<never> => {
    const { headError } = await import("./faults.ts");
    throw await headError(input, cause, from, dialect, reading.records);
  };
  if (first === undefined && !head.final) await refuse("too long");
  if (first === undefined && typeof header === "boolean") await refuse("empty");
  if (first?.fields.length > MAX_COLUMNS) await refuse("too wide");
  const texts = await decoding(
    input,
    () => first?.fields.map((field) => textOf(field, dialect.trim, strict)) ?? [],
  );
  if (texts.some((text) => text.includes("\0"))) await refuse("not text");

  let names = typeof header === "boolean" ? texts.map((_, i) => `column${i + 1}`) : header;
  if (header === true) {
    if (reading.unclear) await refuse("title");
    if (first.misquoted) await refuse("misquoted");
    if (finding.guessed && texts.length === 1 && dialect.delimiter === COMMA) {
      const commas = judgeCommas(first, rows);
      if (commas === "unclear") await refuse("commas");
      if (commas === "decimal") [dialect, short] = [{ ...dialect, delimiter: SEMICOLON }, false];
    }
    if (short && rows.every(({ fields }) => fields.at(-1)!.length === 0)) await refuse("trailing");
    names = namesOf(short ? ["", ...texts] : texts);
  }
  if (names.length === 0) await refuse("empty");
  const end = Math.min(reading.records.at(-1)?.end ?? 0, head.size);
  return {
    input,
    dialect,
    decimal: settings.decimal ?? (dialect.delimiter === SEMICOLON ? "either" : "."),
    names,
    start: from + (header === true ? Math.min(first.end, head.size) : 0),
    rowBytes: Math.max(1, rows.length === 0 ? end : (end - rows[0].start) / rows.length),
  };
}

/** Under a header of one field, `4,25` is a row name and a value, or it is one number. */
function judgeCommas(header: LooseRecord, rows: LooseRecord[]): "decimal" | "unclear" | undefined {
  const lines = rows.map(({ fields }) => fields.map((field) => lenient.decode(field)).join());
  const numeric = lines.every((line) =>
    /^(?:-?\d+(?:,\d+)?(?:e[+-]\d+)?|NA|NaN|-?Inf)$/.test(line)
  );
  if (!numeric || !lines.some((line) => line.includes(","))) return undefined;
  // R quotes row names whenever it quotes the header.
  const quoted = header.fields[0][0] === QUOTE;
  if (quoted && lines.some((line) => /,(?!\d{3}$)/.test(line))) return "decimal";
  if (!lines.every((line) => line.includes(","))) return undefined;
  const counted = lines.every((line, i) => line.startsWith(`${i + 1},`));
  return counted && !lines.every((line) => /,\d{3}$/.test(line)) ? undefined : "unclear";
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
