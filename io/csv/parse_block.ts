import type { Bitmap } from "../../columns/bitmap.ts";
import type { FixedArray } from "../../columns/column_data.ts";
import type { FixedType, ScalarType } from "../../columns/types.ts";
import { Cells, Markers } from "./cells.ts";
import { readExactly } from "./read_exactly.ts";
import type { Decimal } from "./kinds.ts";
import { ValueReader } from "./read_cells.ts";
import { invalidRow, type TextBudget, type TextPart, TextReader } from "./read_texts.ts";
import type { Kernels } from "./simd/mod.ts";
import { Speller, type SpellingOptions, type Style } from "./spellings.ts";
import {
  type Dialect,
  PADDING,
  type Records,
  seal,
  type Sealed,
  splitRecords,
  unescapeQuotes,
} from "./split.ts";
import { type Survey, surveyCells } from "./survey.ts";

interface ColumnTask {
  readonly name: string;
  /** The field's place in each record. */
  readonly index: number;
  readonly declared: ScalarType | undefined;
  /** The kinds that earlier blocks held. */
  readonly kinds: number;
  /** How its values are spelt, if they may be other than plain. */
  readonly style?: Style;
  readonly missing: readonly string[];
  /** Whether the values are wanted, or only their kinds. */
  readonly keep: boolean;
  /** Whether its text is known not to repeat. */
  readonly plain: boolean;
}

/** Bytes of a file, or where a parser can read them. */
export type Extent =
  & { readonly final: boolean }
  & ({ readonly bytes: Uint8Array } | { readonly path: string; readonly size: number });

export function sizeOf(extent: Extent): number {
  return "bytes" in extent ? extent.bytes.length : extent.size;
}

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
  readonly spelling: SpellingOptions;
  /** Asks how each column could be read, in place of its kinds and values. */
  readonly survey?: boolean;
  readonly columns: readonly ColumnTask[];
  readonly budget: TextBudget;
}

/** A value, and where in the file it is. */
export interface Sighting {
  readonly offset: number;
  readonly text: string;
}

export interface ColumnPart {
  /** `undefined` if every value is missing. */
  readonly type: FixedType | "string" | undefined;
  readonly kinds: number;
  readonly validity: Bitmap | null;
  /** For text, its codes if it has any. */
  readonly values?: FixedArray;
  readonly text?: TextPart;
  /** A number whose point could group digits. */
  readonly grouping?: Sighting;
  readonly survey?: Survey;
}

/** What stopped a block: a malformed record, or a value that is not of its column's type. */
export type Fault =
  | { readonly offset: number }
  | (Sighting & { readonly column: number; readonly undecodable: boolean });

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
  #bytes: Uint8Array = new Uint8Array(0);
  #bounds: Int32Array = new Int32Array(1024);
  readonly #texts: TextReader;
  readonly #markers = new Map<string, Markers>();

  constructor(readonly id: number, readonly kernels?: Kernels) {
    this.#texts = new TextReader(kernels);
  }

  parse(task: BlockTask): Block {
    const data = this.#load(task), { from } = task;
    const { start, records } = this.#split(task, data);
    const place = { parser: this.id, start: from + start, end: from + records.end };
    unescapeQuotes(data.bytes, records);

    const speller = new Speller(task.spelling), { dialect, decimal, width } = task;
    const kernels = records.bounds === this.kernels?.bounds ? this.kernels : undefined;
    const cellsOf = ({ index, missing }: ColumnTask): Cells =>
      new Cells(data, records, index, width + 1, this.#markersOf(missing), dialect, kernels);
    let fault: Fault | undefined = records.faulty ? { offset: place.end } : undefined;
    if (task.survey && !fault) {
      const columns = task.columns.map((column): ColumnPart => {
        const survey = surveyCells(cellsOf(column), from, speller, decimal);
        return { type: undefined, kinds: 0, validity: null, survey };
      });
      return { ...place, rows: records.rows, columns };
    }
    const columns = task.columns.map((column, i): ColumnPart => {
      const cells = cellsOf(column), { declared, style } = column;
      const reader = style === undefined
        ? new ValueReader(cells, decimal, declared, column.kinds)
        : new ValueReader(cells, speller.markOf(style), declared, column.kinds, { speller, style });
      let row = readWidening(reader, column.keep), text: TextPart | undefined;
      const { type, kinds, groupingRow } = reader;
      if (column.keep && type === "string") {
        text = this.#texts.read(column.name, cells, column.plain, task.budget);
        row = invalidRow(cells, text.texts);
      }
      if (row !== undefined && !(fault && fault.offset < from + cells.startOf(row))) {
        fault = { ...sight(cells, row, from), column: i, undecodable: text !== undefined };
      }
      const grouping = groupingRow === undefined ? undefined : sight(cells, groupingRow, from);
      if (!column.keep) return { type, kinds, grouping, validity: null };
      const validity = cells.takeValidity();
      return { type, kinds, grouping, validity, text, values: text ? text.codes : reader.values };
    });
    if (fault === undefined) return { ...place, rows: records.rows, columns };
    this.#texts.forgetAll();
    return { ...place, rows: 0, columns: [], fault };
  }

  /** Where each of the block's records begins. */
  recordStarts(task: SplitTask): number[] {
    const { rows, bounds } = this.#split(task, this.#load(task)).records;
    return Array.from({ length: rows }, (_, row) => task.from + bounds[row * (task.width + 1)] + 1);
  }

  #load({ extent, from, dialect }: SplitTask): Sealed {
    const size = sizeOf(extent);
    let bytes = this.kernels?.bytes ?? this.#bytes;
    if (bytes.length < size + PADDING) {
      if (this.#bytes.length < size + PADDING) this.#bytes = new Uint8Array(size + PADDING);
      bytes = this.#bytes;
    }
    if ("bytes" in extent) bytes.set(extent.bytes);
    else readExactly(extent.path, from, bytes.subarray(0, size));
    return seal(bytes, size, extent.final, dialect.newline);
  }

  /** A guessed start is a line's. Inside quoted text it soon meets a fault, and moves a line on. */
  #split(task: SplitTask, data: Sealed): { start: number; records: Records } {
    const { dialect, width, exact } = task, limit = Math.min(task.limit - task.from, data.size);
    const kernels = data.bytes === this.kernels?.bytes ? this.kernels : undefined;
    for (let start = 0, guess = 1;; guess++) {
      if (!exact) start = data.bytes.indexOf(dialect.newline, start) + 1;
      const records = splitRecords(
        data,
        start,
        limit,
        dialect,
        width,
        kernels?.bounds ?? this.#bounds,
        kernels,
      );
      if (kernels === undefined) this.#bounds = records.bounds;
      const decided = exact || !records.faulty || records.rows > TELLING_ROWS;
      if (decided || guess === GUESSES) return { start, records };
    }
  }

  #markersOf(missing: readonly string[]): Markers {
    const key = JSON.stringify(missing);
    if (!this.#markers.has(key)) this.#markers.set(key, new Markers(missing));
    return this.#markers.get(key)!;
  }
}

/** Starts again under a wider type until one fits. Returns a row that breaks a declared type. */
function readWidening(reader: ValueReader, keep: boolean): number | undefined {
  for (let type = reader.type; type !== "string"; type = reader.type) {
    const row = reader.read(type, keep);
    if (row === undefined || reader.declared !== undefined) return row;
    reader.cells.takeValidity();
  }
}

function sight(cells: Cells, row: number, from: number): Sighting {
  return { offset: from + cells.startOf(row), text: cells.textAt(row) };
}
