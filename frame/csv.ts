import type { Surveyor } from "../io/csv/encoded.ts";
import type { CsvFile } from "../io/csv/layout.ts";
import type { DeviceReader } from "../io/csv/read.ts";
import type { Target } from "../io/sink.ts";
import type { Source } from "../io/source.ts";
import type { Progress } from "../plan/engine.ts";
import { argumentError, checkFlag, checkOptions } from "../plan/typing/arguments.ts";
import type { DataFrame } from "./data_frame.ts";
import type { Frame, Query } from "./frame.ts";
import { frameOfTable, planOf, queryOfSource, whileInUse } from "./internal.ts";
import { type CollectOptions, RUN_OPTIONS } from "./options.ts";
import type {
  AnyRow,
  ColumnTypes,
  Flat,
  IfAny,
  RowOfSchema,
  RowSchema,
  WithTypes,
} from "./types/values.ts";

/**
 * How to read CSV. Files from R, pandas and spreadsheets need none of these.
 *
 * @example
 * ```ts
 * import { type CsvOptions, readCsv } from "lacuna";
 *
 * const options: CsvOptions = { missing: { age: ["-99"] }, types: { id: "string" } };
 * console.log(await readCsv(new TextEncoder().encode("id,age\n1,-99\n2,41\n"), options));
 * ```
 */
export interface CsvOptions<
  Types extends ColumnTypes = ColumnTypes,
  Name extends string = string,
> {
  /** A `z.object()` that chooses the columns, gives their types and checks their values. */
  readonly schema?: RowSchema;
  /** Types for some columns. The rest follow from their values. */
  readonly types?: Types;
  /** The columns to read, in this order. */
  readonly columns?: readonly Name[];
  /** The texts that mean no value, for all columns or for some; `["", "NA"]` by default. */
  readonly missing?: readonly string[] | { readonly [name: string]: readonly string[] };
  /** One ASCII character; by default the comma, semicolon, tab or bar that splits lines evenly. */
  readonly delimiter?: string;
  /** The decimal mark; by default a point, or with semicolons either. */
  readonly decimal?: "." | ",";
  /** `false`, or the columns' names, if the file has no header. */
  readonly header?: boolean | readonly string[];
  /** The number of lines above the table. By default a title is looked for. */
  readonly skip?: number;
  /** `false` keeps the spaces round unquoted fields. */
  readonly trim?: boolean;
  /** `false` if no field is quoted, so that a quote is a character like any other. */
  readonly quote?: boolean;
  /**
   * Reads the file as a spreadsheet shows it: `14/03/2024` is a date, `1,072.25` a number and `n/a`
   * among them missing. Empty rows and empty unnamed columns go. A column with two readings throws.
   */
  readonly spreadsheet?: boolean;
  /** How dates are written, such as `"%d/%m/%Y"`, with the directives of `parseDate`. */
  readonly dateFormat?: string;
  /** Told once of columns that look like dates or numbers but are text; by default `console.warn`. */
  readonly onWarning?: (message: string) => void;
  /** A label that `TextDecoder` knows; UTF-8 by default. */
  readonly encoding?: string;
  /** Stops the reading that this call does, and rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  /** Told how many bytes this call has read. */
  readonly onProgress?: (progress: Progress) => void;
}

/** No device repays its start on less, so smaller files do not even load the code that asks. */
const LEAST_DEVICE_BYTES = 16 * 2 ** 20;

async function deviceCodeFor(
  files: readonly CsvFile[],
): Promise<typeof import("../run/large_csv.ts") | undefined> {
  const bytes = files.reduce((sum, { input }) => sum + input.storedSize, 0);
  return bytes < LEAST_DEVICE_BYTES ? undefined : await import("../run/large_csv.ts");
}

/** The row that is read when `Row` describes the file, under the options `types` and `columns`. */
type CsvRow<Row, Types, Name extends string> = Chosen<WithTypes<Row, Types>, Name>;

type Chosen<Row, Name extends string> = string extends Name ? Row
  : IfAny<Row, Row, Flat<{ [K in Name]: K extends keyof Row ? Row[K] : AnyRow }>>;

/**
 * Reads a CSV file into memory, on all cores if it is large. Types follow from every row, unless
 * `schema` or `types` gives them. `readCsv<Row>(source)` asserts the row's type without a check.
 *
 * @example
 * ```ts
 * import { readCsv } from "lacuna";
 * import { z } from "zod";
 *
 * const bytes = new TextEncoder().encode("species,mass\nAdelie,3750\nGentoo,NA\n");
 * console.log(await readCsv(bytes));
 *
 * const schema = z.object({ species: z.string(), mass: z.int32().positive().nullable() });
 * const masses: (number | null)[] = (await readCsv(bytes, { schema })).column("mass").toArray();
 *
 * const saved = new TextEncoder().encode('day,price\n01/02/2024,"1,072.25"\n03/02/2024,n/a\n');
 * await readCsv(saved, { onWarning: (message) => console.log(message) });
 * console.log(await readCsv(saved, { spreadsheet: true, dateFormat: "%d/%m/%Y" }));
 * ```
 */
export function readCsv<
  Schema extends RowSchema,
  const Types extends ColumnTypes = ColumnTypes,
  const Name extends string = string,
>(
  source: Source,
  options: CsvOptions<Types, Name> & { readonly schema: Schema },
): Promise<DataFrame<CsvRow<RowOfSchema<Schema>, Types, Name>>>;
/** Reads a CSV file with no schema. */
export function readCsv<
  Row = AnyRow,
  const Types extends ColumnTypes = ColumnTypes,
  const Name extends string = string,
>(
  source: Source,
  options?: CsvOptions<Types, Name>,
): Promise<DataFrame<CsvRow<NoInfer<Row>, Types, Name>>>;
export async function readCsv(source: Source, options?: CsvOptions): Promise<DataFrame> {
  const { readTable } = await import("../io/csv/read.ts");
  const onDevice: DeviceReader = async (file, ...rest) =>
    await (await deviceCodeFor([file]))?.readLarge(file, ...rest, options);
  return frameOfTable(await readTable(source, options, undefined, onDevice));
}

/** How to read a sheet: which one, and those options of `readCsv` that are not about spelling. */
export interface ExcelOptions<Types extends ColumnTypes = ColumnTypes, Name extends string = string>
  extends
    Omit<CsvOptions<Types, Name>, "delimiter" | "decimal" | "quote" | "encoding" | "onProgress"> {
  /** Its name, or its number from 1. By default it is the first that is not hidden. */
  readonly sheet?: string | number;
  /** Only these cells, header included: `"A5:F15"`, or `"A5:F"` for all the rows from the fifth. */
  readonly range?: string;
}

/**
 * Reads a sheet of an `.xlsx` workbook, by the rules of `readCsv`. Dates are dates, and a formula
 * gives its saved value.
 *
 * @example
 * ```ts
 * import { readExcel } from "lacuna";
 *
 * for (const path of Deno.args.filter((name) => name.endsWith(".xlsx"))) {
 *   console.log(await readExcel(path, { sheet: 1, missing: ["", "n/a"] }));
 * }
 * ```
 */
export function readExcel<
  Schema extends RowSchema,
  const Types extends ColumnTypes = ColumnTypes,
  const Name extends string = string,
>(
  source: Source,
  options: ExcelOptions<Types, Name> & { readonly schema: Schema },
): Promise<DataFrame<CsvRow<RowOfSchema<Schema>, Types, Name>>>;
/** Reads a sheet with no schema. */
export function readExcel<
  Row = AnyRow,
  const Types extends ColumnTypes = ColumnTypes,
  const Name extends string = string,
>(
  source: Source,
  options?: ExcelOptions<Types, Name>,
): Promise<DataFrame<CsvRow<NoInfer<Row>, Types, Name>>>;
export async function readExcel(source: Source, options?: ExcelOptions): Promise<DataFrame> {
  return frameOfTable(await (await import("../io/excel/read.ts")).readSheet(source, options));
}

/**
 * A query that streams one or more CSV files with the same columns, in bounded memory. This call
 * reads them once to find their types, unless `schema` or `types` gives every one. A path may be a
 * folder or a glob, and a folder such as `year=2024` gives its files a column.
 *
 * @example
 * ```ts
 * import { scanCsv } from "lacuna";
 *
 * const path = `${await Deno.makeTempDir()}/trips.csv`;
 * await Deno.writeTextFile(path, "zone,fare\nnorth,12.5\nsouth,7\nnorth,NA\n");
 * const trips = await scanCsv(path);
 * console.log(await trips.groupBy("zone").aggregate((c) => ({ fare: c.fare.sum() })).collect());
 * ```
 */
export function scanCsv<
  Schema extends RowSchema,
  const Types extends ColumnTypes = ColumnTypes,
  const Name extends string = string,
>(
  paths: string | URL | Blob | readonly (string | URL | Blob)[],
  options: CsvOptions<Types, Name> & { readonly schema: Schema },
): Promise<Query<CsvRow<RowOfSchema<Schema>, Types, Name>>>;
/** Streams CSV files with no schema. */
export function scanCsv<
  Row = AnyRow,
  const Types extends ColumnTypes = ColumnTypes,
  const Name extends string = string,
>(
  paths: string | URL | Blob | readonly (string | URL | Blob)[],
  options?: CsvOptions<Types, Name>,
): Promise<Query<CsvRow<NoInfer<Row>, Types, Name>>>;
export async function scanCsv(
  paths: string | URL | Blob | readonly (string | URL | Blob)[],
  options?: CsvOptions,
): Promise<Query> {
  const list = [paths].flat();
  for (const path of list.length === 0 ? [paths] : list) {
    if (typeof path === "string" || path instanceof URL || path instanceof Blob) continue;
    throw argumentError("scan CSV", "one or more paths, URLs or blobs", path);
  }
  const { scanFiles } = await import("../io/csv/scan.ts");
  const surveyor: Surveyor = async (survey) =>
    await (await deviceCodeFor(survey.files))?.surveyor(survey);
  const stream = await scanFiles(list, options, undefined, surveyor);
  return queryOfSource({ kind: "stream", stream }, stream.schema);
}

/**
 * How to write CSV, and how to run the query that gives the rows.
 *
 * @example
 * ```ts
 * import { fromColumns, writeCsv, type WriteCsvOptions } from "lacuna";
 *
 * const options: WriteCsvOptions = { spreadsheet: true };
 * await writeCsv(fromColumns({ note: ["=1+1"] }), `${await Deno.makeTempDir()}/a.csv`, options);
 * ```
 */
export interface WriteCsvOptions extends CollectOptions {
  /** Writes for a spreadsheet: text that would run as a formula gets a `'` before it. */
  readonly spreadsheet?: boolean;
  /** One ASCII character; by default a tab if the name ends in `.tsv`, and otherwise a comma. */
  readonly delimiter?: string;
}

/**
 * Writes a frame or a query's result as CSV, a batch at a time. It reads back, under the same
 * types, to the same values. If the write fails, an old file stays whole.
 *
 * @example
 * ```ts
 * import { fromColumns, readCsv, writeCsv } from "lacuna";
 *
 * const path = `${await Deno.makeTempDir()}/codes.csv`;
 * await writeCsv(fromColumns({ country: ["Namibia", "Atlantis"], code: ["NA", null] }), path);
 * console.log(await readCsv(path));
 *
 * await writeCsv(fromColumns({ a: [1], b: [2] }), path, { delimiter: "|" });
 * console.log(await readCsv(path, { delimiter: "|", quote: false }));
 * ```
 */
export async function writeCsv<Row>(
  frame: Frame<Row>,
  target: Target,
  options?: WriteCsvOptions,
): Promise<void> {
  const action = "write CSV", plan = planOf(frame, action);
  checkOptions(action, options, ["spreadsheet", "delimiter", ...RUN_OPTIONS]);
  const { spreadsheet = false, delimiter: given, ...run } = options ?? {};
  checkFlag(action, "spreadsheet", spreadsheet);
  await whileInUse(plan, async () => {
    const [{ checkWritable, delimiterFor, encodeCsv }, { writeWhole }, { planBatches }] =
      await Promise.all([
        import("../io/csv/write.ts"),
        import("../io/sink.ts"),
        import("./execute.ts"),
      ]);
    checkWritable(plan.schema);
    const settings = { delimiter: delimiterFor(target, given), spreadsheet, signal: run.signal };
    await writeWhole(
      target,
      encodeCsv(plan.schema, planBatches(plan, run), settings),
      { format: "Csv", signal: run.signal },
    );
  });
}
