import type { Capabilities } from "./device.ts";
import { Memory, OutOfMemoryError } from "./memory.ts";
import { Pipelines } from "./pipelines.ts";
import type { Readbacks } from "./choose_readback.ts";
import { Recorder } from "./recorder.ts";

type Outcome = Promise<Error | undefined>;

const FILTERS: readonly GPUErrorFilter[] = ["internal", "validation", "out-of-memory"];
const LOSS_MS = 100;

/** One device and what its jobs share. */
export class Runtime {
  readonly memory: Memory;
  readonly recorder: Recorder;
  readonly readbacks: Readbacks;
  #ended?: Error;
  /** For each open watch, the failures that it may yet learn of, causes before their effects. */
  readonly #watches: Outcome[][] = [];
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    readonly device: GPUDevice,
    readonly capabilities: Capabilities,
    options: { readonly memoryLimit: number; readonly readbacks: Readbacks },
  ) {
    const watch = (outcome: Outcome): void => void this.#watches.at(-1)!.push(outcome);
    this.recorder = new Recorder(
      device,
      new Pipelines(device, capabilities, watch),
      capabilities.submitWork,
    );
    this.memory = new Memory(device, {
      limit: options.memoryLimit,
      bufferBytes: capabilities.bufferBytes,
      flush: () => this.recorder.flush(),
      watch,
    });
    this.readbacks = options.readbacks;
    device.lost.then((cause) => this.#lose(cause));
  }

  /** Ends a device that has failed. Its own account, which comes a little later, is the better one. */
  async loseAfter(failure: Error): Promise<Error> {
    const { promise: silence, resolve } = Promise.withResolvers<Error>();
    const timer = setTimeout(resolve, LOSS_MS, failure);
    const cause = await Promise.race([this.device.lost, silence]);
    clearTimeout(timer);
    return this.#lose(cause);
  }

  /** Gives the error that every later job throws. */
  #lose(cause: { readonly message: string }): Error {
    return this.#ended ??= new Error(
      `Cannot use the GPU: the device was lost, and its frames with it (${cause.message})`,
      { cause },
    );
  }

  /** Whether the device is lost or disposed. */
  get ended(): boolean {
    return this.#ended !== undefined;
  }

  checkOpen(): void {
    if (this.#ended) throw this.#ended;
  }

  /** Runs `task` once all earlier ones are over, since error scopes cannot tell tasks apart. */
  inTurn<T>(task: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(task);
    this.#queue = result.catch(() => {});
    return result;
  }

  /** Starts collecting errors, which WebGPU otherwise keeps silent. Watches nest. */
  beginWatch(): void {
    this.recorder.flush();
    for (const filter of FILTERS) this.device.pushErrorScope(filter);
    this.#watches.push([]);
  }

  /** Submits what is recorded, and gives the first error since {@link beginWatch}. */
  async endWatch(): Outcome {
    this.recorder.flush();
    const outcomes = this.#watches.pop()!;
    const scopes = FILTERS.map(() => this.device.popErrorScope());
    for (const outcome of outcomes) {
      const error = await outcome;
      if (error) return error;
    }
    const [memory, validation, internal] = await Promise.all(scopes);
    if (this.#ended) return this.#ended;
    if (memory) return new OutOfMemoryError("Cannot run the query: the GPU is out of memory");
    const error = validation ?? internal;
    return error ? new Error(`Cannot run the query on the GPU: ${error.message}`) : undefined;
  }

  dispose(): void {
    this.#ended ??= new Error("Cannot use the GPU engine: it has been disposed");
    this.inTurn(() => {
      this.memory.trim();
      this.device.destroy();
      return Promise.resolve();
    });
  }
}
