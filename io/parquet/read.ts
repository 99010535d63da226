import type { ColumnData, FixedArray, Table, TextData } from "../../columns/column_data.ts";
import { concatColumns } from "../../columns/concat.ts";
import { missingColumn } from "../../columns/scalars.ts";
import { checkRows } from "../../plan/size.ts";
import { host } from "../../platform/host.ts";
import { type Selection, selectNames } from "../selection.ts";
import type { Source } from "../source.ts";
import { openSource, type ParquetFile } from "./input.ts";
import { HeadStart, joinTexts } from "./join_texts.ts";
import type { Piece } from "./pieces.ts";
import { PlainStart } from "./plain_start.ts";
import { TableFile } from "./table_file.ts";
import { joinRows, targetOf } from "./tasks.ts";
import { runsOf, Threads, workersFor } from "./threads.ts";

/** The CPU engine would copy columns this long to shared memory. */
const LEAST_SHARED = 2 ** 18;

/** No device repays its start on less, so smaller files do not even load the code that asks. */
const LEAST_DEVICE_WORK = 256 * 2 ** 20;

/** Reads a local file on a device, unless the host should. */
export type DeviceReader = (table: TableFile, selection: Selection) => Promise<Table | undefined>;

/** `workerCount` is for tests. */
export async function readParquetTable(
  source: Source,
  selection: Selection,
  { workerCount, onDevice }: { workerCount?: number; onDevice?: DeviceReader } = {},
): Promise<Table> {
  const table = await openTable(source, selection), { file, footer: { groups, rows } } = table;
  const names = selectNames(table.names, selection, file.label);
  const columns = names.map((name) => table.wanted(name));
  checkRows(`read ${file.label}`, rows);
  const piecesOf = (file: ParquetFile): Piece[] =>
    groups.map(({ rows }, group) => (
      { file, rows, from: 0, to: rows, parts: names.map((name) => table.partOf(name, group)) }
    ));
  let runs = runsOf(piecesOf(file));
  const isLarge = "path" in file &&
    runs.reduce((sum, { work }) => sum + work, 0) > LEAST_DEVICE_WORK;
  const read = isLarge ? await onDevice?.(table, selection) : undefined;
  if (read !== undefined) return read;
  const workers = workerCount ?? workersFor(runs);
  if (workers > 0 && "bytes" in file) {
    const bytes = new Uint8Array(new SharedArrayBuffer(file.size));
    bytes.set(file.bytes);
    runs = runsOf(piecesOf({ ...file, bytes }));
  }

  using threads = new Threads(workers);
  const targets = columns.map(({ type }) =>
    targetOf(type, rows, workers > 0 || rows >= LEAST_SHARED && host.cores() > 1)
  );
  const parts = columns.map((): ColumnData[] => []), whole = new Map<string, ColumnData>();
  const starts = columns.map(({ type }) => type === "string" ? new HeadStart() : undefined);
  const plains = columns.map(({ type }, i) => {
    if (type !== "string" || runs.length < 2) return undefined;
    const own = runs.flatMap(({ pieces }) => pieces.map(({ parts }) => parts[i]));
    return new PlainStart(threads, targets[i] as Int32Array, own);
  });
  for await (const run of threads.decode(columns, runs, targets)) {
    run.columns.forEach((data, i) => {
      if (workers > 0) starts[i]?.add(data as TextData);
      if (!plains[i]?.take(data as TextData)) parts[i].push(data);
    });
  }
  for (const [i, { name, type }] of columns.entries()) {
    // Each column's parts are let go as soon as it is whole.
    const own = [...await plains[i]?.parts() ?? [], ...parts[i].splice(0)];
    const data = await join(threads, own, targets[i], starts[i]);
    whole.set(name, data ?? missingColumn(type, 0));
  }
  return { rowCount: rows, columns: whole };
}

async function join(
  threads: Threads,
  parts: readonly ColumnData[],
  target: FixedArray | undefined,
  start: HeadStart | undefined,
): Promise<ColumnData | undefined> {
  const [first] = parts;
  if (
    first === undefined || parts.length === 1 && !(first.kind === "text" && first.codes && target)
  ) {
    return first;
  }
  if (target === undefined) return concatColumns(parts);
  if (first.kind === "fixed") return { ...first, ...joinRows(parts), values: target };
  const rows = joinRows(parts),
    { tasks, ...text } = joinTexts(parts as TextData[], target as Int32Array, start);
  await Array.fromAsync(threads.run([{ work: 0, tasks: () => tasks }]));
  return { ...first as TextData, ...rows, ...text };
}

export async function openTable(source: Source, selection: Selection): Promise<TableFile> {
  using input = await openSource(source);
  return new TableFile(input, selection);
}
