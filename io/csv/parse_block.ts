import type { Bitmap } from "../../columns/bitmap.ts";
import type { FixedArray } from "../../columns/column_data.ts";
import type { ScalarType } from "../../columns/types.ts";
import { Cells, Markers } from "./cells.ts";
import type { Decimal } from "./kinds.ts";
import { readTexts, ValueReader } from "./read_cells.ts";
import {
  type Dialect,
  PADDING,
  type Records,
  seal,
  type Sealed,
  splitRecords,
  unescapeQuotes,
} from "./split.ts";
import { TextTable } from "./text_table.ts";

interface ColumnTask {
  /** The field's place in each record. */
  readonly index: number;
  readonly declared: ScalarType | undefined;
  /** The kinds that earlier blocks held. */
  readonly kinds: number;
  readonly missing: readonly string[];
  /** Whether the values are wanted, or only their kinds. */
  readonly keep: boolean;
}

/** Bytes of a file, or where a parser can read them. */
export type Extent =
  & { readonly final: boolean }
  & ({ readonly bytes: Uint8Array } | { readonly path: string; readonly size: number });

/** Asks for the records that begin in `[from, limit)` and end within `extent`. */
interface SplitTask {
  readonly extent: Extent;
  readonly from: number;
  readonly limit: number;
  /** Whether a record is known to begin at `from`. If not, the parser guesses at a later start. */
  readonly exact: boolean;
  readonly dialect: Dialect;
  readonly width: number;
}

export interface BlockTask extends SplitTask {
  readonly decimal: Decimal;
  readonly columns: readonly ColumnTask[];
  /** How many bytes of text may keep the codes that this parser gave them in earlier blocks. */
  readonly remember: number;
}

/** A value, and where in the file it is. */
export interface Sighting {
  readonly offset: number;
  readonly text: string;
}

export interface ColumnPart {
  /** `undefined` if every value is missing. */
  readonly type: ScalarType | undefined;
  readonly kinds: number;
  readonly validity: Bitmap | null;
  readonly values?: FixedArray;
  /** The codes from `first` up to `count` are new, and `entries` holds their text. */
  readonly texts?: { readonly first: number; readonly count: number; readonly entries: Int32Array };
  /** A number whose point could group digits. */
  readonly grouping?: Sighting;
}

/** What stopped a block: a malformed record, or a value that is not of its column's type. */
export type Fault = { readonly offset: number } | (Sighting & { readonly column: number });

export interface Block {
  readonly parser: number;
  readonly start: number;
  readonly end: number;
  readonly rows: number;
  readonly columns: readonly ColumnPart[];
  readonly fault?: Fault;
}

const GUESSES = 200, TELLING_ROWS = 4;

/** Parses blocks one after another, in buffers that it keeps. */
export class BlockParser {
  #bytes = new Uint8Array(0);
  #bounds: Int32Array = new Int32Array(1024);
  readonly #tables = new Map<number, TextTable>();
  #tableBytes = 0;
  readonly #markers = new Map<string, Markers>();

  constructor(readonly id: number) {}

  parse(task: BlockTask): Block {
    const data = this.#load(task), { from } = task;
    const { start, records } = this.#split(task, data);
    const place = { parser: this.id, start: from + start, end: from + records.end };
    const failed = (fault: Fault): Block => ({ ...place, rows: 0, columns: [], fault });
    unescapeQuotes(data.bytes, records);

    const readers: ValueReader[] = [];
    let fault: Fault | undefined = records.faulty ? { offset: place.end } : undefined;
    for (const [i, column] of task.columns.entries()) {
      const markers = this.#markersOf(column.missing), { trim } = task.dialect;
      const cells = new Cells(data, records, column.index, task.width + 1, markers, trim);
      const reader = new ValueReader(cells, task.decimal, column.declared, column.kinds);
      readers.push(reader);
      const row = readWidening(reader);
      if (row !== undefined && !(fault && fault.offset < from + cells.startOf(row))) {
        fault = { ...sight(cells, row, from), column: i };
      }
    }
    if (fault) return failed(fault);
    const columns = readers.map((reader, i) => this.#partOf(reader, task, task.columns[i].keep));
    return { ...place, rows: records.rows, columns };
  }

  /** Where each of the block's records begins. */
  recordStarts(task: SplitTask): number[] {
    const { rows, bounds } = this.#split(task, this.#load(task)).records;
    return Array.from({ length: rows }, (_, row) => task.from + bounds[row * (task.width + 1)] + 1);
  }

  #load({ extent, from, dialect }: SplitTask): Sealed {
    const size = "bytes" in extent ? extent.bytes.length : extent.size;
    if (this.#bytes.length < size + PADDING) this.#bytes = new Uint8Array(size + PADDING);
    if ("bytes" in extent) this.#bytes.set(extent.bytes);
    else readExactly(extent.path, from, this.#bytes.subarray(0, size));
    return seal(this.#bytes, size, extent.final, dialect.newline);
  }

  /** A guessed start is a line's. Inside quoted text it soon meets a fault, and moves a line on. */
  #split(task: SplitTask, data: Sealed): { start: number; records: Records } {
    const { dialect, width, exact } = task, limit = Math.min(task.limit - task.from, data.size);
    for (let start = 0, guess = 1;; guess++) {
      if (!exact) start = data.bytes.indexOf(dialect.newline, start) + 1;
      const records = splitRecords(data, start, limit, dialect, width, this.#bounds);
      this.#bounds = records.bounds;
      const settled = exact || !records.faulty || records.rows > TELLING_ROWS;
      if (settled || guess === GUESSES) return { start, records };
    }
  }

  #markersOf(missing: readonly string[]): Markers {
    const key = JSON.stringify(missing);
    if (!this.#markers.has(key)) this.#markers.set(key, new Markers(missing));
    return this.#markers.get(key)!;
  }

  #partOf(reader: ValueReader, { from, remember }: BlockTask, keep: boolean): ColumnPart {
    const { cells, type, kinds, groupingRow } = reader;
    const grouping = groupingRow === undefined ? undefined : sight(cells, groupingRow, from);
    if (!keep) return { type, kinds, grouping, validity: null };
    if (type !== "string") {
      return { type, kinds, grouping, validity: cells.takeValidity(), values: reader.values };
    }
    const table = this.#tables.get(cells.index) ?? new TextTable(), first = table.count;
    const before = table.byteLength, values = readTexts(cells, table);
    const texts = { first, count: table.count, entries: table.takeEntries() };
    this.#tables.set(cells.index, table);
    this.#tableBytes += table.byteLength - before;
    if (this.#tableBytes > remember) {
      this.#tables.delete(cells.index);
      this.#tableBytes -= table.byteLength;
      table.release();
    }
    return { type, kinds, validity: cells.takeValidity(), values, texts };
  }
}

/** Starts again under a wider type until one fits. Returns a row that breaks a declared type. */
function readWidening(reader: ValueReader): number | undefined {
  for (let type = reader.type; type !== "string"; type = reader.type) {
    const row = reader.read(type);
    if (row === undefined || reader.declared !== undefined) return row;
    reader.cells.takeValidity();
  }
}

function sight(cells: Cells, row: number, from: number): Sighting {
  return { offset: from + cells.startOf(row), text: cells.textAt(row) };
}

function readExactly(path: string, offset: number, into: Uint8Array): void {
  using file = Deno.openSync(path.startsWith("file://") ? new URL(path) : path);
  file.seekSync(offset, Deno.SeekMode.Start);
  for (let at = 0; at < into.length;) {
    const count = file.readSync(into.subarray(at));
    if (count === null) throw new Error(`Cannot read ${path}: it shrank while it was being read`);
    at += count;
  }
}
