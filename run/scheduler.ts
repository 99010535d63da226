import type { Table } from "../columns/column_data.ts";
import {
  CapacityError,
  type Engine,
  JoinSizeError,
  type Place,
  type Progress,
  SizeLimitError,
} from "../plan/engine.ts";
import type { Expr } from "../plan/expr.ts";
import type { Plan, ScanNode } from "../plan/plan.ts";
import { graphOf, hasStep, readsOtherRows } from "../plan/rules/walk.ts";
import { type Batch, deviceView, emptyScan, hostView, joinTables } from "./batches.ts";
import { Budget, isDevice } from "./budget.ts";
import type { ResultSpace } from "./result_space.ts";
import { inputSize, scanRows, scansOf } from "./sizes.ts";

/**
 * Plans over rows in memory whose results, end to end, are those of a larger plan. A piece is work
 * not yet done, so the steps over one batch still fuse. It can run until the next is asked for.
 */
export type Pieces = AsyncIterable<Plan> | Iterable<Plan>;

/** What later steps ask of a step's rows. */
export interface Demand {
  /** Tests that every row goes on to meet. */
  readonly filters?: readonly Expr[];
  /** Whether their order makes no difference. */
  readonly unordered?: boolean;
}

/** What stands between a scheduler and its work, to measure it. */
export interface Observer {
  pieces(plan: Plan, pieces: AsyncGenerator<Plan>): AsyncGenerator<Plan>;
  run<T>(scheduler: Scheduler, piece: Plan, run: (rest: Plan) => Promise<T>): Promise<T>;
  spilled(bytes: number, inMemory: boolean): void;
  /** As `DecodeOptions.onHostWork`, of the source with this label. */
  tookOver(label: string, clause: string): void;
}

/** What all the schedulers of one query share. */
export interface QueryState {
  readonly signal?: AbortSignal;
  readonly threads?: number;
  readonly progress: ProgressMeter;
  readonly observer?: Observer;
  /** The bytes that spilled rows take in host memory. */
  spilledBytes: number;
}

/** A piece that fails with less input than this does not fail for its size. */
const SMALLEST_SLICE = 8;

/** Cuts plans into pieces that suit a budget, and runs those on one engine. */
export class Scheduler {
  readonly engine: Engine;

  constructor(readonly budget: Budget, readonly query: QueryState) {
    this.engine = budget.engine;
  }

  /** The rows of `plan` in at least one piece. */
  pieces(plan: Plan, demand: Demand = {}): AsyncGenerator<Plan> {
    const pieces = this.#cut(plan, demand);
    return this.query.observer?.pieces(plan, pieces) ?? pieces;
  }

  async *#cut(plan: Plan, demand: Demand): AsyncGenerator<Plan> {
    if (this.budget.fits(plan)) return yield plan;
    const { piecesOf } = await import("./steps/mod.ts");
    let none = true;
    for await (const piece of piecesOf(this, plan, demand)) {
      this.query.signal?.throwIfAborted();
      none = false;
      yield piece;
    }
    if (none) yield emptyScan(plan.schema);
  }

  /** What `run` gives for each piece. A piece that does not fit is cut again, on a lower budget. */
  async *results<T>(pieces: Pieces, run: (piece: Plan) => Promise<T>): AsyncGenerator<T> {
    for await (const piece of pieces) {
      this.query.signal?.throwIfAborted();
      let result: T;
      try {
        result = await run(piece);
      } catch (error) {
        yield* this.#retry(piece, error, run);
        continue;
      }
      yield result;
    }
  }

  /** As `results`, for a piece that has failed with `error`. It throws that, if size is not why. */
  #retry<T>(piece: Plan, error: unknown, run: (piece: Plan) => Promise<T>): AsyncGenerator<T> {
    if (!(error instanceof CapacityError) || error instanceof SizeLimitError) throw error;
    const { batch, hostMemoryLimit, retry } = this.budget, size = inputSize(piece);
    const slice = Math.min(retry?.slice ?? Infinity, size) / 2;
    if (slice < SMALLEST_SLICE) throw error;
    if (retry && graphOf(piece).nodes.some(readsOtherRows)) {
      throw new CapacityError(
        "Cannot run a wgsl() function that reads whole columns: they do not fit on the GPU. " +
          `Filter first, or raise memoryLimit. (${error.message})`,
        { cause: error },
      );
    }
    // The steps after a join may see far more rows than the piece reads.
    const lower = Math.min(batch / 2, Math.max(size / 2, hasStep(piece, "join") ? batch / 4 : 0));
    const limits = { batch: error instanceof JoinSizeError ? batch : lower, slice };
    const smaller = new Scheduler(new Budget(this.engine, hostMemoryLimit, limits), this.query);
    return smaller.results(smaller.pieces(piece), run);
  }

  /** The result of one piece in host memory. */
  collect = async (piece: Plan, space?: ResultSpace): Promise<Table> =>
    hostView(piece) ??
      await (space?.next((place) => this.compute(piece, undefined, place)) ?? this.compute(piece));

  /** As {@link collect}, but always by the engine. `mostThreads` is the default of `threads`. */
  compute(piece: Plan, mostThreads?: number, place?: Place): Promise<Table> {
    const { signal, threads = mostThreads } = this.query, options = { signal, threads, place };
    return this.#run(piece, (rest) => this.engine.collect(rest, options));
  }

  #run<T>(piece: Plan, run: (rest: Plan) => Promise<T>): Promise<T> {
    return this.query.observer?.run(this, piece, run) ?? run(piece);
  }

  /** The result of one piece in the engine's memory, for the caller to release. */
  keep = async (piece: Plan): Promise<Batch> => {
    const { engine } = this;
    if (!isDevice(engine)) return await this.collect(piece);
    if (piece.kind === "scan" && piece.source.kind === "device") {
      return deviceView(piece.source.table, piece.schema, 0, piece.source.table.rowCount);
    }
    return await this.#run(piece, (rest) => engine.hold(rest, { signal: this.query.signal }));
  };

  tables(pieces: Pieces): AsyncGenerator<Table> {
    return this.results(pieces, this.collect);
  }

  /** The results of `pieces`, which are known to be small, as one table. */
  table(pieces: Pieces): Promise<Table> {
    return joinTables(this.tables(pieces));
  }
}

/** Reports every reading of a query's own sources as one progress. */
export class ProgressMeter {
  readonly #scans: readonly ScanNode[];
  readonly #readings = new Map<symbol, Progress>();

  constructor(plan: Plan, readonly onProgress?: (progress: Progress) => void) {
    this.#scans = scansOf(plan);
  }

  /** Where one reading of `scan` reports. Rows that the query itself made do not count. */
  reporter(scan: ScanNode): (progress: Progress) => void {
    if (!this.#scans.some(({ source }) => source === scan.source)) return () => {};
    const reading = Symbol();
    return (progress) => {
      this.#readings.set(reading, progress);
      const { unit } = progress;
      let done = 0, total = 0;
      for (const each of this.#readings.values()) {
        if (each.unit !== unit) continue;
        done += each.done;
        total += each.total ?? NaN;
      }
      this.onProgress?.(Number.isNaN(total) ? { done, unit } : { done, total, unit });
    };
  }

  /** Gives a query that ran as one batch its one report. */
  finish(): void {
    if (this.#readings.size > 0) return;
    const rows = this.#scans.reduce((sum, scan) => sum + scanRows(scan), 0);
    this.onProgress?.({ done: rows, total: rows, unit: "rows" });
  }
}
