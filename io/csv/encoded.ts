/** CSV files as a device takes them. It hands back to the host any stretch that it cannot read. */

import type { ColumnData, Table } from "../../columns/column_data.ts";
import { type DataType, formatType, isNumber } from "../../columns/types.ts";
import type { Encoded, Progress, RunOptions } from "../../plan/engine.ts";
import type { Schema } from "../../plan/plan.ts";
import type { CsvFile } from "./layout.ts";
import type { Selected } from "./selection.ts";
import type { Settings } from "./settings.ts";
import { SPACE } from "./split.ts";

/** The records of a file that begin in `[from, limit)`. One begins at `from`. */
export interface Stretch {
  readonly file: CsvFile;
  readonly from: number;
  readonly limit: number;
}

/** Asks for the number of rows, and that the kinds of every value be added to `columns`. */
export interface CsvSurvey extends RunOptions {
  readonly files: readonly CsvFile[];
  readonly columns: readonly Selected[];
  /** The most columns that a later query can read. */
  readonly width: number;
  readonly onProgress?: (progress: Progress) => void;
  onHost(stretch: Stretch): AsyncIterable<{ readonly rows: number; readonly end: number }>;
}

/** Makes a survey on a device, or gives `undefined` if the host should. */
export type Surveyor = (survey: CsvSurvey) => Promise<number | undefined>;

export interface EncodedCsv extends Encoded {
  readonly format: "csv";
  readonly files: readonly CsvFile[];
  readonly schema: Schema;
  /** Those of the schema's columns that are in the files, each with its type. */
  readonly columns: readonly Selected[];
  /** Any other column, which a file's folder gives. */
  folderColumn(name: string, file: CsvFile, rows: number): ColumnData;
  /** Says that a device has begun, so that no worker need wait for this query. */
  begin(): void;
  onHost(stretch: Stretch): AsyncIterable<{ readonly table: Table; readonly end: number }>;
}

/** Each column takes a dispatch, and each cell a look at every missing mark. */
const MOST_COLUMNS = 1000, MOST_MARK_UNITS = 500;
const OTHER_TYPES: readonly DataType[] = ["bool", "date", "timestamp", "string"];
/** A file takes a few round trips to the device, which only so many bytes repay. */
const FEW_FILES = 16, LEAST_FILE_BYTES = 2 * 2 ** 20;

/** Why a device cannot read `columns` of `files`, as a clause; `undefined` if it can. */
export function hostReason(
  files: readonly CsvFile[],
  columns: readonly Selected[],
  { spreadsheet, dateFormat, quote }: Settings,
): string | undefined {
  if (files.some(({ input }) => input.path === undefined)) {
    return "it is not a plain local file in UTF-8";
  }
  const bytes = files.reduce((sum, { input }) => sum + input.storedSize, 0);
  if (files.length > FEW_FILES && bytes < files.length * LEAST_FILE_BYTES) {
    return "its files are many and small";
  }
  if (spreadsheet || dateFormat !== undefined || columns.some(({ style }) => style !== undefined)) {
    return "its values are spelt as in a spreadsheet";
  }
  if (!quote) return "its quotes are ordinary text";
  if (files.some(({ dialect }) => dialect.delimiter === SPACE)) return "its delimiter is a space";
  if (columns.length > MOST_COLUMNS) return `over ${MOST_COLUMNS} of its columns are read`;
  const marks = [...new Set(columns.map(({ missing }) => missing))].map((texts) => texts.join());
  if (marks.some((text) => text.includes('"') || text.length > MOST_MARK_UNITS)) {
    return "its missing marks are long, or hold quotes";
  }
  const other = columns.find(({ type }) => type && !isNumber(type) && !OTHER_TYPES.includes(type));
  if (other !== undefined) return `it has a column of ${formatType(other.type!)}`;
  // No survey has looked for points that could group digits in those columns.
  const givenNumber = columns.some(({ type }) => type && isNumber(type));
  if (givenNumber && files.some(({ decimal }) => decimal === "either")) {
    return "types names a number, and the decimal mark is not given";
  }
}
