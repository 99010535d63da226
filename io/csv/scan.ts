import type { ColumnData, Table } from "../../columns/column_data.ts";
import type { BatchRequest, BatchSource } from "../../plan/engine.ts";
import type { Field } from "../../plan/plan.ts";
import { isLocal } from "../source.ts";
import { blocksOf, type Pass, type PlacedBlock } from "./blocks.ts";
import { columnOf } from "./column_builder.ts";
import { conform } from "./conform.ts";
import { decoding, inputOf } from "./input.ts";
import { type CsvFile, layoutOf } from "./layout.ts";
import { COMPRESSION, type Division, divisionOf, type Parsers, startParsers } from "./parsers.ts";
import { ScanTexts } from "./scan_texts.ts";
import { parsedTypeOf, selectColumns, type Selected } from "./selection.ts";
import { settingsOf } from "./settings.ts";

/** How long the workers that found the types wait, compiled and warm, for the first query. */
const LINGER_MS = 500;
const REMEMBERED_BYTES = 3 * 2 ** 20;

/** Files with the same columns as one source of batches. `division` is for tests. */
export async function scanFiles(
  paths: readonly (string | URL)[],
  options?: unknown,
  division?: Division,
): Promise<BatchSource> {
  const settings = settingsOf(options), files: CsvFile[] = [];
  for (const path of paths) {
    files.push(
      await layoutOf(await inputOf(path, settings.encoding, false, settings.signal), settings),
    );
  }
  const stamps = files.map(stampOf);
  const selected = await selectColumns(files, settings);
  const { blockBytes, workers } = division ?? divisionOf(files, selected.length);
  let spare: { parsers: Parsers; timer: ReturnType<typeof setTimeout> } | undefined;

  /** Without `texts`, this is the pass that finds types. */
  async function* pass(
    columns: readonly Selected[],
    { signal, onProgress }: Pick<Pass, "signal" | "onProgress">,
    texts?: readonly ScanTexts[],
  ): AsyncGenerator<PlacedBlock> {
    signal?.throwIfAborted();
    const parsers = spare?.parsers ?? await startParsers(workers);
    clearTimeout(spare?.timer);
    spare = undefined;
    const parse: Pass["parse"] = async (task) => {
      const block = await parsers.parse(task);
      block.columns.forEach((part, i) => texts?.[i].absorb(block.parser, part));
      return block;
    };
    const dispose = (): void => {
      spare = undefined;
      parsers[Symbol.dispose]();
    };
    try {
      const how = {
        blockBytes,
        ahead: parsers.ahead,
        remember: REMEMBERED_BYTES,
        parse,
        signal,
        onProgress,
      };
      yield* blocksOf(files, columns, how);
      if (!texts && workers > 0) spare = { parsers, timer: setTimeout(dispose, LINGER_MS) };
    } finally {
      if (spare?.parsers !== parsers) dispose();
    }
  }

  const untyped = selected.filter((column) => column.type === undefined);
  let estimatedRows = 0;
  if (untyped.length > 0) {
    for (const column of untyped) column.keep = false;
    for await (const { rows } of pass(untyped, settings)) estimatedRows += rows;
  } else {
    for (const { input, start, rowBytes } of files) {
      const size = input.size ?? input.storedSize * COMPRESSION;
      estimatedRows += Math.ceil(Math.max(0, size - start) / rowBytes);
    }
  }

  const schema = selected.map((column): Field => {
    const { name } = column, type = column.type ?? parsedTypeOf(column);
    return type === undefined ? { name, type: "bool", blank: true } : { name, type };
  });
  const typed = new Map(selected.map((column, i) => [column.name, { ...column, ...schema[i] }]));
  // A rule about whole rows can only be checked with every column at hand.
  const checksRows = settings.schema !== undefined &&
    (await import("../../columns/zod_shape.ts")).rowShapeOf(settings.schema).refined;

  async function* batches(request: BatchRequest): AsyncGenerator<Table> {
    const changed = files.find((file, i) => stampOf(file) !== stamps[i]);
    if (changed) {
      throw new Error(`Cannot read ${changed.input.label}: it has changed since scanCsv`);
    }
    const names = checksRows ? [...typed.keys()] : request.columns;
    const columns = names.map((name) => ({ ...typed.get(name)!, keep: true }));
    const texts = names.map(() => new ScanTexts());
    for await (const block of pass(columns, request, texts)) {
      const { file } = block,
        parsed = await decoding(file.input, () => tableOf(block, names, texts));
      const table = await conform(parsed, columns, settings.schema, file, [block]);
      const wanted = request.columns.map((name) => [name, table.columns.get(name)!] as const);
      yield { rowCount: table.rowCount, columns: new Map(wanted) };
    }
  }

  const others = files.length > 1 ? ` and ${files.length - 1} more` : "";
  return { label: files[0].input.label + others, schema, estimatedRows, batches };
}

/** Tells whether a local file is still the one whose header, size and types were found. */
function stampOf({ input: { source } }: CsvFile): string | undefined {
  if (source instanceof Uint8Array || !isLocal(source)) return undefined;
  const { size, mtime } = Deno.statSync(source);
  return `${size} ${mtime?.getTime()}`;
}

function tableOf(block: PlacedBlock, names: readonly string[], texts: readonly ScanTexts[]): Table {
  const columns = block.columns.map((part, i): [string, ColumnData] => [
    names[i],
    columnOf(part.type!, part.values!, part.validity, () => texts[i].dictionaryOf(part)),
  ]);
  return { rowCount: block.rows, columns: new Map(columns) };
}
