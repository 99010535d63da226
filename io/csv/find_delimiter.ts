import { type Reading, readingOf } from "./find_table.ts";
import { spellNumber } from "./number_spellings.ts";
import type { Sighting } from "./parse_block.ts";
import { lenient, type LooseRecord } from "./record.ts";
import type { Settings } from "./settings.ts";
import { type Dialect, QUOTE, type Sealed } from "./split.ts";

export const COMMA = 0x2c, SEMICOLON = 0x3b, TAB = 0x09;
/** The delimiters that are looked for. */
export const DELIMITERS = ",;\t|";

/** The reading under the delimiter that fits best, and one under another that fits as well. */
export function bestReading(
  head: Sealed,
  base: Omit<Dialect, "delimiter">,
  delimiter: string | undefined,
  { decimal, header, skip }: Settings,
): { reading: Reading; rival?: Reading } {
  const candidates = Array.from(delimiter ?? (decimal === "," ? ";\t|," : DELIMITERS))
    .map((character) => character.charCodeAt(0))
    .filter((byte, i) => i === 0 || head.bytes.includes(byte));
  const titles = header === true && skip === undefined;
  const readings = candidates.map((delimiter) => readingOf(head, { ...base, delimiter }, titles))
    // A comma that is the decimal mark needs a clear case to be the delimiter too.
    .filter((it, i) =>
      i === 0 || decimal !== "," || it.dialect.delimiter !== COMMA || it.misfit === 0
    );
  const least = Math.min(...readings.map(({ misfit }) => misfit));
  const tied = readings.filter(({ misfit }) => misfit === least);
  if (tied.length === 1 || tied[0].records.length === 0) return { reading: tied[0] };

  const natural = (reading: Reading, from: number): boolean =>
    tied.every((other) => other === reading || leavesNatural(reading, other.dialect, from));
  const reading = tied.find((it) => natural(it, 0)) ??
    tied.find(({ dialect }) => dialect.delimiter === TAB);
  if (reading !== undefined) return { reading };
  const rival = natural(tied[0], 1) ? undefined : tied.find((it) => natural(it, 1));
  return { reading: tied[0], rival };
}

/**
 * Whether the delimiter of `other`, where `reading` leaves it in the records from `from` on, is as
 * it would be in text: before a space, in quotes or in a number.
 */
function leavesNatural({ records }: Reading, { delimiter }: Dialect, from: number): boolean {
  const mark = String.fromCharCode(delimiter);
  return records.slice(from).every(({ fields }) =>
    fields.every((field) => {
      if (field[0] === QUOTE || !field.includes(delimiter)) return true;
      const text = lenient.decode(field).trim();
      if (delimiter === TAB) return !text.includes(mark);
      return !text.replaceAll(`${mark} `, "").includes(mark) || spellNumber(text) !== undefined;
    })
  );
}

/** Under a header of one field, `4,25` is a row name and a value, or it is one number. */
export function judgeCommas(
  header: LooseRecord,
  rows: readonly LooseRecord[],
  decimal: string | undefined,
): "number" | "unclear" | undefined {
  const lines = rows.map(({ fields }) => fields.map((field) => lenient.decode(field)).join());
  const numbers = lines.filter((line) => /\d/.test(line) || line.includes(","));
  if (!numbers.some((line) => line.includes(","))) return undefined;
  const spelt = numbers.map((line) => line.includes(", ") ? undefined : spellNumber(line));
  const grouped = spelt.every((number) => number?.point !== undefined);
  if (decimal === ".") return grouped ? "number" : undefined;
  const fractions = spelt.every((number) => number?.comma !== undefined);
  if (!grouped && !fractions) return undefined;
  // R quotes row names whenever it quotes the header.
  if (header.fields[0][0] === QUOTE && !grouped) return "number";
  // Otherwise the rows are ragged, and are refused as such.
  return lines.every((line) => line.includes(",")) ? "unclear" : undefined;
}

/** Under a header one field short, two fields that make a number in each of `rows`. */
export function splitNumberOf(
  header: LooseRecord,
  rows: readonly LooseRecord[],
  from: number,
): Sighting | undefined {
  // R quotes its header, and a writer that quotes would have quoted the numbers.
  if (header.fields.some((field) => field[0] === QUOTE)) return undefined;
  const pair = ({ fields }: LooseRecord, i: number): string =>
    `${lenient.decode(fields[i])},${lenient.decode(fields[i + 1])}`;
  const index = header.fields.findIndex((_, i) =>
    rows.every((row) => /^-?[\d.]+,\d[\d.]*$/.test(pair(row, i)) && spellNumber(pair(row, i)))
  );
  return index < 0 ? undefined : { offset: from + rows[0].start, text: pair(rows[0], index) };
}
