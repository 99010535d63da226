import { host } from "../../platform/host.ts";
import type { Crew } from "./crew.ts";
import { type ArrayType, fillBlanks, sharedArray } from "./memory.ts";

/** One thread's share of a job. It is given tasks in ascending order. */
export interface Job<Result> {
  run(from: number, to: number, task: number): void;
  finish(): Result;
  /** Writes what it has kept, to places that could be chosen only once every result was in. */
  deliver?(places: never): void;
}

/** Work that any thread can do. Its arguments and its results are plain data. */
export interface Kernel<Args, Result> {
  /** How `cpu_worker.ts` finds it. */
  readonly name: string;
  start(args: Args): Job<Result>;
}

/** The items up to `count`, `step` to a task. */
export interface Tasks {
  readonly count: number;
  readonly step: number;
}

export interface TeamOptions {
  readonly signal?: AbortSignal;
  /** The most threads, this one included. */
  readonly threads?: number;
  /** The rows in a task, a multiple of 8. No answer depends on it. */
  readonly morselRows?: number;
  /** Whether to use the workers however small the job, and leave them all its tasks. */
  readonly eager?: boolean;
}

/** A job that has run. */
export interface Done<Result> {
  readonly results: Result[];
  readonly deliver: (places: object) => Promise<void> | void;
}

/** Under this, a job ends before a worker could wake. */
const LEAST_NANOSECONDS = 1e6;
/** Work goes on for this long before timers, which may cancel it, get a turn. */
const TURN_MILLISECONDS = 10;
let lastTurn = 0;

/** The threads that one query may use. */
export class Team implements Disposable {
  readonly morselRows: number;
  readonly threads: number;
  #crew: Crew | undefined;
  #deliver: Done<unknown>["deliver"] | undefined;

  constructor(readonly options: TeamOptions = {}) {
    this.morselRows = options.morselRows ?? 2 ** 16;
    const shares = typeof SharedArrayBuffer === "function";
    this.threads = shares ? options.threads ?? host.cores() : 1;
  }

  /** An array that later jobs will read. */
  allocate<T>(Type: ArrayType<T>, length: number): T {
    return this.#crew && length > this.morselRows ? sharedArray(Type, length) : new Type(length);
  }

  /** Runs `kernel` over rows, a morsel to a task. There is a result for each thread that took part. */
  overRows<Args extends object, Result>(
    kernel: Kernel<Args, Result>,
    args: Args,
    rowCount: number,
    nanosecondsPerRow: number,
    mostThreads = Infinity,
  ): Promise<Result[]> {
    const tasks = { count: rowCount, step: this.morselRows };
    return this.#run(kernel, args, tasks, rowCount * nanosecondsPerRow, mostThreads);
  }

  overTasks<Args extends object, Result>(
    kernel: Kernel<Args, Result>,
    args: Args,
    count: number,
    nanoseconds: number,
  ): Promise<Result[]> {
    return this.#run(kernel, args, { count, step: 1 }, nanoseconds, Infinity);
  }

  /** Has each thread of the latest job deliver its share, so that no one thread copies it all. */
  async deliver(places: object): Promise<void> {
    const deliver = this.#deliver!;
    this.#deliver = undefined;
    await deliver(places);
  }

  async yieldToTimers(): Promise<void> {
    if (performance.now() - lastTurn <= TURN_MILLISECONDS) return;
    await new Promise((resolve) => setTimeout(resolve));
    lastTurn = performance.now();
  }

  [Symbol.dispose](): void {
    this.#crew?.[Symbol.dispose]();
  }

  async #run<Args extends object, Result>(
    kernel: Kernel<Args, Result>,
    args: Args,
    tasks: Tasks,
    nanoseconds: number,
    mostThreads: number,
  ): Promise<Result[]> {
    const { signal, eager = false } = this.options, { count, step } = tasks;
    this.#deliver = undefined;
    const threads = Math.min(this.threads, mostThreads, Math.ceil(count / step));
    const crew = threads > 1 && (eager || nanoseconds >= LEAST_NANOSECONDS)
      ? await import("./crew.ts")
      : undefined;
    const used = crew?.enlist(args, threads, eager ? Infinity : nanoseconds / 1e6) ?? 1;
    const start = performance.now();
    if (crew && used > 1) {
      this.#crew ??= crew.hire(this.threads - 1);
      const done = await crew.runTogether(this.#crew, kernel, args, tasks, used, this);
      crew.noteWork(performance.now() - start, used, threads);
      this.#deliver = done.deliver;
      return done.results;
    }
    fillBlanks(args);
    const job = kernel.start(args);
    for (let from = 0, task = 0; from < count; from += step) {
      job.run(from, Math.min(count, from + step), task++);
      if (signal !== undefined) await this.yieldToTimers();
      signal?.throwIfAborted();
    }
    crew?.noteWork(performance.now() - start, 1, threads);
    if (job.deliver) {
      this.#deliver = (places) => (fillBlanks(places), job.deliver!(places as never));
    }
    return [job.finish()];
  }
}
