import type { Table } from "../columns/column_data.ts";
import {
  CapacityError,
  type DeviceEngine,
  type DeviceTable,
  type Engine,
  type Progress,
  type RunOptions,
} from "../plan/engine.ts";
import type { Plan } from "../plan/plan.ts";
import { concatOf, joinTables, release, scanOf } from "./batches.ts";
import { Budget, isDevice } from "./budget.ts";
import type { ResultSpace } from "./result_space.ts";
import { type Observer, ProgressMeter, Scheduler } from "./scheduler.ts";
import { readsStream } from "./sizes.ts";

// Runs an optimised plan on one local engine, from its first batch to its last.

const SMALL_TABLE = 256;

export interface QueryOptions extends RunOptions {
  readonly onProgress?: (progress: Progress) => void;
  readonly hostMemoryLimit?: number;
  readonly threads?: number;
  readonly observer?: Observer;
}

export function schedulerFor(plan: Plan, engine: Engine, options: QueryOptions = {}): Scheduler {
  const { signal, onProgress, hostMemoryLimit, threads, observer } = options;
  const progress = new ProgressMeter(plan, onProgress);
  return new Scheduler(new Budget(engine, hostMemoryLimit), {
    signal,
    threads,
    progress,
    observer,
    spilledBytes: 0,
  });
}

/** What `run` gives for each piece of `plan`. */
async function* results<T>(
  scheduler: Scheduler,
  plan: Plan,
  run: (piece: Plan) => Promise<T>,
): AsyncGenerator<T> {
  await using cleanUp = new AsyncDisposableStack();
  if (!scheduler.budget.fits(plan)) {
    plan = await (await import("./load.ts")).load(scheduler, plan, cleanUp);
  }
  yield* scheduler.results(scheduler.pieces(plan), run);
}

/** The result of `plan` as one or more batches, of which some may be empty. */
export async function* batchesOn(
  engine: Engine,
  plan: Plan,
  options: QueryOptions = {},
  space?: () => Promise<ResultSpace>,
): AsyncGenerator<Table> {
  const scheduler = schedulerFor(plan, engine, options);
  // A query that only picks columns still goes through the engine that it was given.
  const run = async (piece: Plan): Promise<Table> =>
    piece === plan ? scheduler.compute(plan) : scheduler.collect(piece, await space?.());
  yield* results(scheduler, plan, run);
  scheduler.query.progress.finish();
}

/** The result of `plan` in host memory. */
export async function collectOn(
  engine: Engine,
  plan: Plan,
  options?: QueryOptions,
): Promise<Table> {
  let space: ResultSpace | undefined;
  const reserve = async (): Promise<ResultSpace> => {
    const { expectedRows, ResultSpace } = await import("./result_space.ts");
    return space ??= new ResultSpace(expectedRows(plan));
  };
  const table = await joinTables(
    batchesOn(engine, plan, options, isDevice(engine) ? reserve : undefined),
  );
  return space?.trimmed(table) ?? table;
}

/** The result of `plan` on the device. The caller disposes each of its columns. */
export async function holdOn(
  engine: DeviceEngine,
  plan: Plan,
  options: QueryOptions = {},
): Promise<DeviceTable> {
  const scheduler = schedulerFor(plan, engine, options), { schema } = plan;
  let shortage: unknown;
  const hold = (piece: Plan): Promise<DeviceTable> =>
    engine.hold(piece, { signal: options.signal }).catch((error) => {
      if (error instanceof CapacityError) shortage ??= error;
      throw error;
    });
  const parts: DeviceTable[] = [];
  try {
    if (readsStream(plan)) {
      for await (const part of results(scheduler, plan, scheduler.keep)) {
        parts.push(part as DeviceTable);
      }
    } else if (plan.kind === "scan") {
      parts.push(await hold(plan));
    } else {
      // Joining batches needs room for the result twice, so even a large table gets a try whole.
      for await (const part of scheduler.results([plan], hold)) parts.push(part);
    }
    scheduler.query.progress.finish();
    // A decoder's batch has not been through `hold`, which prepares a small table for look-ups.
    const isRaw = readsStream(plan) && parts[0].rowCount <= SMALL_TABLE;
    if (parts.length === 1 && !isRaw) return parts.pop()!;
    try {
      return await hold(concatOf(parts, schema));
    } catch (error) {
      if (!(error instanceof CapacityError)) throw error;
    }
    // There may be room for the result, though not twice.
    const table = await scheduler.table(parts.map((part) => scanOf(part, schema)));
    parts.splice(0).forEach(release);
    return await hold(scanOf(table, schema));
  } catch (error) {
    // The first attempt knew the size of the whole result.
    throw error instanceof CapacityError ? shortage ?? error : error;
  } finally {
    parts.forEach(release);
  }
}
