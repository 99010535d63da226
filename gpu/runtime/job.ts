import type { Capabilities } from "./device.ts";
import type { Guard } from "./guards.ts";
import { type Block, OutOfMemoryError, type Region, roundUp } from "./memory.ts";
import { readRegions, type Request, type Room } from "./readback.ts";
import type { Command, Dispatch } from "./recorder.ts";
import type { Runtime } from "./runtime.ts";
import type { Trace } from "./trace.ts";

export interface JobOptions {
  readonly signal?: AbortSignal;
  readonly trace?: Trace;
  /** Whether to carry on past values that fail, such as an overflow. */
  readonly lenient?: boolean;
  /** How many reads it may take that only save work. With no limit, it assumes nothing. */
  readonly spareReads?: number;
}

/** The error of one of several ways to fail. */
export type Failure = (index: number) => Error | Promise<Error>;

/** The job has gone on without reading a flag, which then proved to be set. */
class WrongAssumption extends Error {}

export interface Recording {
  readonly commands: Command[];
  readonly blocks: Block[];
  readonly guards: Guard[];
}

/** One query's use of the device. It owns what it allocates, and frees that when it ends. */
export class Job {
  readonly capabilities: Capabilities;
  /** What to throw if the device has refused memory by the next read. WebGPU gives no warning. */
  shortage?: Error;
  /** What it has done since {@link record}. A read with no guard ends that. */
  recording?: Recording;
  /** Whether its query may be kept as a program, by this run or a later one. */
  repeats = false;
  spareReads: number;
  /** Guards that the next read must check. */
  readonly #assumed: Guard[] = [];
  readonly #owned: Block[] = [];
  readonly #pinned: Block[] = [];
  readonly #faults: { readonly first: number; readonly error: Failure }[] = [];
  #nextFault = 1;
  #status?: Region;

  constructor(readonly runtime: Runtime, readonly options: JobOptions = {}) {
    this.capabilities = runtime.capabilities;
    this.spareReads = options.spareReads ?? Infinity;
    runtime.checkOpen();
    runtime.beginWatch();
  }

  get mayRead(): boolean {
    return this.spareReads > 0;
  }

  /** A region with arbitrary contents. */
  allocate(bytes: number): Region {
    const rounded = roundUp(Math.max(bytes, 1), 16);
    const block = this.runtime.memory.allocate(rounded);
    this.#owned.push(block);
    this.recording?.blocks.push(block);
    return { block, offset: 0, bytes: rounded };
  }

  /** Takes over the buffers that `blocks` had, if they are all free. */
  adopt(blocks: readonly Block[]): boolean {
    const reclaimed = this.runtime.memory.reclaim(blocks);
    this.#owned.push(...reclaimed ?? []);
    return reclaimed !== undefined;
  }

  record(): void {
    this.repeats = true;
    this.recording = { commands: this.runtime.recorder.log = [], blocks: [], guards: [] };
  }

  /** Has a kept program check what this run has read. */
  guard(guard: Guard): void {
    this.recording?.guards.push(this.#copyOf(guard));
  }

  /** Goes on as if `guard` held. If the next read finds otherwise, the job starts again. */
  assume(given: Guard): void {
    const guard = this.#copyOf(given);
    this.#assumed.push(guard);
    this.recording?.guards.push(guard);
  }

  /** The guard over words that no later pass overwrites. */
  #copyOf(guard: Guard): Guard {
    const regions = guard.regions.map((region) => {
      const copy = this.#lasting(region.bytes);
      this.runtime.recorder.copy(region, copy.block.buffer, 0);
      return { ...copy, bytes: region.bytes };
    });
    return { ...guard, regions };
  }

  /** A region that {@link freeSince} leaves alone. */
  #lasting(bytes: number): Region {
    const region = this.allocate(bytes);
    this.#pinned.push(this.#owned.pop()!);
    return region;
  }

  zeroed(bytes: number): Region {
    const region = this.allocate(bytes);
    this.runtime.recorder.clear(region);
    return region;
  }

  /** A point in the job, from which to {@link freeSince}. */
  mark(): number {
    return this.#owned.length;
  }

  freeSince(mark: number, kept: Iterable<Block> = []): void {
    const keep = new Set(kept);
    for (const block of this.#owned.splice(mark)) {
      if (keep.has(block)) this.#owned.push(block);
      else block.release();
    }
  }

  /** Keeps `blocks` until the job ends, whoever else lets go of them. */
  pin(blocks: Iterable<Block>): void {
    for (const block of blocks) {
      block.retain();
      this.#pinned.push(block);
    }
  }

  dispatch(dispatch: Dispatch): void {
    this.runtime.recorder.dispatch(dispatch, this.options.trace?.add(dispatch));
  }

  /** Adds a line to `explain`. */
  note(text: () => string): void {
    this.options.trace?.note(text());
  }

  /** Numbers `count` ways for a row to fail, and gives the first number. None is 0. */
  fault(error: Failure, count = 1): number {
    const first = this.#nextFault;
    this.#faults.push({ first, error });
    this.#nextFault += count;
    return first;
  }

  /** The word in which passes keep the complement of the lowest fault that a row met. */
  get status(): Region {
    if (this.#status === undefined) {
      this.#status = this.#lasting(4);
      this.runtime.recorder.clear(this.#status);
    }
    return this.#status;
  }

  get statusIfUsed(): Region | undefined {
    return this.#status;
  }

  /** Waits for all passes so far, and throws if anything failed. `room` is as `readRegions` has it. */
  async read(requests: readonly Request[], room?: Room): Promise<Uint8Array[]> {
    const { runtime } = this;
    this.stopRecording();
    this.options.signal?.throwIfAborted();
    runtime.checkOpen();
    const status = this.#status && !this.options.lenient ? [this.#status] : [];
    const { recorder, readbacks } = runtime, assumed = this.#assumed.splice(0);
    const checks = assumed.map(({ regions }) => regions);
    this.spareReads--;
    let results: Uint8Array[];
    try {
      results = await readRegions(recorder, readbacks.read, [...requests, status, ...checks], room);
    } catch (cause) {
      await this.#check();
      // Only a lost device fails without reporting an error.
      throw await runtime.loseAfter(cause as Error);
    }
    await this.#check();
    const found = results.splice(requests.length + 1);
    if (!assumed.every(({ holds }, i) => holds(asWords(found[i])))) throw new WrongAssumption();
    const [complement = 0] = asWords(results.pop()!);
    if (complement === 0) return results;
    const fault = ~complement >>> 0;
    const { first, error } = this.#faults.findLast(({ first }) => first <= fault)!;
    // Wording the error may take another read.
    this.#status = undefined;
    throw await error(fault - first);
  }

  async readWords(region: Region): Promise<Uint32Array> {
    return asWords((await this.read([[region]]))[0]);
  }

  /** As {@link readWords}, for a caller that will {@link guard} them: the recording goes on. */
  async readAside(regions: Request): Promise<Uint32Array> {
    const { recording } = this, words = asWords((await this.read([regions]))[0]);
    this.recording = recording;
    this.runtime.recorder.log = recording?.commands;
    return words;
  }

  /** Lets a signal be heard during a long run of work that never waits. */
  async checkCancelled(): Promise<void> {
    if (this.options.signal === undefined) return;
    await new Promise((resolve) => setTimeout(resolve));
    this.options.signal.throwIfAborted();
  }

  /** Frees the job's memory, and gives any error of the device that no read has thrown. */
  end(): Promise<Error | undefined> {
    this.stopRecording();
    const outcome = this.runtime.endWatch();
    this.freeSince(0);
    for (const block of this.#pinned.splice(0)) block.release();
    return outcome;
  }

  stopRecording(): void {
    if (this.recording) this.recording = this.runtime.recorder.log = undefined;
  }

  async #check(): Promise<void> {
    const outcome = this.runtime.endWatch();
    this.runtime.beginWatch();
    const error = await outcome, { shortage } = this;
    this.shortage = undefined;
    if (error instanceof OutOfMemoryError && shortage) throw shortage;
    if (error) throw error;
  }
}

export function asWords({ buffer, byteOffset, length }: Uint8Array): Uint32Array {
  return new Uint32Array(buffer, byteOffset, length >>> 2);
}

/**
 * Runs `work` as a job, in its turn, and keeps `inputs` alive from now until then. The work must end
 * with a read, which is how it learns of failures.
 */
export async function runJob<T>(
  runtime: Runtime,
  { inputs, ...options }: JobOptions & { readonly inputs: readonly Block[] },
  work: (job: Job) => Promise<T>,
): Promise<T> {
  const attempt = async (): Promise<T> => {
    options.signal?.throwIfAborted();
    for (const { failure } of inputs) if (failure) throw failure;
    options.trace?.clear();
    const job = new Job(runtime, options);
    try {
      return await work(job);
    } catch (error) {
      if (!(error instanceof WrongAssumption)) throw error;
      options = { ...options, spareReads: Infinity };
    } finally {
      await job.end();
    }
    return await attempt();
  };
  for (const block of inputs) block.retain();
  try {
    return await runtime.inTurn(() =>
      attempt().catch((error) => {
        if (!(error instanceof OutOfMemoryError)) throw error;
        // The pool, which has now been emptied, may have held the memory that was wanted.
        return attempt();
      })
    );
  } finally {
    for (const block of inputs) block.release();
  }
}
