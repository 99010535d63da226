import type { ColumnData, Table } from "../../columns/column_data.ts";
import { type Selection, selectNames } from "../selection.ts";
import type { Source } from "../source.ts";
import { ParquetColumn } from "./column.ts";
import {
  CHUNK,
  chunksOf,
  type Footer,
  META,
  type RandomAccess,
  readFooter,
  rowCountOf,
} from "./footer.ts";
import { hintsOf } from "./hints.ts";
import { openInput } from "./input.ts";
import type { Struct } from "./thrift.ts";

// Small row groups are decoded together, up to about this size.
const RUN_ROWS = 2 ** 16, RUN_BYTES = 4 * 2 ** 20;

export async function readParquetTable(source: Source, selection: Selection): Promise<Table> {
  using input = await openInput(source);
  const footer = await readFooter(input);
  const columns = columnsOf(footer, selection, input.label);
  return await readRuns(input, columns, runsOf(footer.groups, columns));
}

/** The columns of a file that `selection` asks for. Throws if Lacuna lacks the type of one. */
export function columnsOf(footer: Footer, selection: Selection, label: string): ParquetColumn[] {
  const stored = new Map(footer.columns.map((column) => [column.name, column]));
  const hints = hintsOf(footer.file), origin = { label, types: selection.types };
  return selectNames(footer.columns.map(({ name }) => name), selection, label)
    .map((name) => new ParquetColumn(footer, stored.get(name)!, hints.get(name), origin));
}

export function runsOf(groups: readonly Struct[], columns: readonly ParquetColumn[]): Struct[][] {
  const runs: Struct[][] = [];
  let rows = Infinity, bytes = 0;
  for (const group of groups) {
    const size = columns.flatMap(({ stored }) => chunksOf(group, stored))
      .reduce((sum, chunk) => sum + (chunk.struct(CHUNK.meta).number(META.fullSize) ?? 0), 0);
    [rows, bytes] = [rows + rowCountOf(group), bytes + size];
    if (rows > RUN_ROWS || bytes > RUN_BYTES) {
      runs.push([]);
      [rows, bytes] = [rowCountOf(group), size];
    }
    runs.at(-1)!.push(group);
  }
  return runs;
}

/** Reads a column at a time, so that only one is ever held both in pieces and whole. */
export async function readRuns(
  input: RandomAccess,
  columns: readonly ParquetColumn[],
  runs: readonly (readonly Struct[])[],
): Promise<Table> {
  const read = new Map<string, ColumnData>();
  for (const column of columns) read.set(column.stored.name, await column.read(input, runs));
  return {
    rowCount: runs.flat().reduce((sum, group) => sum + rowCountOf(group), 0),
    columns: read,
  };
}
