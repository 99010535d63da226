import type { Table } from "../../columns/column_data.ts";
import { concatTables } from "../../columns/concat.ts";
import { sliceTable } from "../../columns/slice.ts";
import { selectColumns } from "../../cpu/rows.ts";
import { bytesPerRow } from "../../plan/size.ts";
import type { BatchRequest, BatchSource, Progress } from "../../plan/engine.ts";
import type { Expr } from "../../plan/expr.ts";
import type { ScanNode } from "../../plan/plan.ts";
import type { StreamOptions } from "./mod.ts";
import { emptyTable } from "./tables.ts";

/** What the steps above a scan ask of its batches. */
export interface Demand {
  /** Tests that every row goes on to meet. */
  readonly filters: readonly Expr[];
  /** Work that is repeated for each batch is worth about this many rows. */
  readonly rows: number;
}

/** Batches are joined to meet a demand only up to this size. */
const MOST_JOINED_BYTES = 64 * 2 ** 20;
/** Batches start at multiples of this many rows, which keeps their bitmaps aligned. */
const ALIGNMENT = 64;

/** Reads the scans of one query in batches, and reports their progress as one. */
export class Reader {
  readonly #progress = new Map<symbol, Progress>();

  /** `batchBytes` may be lowered while batches are being read. */
  constructor(public batchBytes: number, readonly options: StreamOptions) {}

  /** At least one batch of the rows of a stream or a host table. */
  async *read({ source, schema }: ScanNode, demand: Demand): AsyncGenerator<Table> {
    const columns = schema.map(({ name }) => name), width = bytesPerRow(schema);
    const report = this.#reporter(), { signal } = this.options;
    if (source.kind === "host") {
      let done = 0;
      for (const batch of this.#split(selectColumns(source.table, columns), width)) {
        yield batch;
        report({ done: done += batch.rowCount, total: source.table.rowCount, unit: "rows" });
      }
    } else if (source.kind === "stream") {
      const request = { columns, filters: demand.filters, signal, onProgress: report };
      const fewest = Math.min(demand.rows, MOST_JOINED_BYTES / Math.max(1, width));
      let none = true;
      for await (const batch of joined(readAhead(source.stream, request), fewest)) {
        none = false;
        yield* this.#split(batch, width);
      }
      if (none) yield emptyTable(schema);
    }
  }

  *#split(table: Table, width: number): Generator<Table> {
    let from = 0;
    do {
      this.options.signal?.throwIfAborted();
      const blocks = Math.floor(this.batchBytes / Math.max(1, width) / ALIGNMENT);
      const to = Math.min(table.rowCount, from + Math.max(1, blocks) * ALIGNMENT);
      yield sliceTable(table, from, to);
      from = to;
    } while (from < table.rowCount);
  }

  /** Reports one reading's progress, added to that of the others in the same unit. */
  #reporter(): (progress: Progress) => void {
    const reading = Symbol();
    return (progress) => {
      this.#progress.set(reading, progress);
      const { unit } = progress;
      let done = 0, total = 0;
      for (const each of this.#progress.values()) {
        if (each.unit !== unit) continue;
        done += each.done;
        total += each.total ?? NaN;
      }
      this.options.onProgress?.(Number.isNaN(total) ? { done, unit } : { done, total, unit });
    };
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

async function* joined(batches: AsyncIterable<Table>, fewest: number): AsyncGenerator<Table> {
  const pending: Table[] = [];
  let rows = 0;
  for await (const batch of batches) {
    if (batch.rowCount === 0) continue;
    pending.push(batch);
    rows += batch.rowCount;
    if (rows < fewest) continue;
    rows = 0;
    yield concatTables(pending.splice(0));
  }
  if (pending.length > 0) yield concatTables(pending);
}
