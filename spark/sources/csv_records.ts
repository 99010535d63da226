import { showValue } from "../../columns/show_value.ts";
import type { Message } from "../connect/protocol.ts";
import type { Context } from "../lower/context.ts";
import { filter, limit, project, readFiles } from "../lower/relations.ts";
import { OrderedRelation } from "../lower/rows.ts";
import {
  alias,
  attribute,
  cast,
  choose,
  fn,
  NULL,
  partOf,
  PINNED,
  present,
  type Term,
} from "../lower/terms.ts";
import { quote } from "../pattern/characters.ts";

// Spark's CSV reader cannot tell "NA" from NA and drops some rows in silence, so CSV is read as text.

export interface CsvFiles {
  readonly label: string;
  readonly paths: readonly string[];
  /** Absent for UTF-8. */
  readonly encoding?: string;
}

export interface CsvLayout extends CsvFiles {
  readonly delimiter: string;
  readonly width: number;
  /** The lines above the values in each file: any title, then any header. */
  readonly heading: readonly string[];
  readonly trim: boolean;
  /** Whether a quoted field may hold a line break, so that no file can be split between tasks. */
  readonly multiline?: boolean;
}

export interface CsvColumn {
  readonly index: number;
  readonly missing: readonly string[];
}

/** Rows that each hold the text of a record, where it came from, and its fields as written. */
interface Records {
  readonly rows: OrderedRelation;
  readonly text: Term;
  readonly file: Term;
  /** Missing unless the text is one record of the layout's width. */
  readonly fields: Term;
}

const metadata = (name: string): Term => partOf(attribute("_metadata"), name);

/** The text that Spark read. For UTF-8, the function `check` says what becomes of a bad byte. */
function decoded({ encoding }: CsvFiles, check: string): Term {
  const value = attribute("value");
  return encoding ? fn("decode", cast(value, { binary: {} }), encoding) : fn(check, value);
}

/** Lines from the start of one of the files. */
export function firstLines(files: CsvFiles, count: number): Message {
  const relation = readFiles("text", files.paths, {});
  const starts = filter(relation, fn("==", metadata("file_block_start"), 0));
  return limit(project(starts, [decoded(files, "make_valid_utf8")]), count);
}

function fieldPattern({ delimiter, trim }: CsvLayout): string {
  const spaces = trim && delimiter !== " " ? " *+" : "";
  return `${spaces}"(?:[^"]++|"")*+"${spaces}|(?!${spaces}")[^${quote(delimiter)}\\r\\n]*+`;
}

function split(text: Term, layout: CsvLayout, rows: OrderedRelation): Term {
  const { delimiter, width } = layout, mark = quote(delimiter);
  const pattern = `\\G${mark}(${fieldPattern(layout)})`;
  const quoted = fn("contains", text, '"');
  const fields = rows.define(choose(
    quoted,
    fn("regexp_extract_all", fn("concat", delimiter, text), pattern, 1),
    // Java splits at one character, or at one that is escaped, with no regular expression.
    fn("split", text, /\w/.test(delimiter) ? delimiter : `\\${delimiter}`, -1),
  ));
  const whole = choose(quoted, fn("==", fn("array_join", fields, delimiter), text), true);
  return choose(fn("and", fn("==", fn("size", fields), width), whole), fields);
}

/** Every record, headers too, but no blank line unless it stands for a missing value. */
export function recordsOf(layout: CsvLayout, context: Context): Records {
  const relation = readFiles("text", layout.paths, { wholetext: String(!!layout.multiline) });
  const source = decoded(layout, "try_validate_utf8");
  const field = `(?:${fieldPattern(layout)})`, end = "(?:\\r\\n?|\\n|\\z)";
  const record = `\\G\\ufeff?+(?!\\z)(${field}(?:${
    quote(layout.delimiter)
  }${field})*+|[^\\r\\n]*+)${end}`;
  const texts = layout.multiline
    ? fn(
      "explode",
      choose(present(source), fn("regexp_extract_all", source, record, 1), fn("array", NULL)),
    )
    : source;
  const [text, file] = [attribute(context.freshName()), attribute(context.freshName())];
  const columns = [alias(texts, text.name!), alias(metadata("file_path"), file.name!)];
  const rows = new OrderedRelation(context, project(relation, columns), new Map(), null);
  if (layout.width > 1) rows.keep(fn("not", fn("<=>", text, "")));
  return { rows, text, file, fields: rows.define(choose(PINNED, split(text, layout, rows))) };
}

/** A field's text, and whether it was in quotes. */
export function unquote(field: Term, { trim }: CsvLayout): { text: Term; quoted: Term } {
  const bare = trim ? fn("btrim", field, " ") : field, quoted = fn("startswith", bare, '"');
  const inner = fn("substring", bare, 2, fn("-", fn("length", bare), 2));
  return { text: choose(quoted, fn("replace", inner, '""', '"'), bare), quoted };
}

/** Why `record` of `file` has no fields. It is empty if it could not be decoded. */
export function recordError({ width }: CsvLayout, file: string, record: string): Error {
  if (record === "") {
    return new TypeError(
      `Cannot read ${file}: it is not UTF-8. Name its encoding with \`encoding\``,
    );
  }
  return new SyntaxError(
    `Cannot read ${file}: the record ${showValue(record)} is not ${width} ` +
      "fields with closed quotes",
  );
}
