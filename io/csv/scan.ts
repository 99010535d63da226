import type { ColumnData, Table } from "../../columns/column_data.ts";
import { sliceTable } from "../../columns/slice.ts";
import type { BatchRequest, BatchSource } from "../../plan/engine.ts";
import type { Field } from "../../plan/plan.ts";
import { mayPass } from "../dataset/skip.ts";
import { conform } from "./conform.ts";
import { type Division, estimatedRowsOf } from "./parsers.ts";
import { openFiles } from "./scan_files.ts";
import { ScanPasses } from "./scan_passes.ts";
import { chosenNames, parsedTypeOf, selectColumns, type Selected } from "./selection.ts";
import { settingsOf } from "./settings.ts";
import { UnsettledStyle } from "./spellings.ts";
import { warnOfColumns } from "./suspects.ts";

/** Files with the same columns as one source of batches. `division` is for tests. */
export async function scanFiles(
  paths: readonly (string | URL)[],
  options?: unknown,
  division?: Division,
): Promise<BatchSource> {
  const settings = settingsOf(options), passes = new ScanPasses(division);
  const { files, partitions, checkUnchanged } = await openFiles(paths, settings);
  const keys = partitions.fields.filter(({ name }) => !files[0].names.includes(name));
  let selected = await selectColumns(files, settings, keys.map(({ name }) => name));
  const styles = (): Promise<typeof import("./settle_styles.ts")> => import("./settle_styles.ts");
  let settled = settings.spreadsheet || settings.dateFormat !== undefined;
  if (settled) selected = await (await styles()).settleStyles(files, selected, settings);

  const untyped = selected.filter((column) => column.type === undefined);
  const estimatedRows = untyped.length > 0
    ? await passes.findKinds(files, untyped, settings)
    : files.reduce((sum, file) => sum + estimatedRowsOf(file), 0);
  await warnOfColumns(files, selected, settings);

  const fields = new Map([...selected.map(fieldOf), ...keys].map((field) => [field.name, field]));
  const schema = (await chosenNames(settings))?.map((name) => fields.get(name)!) ??
    [...fields.values()];
  let byName = new Map(selected.map((column) => [column.name, column]));
  // A rule about whole rows can only be checked with every column at hand.
  const checksRows = settings.schema !== undefined &&
    (await import("../../columns/zod_shape.ts")).rowShapeOf(settings.schema).refined;

  async function* read(request: BatchRequest, names: readonly string[]): AsyncGenerator<Table> {
    const columns = names.filter((name) => byName.has(name))
      .map((name) => ({ ...byName.get(name)!, ...fields.get(name), keep: true }));
    const places = new Map(files.map((file, i) => [file, i]));
    const kept = files.filter((_, i) =>
      request.filters.every((test) =>
        // A column that is in the files too is read from them, whatever its folder says.
        mayPass(test, (name) => byName.has(name) ? undefined : partitions.boundsOf(name, i))
      )
    );
    for await (const [block, parsed] of passes.tables(kept, columns, request)) {
      const { file, rows: rowCount } = block;
      const columnOf = (name: string): ColumnData =>
        parsed.columns.get(name) ?? partitions.columnOf(name, places.get(file)!, rowCount);
      const whole = { rowCount, columns: new Map(names.map((name) => [name, columnOf(name)])) };
      const table = await conform(whole, columns, settings.schema, file, [block]);
      const wanted = request.columns.map((name) => [name, table.columns.get(name)!] as const);
      yield { rowCount, columns: new Map(wanted) };
    }
  }

  async function* batches(request: BatchRequest): AsyncGenerator<Table> {
    checkUnchanged();
    const names = checksRows ? schema.map(({ name }) => name) : request.columns;
    const mayRetry = !settled;
    let given = 0;
    try {
      for await (const table of read(request, names)) {
        given += table.rowCount;
        yield table;
      }
      return;
    } catch (error) {
      if (!(error instanceof UnsettledStyle && mayRetry)) throw error;
    }
    // No pass has seen the columns whose types were given, and one of them is not plain.
    const { settleStyles, checkNotMisled } = await styles();
    const copies = selected.map((column) => ({ ...column }));
    await settleStyles(files, copies, { ...settings, signal: request.signal });
    [byName, settled] = [new Map(copies.map((column) => [column.name, column])), true];
    if (given > 0) await checkNotMisled(names.flatMap((name) => byName.get(name) ?? []));
    for await (const table of read(request, names)) {
      if (given < table.rowCount) yield sliceTable(table, given, table.rowCount);
      given = Math.max(0, given - table.rowCount);
    }
  }

  const bytes = files.reduce((sum, { input }) => sum + input.storedSize, 0);
  const others = files.length > 1 ? ` and ${files.length - 1} more` : "";
  const label = files[0].input.label + others;
  return { label, schema, estimatedRows, batches, fileSize: () => ({ format: "csv", bytes }) };
}

function fieldOf(column: Selected): Field {
  const { name } = column, type = column.type ?? parsedTypeOf(column);
  return type === undefined ? { name, type: "bool", blank: true } : { name, type };
}
