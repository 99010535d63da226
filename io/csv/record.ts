import { MAX_COLUMNS } from "./limits.ts";
import { CR, type Dialect, type Sealed, skipQuoted, SPACE, UNCLOSED } from "./split.ts";

/** One record of any width, for finding the header and for describing faults. */
export interface LooseRecord {
  readonly start: number;
  /** Where the next record begins. It is past the data if no newline ended this one. */
  readonly end: number;
  /** Each field as it is written, up to one more than a file may have. */
  readonly fields: readonly Uint8Array[];
  /** The first field whose quotes are wrong. It is read as though it had none. */
  readonly misquoted?: { readonly field: number; readonly at: number; readonly unclosed: boolean };
}

export function readRecord(data: Sealed, start: number, dialect: Dialect): LooseRecord {
  const { bytes } = data, { delimiter, newline } = dialect;
  const fields: Uint8Array[] = [];
  let at = start, misquoted: LooseRecord["misquoted"];
  do {
    const from = at, past = skipQuoted(data, at, dialect, []);
    if (past >= 0) at = past;
    else misquoted ??= { field: fields.length, at, unclosed: past === UNCLOSED };
    while (bytes[at] !== delimiter && bytes[at] !== newline) at++;
    let to = at;
    while (bytes[at] === newline && to > from && bytes[to - 1] === CR) to--;
    fields.push(bytes.subarray(from, to));
  } while (bytes[at++] !== newline && fields.length <= MAX_COLUMNS);
  return { start, end: at, fields, misquoted };
}

/** Decodes text that is only looked at or shown, never kept. */
export const lenient: TextDecoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Decodes text that is kept. */
export const strict: TextDecoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** A field's text, without its quotes or the spaces round it. */
export function textOf(
  field: Uint8Array,
  { trim, quote }: Pick<Dialect, "trim" | "quote"> = { trim: true, quote: true },
  decoder: TextDecoder = lenient,
): string {
  let from = 0, to = field.length;
  while (trim && from < to && field[from] === SPACE) from++;
  while (trim && to > from && field[to - 1] === SPACE) to--;
  const text = decoder.decode(field.subarray(from, to));
  if (!quote || text[0] !== '"') return text;
  return text.slice(1, text.lastIndexOf('"') || undefined).replaceAll('""', '"');
}
