/** A sheet is spelled as CSV, a line for each row, so that the CSV reader's rules apply to it. */

import type { Table } from "../../columns/column_data.ts";
import { quote } from "../../columns/show_value.ts";
import { argumentError, checkOptions } from "../../plan/typing/arguments.ts";
import { layoutOf } from "../csv/layout.ts";
import { readFile } from "../csv/read.ts";
import { type Settings, settingsOf } from "../csv/settings.ts";
import { labelOf, readBytes, type Source } from "../source.ts";
import { type Cell, type Kind, readRows } from "./sheet.ts";
import { workbookOf } from "./workbook.ts";
import { Archive, MAX_UNPACKED_BYTES } from "./zip.ts";

const ACTION = "read Excel";
const OPTIONS = [
  "sheet",
  "schema",
  "types",
  "columns",
  "missing",
  "header",
  "skip",
  "trim",
  "spreadsheet",
  "dateFormat",
  "onWarning",
  "signal",
] as const;

/** The rows that hold anything, as fields of CSV. */
class Grid {
  readonly rows: { number: number; columns: Uint16Array; fields: string[] }[] = [];
  /** For each column that holds anything, the last row with each kind of cell. */
  readonly kinds = new Map<number, Map<Kind, number>>();
  /** The first row of several cells, if it is all text and so makes those above it a title. */
  header: number | undefined;
  #hasBegun = false;
  #characters = 0;

  constructor(readonly label: string) {}

  add(number: number, cells: readonly Cell[]): void {
    if (!this.#hasBegun && cells.length > 1) {
      this.#hasBegun = true;
      const isAbove = this.rows.every(({ columns }) => columns[0] <= cells[0].column);
      if (isAbove && cells.every(({ kind }) => kind === "string")) this.header = number;
    }
    const fields = cells.map(({ column, text, kind }) => {
      if (!this.kinds.has(column)) this.kinds.set(column, new Map());
      if (kind === undefined) return "";
      this.kinds.get(column)!.set(kind, number);
      this.#characters += text.length;
      return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
    });
    this.rows.push({ number, columns: Uint16Array.from(cells, ({ column }) => column), fields });
    // A long text that many cells share, or cells far apart, take little room in the file.
    if (this.#characters + this.rows.length * this.kinds.size <= MAX_UNPACKED_BYTES / 2) return;
    throw new RangeError(
      `Cannot read ${this.label}: by row ${number} its cells unpack to more than the limit of 1 GiB`,
    );
  }

  /** The text of the columns `used`, and where each row's line starts in it. */
  spell(used: readonly number[]): { bytes: Uint8Array; starts: number[] } {
    const places = new Map(used.map((column, i) => [column, i])), encoder = new TextEncoder();
    const lines: Uint8Array<ArrayBuffer>[] = [], starts: number[] = [];
    let size = 0, last = 0;
    for (const { number, columns, fields } of this.rows) {
      const line = new Array<string>(used.length).fill("");
      columns.forEach((column, i) => line[places.get(column)!] = fields[i]);
      const blank = number - last - 1;
      lines.push(encoder.encode(`${"\n".repeat(blank)}${line.join()}\n`));
      starts.push(size + blank);
      size += lines.at(-1)!.length;
      last = number;
    }
    const bytes = new Uint8Array(size);
    lines.reduce((at, line) => (bytes.set(line, at), at + line.length), 0);
    return { bytes, starts };
  }
}

function settingsFor(options: object): Settings {
  try {
    return { ...settingsOf(options), delimiter: ",", decimal: "." };
  } catch (error) {
    (error as Error).message = (error as Error).message.replace("read CSV", ACTION);
    throw error;
  }
}

export async function readSheet(source: Source, options?: unknown): Promise<Table> {
  const { sheet, ...others } = checkOptions(ACTION, options, OPTIONS), given = settingsFor(others);
  if (sheet !== undefined && typeof sheet !== "string" && typeof sheet !== "number") {
    throw argumentError(ACTION, "sheet as a name, or a number from 1", sheet);
  }
  const archive = new Archive(labelOf(source), await readBytes(source, given.signal), given.signal);
  const workbook = await workbookOf(archive, sheet);
  const label = `sheet ${quote(workbook.sheet)} of ${archive.label}`, grid = new Grid(label);
  const unsaved = await readRows(archive, workbook, (row, cells) => {
    if (row > (given.skip ?? 0)) grid.add(row, cells);
  });

  const { header, rows } = grid,
    isTitled = given.header === true && given.skip === undefined &&
      header !== undefined && header > rows[0].number && header < rows.at(-1)!.number;
  if (isTitled) rows.splice(0, rows.findIndex(({ number }) => number === header));
  const filled = new Set<number>();
  for (const { columns } of rows) for (const column of columns) filled.add(column);
  const used = [...filled].sort((a, b) => a - b), { bytes, starts } = grid.spell(used);
  const decides = isTitled || given.skip !== undefined || used.length === 1;
  const settings = { ...given, skip: decides && rows.length > 0 ? rows[0].number - 1 : undefined };
  const size = { size: bytes.length, storedSize: bytes.length, path: undefined };
  const file = await layoutOf({ label, encoding: "utf-8", source: bytes, ...size }, settings);

  // CSV cannot say that a whole column is text, times of day or durations. A sheet does.
  const first = rows[starts.findIndex((start) => start >= file.start)]?.number ?? Infinity;
  const types = new Map(given.types),
    converts = given.spreadsheet || given.dateFormat !== undefined;
  file.names.forEach((name, i) => {
    const [[kind] = [], other] = [...grid.kinds.get(used[i]) ?? []].filter(([, row]) =>
      row >= first
    );
    const isStated = kind === "time" || kind === "duration" || kind === "string" && !converts;
    const isRead = given.schema === undefined && (given.columns?.includes(name) ?? true);
    if (isStated && !other && isRead && !types.has(name)) types.set(name, kind);
  });
  const table = await readFile(file, { ...settings, types });
  if (unsaved !== undefined) {
    given.onWarning(
      `In ${label}:\n  The formula at ${
        quote(unsaved)
      } has no saved value, so it and any like it ` +
        "are missing. Open the workbook in a spreadsheet, and save it again",
    );
  }
  return table;
}
