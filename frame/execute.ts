import type { Table } from "../columns/column_data.ts";
import type { DeviceTable } from "../plan/engine.ts";
import type { Plan } from "../plan/plan.ts";
import {
  argumentError,
  checkChoice,
  checkFlag,
  checkOptions,
  checkWhole,
} from "../plan/typing/arguments.ts";
import * as run from "../run/mod.ts";
import { deviceOf, Gpu } from "./gpu.ts";
import { CLUSTERS, type CollectOptions, type ExplainOptions, RUN_OPTIONS } from "./options.ts";

// Checks the options of a query, and hands it to `run/`.

const ACTION = "run the query";

function requestOf(engine: unknown = "auto"): run.EngineRequest {
  if (typeof engine === "string") {
    return checkChoice(ACTION, "engine", engine, ["auto", "cpu", "gpu"] as const);
  }
  if (engine instanceof Gpu) return deviceOf(engine);
  const cluster = CLUSTERS.get(engine as object);
  if (cluster !== undefined) return cluster;
  const expected = 'engine as "auto", "cpu", "gpu" or the result of gpu() or spark()';
  throw argumentError(ACTION, expected, engine);
}

function readOptions(options: CollectOptions): [run.EngineRequest, CollectOptions] {
  const { signal, onProgress, hostMemoryLimit, threads } = checkOptions(
    ACTION,
    options,
    RUN_OPTIONS,
  );
  if (signal !== undefined && !(signal instanceof AbortSignal)) {
    throw argumentError(ACTION, "signal as an AbortSignal", signal);
  }
  if (onProgress !== undefined && typeof onProgress !== "function") {
    throw argumentError(ACTION, "onProgress as a function", onProgress);
  }
  if (hostMemoryLimit !== undefined) {
    checkWhole(ACTION, "hostMemoryLimit", hostMemoryLimit, 1, Infinity);
  }
  if (threads !== undefined) checkWhole(ACTION, "threads", threads, 1, 1024);
  signal?.throwIfAborted();
  return [requestOf(options.engine), options];
}

/** The result of `plan` in host memory. */
export function collectPlan(plan: Plan, options: CollectOptions = {}): Promise<Table> {
  return run.collectPlan(plan, ...readOptions(options));
}

/** The result of `plan` in device memory. */
export function holdPlan(plan: Plan, options: CollectOptions = {}): Promise<DeviceTable> {
  return run.holdPlan(plan, ...readOptions(options));
}

/** The result of `plan` as one or more batches, in bounded memory. */
export async function* planBatches(plan: Plan, options: CollectOptions = {}): AsyncIterable<Table> {
  yield* run.planBatches(plan, ...readOptions(options));
}

export async function explain(plan: Plan, options: ExplainOptions = {}): Promise<string> {
  checkOptions("explain", options, ["engine", "wgsl", "analyze"]);
  const wgsl = checkFlag("explain", "wgsl", options.wgsl ?? false);
  const analyze = checkFlag("explain", "analyze", options.analyze ?? false);
  const request = requestOf(options.engine);
  return await (await import("../run/explain.ts")).explain(plan, request, { wgsl, analyze });
}
