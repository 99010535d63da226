/** Places a query's steps on engines and runs them: any part on a cluster, then the rest here. */

import type { Table } from "../columns/column_data.ts";
import { sliceTable } from "../columns/take.ts";
import { CapacityError, type DeviceTable } from "../plan/engine.ts";
import { optimiseLocally } from "../plan/optimise.ts";
import type { Plan } from "../plan/plan.ts";
import { graphOf } from "../plan/rules/walk.ts";
import { toStorage, withTypes } from "../plan/storage.ts";
import { lazy } from "../platform/lazy.ts";
import type { SparkEngine } from "../spark/mod.ts";
import { scanOf } from "./batches.ts";
import { isDevice } from "./budget.ts";
import {
  chooseDevice,
  chooseEngine,
  cpuEngine,
  type LocalChoice,
  type Placement,
  withinReach,
} from "./choose_engine.ts";
import { batchesOn, collectOn, holdOn, type QueryOptions } from "./query.ts";
import { scansOf } from "./sizes.ts";

/** Where the caller wants a query to run. */
export type EngineRequest = LocalChoice | SparkEngine;

export const sparkSplit: () => Promise<typeof import("./spark_split.ts")> = lazy(() =>
  import("./spark_split.ts")
);

/** The cluster that takes part, if any, and the choice of engine for what runs here. */
export async function clusterOf(
  plan: Plan,
  request: EngineRequest,
  keepsResult = false,
): Promise<{ cluster?: SparkEngine; choice: LocalChoice }> {
  const named = typeof request !== "string" && request.kind === "spark" ? request : undefined;
  const choice = named ? "auto" : request as LocalChoice;
  if (!named && !scansOf(plan).some(({ source }) => source.kind === "remote")) return { choice };
  // For a result that stays on a device, a local engine only names where it goes.
  const cluster = (await sparkSplit()).clusterFor(plan, named, choice !== "auto" && !keepsResult);
  return { cluster, choice };
}

const repeated = lazy(() => import("../plan/repeated.ts"));

/** A device runs most queries on its own columns in about the time that planning them takes. */
async function prepared(plan: Plan): Promise<Plan> {
  const prepare = (given: Plan): Promise<Plan> => optimiseLocally(toStorage(given));
  const isResident = scansOf(plan).every(({ source }) => source.kind === "device");
  return await (isResident ? (await repeated()).prepareOnce(plan, prepare) : prepare(plan));
}

/** The optimised plan that is left for this machine, once a cluster has run its part. */
async function localPart(
  plan: Plan,
  request: EngineRequest,
  options: QueryOptions,
  keepsResult = false,
): Promise<[rest: Plan, choice: LocalChoice]> {
  const { cluster, choice } = await clusterOf(plan, request, keepsResult);
  if (cluster === undefined) return [await prepared(plan), choice];
  const collectInput = (input: Plan): Promise<Table> => collectPlan(input, "auto", options);
  const rest = await (await sparkSplit()).bringHome(plan, cluster, collectInput, options);
  return [toStorage(rest), choice];
}

/** Whether the CPU takes over from a GPU that was chosen for speed, and is too small or is lost. */
function givesWay({ engine, optional }: Placement, error: unknown): boolean {
  return !!optional && (error instanceof CapacityError || isDevice(engine) && engine.ended);
}

async function collectLocal(
  plan: Plan,
  choice: LocalChoice,
  options: QueryOptions,
): Promise<Table> {
  const placement = await chooseEngine(plan, choice), { engine } = placement;
  try {
    return await collectOn(engine, await withinReach(plan, engine, options.signal), options);
  } catch (error) {
    if (!givesWay(placement, error)) throw error;
    return await collectOn(await cpuEngine(), plan, options);
  }
}

/** The result of `plan` in host memory. */
export async function collectPlan(
  plan: Plan,
  request: EngineRequest,
  options: QueryOptions,
): Promise<Table> {
  const stored = await collectLocal(...await localPart(plan, request, options), options);
  return withTypes(stored, plan.schema);
}

/** The result of `plan` on the device, in storage types. `"cpu"` computes it on the host first. */
export async function holdPlan(
  plan: Plan,
  request: EngineRequest,
  options: QueryOptions,
): Promise<DeviceTable> {
  const [rest, choice] = await localPart(plan, request, options, true), { signal } = options;
  const { engine } = await chooseDevice(rest, choice);
  if (choice !== "cpu") {
    return await holdOn(engine, await withinReach(rest, engine, signal), options);
  }
  const table = await collectLocal(rest, choice, options);
  return await holdOn(engine, scanOf(table, rest.schema), { signal });
}

/** The result of `plan` as one or more batches, in bounded memory. */
export async function* planBatches(
  plan: Plan,
  request: EngineRequest,
  options: QueryOptions,
): AsyncGenerator<Table> {
  const [rest, choice] = await localPart(plan, request, options);
  const placement = await chooseEngine(rest, choice), { engine } = placement;
  let given = 0;
  try {
    const reachable = await withinReach(rest, engine, options.signal);
    for await (const batch of batchesOn(engine, reachable, options)) {
      given += batch.rowCount;
      yield withTypes(batch, plan.schema);
    }
  } catch (error) {
    // Groups that come in any order cannot be taken up where they stopped.
    const resumes = given === 0 ||
      graphOf(rest).nodes.every((of) => of.kind !== "aggregate" || of.ordered);
    if (!resumes || !givesWay(placement, error)) throw error;
    for await (const batch of batchesOn(await cpuEngine(), rest, options)) {
      const fresh = sliceTable(batch, Math.min(given, batch.rowCount), batch.rowCount);
      yield withTypes(fresh, plan.schema);
      given = Math.max(0, given - batch.rowCount);
    }
  }
}
