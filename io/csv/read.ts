import type { ColumnData, Table } from "../../columns/column_data.ts";
import type { Source } from "../source.ts";
import { blocksOf } from "./blocks.ts";
import { ColumnBuilder } from "./column_builder.ts";
import type { Span } from "./conform.ts";
import { inputOf } from "./input.ts";
import { type CsvFile, layoutOf } from "./layout.ts";
import type { Block, BlockTask } from "./parse_block.ts";
import {
  COMPRESSION,
  type Division,
  divisionOf,
  estimatedRowsOf,
  type Parsers,
  startParsers,
} from "./parsers.ts";
import { isMadeFromText, parsedTypeOf, selectColumns, type Selected } from "./selection.ts";
import { type Settings, settingsOf } from "./settings.ts";
import { UnknownStyle } from "./spellings.ts";
import { warnOfColumns } from "./suspects.ts";
import { TextMerger } from "./text_merger.ts";

const REMEMBERED_BYTES = 24 * 2 ** 20;

/** Reads a file on a device, or gives `undefined` if the host should. */
export type DeviceReader = (
  file: CsvFile,
  selected: readonly Selected[],
  settings: Settings,
) => Promise<Table | undefined>;

/** Reads a whole file. `division` is for tests. */
export async function readTable(
  source: Source,
  options?: unknown,
  division?: Division,
  onDevice?: DeviceReader,
): Promise<Table> {
  const settings = settingsOf(options);
  const file = await layoutOf(
    await inputOf(source, settings.encoding, true, settings.signal),
    settings,
  );
  return await readFile(file, settings, division, onDevice);
}

/** Reads a whole file whose layout is known. */
export async function readFile(
  file: CsvFile,
  settings: Settings,
  division?: Division,
  onDevice?: DeviceReader,
): Promise<Table> {
  let selected = await selectColumns([file], settings);
  const decoded = await onDevice?.(file, selected, settings);
  if (decoded !== undefined) return decoded;
  const decide = async (): Promise<Selected[]> =>
    await (await import("./infer_styles.ts")).inferStyles([file], selected, settings);
  if (settings.spreadsheet || settings.dateFormat !== undefined) selected = await decide();
  let table: Table;
  try {
    table = await readColumns(file, selected, settings, division);
  } catch (error) {
    if (!(error instanceof UnknownStyle)) throw error;
    selected = await selectColumns([file], settings);
    table = await readColumns(file, selected = await decide(), settings, division);
  }
  await warnOfColumns([file], selected, settings);
  return table;
}

async function readColumns(
  file: CsvFile,
  selected: readonly Selected[],
  settings: Settings,
  division: Division | undefined,
): Promise<Table> {
  const { schema } = settings;
  division ??= divisionOf([file], selected.length);
  const { blockBytes } = division;
  const builders = new Map<Selected, ColumnBuilder>();
  let spans: Span[];
  {
    using parsers = await startParsers(division);
    const reader = { file, parsers, blockBytes, builders };
    spans = await gather(reader, selected, settings);
    // A column whose type changed part of the way is read again, now that the type is known.
    const changed = selected.filter((column) => !column.keep);
    for (const column of changed) column.keep = true;
    if (changed.length > 0) await gather(reader, changed, { signal: settings.signal });
    if (changed.some((column) => !column.keep)) {
      throw new Error(`Cannot read ${file.input.label}: it changed while it was being read`);
    }
  }

  const finish = (column: Selected): [string, ColumnData] => [
    column.name,
    builders.get(column)!.finish(parsedTypeOf(column)),
  ];
  const columns = new Map(selected.map(finish));
  const table = { rowCount: spans.reduce((sum, { rows }) => sum + rows, 0), columns };
  if (schema === undefined && selected.every(({ type }) => !type || !isMadeFromText(type))) {
    return table;
  }
  return await (await import("./conform.ts")).conform(table, selected, schema, file, spans);
}

interface ReadState {
  readonly file: CsvFile;
  readonly parsers: Parsers;
  readonly blockBytes: number;
  readonly builders: Map<Selected, ColumnBuilder>;
}

/** One pass that fills a new builder for each column, or clears `keep` where the type changes. */
async function gather(
  { file, parsers, blockBytes, builders }: ReadState,
  columns: readonly Selected[],
  { signal, onProgress }: Pick<Settings, "signal" | "onProgress">,
): Promise<Span[]> {
  // Parsers remember their codes from an earlier pass, and so must the mergers.
  const mergers = columns.map((it) => builders.get(it)?.merger ?? new TextMerger(parsers.shared));
  columns.forEach((column, i) => builders.set(column, new ColumnBuilder(mergers[i])));
  const underWay = new Set<Promise<unknown>>();
  const track = <T>(work: Promise<T>): Promise<T> => {
    underWay.add(work);
    work.then(() => underWay.delete(work), () => {});
    return work;
  };
  const parse = (task: BlockTask): Promise<Block> =>
    track(
      parsers.parse(task).then((block) => {
        block.columns.forEach((part, i) => mergers[i].absorb(block.parser, part));
        return block;
      }),
    );

  const spans: Span[] = [], { ahead } = parsers;
  const budget = { rows: estimatedRowsOf(file), bytes: REMEMBERED_BYTES };
  const pass = { blockBytes, ahead, budget, parse, signal, onProgress };
  let rowCount = 0, capacity = 0;
  for await (const { start, end, rows, columns: parts } of blocksOf([file], columns, pass)) {
    spans.push({ start, end, rows });
    rowCount += rows;
    if (rowCount > capacity) {
      await Promise.all(underWay);
      capacity = capacityFor(file, rowCount, end);
      for (const column of columns) builders.get(column)!.enlarge(capacity);
    }
    const moves = columns.flatMap((column, i) => {
      if (column.keep && !builders.get(column)!.survives(parsedTypeOf(column))) {
        column.keep = false;
        builders.set(column, new ColumnBuilder(mergers[i]));
      }
      return column.keep ? builders.get(column)!.add(parts[i], rows, capacity) : [];
    });
    track(parsers.move(moves));
  }
  await Promise.all(underWay);
  return spans;
}

/** The rows to make room for. It errs high, since memory that is never written is never used. */
function capacityFor({ input, start }: CsvFile, rows: number, end: number): number {
  const size = input.size ?? Math.max(input.storedSize * COMPRESSION, 2 * end);
  return end === size ? rows : Math.ceil(1.3 * rows * (size - start) / (end - start));
}
