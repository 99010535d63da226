import type { Table } from "../../columns/column_data.ts";
import type {
  DeviceEngine,
  DeviceTable,
  Engine,
  ExplainOptions,
  Progress,
  RunOptions,
} from "../../plan/engine.ts";
import type { Plan } from "../../plan/plan.ts";
import {
  batchBytesFor,
  hostBytes,
  isShortage,
  isTooLarge,
  readsStream,
  release,
  scansOf,
} from "./budget.ts";
import type { StreamRun } from "./run.ts";

// Runs optimised plans on a local engine: whole where that is possible, else batch by batch.

export interface StreamOptions extends RunOptions {
  readonly onProgress?: (progress: Progress) => void;
}

/** The result of `plan` in host memory. */
export function collectPlan(
  plan: Plan,
  engine: Engine,
  options: StreamOptions = {},
): Promise<Table> {
  const whole = streams(plan, engine) ? undefined : engine.collect.bind(engine);
  return execute(plan, engine, options, whole, (run) => run.collect(plan));
}

/** The result of `plan` on the device. The caller disposes each of its columns. */
export function holdPlan(
  plan: Plan,
  engine: DeviceEngine,
  options: StreamOptions = {},
): Promise<DeviceTable> {
  // Joining batches needs room for the result twice, so a host table first gets a try whole.
  const whole = readsStream(plan) ? undefined : engine.hold.bind(engine);
  return execute(plan, engine, options, whole, (run) => run.hold(plan));
}

/** The result of `plan` as one or more batches, of which some may be empty. */
export async function* planBatches(
  plan: Plan,
  engine: Engine,
  options: StreamOptions = {},
): AsyncGenerator<Table> {
  if (streams(plan, engine)) yield* (await start(engine, options)).batches(plan);
  else yield await collectPlan(plan, engine, options);
}

/** Lines that say what streams, and how the engine runs the plan or each batch of it. */
export async function explainPlan(
  plan: Plan,
  engine: Engine,
  options: ExplainOptions = {},
): Promise<string[]> {
  if (!streams(plan, engine)) return await engine.explain(plan, options);
  const { explainStreaming } = await import("./explain.ts");
  return await explainStreaming(plan, engine, options);
}

function streams(plan: Plan, engine: Engine): boolean {
  return readsStream(plan) || isTooLarge(plan, engine);
}

async function start(engine: Engine, options: StreamOptions, most = Infinity): Promise<StreamRun> {
  const { StreamRun } = await import("./run.ts");
  return new StreamRun(engine, Math.min(most, batchBytesFor(engine)), options);
}

async function execute<T extends Table | DeviceTable>(
  plan: Plan,
  engine: Engine,
  options: StreamOptions,
  whole: ((plan: Plan, options: RunOptions) => Promise<T>) | undefined,
  inBatches: (run: StreamRun) => Promise<T>,
): Promise<T> {
  if (whole === undefined) return await inBatches(await start(engine, options));
  let result: T;
  try {
    result = await whole(plan, { signal: options.signal });
  } catch (error) {
    if (!isShortage(error, engine) || plan.kind === "scan") throw error;
    const largest = scansOf(plan).reduce((most, scan) => Math.max(most, hostBytes(scan)), 0);
    if (largest === 0) throw error;
    return await inBatches(await start(engine, options, largest / 2));
  }
  try {
    options.onProgress?.(allRead(plan));
  } catch (error) {
    if ("engine" in result) release(result);
    throw error;
  }
  return result;
}

function allRead(plan: Plan): Progress {
  let rows = 0;
  for (const { source } of scansOf(plan)) if ("table" in source) rows += source.table.rowCount;
  return { done: rows, total: rows, unit: "rows" };
}
