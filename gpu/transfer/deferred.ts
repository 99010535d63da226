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

/** Where a table came from, in case the device is lost before its columns are looked at. */
export interface Origin {
  column(name: string): ColumnData;
  /** Called once no column can need it. */
  close(): void;
}

/** One column's hold on an {@link Origin}. */
interface Claim {
  reread(): ColumnData;
  /** It may be called more than once. */
  end(): void;
}

const unwanted = new FinalizationRegistry((claim: Claim) => claim.end());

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
    readonly claim: Claim,
    column: ResidentColumn,
  ) {
    const values: Values = {};
    this.column = column;
    this.#length = column.length;
    this.#complete = column.stored.selectors === undefined;
    this.#values = new WeakRef(values);
    unwanted.register(values, claim);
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
      // The CPU engine moves an array to memory that its threads share.
      set: (moved) => void Reflect.set(this.#fetch(values), name, moved),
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
    let data: ColumnData;
    try {
      data = this.#download();
    } catch {
      data = this.claim.reread();
    }
    return this.#settle(values, data);
  }

  #settle(values: Values, data: ColumnData): ColumnData {
    this.claim.end();
    values.ballast = undefined;
    return values.data = data;
  }

  #download(): ColumnData {
    const { runtime, download } = this;
    runtime.checkOpen();
    const results = download.requests.map((regions) =>
      readAtOnce(runtime.recorder, this.read, regions)
    );
    return download.finish(results)[0];
  }

  #leave(): boolean {
    if (this.#queries > 0) return false;
    const values = this.#values.deref();
    try {
      if (values !== undefined && !values.data) this.#settle(values, this.#download());
    } catch {
      // Reading the file again takes long, so that waits until someone looks at the column.
      return false;
    }
    for (const block of this.#blocks) block.release();
    this.column!.dispose();
    this.column = undefined;
    return true;
  }
}

/** `claimed` has the columns that still may need `origin`. */
function claimOn(origin: Origin, name: string, claimed: Set<string>): Claim {
  return {
    reread: () => origin.column(name),
    end(): void {
      if (claimed.delete(name) && claimed.size === 0) origin.close();
    },
  };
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
  origin: Origin,
): Promise<Table> {
  const read = await runtime.readbacks.blocking!();
  const residents = schema.map(({ name }) => table.columns.get(name) as ResidentColumn);
  const inputs = blocksOf(residents.map(({ stored }) => stored));
  return await runJob(runtime, { inputs }, async (job) => {
    const merged: Stored[] = [], downloads: Download[] = [];
    for (const { stored } of residents) merged.push(await withOneDictionary(job, stored));
    for (const stored of merged) downloads.push(await prepareDownload(job, [stored]));
    await job.read([]);
    const claimed = new Set(schema.map(({ name }) => name));
    const columns = schema.map(({ name, type, blank = false }, i) => {
      const column = new ResidentColumn(table.engine, runtime, merged[i], blank);
      return [
        name,
        new Copy(runtime, read, downloads[i], claimOn(origin, name, claimed), column).labelled(
          type,
        ),
      ] as const;
    });
    return { rowCount: table.rowCount, columns: new Map(columns) };
  });
}
