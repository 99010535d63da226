import type { Table } from "../columns/column_data.ts";
import { checkTable } from "../columns/zod.ts";
import type { Format } from "../io/endings.ts";
import type { DeviceReader } from "../io/parquet/read.ts";
import type { Target } from "../io/sink.ts";
import type { Source } from "../io/source.ts";
import type { BatchSource } from "../plan/engine.ts";
import {
  argumentError,
  checkChoice,
  checkFlag,
  checkOptions,
  checkWhole,
} from "../plan/typing/arguments.ts";
import type { DataFrame } from "./data_frame.ts";
import type {
  FileRow,
  ReadArrowOptions,
  ReadJsonOptions,
  ReadParquetOptions,
  WriteArrowOptions,
  WriteJsonOptions,
  WriteParquetOptions,
} from "./file_options.ts";
import type { Frame, Query } from "./frame.ts";
import { frameOfTable, planOf, queryOfSource, selectionOf, whileInUse } from "./internal.ts";
import { type CollectOptions, RUN_OPTIONS } from "./options.ts";
import type { AnyRow, ColumnTypes, RowSchema } from "./types/values.ts";

/**
 * Reads a Parquet file into memory.
 *
 * @example
 * ```ts
 * import { fromColumns, readParquet, writeParquet } from "lacuna";
 *
 * const path = await Deno.makeTempFile();
 * await writeParquet(fromColumns({ id: [1n, 2n], note: ["a", null] }), path);
 * console.log(await readParquet(path, { columns: ["id"], types: { id: "int" } }));
 * console.log(await readParquet(path, { integers: "number" }));
 * await Deno.remove(path);
 * ```
 */
export async function readParquet<
  Row = AnyRow,
  Schema extends RowSchema | undefined = undefined,
  const Types extends ColumnTypes = ColumnTypes,
>(
  source: Source,
  options?: ReadParquetOptions<Schema, Types>,
): Promise<DataFrame<FileRow<Row, Schema, Types>>> {
  const selection = selectionOf("read Parquet", options, ["integers"]);
  const { readParquetTable } = await import("../io/parquet/read.ts");
  const onDevice: DeviceReader = async (...file) =>
    await (await import("../run/large_parquet.ts")).readLarge(...file);
  // A schema looks at every value, which would bring them all back.
  const table = await readParquetTable(source, selection, options?.schema ? {} : { onDevice });
  return checkedFrame(table, options?.schema);
}

/**
 * A query over Parquet files, folders or globs. Folders such as `year=2024` become columns. It
 * reads a few row groups at a time, and skips the files, columns and rows that it cannot need.
 *
 * @example
 * ```ts
 * import { fromColumns, scanParquet, writeParquet } from "lacuna";
 *
 * const path = await Deno.makeTempFile();
 * await writeParquet(fromColumns({ year: [2023, 2024], sales: [5.5, 7] }), path);
 * const sales = await scanParquet(path);
 * console.log(await sales.filter((c) => c.year.eq(2024)).collect());
 * await Deno.remove(path);
 * ```
 */
export async function scanParquet<
  Row = AnyRow,
  Schema extends RowSchema | undefined = undefined,
  const Types extends ColumnTypes = ColumnTypes,
>(
  paths: string | URL | Blob | readonly (string | URL | Blob)[],
  options?: ReadParquetOptions<Schema, Types>,
): Promise<Query<FileRow<Row, Schema, Types>>> {
  const action = "scan Parquet", selection = selectionOf(action, options, ["integers"]);
  const given = [paths].flat();
  if (
    given.length === 0 ||
    !given.every((path) => typeof path === "string" || path instanceof URL || path instanceof Blob)
  ) {
    throw argumentError(action, "a path, or an array of one or more", paths);
  }
  const { parquetSource } = await import("../io/parquet/scan.ts");
  const stream = checkedSource(await parquetSource(given, selection), options?.schema);
  return queryOfSource({ kind: "stream", stream }, stream.schema);
}

/**
 * Reads Arrow IPC (Feather) into memory: a file or a stream, plain or compressed.
 *
 * @example
 * ```ts
 * import { tableFromArrays, tableToIPC } from "apache-arrow";
 * import { readArrow } from "lacuna";
 *
 * console.log(await readArrow(tableToIPC(tableFromArrays({ x: Int32Array.of(1, 2) }))));
 * ```
 */
export async function readArrow<
  Row = AnyRow,
  Schema extends RowSchema | undefined = undefined,
  const Types extends ColumnTypes = ColumnTypes,
>(
  source: Source,
  options?: ReadArrowOptions<Schema, Types>,
): Promise<DataFrame<FileRow<Row, Schema, Types>>> {
  const action = "read Arrow", selection = selectionOf(action, options, ["integers", "onWarning"]);
  const { onWarning = console.warn } = options ?? {};
  if (typeof onWarning !== "function") {
    throw argumentError(action, "onWarning as a function", onWarning);
  }
  const { readArrowTable } = await import("../io/arrow/read.ts");
  return checkedFrame(await readArrowTable(source, selection, onWarning), options?.schema);
}

/**
 * Reads JSON into memory: an array of row objects, or one on each line. Large integers stay exact.
 *
 * @example
 * ```ts
 * import { readJson } from "lacuna";
 *
 * const text = '[{ "id": 9007199254740993, "day": "2024-02-29" }, { "id": 2 }]';
 * console.log(await readJson(new TextEncoder().encode(text)));
 * ```
 */
export async function readJson<
  Row = AnyRow,
  Schema extends RowSchema | undefined = undefined,
  const Types extends ColumnTypes = ColumnTypes,
>(
  source: Source,
  options?: ReadJsonOptions<Schema, Types>,
): Promise<DataFrame<FileRow<Row, Schema, Types>>> {
  const action = "read JSON", selection = selectionOf(action, options, ["lines"]);
  const lines = checkFlag(action, "lines", options?.lines ?? isNamedAsLines(source));
  const { readJsonTable } = await import("../io/json/read.ts");
  return checkedFrame(await readJsonTable(source, selection, lines), options?.schema);
}

/**
 * Writes a frame, or a query's result, as Parquet. A failure leaves an old file whole.
 *
 * @example
 * ```ts
 * import { fromColumns, writeParquet } from "lacuna";
 *
 * const path = await Deno.makeTempFile();
 * await writeParquet(fromColumns({ x: [2, null, 1] }).sort("x"), path, { compression: "zstd" });
 * await Deno.remove(path);
 * ```
 */
export async function writeParquet(
  frame: Frame<AnyRow>,
  target: Target,
  options?: WriteParquetOptions,
): Promise<void> {
  const action = "write Parquet";
  const { compression = "snappy", rowGroupSize = 2 ** 18 } = checkOptions(action, options, [
    ...RUN_OPTIONS,
    "compression",
    "rowGroupSize",
  ]);
  const codec = checkChoice(action, "compression", compression, ["none", "snappy", "gzip", "zstd"]);
  const rows = checkWhole(action, "rowGroupSize", rowGroupSize, 1, 2 ** 31 - 1);
  await write(
    "Parquet",
    frame,
    target,
    options,
    async (batches) => (await import("../io/parquet/write.ts")).parquetChunks(batches, codec, rows),
  );
}

/**
 * Writes a frame, or a query's result, as Arrow IPC. A failure leaves an old file whole.
 *
 * @example
 * ```ts
 * import { fromColumns, writeArrow } from "lacuna";
 *
 * const path = await Deno.makeTempFile();
 * await writeArrow(fromColumns({ reading: [{ tag: "code", value: "refused" }, null] }), path);
 * await Deno.remove(path);
 * ```
 */
export async function writeArrow(
  frame: Frame<AnyRow>,
  target: Target,
  options?: WriteArrowOptions,
): Promise<void> {
  const action = "write Arrow",
    usual = /\.arrows(\.gz)?$/i.test(nameOf(target)) ? "stream" : "file";
  const { format = usual } = checkOptions(action, options, [...RUN_OPTIONS, "format"]);
  const checked = checkChoice(action, "format", format, ["file", "stream"]);
  await write(
    "Arrow",
    frame,
    target,
    options,
    async (batches) => (await import("../io/arrow/write.ts")).arrowChunks(batches, checked),
  );
}

/**
 * Writes a frame, or a query's result, as JSON rows. A failure leaves an old file whole.
 *
 * @example
 * ```ts
 * import { fromColumns, writeJson } from "lacuna";
 *
 * const path = await Deno.makeTempFile();
 * await writeJson(fromColumns({ x: [1.5, NaN, null] }), path, { lines: true });
 * console.log(await Deno.readTextFile(path));
 * await Deno.remove(path);
 * ```
 */
export async function writeJson(
  frame: Frame<AnyRow>,
  target: Target,
  options?: WriteJsonOptions,
): Promise<void> {
  const action = "write JSON";
  const { lines = isNamedAsLines(target) } = checkOptions(action, options, [
    ...RUN_OPTIONS,
    "lines",
  ]);
  const checked = checkFlag(action, "lines", lines);
  await write(
    "Json",
    frame,
    target,
    options,
    async (batches) => (await import("../io/json/write.ts")).jsonChunks(batches, checked),
  );
}

function nameOf(place: Source | Target): string {
  if (place instanceof File) return place.name;
  return place instanceof URL ? place.pathname : typeof place === "string" ? place : "";
}

function isNamedAsLines(place: Source | Target): boolean {
  return /\.(jsonl|ndjson)(\.gz)?$/i.test(nameOf(place));
}

function checkedFrame<Row>(table: Table, schema: RowSchema | undefined): DataFrame<Row> {
  if (schema !== undefined) checkTable(table, schema);
  return frameOfTable(table);
}

/** With a schema no row group is skipped, so that each row is checked and its number is known. */
function checkedSource(source: BatchSource, schema: RowSchema | undefined): BatchSource {
  if (schema === undefined) return source;
  return {
    ...source,
    encoded: () => ({ reason: "a schema checks its values" }),
    async *batches(request) {
      let firstRow = 0;
      for await (const batch of source.batches({ ...request, filters: [] })) {
        checkTable(batch, schema, firstRow);
        firstRow += batch.rowCount;
        yield batch;
      }
    },
  };
}

async function write(
  format: Format,
  frame: Frame<AnyRow>,
  target: Target,
  { engine, signal, onProgress, hostMemoryLimit, threads }: CollectOptions = {},
  encode: (batches: AsyncIterable<Table>) => Promise<AsyncIterable<Uint8Array>>,
): Promise<void> {
  const plan = planOf(frame, `write ${format === "Json" ? "JSON" : format}`);
  await whileInUse(plan, async () => {
    const [{ planBatches }, { writeWhole }] = await Promise.all([
      import("./execute.ts"),
      import("../io/sink.ts"),
    ]);
    const chunks = await encode(
      planBatches(plan, { engine, signal, onProgress, hostMemoryLimit, threads }),
    );
    await writeWhole(target, chunks, { format, signal });
  });
}
