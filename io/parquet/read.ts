import {
  ARRAY_OF,
  type ColumnData,
  type FixedArray,
  type Table,
} from "../../columns/column_data.ts";
import { missingColumn } from "../../columns/missing.ts";
import type { DataType, FixedType } from "../../columns/types.ts";
import { checkRows } from "../../plan/size.ts";
import { type Selection, selectNames } from "../selection.ts";
import type { Source } from "../source.ts";
import { openSource, type ParquetFile } from "./input.ts";
import type { Piece } from "./pieces.ts";
import { TableFile } from "./table_file.ts";
import { joinParts } from "./tasks.ts";
import { decodeRuns, runsOf, workersFor } from "./threads.ts";

/** `workerCount` is for tests. */
export async function readParquetTable(
  source: Source,
  selection: Selection,
  workerCount?: number,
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
  const workers = workerCount ?? workersFor(runs);
  if (workers > 0 && "bytes" in file) {
    const bytes = new Uint8Array(new SharedArrayBuffer(file.size));
    bytes.set(file.bytes);
    runs = runsOf(piecesOf({ ...file, bytes }));
  }

  const targets = columns.map(({ type }) => targetOf(type, rows, workers > 0));
  const parts = columns.map(({ type }): ColumnData[] => [missingColumn(type, 0)]);
  for await (const run of decodeRuns(columns, runs, workers, targets)) {
    run.columns.forEach((data, i) => parts[i].push(data));
  }
  // Each column's parts are let go as soon as it is whole.
  const whole = names.map((name, i) => [name, joinParts(parts[i].splice(0), targets[i])] as const);
  return { rowCount: rows, columns: new Map(whole) };
}

export async function openTable(source: Source, selection: Selection): Promise<TableFile> {
  using input = await openSource(source);
  return new TableFile(input, selection);
}

function targetOf(type: DataType, rows: number, shared: boolean): FixedArray | undefined {
  if (typeof type !== "string" || !Object.hasOwn(ARRAY_OF, type)) return undefined;
  const kind = ARRAY_OF[type as FixedType], size = rows * kind.BYTES_PER_ELEMENT;
  return new kind(new (shared ? SharedArrayBuffer : ArrayBuffer)(size) as ArrayBuffer);
}
