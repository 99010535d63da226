import { MISSING_TEXTS } from "../../columns/parse_scalar.ts";
import { kindsOf, typeOfKinds } from "./kinds.ts";
import { MAX_COLUMNS } from "./limits.ts";
import { type LooseRecord, readRecord, textOf } from "./record.ts";
import { type Dialect, pastEmptyRecord, type Sealed } from "./split.ts";

/** What the first lines of a file are, if a given delimiter splits them. */
export interface Reading {
  readonly dialect: Dialect;
  /** The header, or the first row if there is none, and a sample of the records below it. */
  readonly records: readonly LooseRecord[];
  /** Whether every record has one field more than the header. */
  readonly short: boolean;
  /** Whether the first line could be a title as well as a header. */
  readonly unclear: boolean;
  /** How poorly the delimiter fits; the least wins. */
  readonly misfit: number;
}

const SAMPLE_RECORDS = 100, SAMPLE_FIELDS = 4 * MAX_COLUMNS;

// From the best fit to the worst. A fraction is added to order the readings of one class.
const EVEN = 0, STARTS_EVEN = 1, MISQUOTED = 2, TITLED = 3, MOSTLY_EVEN = 4;
const ONE_COLUMN = 5, UNEVEN = 6;

/** With `titles`, lines above the header are looked for. */
export function readingOf(head: Sealed, dialect: Dialect, titles: boolean): Reading {
  const sample = sampleOf(head, dialect);
  const top = titles ? sample.findIndex((record) => filled(record) > 1) : 0;
  const comma = dialect.delimiter === 0x2c;
  if (top > 0 && top < sample.length - 1 && isRegular(sample.slice(top))) {
    const verdict = judgeTitle(sample.slice(0, top), sample[top]);
    // One column of text with a bar in each line is not a table of two.
    const telling = comma || widthOf(sample[top]) > 2 || values(sample[top + 1]) > 0;
    if (verdict !== "header" && telling) {
      const unclear = verdict === "unclear", records = sample.slice(unclear ? 0 : top);
      return { dialect, records, short: false, unclear, misfit: TITLED + top / SAMPLE_RECORDS };
    }
  }

  const [first, ...rest] = sample, width = first ? widthOf(first) : 1;
  const short = rest.length > 0 && rest.every((record) => widthOf(record) === width + 1);
  const unclear = titles && short && values(rest[0]) === 0 &&
    (width === 1 || (rest.length > 1 && values(rest[1]) > 0));
  const usual = usualWidth(rest) ?? width;
  const odd = sample.filter((record) => widthOf(record) !== usual).length / (sample.length + 1);
  // Text seldom holds tabs, so they divide even rows that are ragged.
  const tabbed = dialect.delimiter === 0x09 &&
    2 * rest.filter(({ fields }) => fields.length > 1).length > rest.length;
  let misfit = UNEVEN;
  if (width > 1 && isRegular(sample)) misfit = EVEN;
  else if (width > 1 && (short || widthOf(rest[0]) === width)) misfit = STARTS_EVEN + odd;
  else if (isRegularUnquoted(head, dialect, sample)) misfit = MISQUOTED;
  else if (short && (comma || values(rest[0]) > 0)) misfit = TITLED;
  else if (usual > (width > 1 ? 1 : 2) && odd < 0.5) misfit = MOSTLY_EVEN + odd;
  else if (width > 1 && tabbed) misfit = ONE_COLUMN - 0.5;
  else if (comma && width > 0) misfit = ONE_COLUMN;
  else if (width > 1) misfit = ONE_COLUMN + 0.5;
  return { dialect, records: sample, short, unclear, misfit };
}

/** Whether `sample` has stray quotes, and is a regular table if they are only characters. */
function isRegularUnquoted(
  head: Sealed,
  dialect: Dialect,
  sample: readonly LooseRecord[],
): boolean {
  if (!sample.some(({ misquoted }) => misquoted)) return false;
  const bare = sampleOf(head, { ...dialect, quote: false });
  return widthOf(bare[0]) > 1 && isRegular(bare);
}

/** The first records that are whole and not blank. */
function sampleOf(head: Sealed, dialect: Dialect): LooseRecord[] {
  const sample: LooseRecord[] = [];
  for (let at = 0, fields = 0; at < head.size && fields < SAMPLE_FIELDS;) {
    const record = readRecord(head, at, dialect), tooWide = record.fields.length > MAX_COLUMNS;
    if (!head.final && !tooWide && (record.end > head.size || record.misquoted?.unclosed)) break;
    at = record.end;
    if (record.fields.length === 1 && record.fields[0].every((byte) => byte === 0x20)) continue;
    // An empty row helps to tell a title from the header, and is in the way anywhere else.
    const empty = dialect.skipEmpty && pastEmptyRecord(head.bytes, record.start, dialect) > 0;
    if (empty && (sample.length === 0 || filled(sample.at(-1)!) > 1)) continue;
    fields += record.fields.length;
    if (sample.push(record) === SAMPLE_RECORDS || tooWide) break;
  }
  return sample;
}

/** What `lines` of at most one non-empty field are, above a regular table that begins at `next`. */
function judgeTitle(lines: LooseRecord[], next: LooseRecord): "title" | "header" | "unclear" {
  const width = next.fields.length, last = lines[lines.length - 1], numbers = values(next);
  const padded = lines.every((line) => line.fields.length === width);
  const atLeft = lines.some((line) => textOf(line.fields[0]) !== "");
  if (lines.every((line) => filled(line) === 0)) return numbers === 0 ? "title" : "header";
  if (width === 2) return atLeft && numbers === 0 ? "unclear" : "header";
  if (padded && !atLeft && numbers > 0) return "header";
  const lastCouldName = last.fields.length === width && filled(last) === 1;
  return lastCouldName && numbers === filled(next) ? "unclear" : "title";
}

function widthOf(record: LooseRecord): number {
  return record.misquoted ? -1 : record.fields.length;
}

function isRegular(records: readonly LooseRecord[]): boolean {
  return records.every((record) => widthOf(record) === records[0].fields.length);
}

function usualWidth(records: readonly LooseRecord[]): number | undefined {
  const groups = [...Map.groupBy(records, widthOf)];
  return groups.sort((a, b) => b[1].length - a[1].length)[0]?.[0];
}

function filled(record: LooseRecord): number {
  return record.fields.filter((field) => textOf(field) !== "").length;
}

/** How many fields hold a number, a date or a boolean, which a name seldom is. */
function values(record: LooseRecord): number {
  return record.fields.map((field) => textOf(field)).filter((text) =>
    !MISSING_TEXTS.includes(text) && typeOfKinds(kindsOf(text, "either")) !== "string"
  ).length;
}
