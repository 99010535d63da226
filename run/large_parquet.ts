/** Gives the device the work of `readParquet`, where that is faster. */

import type { Table } from "../columns/column_data.ts";
import { isFixed } from "../columns/types.ts";
import type { GpuEngine } from "../gpu/mod.ts";
import { DataSet } from "../io/parquet/data_set.ts";
import { rereadColumn } from "../io/parquet/reread.ts";
import { sourceOf } from "../io/parquet/scan.ts";
import type { TableFile } from "../io/parquet/table_file.ts";
import type { Selection } from "../io/selection.ts";
import { type BatchSource, CapacityError } from "../plan/engine.ts";
import { bytesPerRow } from "../plan/size.ts";
import { namesOf } from "../plan/verbs/schema.ts";
import { host } from "../platform/host.ts";
import { Budget } from "./budget.ts";
import { deviceIsOpen, hardwareDevice } from "./choose_engine.ts";
import { loadingTimes } from "./costs.ts";
import { decodeWhole } from "./large_file.ts";

/** The table that `readParquet` gives, or `undefined` if the host should read it. */
export async function readLarge(
  table: TableFile,
  selection: Selection,
): Promise<Table | undefined> {
  const data = DataSet.of(table, selection),
    stream = sourceOf(data),
    { schema, estimatedRows } = stream;
  if (!schema.every(({ type }) => isFixed(type) || type === "string")) return undefined;
  const file = stream.fileSize!(namesOf(schema));
  const decoded = estimatedRows * bytesPerRow(schema) + file.textBytes!;
  const { cpuMs, gpuMs } = loadingTimes(file, decoded, deviceIsOpen(), host.cores());
  const engine = gpuMs < cpuMs ? await hardwareDevice() as GpuEngine | undefined : undefined;
  return engine && decoded < new Budget(engine).load
    ? await readOn(engine, data.files[0].path as string | URL, stream)
    : undefined;
}

/** Its columns stay on the device until they are looked at, which the standard readback cannot do. */
export async function readOn(
  engine: GpuEngine,
  path: string | URL,
  stream: BatchSource,
): Promise<Table | undefined> {
  if (engine.info.readback === "standard") return undefined;
  try {
    return await decodeWhole(engine, path, stream, rereadColumn);
  } catch (error) {
    if (!(error instanceof CapacityError || engine.ended)) throw error;
  }
}
