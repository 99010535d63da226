/**
 * Decodes Parquet on the device, from the file's own bytes. A load of pages is decompressed, its levels
 * and values are ranked, and each row then fetches its value. The device only says whether a column is
 * sound. The host decodes one that is not: it words the fault, or reads the value that was too rare.
 */

import type { ColumnData } from "../../../columns/column_data.ts";
import { concatColumns } from "../../../columns/concat.ts";
import { relabel, storageOf } from "../../../columns/logical.ts";
import { quote } from "../../../columns/show_value.ts";
import type { EncodedParquet } from "../../../io/parquet/encoded.ts";
import { runTask } from "../../../io/parquet/tasks.ts";
import {
  CapacityError,
  type DecodeOptions,
  type DeviceEngine,
  type DeviceTable,
} from "../../../plan/engine.ts";
import { ResidentColumn } from "../../resident_column.ts";
import { type Job, runJob } from "../../runtime/job.ts";
import { OutOfMemoryError } from "../../runtime/memory.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { blocksOf, type Stored } from "../../storage/stored.ts";
import { uploadColumn } from "../../transfer/upload.ts";
import { decodeLoad } from "./columns.ts";
import { hostStep, limitsOf, loadsOf } from "./loads.ts";
import { type Staged, Stager } from "./stage.ts";

export async function* decodeParquet(
  engine: DeviceEngine,
  runtime: Runtime,
  encoded: EncodedParquet,
  { batchBytes, signal, onProgress, onHostWork }: DecodeOptions,
): AsyncGenerator<DeviceTable> {
  const { columns, total } = encoded,
    limits = limitsOf(runtime, batchBytes),
    loads = loadsOf(encoded, limits);
  await using stager = new Stager(encoded, loads, limits);
  /** The load whose bytes went to the device while it decoded the one before. */
  let ahead: Staged | undefined;

  async function decodeBatch(job: Job): Promise<DeviceTable> {
    const decoded = new Map<number, Stored>();
    const upload = (indexes: readonly number[], parts: readonly ColumnData[]): void =>
      indexes.forEach((index, i) => {
        const data = concatColumns(parts.filter((_, at) => at % indexes.length === i));
        decoded.set(index, uploadColumn(job, relabel(data, storageOf(data.type))));
      });
    for (;;) {
      const mark = job.mark(), staged = ahead ?? (await stager.stage(job))!, { load } = staged;
      const finish = decodeLoad(job, encoded, staged);
      ahead?.stored.block.release();
      ahead = undefined;
      ahead = await stager.stage(job);
      ahead?.stored.block.retain();
      for (const [index, stored] of await finish()) decoded.set(index, stored);
      job.freeSince(mark, blocksOf(decoded.values()));

      const refused = [...new Set(load.slots.map(({ column }) => column))].filter((index) =>
        !decoded.has(index)
      );
      const tell = (indexes: readonly number[], reason: string): void =>
        indexes.forEach((i) =>
          onHostWork?.(`decodes rows of ${quote(columns[i].name)}, since ${reason}`)
        );
      tell(refused, "they hold a rare value or page, or belie the file's statistics");
      tell(load.oversized, "their row group is too large for the GPU");
      upload(
        refused,
        hostStep(encoded, load.pieces, refused).tasks().flatMap(runTask) as ColumnData[],
      );
      upload(load.hosted, staged.hosted);
      if (refused.length + load.hosted.length > 0) await job.read([]);
      if (!load.endsBatch) continue;
      const resident = columns.map(({ name, blank }, i) =>
        [name, new ResidentColumn(engine, runtime, decoded.get(i)!, blank)] as const
      );
      return { engine, rowCount: load.rows, columns: new Map(resident) };
    }
  }

  const batches = loads.filter(({ endsBatch }) => endsBatch);
  let done = Math.max(0, batches.reduce((left, { rows }) => left - rows, total));
  try {
    if (batches.length === 0) onProgress?.({ done, total, unit: "rows" });
    for (const { rows } of batches) {
      const inputs = ahead ? [ahead.stored.block] : [];
      yield await runJob(runtime, { signal, inputs }, (job) =>
        decodeBatch(job).catch((error) => {
          // A job is run again after this error, but the bytes that it read are gone.
          throw error instanceof OutOfMemoryError ? new CapacityError(error.message) : error;
        }));
      onProgress?.({ done: done += rows, total, unit: "rows" });
    }
  } finally {
    ahead?.stored.block.release();
  }
}
