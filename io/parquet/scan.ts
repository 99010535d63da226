import type { ColumnData, Table } from "../../columns/column_data.ts";
import { sliceTable } from "../../columns/take.ts";
import type { BatchRequest, BatchSource, FileSize } from "../../plan/engine.ts";
import type { Selection } from "../selection.ts";
import { labelOf, type Rereadable } from "../source.ts";
import { DataSet } from "./data_set.ts";
import { GrowingDictionary } from "./join_texts.ts";
import type { Wanted } from "./pieces.ts";
import { piecesOf, valuesPerGroup } from "./plan_scan.ts";
import { leavesOf } from "./schema.ts";
import { runsOf, Threads, workersFor } from "./threads.ts";

const BATCH_ROWS = 2 ** 18;

/** Files with the same columns as one source. `workers` is for tests. */
export async function parquetSource(
  given: readonly Rereadable[],
  selection: Selection,
  workers?: number,
): Promise<BatchSource> {
  return sourceOf(await DataSet.open(given, selection), workers);
}

export function sourceOf(data: DataSet, workers?: number): BatchSource {
  const { files, schema, selection } = data;
  const total = data.opened.reduce((sum, { footer }) => sum + footer.rows, 0);
  // Workers and the device read files for themselves.
  const onDisk = data.opened.every(({ file }) => "path" in file);
  const types = new Map(schema.map(({ name, type }) => [name, type]));
  const wanted = (name: string): Wanted => (
    { name, type: types.get(name)!, asked: selection.types.get(name), integers: selection.integers }
  );

  async function* batches(
    { columns: names, filters, signal, onProgress }: BatchRequest,
  ): AsyncGenerator<Table> {
    signal?.throwIfAborted();
    const runs = runsOf(await piecesOf(data, names, filters));
    // What is skipped counts as done.
    let done = Math.max(0, runs.reduce((left, { rows }) => left - rows, total));
    if (runs.length === 0) onProgress?.({ done, total, unit: "rows" });
    using threads = new Threads(workers ?? (onDisk ? workersFor(runs) : 0));
    const dictionaries: GrowingDictionary[] = [];
    for await (const { rows, columns } of threads.decode(names.map(wanted), runs)) {
      const table = { rowCount: rows, columns: new Map<string, ColumnData>() };
      columns.forEach((data, i) => {
        table.columns.set(
          names[i],
          data.kind === "text" && data.type === "string"
            ? (dictionaries[i] ??= new GrowingDictionary()).add(data)
            : data,
        );
      });
      for (let from = 0; from < rows; from += BATCH_ROWS) {
        signal?.throwIfAborted();
        const batch = sliceTable(table, from, Math.min(from + BATCH_ROWS, rows));
        onProgress?.({ done: done += batch.rowCount, total, unit: "rows" });
        yield batch;
      }
    }
  }

  const counted = new Map<string, number | undefined>();
  const others = files.length > 1 ? ` and ${files.length - 1} more` : "";
  return {
    label: labelOf(files[0].path) + others,
    schema,
    estimatedRows: total,
    fileSize: (names) => sizeOf(data, names),
    valuesPerBatch(name): number | undefined {
      if (!counted.has(name)) counted.set(name, onDisk ? valuesPerGroup(data, name) : undefined);
      return counted.get(name);
    },
    batches,
    encoded: async ({ columns, filters }) =>
      !onDisk ? { reason: "it is not a local file" } : (await import("./encoded.ts")).encodedOf(
        columns.map(wanted),
        await piecesOf(data, columns, filters),
        { schema, total },
      ),
  };
}

function sizeOf(data: DataSet, names: readonly string[]): FileSize {
  let bytes = 0, textBytes = 0;
  for (const table of data.opened) {
    for (const { leaf } of names.flatMap((name) => table.nodeOf(name) ?? []).flatMap(leavesOf)) {
      for (const { chunks } of table.footer.groups) {
        const { size, fullSize } = chunks[leaf!.index];
        bytes += size;
        if (leaf!.width === 0) textBytes += fullSize;
      }
    }
  }
  return { format: "parquet", bytes, textBytes };
}
