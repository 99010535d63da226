import { type ColumnSpec, generateColumn, type Generated, type TableSpecs } from "./generate.ts";

const WORKER_ROWS = 5_000_000;

/** Generates all columns at once, each large one in a worker, and builds each table from its own. */
export async function generateTables<Column, Table>(
  specs: TableSpecs,
  toColumn: (spec: ColumnSpec, generated: Generated) => Column,
  toTable: (columns: [name: string, column: Column][]) => Table | Promise<Table>,
): Promise<Record<string, Table>> {
  const tables = Object.entries(specs).map(async ([name, { rows, columns }]) => {
    const built = columns.map(async (spec): Promise<[string, Column]> => {
      const generated = rows < WORKER_ROWS
        ? generateColumn(spec, rows)
        : await inWorker(spec, rows);
      return [spec.name, toColumn(spec, generated)];
    });
    return [name, await toTable(await Promise.all(built))] as const;
  });
  return Object.fromEntries(await Promise.all(tables));
}

function inWorker(spec: ColumnSpec, rows: number): Promise<Generated> {
  const worker = new Worker(new URL("./generate_worker.ts", import.meta.url), { type: "module" });
  worker.postMessage({ spec, rows });
  return new Promise<Generated>((resolve) => worker.onmessage = ({ data }) => resolve(data))
    .finally(() => worker.terminate());
}
