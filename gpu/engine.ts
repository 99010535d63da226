import type { Table } from "../columns/column_data.ts";
import { takeColumn } from "../columns/take.ts";
import type { CsvSurvey } from "../io/csv/encoded.ts";
import type {
  ColumnStatistics,
  DecodeOptions,
  DeviceColumn,
  DeviceEngine,
  DeviceInfo,
  DeviceTable,
  Encoded,
  ExplainOptions,
  RunOptions,
} from "../plan/engine.ts";
import type { Plan, ScanNode, Schema } from "../plan/plan.ts";
import { graphOf } from "../plan/rules/walk.ts";
import type { SurveySizes } from "./decode/csv/survey.ts";
import { decoderOf } from "./decode/mod.ts";
import { statisticsOf } from "./join/statistics.ts";
import { type Rows, storeColumns, storeRows } from "./primitives/rows.ts";
import { ResidentColumn } from "./resident_column.ts";
import { type Job, type JobOptions, runJob } from "./runtime/job.ts";
import type { Runtime } from "./runtime/runtime.ts";
import { Trace } from "./runtime/trace.ts";
import { dropsEmptySlots } from "./steps/aggregate.ts";
import { lower } from "./steps/mod.ts";
import { blocksOf, type Stored } from "./storage/stored.ts";
import { compacted } from "./text/columns.ts";
import { downloadColumns } from "./transfer/download.ts";

/** A group table up to this size crosses the bus whole, which saves a round trip to count its groups. */
const WHOLE_TABLE_SLOTS = 16_384;

async function downloadGroupTable(job: Job, { count, filters, columns }: Rows): Promise<Table> {
  const stored = storeColumns(job, count, [...filters, ...columns.values()], { filters });
  job.note(() => `host: leave out the empty ones of ${count} group slots`);
  const [occupied, ...data] = await downloadColumns(job, stored), kept: number[] = [];
  for (let slot = 0; occupied.kind === "fixed" && slot < count; slot++) {
    if (occupied.values[slot]) kept.push(slot);
  }
  const slots = Int32Array.from(kept);
  const entries = [...columns.keys()].map((name, i) => [name, takeColumn(data[i], slots)] as const);
  return { rowCount: slots.length, columns: new Map(entries) };
}

async function download(job: Job, rows: Rows): Promise<Table> {
  const { count, filters } = rows;
  if (count <= WHOLE_TABLE_SLOTS && filters.length === 1 && dropsEmptySlots(filters[0])) {
    return downloadGroupTable(job, rows);
  }
  const table = await storeRows(job, rows);
  const data = await downloadColumns(job, [...table.columns.values()]);
  return {
    rowCount: table.count,
    columns: new Map([...table.columns.keys()].map((name, i) => [name, data[i]])),
  };
}

/** Runs plans on one WebGPU device. */
export class GpuEngine implements DeviceEngine {
  readonly kind = "gpu";
  readonly #runtime: Runtime;

  constructor(runtime: Runtime, readonly info: DeviceInfo) {
    this.#runtime = runtime;
  }

  get memoryLimit(): number {
    return this.#runtime.memory.options.limit;
  }

  get bytesInUse(): number {
    return this.#runtime.memory.bytesInUse;
  }

  /** The most bytes in use since this was last set. */
  get peakBytes(): number {
    return this.#runtime.memory.peakBytes;
  }

  set peakBytes(bytes: number) {
    this.#runtime.memory.peakBytes = bytes;
  }

  /** Whether the device is lost or disposed. */
  get ended(): boolean {
    return this.#runtime.ended;
  }

  collect(plan: Plan, { signal }: RunOptions = {}): Promise<Table> {
    return this.#run(plan, { signal }, false, download);
  }

  hold(plan: Plan, { signal }: RunOptions = {}): Promise<DeviceTable> {
    return this.#run(plan, { signal }, true, async (job, rows) => {
      const { count, columns: stored } = await storeRows(job, rows), columns = new Map(stored);
      for (const [name, column] of stored) columns.set(name, await compacted(job, column));
      await job.read([]);
      const resident = plan.schema.map(({ name, blank = false }) => {
        return [name, new ResidentColumn(this, this.#runtime, columns.get(name)!, blank)] as const;
      });
      return { engine: this, rowCount: count, columns: new Map(resident) };
    });
  }

  statistics(
    columns: readonly DeviceColumn[],
    keys: readonly boolean[],
  ): Promise<ColumnStatistics[]> {
    const stored = columns.map((column) => (column as ResidentColumn).stored);
    return runJob(
      this.#runtime,
      { inputs: blocksOf(stored) },
      (job) => statisticsOf(job, stored, keys),
    );
  }

  async *decode(encoded: Encoded, options: DecodeOptions): AsyncGenerator<DeviceTable> {
    yield* (await decoderOf(encoded))(this, this.#runtime, encoded, options);
  }

  /** Finds the types in CSV files, and counts their rows. */
  async surveyCsv(survey: CsvSurvey, sizes: SurveySizes): Promise<number> {
    return await (await import("./decode/csv/survey.ts")).surveyCsv(this.#runtime, survey, sizes);
  }

  /** A host table that downloads each column of `table` when it is first looked at. */
  async defer(table: DeviceTable, schema: Schema): Promise<Table> {
    return await (await import("./transfer/deferred.ts")).deferTable(this.#runtime, table, schema);
  }

  /** Passes are chosen from the data's statistics, so even a plain explanation runs the query. */
  explain(plan: Plan, show: ExplainOptions = {}): Promise<string[]> {
    const { device, capabilities } = this.#runtime;
    const trace = new Trace(device, !!show.analyze && capabilities.timestamps);
    return this.#run(plan, { trace, lenient: !show.analyze }, false, async (job, rows) => {
      if (rows.count <= WHOLE_TABLE_SLOTS) await download(job, rows);
      else await storeRows(job, rows).then(() => job.read([]));
      return await trace.lines(job, show);
    });
  }

  dispose(): void {
    this.#runtime.dispose();
  }

  async #run<T>(
    plan: Plan,
    options: JobOptions,
    stays: boolean,
    finish: (job: Job, rows: Rows) => Promise<T>,
  ): Promise<T> {
    const residents = new Map<ScanNode, Stored[]>();
    for (const node of graphOf(plan).nodes) {
      if (node.kind !== "scan" || node.source.kind !== "device") continue;
      const { engine, columns } = node.source.table;
      if (engine !== this) {
        throw new TypeError("Cannot read the frame: it is on another GPU engine");
      }
      residents.set(
        node,
        node.schema.map(({ name }) => (columns.get(name) as ResidentColumn).stored),
      );
    }
    const inputs = blocksOf([...residents.values()].flat());
    return await runJob(this.#runtime, { ...options, inputs }, async (job) => {
      return finish(job, await lower(job, plan, residents, stays));
    });
  }
}
