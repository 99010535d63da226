import type { Block, BlockTask } from "./parse_block.ts";
import type { Move, Parsers } from "./parsers.ts";

export type Request = { readonly task: BlockTask } | { readonly moves: readonly Move[] };
export type Reply = { readonly block?: Block; readonly error?: unknown };

interface Job {
  readonly request: Request;
  readonly transfer: Transferable[];
  readonly result: PromiseWithResolvers<Block | undefined>;
}

interface Thread {
  readonly worker: Worker;
  /** What it has been sent, in the order of its replies; `undefined` until it has loaded. */
  jobs?: Job[];
}

// A package or a bundle has JavaScript where the checkout has TypeScript.
const WORKER_URL = new URL(
  `./csv_worker.${/\.ts(?:$|[?#])/.test(import.meta.url) ? "ts" : "js"}`,
  import.meta.url,
);
/** One job to work on, and one to start without waiting for this thread. */
const JOBS_PER_THREAD = 2;

/** Up to `count` workers. `local` does the work if they cannot be loaded. */
export function startPool(count: number, local: Parsers): Parsers {
  const permission: Deno.PermissionDescriptor = WORKER_URL.protocol === "file:"
    ? { name: "read", path: WORKER_URL }
    : { name: "import", host: WORKER_URL.host };
  const allowed = Deno.permissions.querySync(permission).state === "granted";
  return allowed ? new Pool(count, local) : local;
}

class Pool implements Parsers {
  readonly shared = true;
  readonly ahead: number;
  readonly #threads: Thread[] = [];
  readonly #waiting: Job[] = [];
  readonly #local: Parsers;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #begun = false;
  #unavailable = false;
  #failure: Error | undefined;

  constructor(count: number, local: Parsers) {
    this.#local = local;
    this.ahead = count * (JOBS_PER_THREAD + 1);
    this.#spawn(count);
  }

  /** Starting a worker holds up this thread, so those that are ready get their jobs in between. */
  #spawn(count: number): void {
    const name = String(this.#threads.length + 1);
    const thread: Thread = { worker: new Worker(WORKER_URL, { type: "module", name }) };
    this.#threads.push(thread);
    thread.worker.onmessage = ({ data }: MessageEvent<Reply>): void => {
      const job = (thread.jobs ??= []).shift();
      if ("error" in data) job?.result.reject(data.error);
      else job?.result.resolve(data.block);
      this.#dispatch();
    };
    thread.worker.onerror = (event): void => {
      event.preventDefault();
      this.#lose(thread, event.message);
    };
    if (count > 1) this.#timer = setTimeout(() => this.#spawn(count - 1));
  }

  #lose(thread: Thread, message: string): void {
    clearTimeout(this.#timer);
    if (thread.jobs !== undefined) {
      this.#failure = new Error(`Cannot read CSV: a worker stopped: ${message}`);
      for (const job of thread.jobs.splice(0)) job.result.reject(this.#failure);
    } else if (!this.#unavailable) {
      this.#unavailable = true;
      console.warn(`Lacuna reads CSV on one core, since it cannot load ${WORKER_URL}: ${message}`);
    }
    this.#dispatch();
  }

  #dispatch(): void {
    if (this.#failure !== undefined || this.#unavailable) {
      for (const { request, result } of this.#waiting.splice(0)) {
        if (this.#failure !== undefined) result.reject(this.#failure);
        else if ("task" in request) result.resolve(this.#local.parse(request.task));
        else result.resolve(this.#local.move(request.moves).then(() => undefined));
      }
    }
    for (let load = 0; load < JOBS_PER_THREAD; load++) {
      for (const { worker, jobs } of this.#threads) {
        if (jobs?.length !== load || this.#waiting.length === 0) continue;
        const job = this.#waiting.shift()!;
        jobs.push(job);
        worker.postMessage(job.request, job.transfer);
      }
    }
  }

  #run(request: Request, arrays: ArrayBufferView[], urgent: boolean): Promise<Block | undefined> {
    const transfer = arrays.map(({ buffer }) => buffer as ArrayBuffer);
    const job = { request, transfer, result: Promise.withResolvers<Block | undefined>() };
    if (urgent) this.#waiting.unshift(job);
    else this.#waiting.push(job);
    this.#dispatch();
    return job.result.promise;
  }

  parse(task: BlockTask): Promise<Block> {
    const first = !this.#begun, { extent } = task;
    this.#begun = true;
    // This thread would only wait for the first worker to load.
    if (first) return this.#local.parse(task);
    return this.#run({ task }, "bytes" in extent ? [extent.bytes] : [], false) as Promise<Block>;
  }

  async move(moves: readonly Move[]): Promise<void> {
    await this.#run({ moves }, moves.map(({ values }) => values), true);
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#timer);
    this.#waiting.length = 0;
    for (const { worker } of this.#threads) worker.terminate();
  }
}
