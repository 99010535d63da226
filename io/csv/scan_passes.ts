import type { ColumnData, FixedArray, Table } from "../../columns/column_data.ts";
import { textColumn } from "../../columns/text/encodings.ts";
import { blocksOf, type Pass, type PlacedBlock } from "./blocks.ts";
import type { CsvFile } from "./layout.ts";
import type { ColumnPart } from "./parse_block.ts";
import {
  type Division,
  divisionOf,
  estimatedRowsOf,
  type Parsers,
  recode,
  startParsers,
} from "./parsers.ts";
import type { Selected } from "./selection.ts";
import { TextMerger } from "./text_merger.ts";

type Watch = Pick<Pass, "signal" | "onProgress">;

/** How long the workers that found the types wait, compiled and warm, for the first query. */
const LINGER_MS = 500;
/** The text that one parser remembers, and the text that the dictionaries of a pass hold. */
const REMEMBERED_BYTES = 6 * 2 ** 20, DICTIONARY_BYTES = 16 * 2 ** 20;
/** Since memory is bounded, a dictionary serves about so many rows however long the files are. */
const DICTIONARY_ROWS = 2 ** 21;

/** The passes of a scan through its files. `division` is for tests. */
export class ScanPasses {
  #spare: { parsers: Parsers; timer: ReturnType<typeof setTimeout> } | undefined;

  constructor(readonly division?: Division) {}

  /** Adds to the `kinds` of `columns`, and returns the number of rows. */
  async findKinds(
    files: readonly CsvFile[],
    columns: readonly Selected[],
    watch: Watch,
  ): Promise<number> {
    for (const column of columns) column.keep = false;
    let count = 0;
    for await (const { rows } of this.#blocks(files, columns, watch)) count += rows;
    return count;
  }

  /** Each block, and its values under the types that `columns` have. */
  async *tables(
    files: readonly CsvFile[],
    columns: readonly Selected[],
    watch: Watch,
  ): AsyncGenerator<[PlacedBlock, Table]> {
    const mergers = columns.map(() => new TextMerger(false, DICTIONARY_BYTES / columns.length));
    for await (const block of this.#blocks(files, columns, watch, mergers)) {
      const named = block.columns.map((part, i) =>
        [columns[i].name, columnOf(part, mergers[i])] as const
      );
      yield [block, { rowCount: block.rows, columns: new Map(named) }];
    }
  }

  async *#blocks(
    files: readonly CsvFile[],
    columns: readonly Selected[],
    { signal, onProgress }: Watch,
    mergers?: readonly TextMerger[],
  ): AsyncGenerator<PlacedBlock> {
    signal?.throwIfAborted();
    const { blockBytes, workers } = this.division ?? divisionOf(files, columns.length);
    const spare = this.#spare;
    this.#spare = undefined;
    clearTimeout(spare?.timer);
    const parsers = spare?.parsers ?? await startParsers(workers);
    const parse: Pass["parse"] = async (task) => {
      const block = await parsers.parse(task);
      block.columns.forEach((part, i) => mergers?.[i].absorb(block.parser, part));
      return block;
    };
    const dispose = (): void => {
      if (this.#spare?.parsers === parsers) this.#spare = undefined;
      parsers[Symbol.dispose]();
    };
    const rows = files.reduce((sum, file) => sum + estimatedRowsOf(file), 0);
    const budget = { rows: Math.min(rows, DICTIONARY_ROWS), bytes: REMEMBERED_BYTES };
    let kept = false;
    try {
      const { ahead } = parsers;
      yield* blocksOf(files, columns, { blockBytes, ahead, budget, parse, signal, onProgress });
      kept = !mergers && workers > 0;
    } finally {
      if (kept) this.#spare = { parsers, timer: setTimeout(dispose, LINGER_MS) };
      else dispose();
    }
  }
}

/** Batches that add no text share a dictionary, so that a query can tell that their codes agree. */
function columnOf(part: ColumnPart, merger: TextMerger): ColumnData {
  const { type, validity, text } = part, values = part.values as FixedArray;
  if (type !== "string") {
    return { kind: "fixed", type: type!, length: values.length, validity, values };
  }
  const { codes, texts } = text!;
  if (codes === undefined) return textColumn(texts, null, validity);
  recode(codes, merger.recodingOf(part)!, codes, 0);
  return textColumn(merger.dictionary(part), codes, validity);
}
