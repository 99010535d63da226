import { checkType } from "../../columns/check_type.ts";
import { MISSING_TEXTS } from "../../columns/parse_scalar.ts";
import { showValue } from "../../columns/show_value.ts";
import type { DataType } from "../../columns/types.ts";
import type { Progress } from "../../plan/engine.ts";
import { compileDateFormat } from "../../plan/semantics/date_format.ts";
import {
  argumentError,
  checkChoice,
  checkFlag,
  checkOptions,
  checkText,
  checkWhole,
  entriesOf,
} from "../../plan/typing/arguments.ts";

/** The options of `readCsv` and `scanCsv`, checked. What is `undefined` is found from the file. */
export interface Settings {
  readonly schema?: unknown;
  readonly types: ReadonlyMap<string, DataType>;
  readonly columns?: readonly string[];
  readonly missing: readonly string[];
  readonly missingByColumn: ReadonlyMap<string, readonly string[]>;
  readonly delimiter?: string;
  readonly decimal?: "." | ",";
  readonly header: boolean | readonly string[];
  readonly skip?: number;
  readonly trim: boolean;
  readonly quote: boolean;
  readonly spreadsheet: boolean;
  readonly dateFormat?: string;
  readonly encoding: string;
  readonly onWarning: (message: string) => void;
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}

const ACTION = "read CSV";
const NAMES = [
  "schema",
  "types",
  "columns",
  "missing",
  "delimiter",
  "decimal",
  "header",
  "skip",
  "trim",
  "quote",
  "spreadsheet",
  "dateFormat",
  "encoding",
  "onWarning",
  "signal",
  "onProgress",
] as const;

export function settingsOf(options: unknown): Settings {
  const given = checkOptions(ACTION, options, NAMES);
  const { types = {}, missing = MISSING_TEXTS, header = true, trim = true } = given;
  const { columns, delimiter, decimal, skip, signal, onProgress } = given;
  const { quote = true, spreadsheet = false, dateFormat, onWarning = console.warn } = given;
  if (typeof onWarning !== "function") {
    throw argumentError(ACTION, "onWarning as a function", onWarning);
  }
  if (signal !== undefined && !(signal instanceof AbortSignal)) {
    throw argumentError(ACTION, "signal as an AbortSignal", signal);
  }
  if (onProgress !== undefined && typeof onProgress !== "function") {
    throw argumentError(ACTION, "onProgress as a function", onProgress);
  }
  signal?.throwIfAborted();
  const typeEntries = entriesOf(ACTION, "types as an object of column types", types);
  const missingEntries = Array.isArray(missing)
    ? []
    : entriesOf(ACTION, "missing as an array of strings, or an object of such arrays", missing);
  return {
    schema: given.schema,
    types: new Map(typeEntries.map(([name, type]) => [name, checkType(type)])),
    columns: columns === undefined ? undefined : checkNames("columns", columns),
    missing: Array.isArray(missing) ? checkTexts("missing", missing) : MISSING_TEXTS,
    missingByColumn: new Map(missingEntries.map(([name, it]) => [name, checkTexts("missing", it)])),
    delimiter: delimiter === undefined ? undefined : checkDelimiter(ACTION, delimiter),
    decimal: decimal === undefined
      ? undefined
      : checkChoice(ACTION, "decimal mark", decimal, [".", ","] as const),
    header: Array.isArray(header)
      ? checkNames("header", header)
      : checkFlag(ACTION, "header as an array of names or", header),
    skip: skip === undefined ? undefined : checkWhole(ACTION, "skip", skip, 0, 2 ** 53 - 1),
    trim: checkFlag(ACTION, "trim", trim),
    quote: checkFlag(ACTION, "quote", quote),
    spreadsheet: checkFlag(ACTION, "spreadsheet", spreadsheet),
    dateFormat: dateFormat === undefined ? undefined : checkDateFormat(dateFormat),
    onWarning: (message) => onWarning(message),
    encoding: checkEncoding(given.encoding ?? "utf-8"),
    signal,
    onProgress: onProgress as Settings["onProgress"],
  };
}

function checkTexts(what: string, value: unknown): string[] {
  if (!Array.isArray(value)) throw argumentError(ACTION, `${what} as an array of strings`, value);
  return Array.from(value, (text) => checkText(ACTION, `each of ${what}`, text));
}

function checkNames(what: string, value: unknown): string[] {
  const names = checkTexts(what, value), seen = new Set<string>();
  const repeat = names.find((name) => seen.size === seen.add(name).size);
  if (repeat === undefined) return names;
  throw new RangeError(`Cannot ${ACTION}: ${what} names ${showValue(repeat)} twice`);
}

function checkDateFormat(value: unknown): string {
  const format = checkText(ACTION, "dateFormat", value);
  compileDateFormat(format);
  if (/%[YyF]/.test(format)) return format;
  throw new RangeError(
    `Cannot ${ACTION}: dateFormat ${showValue(format)} has no year. Write it as in "%d/%m/%Y"`,
  );
}

/** Whether a file's name says that tabs divide its fields. */
export function isTsv(name: string): boolean {
  return /\.tsv(?:\.gz)?$/i.test(name);
}

export function checkDelimiter(action: string, value: unknown): string {
  const text = checkText(action, "delimiter", value);
  if (text.length === 1 && text < "\x80" && !'"\r\n'.includes(text)) return text;
  throw new RangeError(
    `Cannot ${action}: delimiter must be one ASCII character other than a quote or a line end, ` +
      `not ${showValue(text)}`,
  );
}

function checkEncoding(value: unknown): string {
  const label = checkText(ACTION, "encoding", value);
  try {
    return new TextDecoder(label).encoding;
  } catch {
    throw new RangeError(`Cannot ${ACTION}: TextDecoder knows no encoding ${showValue(label)}`);
  }
}
