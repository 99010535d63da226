import { quote } from "../columns/show_value.ts";
import { inputOf } from "../io/csv/input.ts";
import { kindsOf } from "../io/csv/kinds.ts";
import { type CsvFile, layoutOf } from "../io/csv/layout.ts";
import { doubtfulColumn, parsedTypeOf, selectColumns } from "../io/csv/selection.ts";
import { type Settings, settingsOf } from "../io/csv/settings.ts";
import type { SparkEngine } from "../spark/mod.ts";
import type { CsvFiles, CsvLayout } from "../spark/sources/csv_records.ts";
import { csvTable } from "../spark/sources/csv_table.ts";
import type { RemoteTable } from "../spark/sources/remote_table.ts";
import type { CsvOptions } from "./csv.ts";

// The cluster reads the files. The local reader's rules decide their layout and types.

const SAMPLE_LINES = 200;

async function layoutOn(
  engine: SparkEngine,
  files: CsvFiles,
  settings: Settings,
): Promise<[CsvFile, CsvLayout]> {
  const lines = await engine.firstLines(files, SAMPLE_LINES + (settings.skip ?? 0), settings);
  const sample = new TextEncoder().encode(lines.map((line) => `${line}\n`).join(""));
  const input = { ...await inputOf(sample, "utf-8", true), label: files.label };
  const file = await layoutOf(input, settings);
  return [file, {
    ...files,
    delimiter: String.fromCharCode(file.dialect.delimiter),
    width: file.names.length,
    heading: new TextDecoder().decode(sample.subarray(0, file.start)).split("\n").slice(0, -1),
    trim: settings.trim,
  }];
}

export async function openCsv(
  engine: SparkEngine,
  label: string,
  paths: readonly string[],
  options: unknown,
): Promise<RemoteTable> {
  const settings = settingsOf(options), { encoding } = settings;
  if (settings.schema !== undefined) {
    throw new TypeError(`Cannot read ${label}: Spark cannot check a zod schema. Pass \`types\``);
  }
  const unsupported = Object.entries({
    "spreadsheet: true": settings.spreadsheet,
    "quote: false": !settings.quote,
    dateFormat: settings.dateFormat !== undefined,
    onWarning: (options as CsvOptions | undefined)?.onWarning !== undefined,
  }).find(([, given]) => given);
  if (unsupported !== undefined) {
    throw new TypeError(
      `Cannot read ${label}: Spark has no \`${unsupported[0]}\`. Use readCsv or scanCsv, or ` +
        "convert the text in a query",
    );
  }
  if (encoding.startsWith("utf-16")) {
    throw new RangeError(`Cannot read ${label}: Spark cannot split ${encoding} into lines`);
  }
  const files = { label, paths, encoding: encoding === "utf-8" ? undefined : encoding };
  const [file, guessed] = await layoutOn(engine, files, settings), { decimal } = file;
  const columns = (await selectColumns([file], settings))
    .map((column) => ({ ...column, index: file.names.indexOf(column.name), decimal }));
  const examined = columns.filter(({ type }) => type === undefined || decimal === "either");
  const { layout, examples } = await engine.surveyCsv(guessed, examined, settings);

  examined.forEach((column, i) => {
    for (const text of examples[i]) column.kinds |= kindsOf(text, decimal);
  });
  const doubtful = doubtfulColumn(columns);
  if (doubtful !== undefined) {
    throw new SyntaxError(
      `Cannot read column ${quote(doubtful.name)} of ${label}: the file has decimal ` +
        "commas, so its points could group digits. Give `decimal`",
    );
  }
  return csvTable(
    layout,
    columns.map((column) => {
      const type = column.type ?? parsedTypeOf(column);
      return type === undefined ? { ...column, type: "bool", blank: true } : { ...column, type };
    }),
  );
}
