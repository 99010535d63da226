import { suitsDictionary } from "../../columns/text/encodings.ts";
import { textCount, type Texts } from "../../columns/text/texts.ts";
import { copyBytes, viewOf } from "../../columns/text/utf8.ts";
import { isUtf8 } from "../../columns/text/validate.ts";
import { BARE_MARKER, type Cells } from "./cells.ts";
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

/** Reads a parser's text columns, and keeps their codes from one block to the next. */
export class TextReader {
  /** By name, since a column may have another place in the next file. */
  readonly #tables = new Map<string, TextTable>();
  #bytes = 0;

  /** With `plain`, the column is already known not to repeat. */
  read(name: string, cells: Cells, plain: boolean, budget: TextBudget): TextPart {
    if (!plain) {
      const table = this.#tables.get(name) ?? new TextTable(), before = table.byteLength;
      const codes = readCodes(cells, table, budget.rows), first = table.taken;
      this.#tables.set(name, table);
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
    for (const name of this.#tables.keys()) this.#forget(name);
  }

  #forget(name: string): void {
    const table = this.#tables.get(name);
    this.#tables.delete(name);
    this.#bytes -= table?.byteLength ?? 0;
    table?.release();
  }
}

/** The code of each row's text, or `undefined` as soon as too few of them repeat. */
function readCodes(cells: Cells, table: TextTable, total: number): Int32Array | undefined {
  const { rows } = cells.records, codes = new Int32Array(rows);
  for (let row = 0; row < rows; row += QUEUE_LENGTH) {
    const count = queueTexts(cells, row, Math.min(row + QUEUE_LENGTH, rows));
    table.encode(cells.data.view, count, codes);
    if (!suitsDictionary(table.count, table.seen, Math.max(total, table.seen))) return undefined;
  }
  return codes;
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

function queueTexts(cells: Cells, from: number, to: number): number {
  const { bytes } = cells.data, { bounds } = cells.records;
  const { stride } = cells, { leads } = cells.markers;
  let count = 0;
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
