/** A sheet is spelled as CSV, a line for each row, so that the CSV reader's rules apply to it. */

import type { Table } from "../../columns/column_data.ts";
import { quote } from "../../columns/show_value.ts";
import { argumentError, checkOptions, checkText } from "../../plan/typing/arguments.ts";
import { layoutOf } from "../csv/layout.ts";
import { readFile } from "../csv/read.ts";
import { type Settings, settingsOf } from "../csv/settings.ts";
import { DAY_ZERO } from "../csv/spellings.ts";
import { labelOf, readBytes, type Source } from "../source.ts";
import { type Cell, columnOf, type Kind, readRows } from "./sheet.ts";
import { workbookOf } from "./workbook.ts";
import { Archive, MAX_UNPACKED_BYTES } from "./zip.ts";

const ACTION = "read Excel";
const OPTIONS = [
  "sheet",
  "range",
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

const MOST_TITLE_ROWS = 20;

/** The rows that hold anything, as fields of CSV. */
class Grid {
  readonly rows: { number: number; columns: Uint16Array; fields: string[] }[] = [];
  /** For each column that holds anything, the last row with each kind of cell. */
  readonly kinds = new Map<number, Map<Kind, number>>();
  /** The row of text that heads the table, if those above it can be a title. */
  header: number | undefined;
  /** The last row, if it is of text and the first to have more than two cells. */
  #wideText: number | undefined;
  #widest = 0;
  #characters = 0;

  constructor(readonly label: string) {}

  add(number: number, cells: readonly Cell[]): void {
    if (this.rows.length <= MOST_TITLE_ROWS || this.#widest < 2) this.#seekHeader(number, cells);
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

  /** A title has rows of one cell. It may have labelled values too, if the header is clearly one. */
  #seekHeader(number: number, cells: readonly Cell[]): void {
    const isText = cells.every(({ kind }) => kind === "string");
    if (this.#wideText !== undefined && !isText) this.header = this.#wideText;
    this.#wideText = isText && this.#widest === 2 && cells.length >= 4 ? number : undefined;
    if (this.#widest < 2 && cells.length > 1 && isText) {
      if (this.rows.every(({ columns }) => columns[0] <= cells[0].column)) this.header = number;
    }
    this.#widest = Math.max(this.#widest, cells.length);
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

/** Rows from 1 and columns from 0, with both ends. */
function areaOf(
  range: unknown,
  { skip }: Settings,
): Record<"top" | "bottom" | "left" | "right", number> {
  const text = checkText(ACTION, "range", range).replaceAll("$", "");
  const [, from, top, to, bottom] =
    /^([A-Z]{1,3})([1-9]\d*)?:([A-Z]{1,3})([1-9]\d*)?$/i.exec(text) ?? [];
  const area = from && {
    top: Number(top ?? 1),
    bottom: Number(bottom ?? Infinity),
    left: columnOf(from),
    right: columnOf(to),
  };
  if (!area || area.top > area.bottom || area.left > area.right) {
    throw argumentError(ACTION, 'range from its top left cell, as in "A5:F15" or "A5:F"', range);
  }
  if (skip === undefined) return area;
  throw new TypeError(`Cannot ${ACTION}: range says where to start, so leave out skip`);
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
  const { sheet, range, ...others } = checkOptions(ACTION, options, OPTIONS),
    given = settingsFor(others);
  if (sheet !== undefined && typeof sheet !== "string" && typeof sheet !== "number") {
    throw argumentError(ACTION, "sheet as a name, or a number from 1", sheet);
  }
  const area = range === undefined ? undefined : areaOf(range, given);
  const skip = area ? area.top - 1 : given.skip;
  const archive = new Archive(labelOf(source), await readBytes(source, given.signal), given.signal);
  const workbook = await workbookOf(archive, sheet);
  const label = `sheet ${quote(workbook.sheet)} of ${archive.label}`, grid = new Grid(label);
  const unsaved = await readRows(archive, workbook, (row, all) => {
    if (row <= (skip ?? 0) || area && row > area.bottom) return;
    const cells = area
      ? all.filter(({ column }) => column >= area.left && column <= area.right)
      : all;
    if (cells.length > 0) grid.add(row, cells);
  });

  const { header, rows } = grid,
    isTitled = given.header === true && skip === undefined &&
      header !== undefined && header > rows[0].number && header < rows.at(-1)!.number;
  if (isTitled) rows.splice(0, rows.findIndex(({ number }) => number === header));
  const filled = new Set<number>();
  for (const { columns } of rows) for (const column of columns) filled.add(column);
  const used = [...filled].sort((a, b) => a - b), { bytes, starts } = grid.spell(used);
  const decides = isTitled || skip !== undefined || used.length === 1;
  const settings = { ...given, skip: decides && rows.length > 0 ? rows[0].number - 1 : undefined };
  const size = { size: bytes.length, storedSize: bytes.length, path: undefined };
  const rowAt = (offset: number): number =>
    rows[starts.findLastIndex((start) => start <= offset)]?.number ?? 1;
  const file = await layoutOf(
    { label, encoding: "utf-8", source: bytes, ...size, rowAt },
    settings,
  );

  // CSV cannot say that a whole column is text, times of day or durations. A sheet does.
  const first = rows[starts.findIndex((start) => start >= file.start)]?.number ?? Infinity;
  const types = new Map(given.types), stated = new Set<string>();
  const converts = given.spreadsheet || given.dateFormat !== undefined;
  file.names.forEach((name, i) => {
    const kinds = [...grid.kinds.get(used[i]) ?? []].filter(([, row]) => row >= first)
      .map(([kind]) => kind).sort().join();
    const kind = kinds === "date,timestamp" ? "timestamp" : kinds;
    // Nor are dates row names, as they would be there under no name.
    const isStated = kind === "time" || kind === "duration" || kind === "string" && !converts ||
      (kind === "date" || kind === "timestamp") && name === "rownames";
    const isRead = given.schema === undefined && (given.columns?.includes(name) ?? true);
    if (!isStated || !isRead || types.has(name)) return;
    types.set(name, kind);
    stated.add(name);
  });
  const dayZero = workbook.from1904 ? DAY_ZERO.from1904 : DAY_ZERO.from1900;
  const spelling = { ...file.spelling, dayZero };
  const table = await readFile({ ...file, spelling, stated }, { ...settings, types });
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
