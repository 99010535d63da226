import type { Table } from "../columns/column_data.ts";
import { CapacityError, type DeviceTable } from "../plan/engine.ts";
import { optimise } from "../plan/optimise.ts";
import type { Plan } from "../plan/plan.ts";
import { graphOf } from "../plan/rules/walk.ts";
import { argumentError, checkChoice, checkOptions } from "../plan/typing/arguments.ts";
import { scanNode } from "../plan/verbs/nodes.ts";
import type { SparkEngine } from "../spark/mod.ts";
import {
  chooseDevice,
  chooseEngine,
  cpuEngine,
  type LocalChoice,
  withinReach,
} from "./choose_engine.ts";
import { Gpu } from "./gpu.ts";
import { lazy } from "./lazy.ts";
import type { CollectOptions } from "./options.ts";
import * as local from "./stream/mod.ts";

// Runs plans as verbs built them: first any part on a cluster, then the rest on one local engine.

export const sparkSplit: () => Promise<typeof import("./spark_split.ts")> = lazy(() =>
  import("./spark_split.ts")
);

const ACTION = "run the query";

function checkCollectOptions(options: CollectOptions): void {
  const { signal, onProgress } = checkOptions(ACTION, options, ["engine", "signal", "onProgress"]);
  if (signal !== undefined && !(signal instanceof AbortSignal)) {
    throw argumentError(ACTION, "signal as an AbortSignal", signal);
  }
  if (onProgress !== undefined && typeof onProgress !== "function") {
    throw argumentError(ACTION, "onProgress as a function", onProgress);
  }
  signal?.throwIfAborted();
}

/** The cluster that takes part, if any, and the choice of engine for what runs here. */
export async function readChoice(
  plan: Plan,
  engine: unknown = "auto",
  keepsResult = false,
): Promise<{ cluster?: SparkEngine; choice: LocalChoice }> {
  const choice = typeof engine === "string"
    ? checkChoice(ACTION, "engine", engine, ["auto", "cpu", "gpu"] as const)
    : engine instanceof Gpu && engine;
  const remote = graphOf(plan).nodes.some((n) => n.kind === "scan" && n.source.kind === "remote");
  if (choice && !remote) return { choice };
  const { CLUSTERS, clusterFor } = await sparkSplit();
  if (!choice && !CLUSTERS.has(engine as object)) {
    const expected = 'engine as "auto", "cpu", "gpu" or the result of gpu() or spark()';
    throw argumentError(ACTION, expected, engine);
  }
  // For a result that stays on a device, a local engine only names where it goes.
  const cluster = clusterFor(plan, choice && keepsResult ? undefined : engine);
  return { cluster, choice: choice || "auto" };
}

/** The optimised plan that is left for this machine, once a cluster has run its part. */
async function localPart(
  plan: Plan,
  options: CollectOptions,
  keepsResult = false,
): Promise<[rest: Plan, choice: LocalChoice]> {
  checkCollectOptions(options);
  const { cluster, choice } = await readChoice(plan, options.engine, keepsResult);
  if (cluster === undefined) return [optimise(plan), choice];
  const collectInput = (input: Plan): Promise<Table> =>
    collectPlan(input, { ...options, engine: "auto" });
  return [await (await sparkSplit()).bringHome(plan, cluster, collectInput, options), choice];
}

async function collectLocal(
  plan: Plan,
  choice: LocalChoice,
  { signal, onProgress }: CollectOptions,
): Promise<Table> {
  const { engine, optional } = await chooseEngine(plan, choice);
  const reachable = await withinReach(plan, engine, signal);
  try {
    return await local.collectPlan(reachable, engine, { signal, onProgress });
  } catch (error) {
    if (!optional || !(error instanceof CapacityError)) throw error;
    return await local.collectPlan(plan, await cpuEngine(), { signal, onProgress });
  }
}

/** The result of `plan` in host memory. */
export async function collectPlan(plan: Plan, options: CollectOptions = {}): Promise<Table> {
  return await collectLocal(...await localPart(plan, options), options);
}

/** The result of `plan` in device memory. `"cpu"` computes it on the host and uploads it. */
export async function holdPlan(plan: Plan, options: CollectOptions = {}): Promise<DeviceTable> {
  let [rest, choice] = await localPart(plan, options, true);
  const { engine } = await chooseDevice(rest, choice);
  const { signal, onProgress } = options;
  if (choice === "cpu") {
    rest = scanNode(
      { kind: "host", table: await collectLocal(rest, choice, options) },
      rest.schema,
    );
    return await local.holdPlan(rest, engine, { signal });
  }
  return await local.holdPlan(await withinReach(rest, engine, signal), engine, {
    signal,
    onProgress,
  });
}

/** The result of `plan` as one or more batches, in bounded memory where its steps allow. */
export async function* planBatches(plan: Plan, options: CollectOptions = {}): AsyncIterable<Table> {
  const [rest, choice] = await localPart(plan, options);
  const { engine } = await chooseEngine(rest, choice);
  const { signal, onProgress } = options;
  yield* local.planBatches(await withinReach(rest, engine, signal), engine, { signal, onProgress });
}
