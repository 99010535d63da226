import type { Table } from "../columns/column_data.ts";
import { holdsVariableList } from "../columns/types.ts";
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
import { shapeOf } from "../plan/shape.ts";
import type { SurveySizes } from "./decode/csv/survey.ts";
import { decoderOf } from "./decode/mod.ts";
import { statisticsOf } from "./join/statistics.ts";
import { storeRows } from "./primitives/rows.ts";
import { keep, runKept } from "./programs.ts";
import { ResidentColumn } from "./resident_column.ts";
import { FEW_ROWS, requestResult, spareReadsOf } from "./result.ts";
import { type Job, type JobOptions, runJob } from "./runtime/job.ts";
import { Program } from "./runtime/program.ts";
import type { Runtime } from "./runtime/runtime.ts";
import { Trace } from "./runtime/trace.ts";
import { summarise } from "./steps/describe.ts";
import { lower } from "./steps/mod.ts";
import type { Residents } from "./steps/scan.ts";
import { blocksOf, type Stored } from "./storage/stored.ts";
import { leanText } from "./text/columns.ts";
import type { Origin } from "./transfer/deferred.ts";
import { listFewTexts } from "./transfer/few_rows.ts";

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

  collect(plan: Plan, { signal, place }: RunOptions = {}): Promise<Table> {
    return this.#run(plan, { signal }, async (job, residents) => {
      if (plan.kind === "describe") {
        return summarise(job, plan, await lower(job, plan.input, residents, false));
      }
      const shape = shapeOf(plan), mark = job.mark();
      const again = shape && await runKept(job, shape);
      if (again) return again;
      job.freeSince(mark);
      job.spareReads = job.options.spareReads!;
      if (shape) job.record();
      const rows = await lower(job, plan, residents, false);
      // A program would write to the same place again.
      const download = await requestResult(job, rows, shape ? undefined : place);
      const program = Program.of(job, blocksOf([...residents.values()].flat()), download);
      const results = await job.read(download.requests);
      if (shape && program) keep(shape, program);
      return download.finish(results);
    });
  }

  hold(plan: Plan, { signal }: RunOptions = {}): Promise<DeviceTable> {
    return this.#run(plan, { signal }, async (job, residents) => {
      const rows = await lower(job, plan, residents, true);
      const { count, columns: stored } = await storeRows(job, rows), columns = new Map(stored);
      for (const [name, column] of stored) {
        const lean = holdsVariableList(column.type)
          ? (await import("./lists/pack.ts")).leanLists
          : leanText;
        columns.set(name, await lean(job, column));
      }
      await listFewTexts(job, columns);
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
  async defer(table: DeviceTable, schema: Schema, origin: Origin): Promise<Table> {
    return await (await import("./transfer/deferred.ts")).deferTable(
      this.#runtime,
      table,
      schema,
      origin,
    );
  }

  /** Passes are chosen from the data's ranges and counts, so to show them it runs the query. */
  async explain(plan: Plan, show: ExplainOptions = {}): Promise<string[]> {
    const lines = await (await import("./explain.ts")).explainPlan(plan);
    if (!show.analyze && !show.wgsl) return lines;
    const { device, capabilities } = this.#runtime;
    const trace = new Trace(device, !!show.analyze && capabilities.timestamps);
    return await this.#run(plan, { trace, lenient: !show.analyze }, async (job, residents) => {
      const rows = await lower(job, plan, residents, false);
      if (rows.count <= FEW_ROWS) await job.read((await requestResult(job, rows)).requests);
      else await storeRows(job, rows).then(() => job.read([]));
      return [...lines, "As it ran:", ...await trace.lines(job, show)];
    });
  }

  dispose(): void {
    this.#runtime.dispose();
  }

  async #run<T>(
    plan: Plan,
    options: JobOptions,
    work: (job: Job, residents: Residents) => Promise<T>,
  ): Promise<T> {
    const residents = new Map<ScanNode, Stored[]>(), { nodes } = graphOf(plan);
    for (const node of nodes) {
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
    return await runJob(
      this.#runtime,
      { ...options, inputs, spareReads: spareReadsOf(plan) },
      (job) => work(job, residents),
    );
  }
}
