import type { Table } from "../columns/column_data.ts";
import { sliceTable } from "../columns/take.ts";
import {
  type BatchRequest,
  type BatchSource,
  CapacityError,
  type Progress,
} from "../plan/engine.ts";
import type { Plan, ScanNode, Schema } from "../plan/plan.ts";
import { namesOf } from "../plan/verbs/schema.ts";
import { type Batch, detach, deviceView, hostView, release, scanOf } from "./batches.ts";
import { type Budget, isDevice } from "./budget.ts";
import type { Demand, Scheduler } from "./scheduler.ts";
import { inputSize, rowsWithin } from "./sizes.ts";

/** A batch this large already hides the cost of starting one. */
const MOST_DECODED = 256 * 2 ** 20;
/** A software adapter decodes in the host's memory. */
const MOST_DECODED_IN_SOFTWARE = 16 * 2 ** 20;
/** Slices start at multiples of this many rows where they can, which keeps their bitmaps aligned. */
const ALIGNMENT = 64;

/** The rows of a scan, as scans of batches that suit the budget. */
export async function* readScan(
  scheduler: Scheduler,
  scan: ScanNode,
  { filters = [] }: Demand,
): AsyncGenerator<Plan> {
  const { source, schema } = scan, { signal, progress } = scheduler.query;
  const onProgress = progress.reporter(scan);
  if (source.kind === "stream") {
    const request = { columns: namesOf(schema), filters, signal, onProgress };
    for await (const batch of batchesOf(scheduler, source.stream, request)) {
      try {
        yield* slices(scheduler, batch, schema);
      } finally {
        release(batch);
      }
    }
  } else if (source.kind !== "remote") {
    yield* slices(scheduler, hostView(scan) ?? source.table, schema, onProgress);
  }
}

function* slices(
  { budget, engine }: Scheduler,
  batch: Batch,
  schema: Schema,
  report?: (progress: Progress) => void,
): Generator<Plan> {
  const { rowCount } = batch, size = inputSize(scanOf(batch, schema));
  for (let from = 0, to = 0; from < rowCount; from = to) {
    const rows = rowsWithin(budget.slice, rowCount, size);
    to = rows >= rowCount - from ? rowCount : from + (rows - rows % ALIGNMENT || rows);
    let slice: Batch;
    if ("engine" in batch) slice = deviceView(batch, schema, from, to);
    // A slice would take all the texts of its table to the device.
    else if (isDevice(engine) && to - from < rowCount) slice = detach(sliceTable(batch, from, to));
    else slice = sliceTable(batch, from, to);
    try {
      yield scanOf(slice, schema);
    } finally {
      release(slice);
    }
    report?.({ done: to, total: rowCount, unit: "rows" });
  }
}

/** About the most device memory that a decoded batch should take. */
export function decodedBatchBytes({ engine, slice }: Budget): number {
  const most = isDevice(engine) && engine.info.software ? MOST_DECODED_IN_SOFTWARE : MOST_DECODED;
  return Math.ceil(Math.min(most, slice / 2));
}

/** Decodes on the device what it can and has room for, and the rest on the host. */
async function* batchesOf(
  { engine, budget, query: { observer } }: Scheduler,
  source: BatchSource,
  request: BatchRequest,
): AsyncGenerator<Batch> {
  let given = 0;
  const encoded = isDevice(engine) ? await source.encoded?.(request) : undefined;
  if (isDevice(engine) && encoded?.format !== undefined) {
    const batchBytes = decodedBatchBytes(budget);
    const { signal, onProgress } = request;
    let furthest = 0;
    const track = (progress: Progress): void => {
      furthest = progress.done;
      onProgress?.(progress);
    };
    const onHostWork = (clause: string): void => observer?.tookOver(source.label, clause);
    const options = { signal, onProgress: track, batchBytes, onHostWork };
    try {
      for await (const batch of engine.decode(encoded, options)) {
        given += batch.rowCount;
        yield batch;
      }
      return;
    } catch (error) {
      if (!(error instanceof CapacityError)) throw error;
      onHostWork(`decodes all after the first ${given} rows (${error.message})`);
    }
    request = { ...request, onProgress: (now) => now.done > furthest && onProgress?.(now) };
  }
  for await (const batch of readAhead(source, request)) {
    if (given < batch.rowCount) yield sliceTable(batch, given, batch.rowCount);
    given = Math.max(0, given - batch.rowCount);
  }
}

/** The batches of `source`, each of which is being read while the one before it is in use. */
async function* readAhead(source: BatchSource, request: BatchRequest): AsyncGenerator<Table> {
  const stop = new AbortController();
  const signal = request.signal ? AbortSignal.any([request.signal, stop.signal]) : stop.signal;
  const batches = source.batches({ ...request, signal })[Symbol.asyncIterator]();
  let next = batches.next();
  try {
    for (let step = await next; !step.done; step = await next) {
      next = batches.next();
      // A failure counts once its batch is wanted.
      next.catch(() => {});
      yield step.value;
    }
  } finally {
    stop.abort();
    await next.catch(() => {});
    await batches.return?.();
  }
}
