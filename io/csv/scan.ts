import type { ColumnData, Table } from "../../columns/column_data.ts";
import { sliceTable } from "../../columns/take.ts";
import {
  type BatchRequest,
  type BatchSource,
  CapacityError,
  type FileSize,
  type HostOnly,
} from "../../plan/engine.ts";
import type { Field } from "../../plan/plan.ts";
import { mayPass } from "../dataset/skip.ts";
import type { Rereadable } from "../source.ts";
import { conform } from "./conform.ts";
import { type EncodedCsv, hostReason, type Surveyor } from "./encoded.ts";
import type { CsvFile } from "./layout.ts";
import { type Division, estimatedRowsOf } from "./parsers.ts";
import { openFiles } from "./scan_files.ts";
import { ScanPasses, type Watch } from "./scan_passes.ts";
import { chosenNames, parsedTypeOf, selectColumns, type Selected } from "./selection.ts";
import { settingsOf } from "./settings.ts";
import { UnknownStyle } from "./spellings.ts";
import { warnOfColumns } from "./suspects.ts";

/** Files with the same columns as one source of batches. `division` is for tests. */
export async function scanFiles(
  paths: readonly Rereadable[],
  options?: unknown,
  division?: Division,
  surveyor?: Surveyor,
): Promise<BatchSource> {
  const settings = settingsOf(options), passes = new ScanPasses(division);
  const { files, partitions, checkUnchanged } = await openFiles(paths, settings);
  const keys = partitions.fields.filter(({ name }) => !files[0].names.includes(name));
  let selected = await selectColumns(files, settings, keys.map(({ name }) => name));
  const styles = (): Promise<typeof import("./infer_styles.ts")> => import("./infer_styles.ts");
  let decided = settings.spreadsheet || settings.dateFormat !== undefined;
  if (decided) selected = await (await styles()).inferStyles(files, selected, settings);

  const untyped = selected.filter((column) => column.type === undefined);
  const device = surveyor && hostReason(files, untyped, settings) === undefined
    ? { surveyor, width: selected.length }
    : undefined;
  const estimatedRows = untyped.length > 0
    ? await passes.findKinds(files, untyped, settings, device)
    : files.reduce((sum, file) => sum + estimatedRowsOf(file), 0);
  await warnOfColumns(files, selected, settings);

  const fields = new Map([...selected.map(fieldOf), ...keys].map((field) => [field.name, field]));
  const schema = (await chosenNames(settings))?.map((name) => fields.get(name)!) ??
    [...fields.values()];
  let byName = new Map(selected.map((column) => [column.name, column]));
  // A rule about whole rows can only be checked with every column at hand.
  const checksRows = settings.schema !== undefined &&
    (await import("../../columns/zod_shape.ts")).rowShapeOf(settings.schema).refined;

  const places = new Map(files.map((file, i) => [file, i]));
  const folderColumn = (name: string, file: CsvFile, rows: number): ColumnData =>
    partitions.columnOf(name, places.get(file)!, rows);
  const typed = (names: readonly string[]): Selected[] =>
    names.filter((name) => byName.has(name))
      .map((name) => ({ ...byName.get(name)!, ...fields.get(name), keep: true }));
  const filesFor = ({ filters }: BatchRequest): CsvFile[] =>
    files.filter((_, i) =>
      filters.every((test) =>
        // A column that is in the files too is read from them, whatever its folder says.
        mayPass(test, (name) => byName.has(name) ? undefined : partitions.boundsOf(name, i))
      )
    );

  async function* read(
    request: BatchRequest & Watch,
    names: readonly string[],
    kept = filesFor(request),
  ): AsyncGenerator<{ table: Table; end: number }> {
    const columns = typed(names);
    for await (const [block, parsed] of passes.tables(kept, columns, request)) {
      const { file, rows: rowCount, end } = block;
      const columnOf = (name: string): ColumnData =>
        parsed.columns.get(name) ?? folderColumn(name, file, rowCount);
      const whole = { rowCount, columns: new Map(names.map((name) => [name, columnOf(name)])) };
      const table = await conform(whole, columns, settings.schema, file, [block]);
      const wanted = request.columns.map((name) => [name, table.columns.get(name)!] as const);
      yield { table: { rowCount, columns: new Map(wanted) }, end };
    }
  }

  /** No pass has seen the columns whose types were given, and one of them is not plain. */
  async function decide(
    names: readonly string[],
    begun: boolean,
    signal?: AbortSignal,
  ): Promise<void> {
    const { inferStyles, checkNotMisled } = await styles();
    const copies = selected.map((column) => ({ ...column }));
    await inferStyles(files, copies, { ...settings, signal });
    [byName, decided] = [new Map(copies.map((column) => [column.name, column])), true];
    if (begun) await checkNotMisled(names.flatMap((name) => byName.get(name) ?? []));
  }

  async function* batches(request: BatchRequest): AsyncGenerator<Table> {
    checkUnchanged();
    const names = checksRows ? schema.map(({ name }) => name) : request.columns;
    const mayRetry = !decided;
    let given = 0;
    try {
      for await (const { table } of read(request, names)) {
        given += table.rowCount;
        yield table;
      }
      return;
    } catch (error) {
      if (!(error instanceof UnknownStyle && mayRetry)) throw error;
    }
    await decide(names, given > 0, request.signal);
    for await (const { table } of read(request, names)) {
      if (given < table.rowCount) yield sliceTable(table, given, table.rowCount);
      given = Math.max(0, given - table.rowCount);
    }
  }

  function encoded(request: BatchRequest): EncodedCsv | HostOnly {
    checkUnchanged();
    const { columns: names, signal } = request, kept = filesFor(request);
    const reason = settings.schema === undefined
      ? hostReason(kept, names.flatMap((name) => byName.get(name) ?? []), settings)
      : "a schema checks its values";
    if (reason !== undefined) return { reason };
    const begin = (): void => passes.rest();
    const onHost: EncodedCsv["onHost"] = async function* (part) {
      const mayRetry = !decided;
      try {
        yield* read({ columns: names, filters: [], signal, part }, names, [part.file]);
      } catch (error) {
        if (!(error instanceof UnknownStyle && mayRetry)) throw error;
        await decide(names, part.file !== kept[0] || part.from > part.file.start, signal);
        throw new CapacityError(`Cannot decode ${label} on the GPU: its values are not plain`);
      }
    };
    const schema = names.map((name) => fields.get(name)!);
    return {
      format: "csv",
      files: kept,
      schema,
      columns: typed(names),
      folderColumn,
      begin,
      onHost,
    };
  }

  const bytes = files.reduce((sum, { input }) => sum + input.storedSize, 0);
  const others = files.length > 1 ? ` and ${files.length - 1} more` : "";
  const label = files[0].input.label + others;
  const fileSize = ({ length }: readonly string[]): FileSize => (
    { format: "csv", bytes, converted: length / files[0].names.length, sent: passes.sent }
  );
  return { label, schema, estimatedRows, batches, encoded, fileSize };
}

function fieldOf(column: Selected): Field {
  const { name } = column, type = column.type ?? parsedTypeOf(column);
  return type === undefined ? { name, type: "bool", blank: true } : { name, type };
}
