import { suitsDictionary } from "../../columns/text/encodings.ts";
import { textCount, type Texts } from "../../columns/text/texts.ts";
import { copyBytes, isUtf8, viewOf } from "../../columns/text/utf8.ts";
import { BARE_MARKER, type Cells } from "./cells.ts";
import type { Kernels } from "./simd/mod.ts";
import { SPACE } from "./split.ts";
import { queue, QUEUE_LENGTH, TextTable } from "./text_table.ts";

/** One column of a block as text. */
export interface TextPart {
  /** With `codes`, the texts that are new to this parser; without, the text of each row. */
  readonly texts: Texts;
  readonly codes?: Int32Array;
  /** The code of the first of `texts`. At 0, the parser has forgotten its earlier codes. */
  readonly first: number;
}

/** What decides between a dictionary and plain text. */
export interface TextBudget {
  /** About how many rows one dictionary would serve. */
  readonly rows: number;
  /** How many bytes of text may keep the codes that a parser gave them in earlier blocks. */
  readonly bytes: number;
}

/** The codes that a parser has given one column. */
interface Coded {
  readonly table: TextTable;
  /** Where kernels keep the codes of short fields, for as long as that helps. */
  cache?: number;
}

/** Reads a parser's text columns, and keeps their codes from one block to the next. */
export class TextReader {
  /** By name, since a column may have another place in the next file. */
  readonly #columns = new Map<string, Coded>();
  #bytes = 0;

  constructor(readonly kernels?: Kernels) {}

  /** With `plain`, the column is already known not to repeat. */
  read(name: string, cells: Cells, plain: boolean, budget: TextBudget): TextPart {
    if (!plain) {
      const coded = this.#columns.get(name) ??
        { table: new TextTable(), cache: this.kernels?.takeCache() };
      const { table } = coded, before = table.byteLength, first = table.taken;
      const codes = readCodes(cells, coded, budget.rows);
      this.#columns.set(name, coded);
      this.#bytes += table.byteLength - before;
      const part = codes && { codes, first, texts: table.takeTexts() };
      if (this.#bytes > budget.bytes) this.#forget(name);
      if (part !== undefined) return part;
    }
    this.#forget(name);
    return { texts: readPlain(cells), first: 0 };
  }

  /** To be called if a part is not handed on, since later codes would then stand for nothing. */
  forgetAll(): void {
    for (const name of this.#columns.keys()) this.#forget(name);
  }

  #forget(name: string): void {
    const coded = this.#columns.get(name);
    if (coded === undefined) return;
    this.#columns.delete(name);
    this.#bytes -= coded.table.byteLength;
    coded.table.release();
    if (coded.cache !== undefined) this.kernels!.freeCache(coded.cache);
  }
}

/** The code of each row's text, or `undefined` as soon as too few of them repeat. */
function readCodes(cells: Cells, coded: Coded, total: number): Int32Array | undefined {
  const { rows } = cells.records, { kernels } = cells, { table } = coded;
  const codes = new Int32Array(rows);
  for (let row = 0, count; row < rows; row += count) {
    if (kernels && coded.cache !== undefined) {
      count = Math.min(kernels.chunkRows, rows - row);
      if (2 * readCached(cells, coded, row, count, codes) > count) {
        kernels.freeCache(coded.cache);
        coded.cache = undefined;
      }
    } else {
      count = Math.min(QUEUE_LENGTH, rows - row);
      table.encode(cells.data.view, queueTexts(cells, row, row + count), codes);
    }
    if (!suitsDictionary(table.count, table.seen, Math.max(total, table.seen))) return undefined;
  }
  return codes;
}

/** Gives codes to `count` rows from `from`, and returns how many the cache had no room for. */
function readCached(
  cells: Cells,
  { table, cache }: Coded,
  from: number,
  count: number,
  codes: Int32Array,
): number {
  const kernels = cells.kernels!, left = kernels.codes(cells, from, count, codes, cache!);
  let refused = 0;
  table.seen += count - left.length;
  for (let i = 0; i < left.length;) {
    let queued = 0;
    for (; i < left.length && queued < QUEUE_LENGTH; i++) {
      codes[from + left[i]] = 0;
      queued = queueTexts(cells, from + left[i], from + left[i] + 1, queued);
    }
    table.encode(cells.data.view, queued, codes);
    while (queued > 0) {
      const row = queue[3 * --queued + 2];
      if (!kernels.remember(row - from, codes[row])) refused++;
    }
  }
  return refused;
}

function readPlain(cells: Cells): Texts {
  const { rows, bounds } = cells.records, { stride, index } = cells, source = cells.data.view;
  let size = 0;
  for (let at = index; at < rows * stride; at += stride) size += bounds[at + 1] - bounds[at] - 1;
  const bytes = new Uint8Array(size), target = viewOf(bytes), offsets = new Int32Array(rows + 1);
  for (let row = 0, end = 0; row < rows;) {
    const last = Math.min(row + QUEUE_LENGTH, rows), count = queueTexts(cells, row, last);
    for (let i = 0; i < count; i++) {
      while (row < queue[3 * i + 2]) offsets[++row] = end;
      const length = queue[3 * i + 1] - queue[3 * i];
      copyBytes(source, queue[3 * i], length, target, end);
      end += length;
    }
    while (row < last) offsets[++row] = end;
  }
  return { bytes, offsets, distinct: false };
}

/** Queues the present rows after `count` others, and returns how many there are then. */
function queueTexts(cells: Cells, from: number, to: number, count = 0): number {
  const { bytes } = cells.data, { bounds } = cells.records;
  const { stride } = cells, { leads } = cells.markers;
  for (let row = from, at = from * stride + cells.index; row < to; row++, at += stride) {
    let start = bounds[at] + 1, end = bounds[at + 1];
    if (start === end || leads[bytes[start]] === 1 || bytes[end - 1] === SPACE) {
      if (cells.narrow(start, end) === BARE_MARKER) {
        cells.setMissing(row);
        continue;
      }
      ({ start, end } = cells);
    }
    queue[3 * count] = start;
    queue[3 * count + 1] = end;
    queue[3 * count++ + 2] = row;
  }
  return count;
}

/** The first row whose bytes are not UTF-8, if any of `texts` is not. */
export function invalidRow(cells: Cells, texts: Texts): number | undefined {
  if (textCount(texts) === 0 || isUtf8(texts)) return undefined;
  for (let row = 0;; row++) {
    cells.narrowTo(row);
    const offsets = Int32Array.of(cells.start, cells.end);
    if (!isUtf8({ bytes: cells.data.bytes, offsets })) return row;
  }
}
