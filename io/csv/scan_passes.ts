import type { ColumnData, FixedArray, Table } from "../../columns/column_data.ts";
import { textColumn } from "../../columns/text/encodings.ts";
import { blocksOf, type Pass, type PlacedBlock } from "./blocks.ts";
import type { Stretch, Surveyor } from "./encoded.ts";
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
import { doubtfulColumn, type Selected } from "./selection.ts";
import { TextMerger } from "./text_merger.ts";

export type Watch = Pick<Pass, "signal" | "onProgress" | "part">;

/** How long the workers that found the types wait, compiled and warm, for the first query. */
const LINGER_MS = 500;
/** The text that one parser remembers, and the text that the dictionaries of a pass hold. */
const REMEMBERED_BYTES = 6 * 2 ** 20, DICTIONARY_BYTES = 16 * 2 ** 20;
/** Since memory is bounded, a dictionary serves about so many rows however long the files are. */
const DICTIONARY_ROWS = 2 ** 21;

/** The passes of a scan through its files. `division` is for tests. */
export class ScanPasses {
  /** Whether a device has been through the files. */
  sent = false;
  #spare: { parsers: Parsers; timer: ReturnType<typeof setTimeout> } | undefined;

  constructor(readonly division?: Division) {}

  /** Adds to the `kinds` of `columns`, and returns the number of rows. `device` may do the work. */
  async findKinds(
    files: readonly CsvFile[],
    columns: readonly Selected[],
    watch: Watch,
    device?: { readonly surveyor: Surveyor; readonly width: number },
  ): Promise<number> {
    for (const column of columns) column.keep = false;
    const { signal, onProgress } = watch, copies = columns.map((column) => ({ ...column }));
    const onHost = (part: Stretch): AsyncIterable<PlacedBlock> =>
      this.#blocks([part.file], copies, { signal, part });
    const survey = { files, columns: copies, signal, onProgress, onHost };
    let count = await device?.surveyor({ ...survey, width: device.width });
    this.sent = count !== undefined;
    // Only the host notes where the doubtful number is.
    if (count !== undefined && doubtfulColumn(copies) === undefined) {
      columns.forEach((column, i) => column.kinds = copies[i].kinds);
      return count;
    }
    count = 0;
    for await (const { rows } of this.#blocks(files, columns, watch)) count += rows;
    return count;
  }

  /** Ends any workers that wait for a query. */
  rest(): void {
    clearTimeout(this.#spare?.timer);
    this.#spare?.parsers[Symbol.dispose]();
    this.#spare = undefined;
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
    { signal, onProgress, part }: Watch,
    mergers?: readonly TextMerger[],
  ): AsyncGenerator<PlacedBlock> {
    signal?.throwIfAborted();
    const sized = part
      ? [{ ...files[0], input: { ...files[0].input, size: part.limit - part.from } }]
      : files;
    const division = this.division ?? divisionOf(sized, columns.length);
    const { blockBytes, workers } = division;
    const spare = this.#spare;
    this.#spare = undefined;
    clearTimeout(spare?.timer);
    const parsers = spare?.parsers ?? await startParsers(division);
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
      const { ahead } = parsers, watch = { signal, onProgress, part };
      yield* blocksOf(files, columns, { blockBytes, ahead, budget, parse, ...watch });
      kept = !mergers && !part && workers > 0;
    } finally {
      if (kept) this.#spare = { parsers, timer: setTimeout(dispose, LINGER_MS) };
      else dispose();
    }
  }
}

/** Batches that add no text share a dictionary, so that a query can tell that their codes agree. */
export function columnOf(part: ColumnPart, merger: TextMerger): ColumnData {
  const { type, validity, text } = part, values = part.values as FixedArray;
  if (type !== "string") {
    return { kind: "fixed", type: type!, length: values.length, validity, values };
  }
  const { codes, texts } = text!;
  if (codes === undefined) return textColumn(texts, null, validity);
  recode(codes, merger.recodingOf(part)!, codes, 0);
  return textColumn(merger.dictionary(part), codes, validity);
}
