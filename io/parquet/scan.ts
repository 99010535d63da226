import { DataType as ArrowType } from "apache-arrow";
import type { Table } from "../../columns/column_data.ts";
import { sliceTable } from "../../columns/slice.ts";
import { type DataType, formatType, sameType } from "../../columns/types.ts";
import type { BatchRequest, BatchSource } from "../../plan/engine.ts";
import { columnsOf as columnsRead } from "../../plan/expr.ts";
import type { Field } from "../../plan/plan.ts";
import { listFiles } from "../dataset/files.ts";
import { mayPass } from "../dataset/skip.ts";
import type { Selection } from "../selection.ts";
import { labelOf } from "../source.ts";
import { boundsOf } from "./bounds.ts";
import type { ParquetColumn } from "./column.ts";
import { readFooter, rowCountOf } from "./footer.ts";
import { openInput } from "./input.ts";
import { columnsOf, readRuns, runsOf } from "./read.ts";

const BATCH_ROWS = 2 ** 18;

/** Files with the same columns as one source. Their footers are read now, and again by each scan. */
export async function parquetSource(
  given: readonly (string | URL)[],
  selection: Selection,
): Promise<BatchSource> {
  const paths =
    (await listFiles(given, { name: ".parquet", holds: (path) => /\.parquet$/i.test(path) })).map((
      { path },
    ) => path);
  const first = labelOf(paths[0]), fields = new Map<string, Field>();
  let rowCount = 0;
  for (const [index, path] of paths.entries()) {
    using input = await openInput(path);
    const footer = await readFooter(input), columns = columnsOf(footer, selection, input.label);
    const names = new Set(columns.map(({ stored }) => stored.name));
    const odd = [...fields.keys(), ...names].find((name) => !fields.has(name) || !names.has(name));
    if (index > 0 && odd !== undefined) {
      throw new TypeError(
        `Cannot scan ${input.label} with ${first}: only one has the column ${
          JSON.stringify(odd)
        }. ` +
          "The `columns` option reads around it",
      );
    }
    for (const column of columns) {
      const { name } = column.stored, known = fields.get(name);
      const blank = isBlank(column) && !selection.types.has(name);
      if (known === undefined || known.blank) fields.set(name, { name, type: column.type, blank });
      else if (!blank) checkSameType(column, known.type, input.label);
    }
    rowCount += footer.groups.reduce((sum, group) => sum + rowCountOf(group), 0);
  }
  return {
    label: paths.length === 1 ? first : `${first} and ${paths.length - 1} more`,
    schema: [...fields.values()],
    estimatedRows: rowCount,
    batches: (request) => scan(paths, selection, fields, rowCount, request),
  };
}

/** Whether the file gives the column no type, since it has no values. */
function isBlank({ field }: ParquetColumn): boolean {
  return ArrowType.isNull(field.type);
}

function checkSameType({ stored, type }: ParquetColumn, expected: DataType, label: string): void {
  if (sameType(type, expected)) return;
  throw new TypeError(
    `Cannot scan ${label}: its column ${JSON.stringify(stored.name)} is ${
      formatType(type)
    }, where ` +
      `earlier rows are ${formatType(expected)}. The \`types\` option can give numbers one type`,
  );
}

async function* scan(
  paths: readonly (string | URL)[],
  selection: Selection,
  fields: ReadonlyMap<string, Field>,
  total: number,
  { columns: names, filters, signal, onProgress }: BatchRequest,
): AsyncGenerator<Table> {
  const needed = [...new Set([...names, ...columnsRead(filters)])];
  let done = 0;
  for (const path of paths) {
    signal?.throwIfAborted();
    using input = await openInput(path);
    const footer = await readFooter(input), { label } = input;
    const columns = new Map<string, ParquetColumn>();
    for (const found of columnsOf(footer, { ...selection, columns: needed }, label)) {
      const { name } = found.stored, { type } = fields.get(name)!;
      const column = isBlank(found)
        ? columnsOf(footer, { columns: [name], types: new Map([[name, type]]) }, label)[0]
        : found;
      checkSameType(column, type, label);
      columns.set(name, column);
    }

    const kept = footer.groups.filter((group) => {
      const keep = filters.every((test) =>
        mayPass(test, (name) => boundsOf(footer, group, columns.get(name)!))
      );
      if (!keep) done += rowCountOf(group);
      return keep;
    });
    const wanted = names.map((name) => columns.get(name)!);
    for (const run of runsOf(kept, wanted)) {
      const table = await readRuns(input, wanted, [run]);
      for (let from = 0; from < table.rowCount; from += BATCH_ROWS) {
        signal?.throwIfAborted();
        const batch = sliceTable(table, from, Math.min(from + BATCH_ROWS, table.rowCount));
        onProgress?.({ done: done += batch.rowCount, total, unit: "rows" });
        yield batch;
      }
    }
    if (kept.length === 0) onProgress?.({ done, total, unit: "rows" });
  }
}
