/** Gives the device the work of `readParquet`, where that is faster. */

import type { Table } from "../columns/column_data.ts";
import { isFixed } from "../columns/types.ts";
import type { GpuEngine } from "../gpu/mod.ts";
import { DataSet } from "../io/parquet/data_set.ts";
import { sourceOf } from "../io/parquet/scan.ts";
import type { TableFile } from "../io/parquet/table_file.ts";
import type { Selection } from "../io/selection.ts";
import { type BatchSource, CapacityError } from "../plan/engine.ts";
import { bytesPerRow } from "../plan/size.ts";
import { toStorage } from "../plan/storage.ts";
import { scanNode } from "../plan/verbs/nodes.ts";
import { namesOf } from "../plan/verbs/schema.ts";
import { host } from "../platform/host.ts";
import { release } from "./batches.ts";
import { Budget } from "./budget.ts";
import { deviceIsOpen, hardwareDevice } from "./choose_engine.ts";
import { loadingTimes } from "./costs.ts";
import { holdOn } from "./query.ts";

/** The table that `readParquet` gives, or `undefined` if the host should read it. */
export async function readLarge(
  table: TableFile,
  selection: Selection,
): Promise<Table | undefined> {
  const stream = sourceOf(DataSet.of(table, selection)), { schema, estimatedRows } = stream;
  if (!schema.every(({ type }) => isFixed(type) || type === "string")) return undefined;
  const decoded = estimatedRows * bytesPerRow(schema);
  const { cpuMs, gpuMs } = loadingTimes(
    stream.fileSize!(namesOf(schema)),
    decoded,
    deviceIsOpen(),
    host.cores(),
  );
  const engine = gpuMs < cpuMs ? await hardwareDevice() as GpuEngine | undefined : undefined;
  return engine && decoded < new Budget(engine).load ? await readOn(engine, stream) : undefined;
}

/** Its columns stay on the device until they are looked at, which the standard readback cannot do. */
export async function readOn(engine: GpuEngine, stream: BatchSource): Promise<Table | undefined> {
  if (engine.info.readback === "standard") return undefined;
  try {
    const held = await holdOn(
      engine,
      toStorage(scanNode({ kind: "stream", stream }, stream.schema)),
      {},
    );
    return await engine.defer(held, stream.schema).finally(() => release(held));
  } catch (error) {
    if (!(error instanceof CapacityError || engine.ended)) throw error;
  }
}
