/**
 * Host columns whose values stay on the device until something looks at them. A download takes
 * several times as long as decoding a file, and most scripts only run queries on what they read.
 */

import type { ColumnData, Table } from "../../columns/column_data.ts";
import type { DataType } from "../../columns/types.ts";
import { DEVICE_COPIES, type DeviceCopy, type DeviceTable } from "../../plan/engine.ts";
import type { Schema } from "../../plan/plan.ts";
import { ResidentColumn } from "../resident_column.ts";
import { type Job, runJob } from "../runtime/job.ts";
import { Lease } from "../runtime/lease.ts";
import type { Block } from "../runtime/memory.ts";
import { type BlockingReadback, readAtOnce } from "../runtime/readback.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { blocksOf, type Stored } from "../storage/stored.ts";
import { encodeRepeats } from "../text/columns.ts";
import { type Download, prepareDownload } from "./download.ts";

/** A column's values, which only its host column keeps alive. */
interface Values {
  data?: ColumnData;
  /** The collector cannot see device memory. This counts for it, and is never touched. */
  ballast?: ArrayBuffer;
}

/** Comes to the host, if it is still wanted, when the device needs the room or has been idle. */
class Copy implements DeviceCopy {
  readonly #values: WeakRef<Values>;
  readonly #blocks: readonly Block[];
  readonly #lease: Lease;
  readonly #length: number;
  readonly #complete: boolean;
  #queries = 0;
  column: ResidentColumn | undefined;

  constructor(
    readonly runtime: Runtime,
    readonly read: BlockingReadback,
    readonly download: Download,
    column: ResidentColumn,
  ) {
    const values: Values = {};
    this.column = column;
    this.#length = column.length;
    this.#complete = column.stored.selectors === undefined;
    this.#values = new WeakRef(values);
    this.#blocks = download.requests.flat().map(({ block }) => block);
    for (const block of this.#blocks) block.retain();
    values.ballast = new ArrayBuffer(this.#blocks.reduce((sum, { bytes }) => sum + bytes, 0));
    this.#lease = new Lease(runtime.memory, () => this.#leave());
  }

  retain(): void {
    this.#queries++;
  }

  release(): void {
    this.#queries--;
    this.#lease.renew();
  }

  labelled(type: DataType): ColumnData {
    const values = this.#values.deref()!;
    const part = (name: "values" | "texts" | "codes" | "validity"): PropertyDescriptor => ({
      enumerable: true,
      get: () => Reflect.get(this.#fetch(values), name),
    });
    const parts: PropertyDescriptorMap = type === "string"
      ? { texts: part("texts"), codes: part("codes") }
      : { values: part("values") };
    parts.validity = this.#complete ? { enumerable: true, value: null } : part("validity");
    const known = { kind: type === "string" ? "text" : "fixed", type, length: this.#length };
    const data = Object.defineProperties(known, parts) as ColumnData;
    DEVICE_COPIES.set(data, this);
    return data;
  }

  #fetch(values: Values): ColumnData {
    if (values.data !== undefined) return values.data;
    const { runtime, download } = this;
    runtime.checkOpen();
    const results = download.requests.map((regions) =>
      readAtOnce(runtime.recorder, this.read, regions)
    );
    values.ballast = undefined;
    return values.data = download.finish(results)[0];
  }

  #leave(): boolean {
    if (this.#queries > 0) return false;
    const values = this.#values.deref();
    try {
      if (values !== undefined) this.#fetch(values);
    } catch {
      // Whoever looks at the column gets the error.
      return false;
    }
    for (const block of this.#blocks) block.release();
    this.column!.dispose();
    this.column = undefined;
    return true;
  }
}

/** Batches bring a dictionary each. Where text repeats, the host expects each value once. */
async function withOneDictionary(job: Job, column: Stored): Promise<Stored> {
  const { count, distinct } = column.dictionary;
  const most = Math.min(column.length / 2, job.capabilities.bindingBytes / 16);
  const merges = column.type === "string" && !distinct && count <= most;
  return merges ? await encodeRepeats(job, column) : column;
}

/** Whole columns of numbers, times and strings as a host table. It needs a blocking readback. */
export async function deferTable(
  runtime: Runtime,
  table: DeviceTable,
  schema: Schema,
): Promise<Table> {
  const read = await runtime.readbacks.blocking!();
  const residents = schema.map(({ name }) => table.columns.get(name) as ResidentColumn);
  const inputs = blocksOf(residents.map(({ stored }) => stored));
  return await runJob(runtime, { inputs }, async (job) => {
    const merged: Stored[] = [], downloads: Download[] = [];
    for (const { stored } of residents) merged.push(await withOneDictionary(job, stored));
    for (const stored of merged) downloads.push(await prepareDownload(job, [stored]));
    await job.read([]);
    const columns = schema.map(({ name, type, blank = false }, i) => {
      const column = new ResidentColumn(table.engine, runtime, merged[i], blank);
      return [name, new Copy(runtime, read, downloads[i], column).labelled(type)] as const;
    });
    return { rowCount: table.rowCount, columns: new Map(columns) };
  });
}
