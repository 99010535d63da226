import type { Thread } from "./contract.ts";
import { host } from "./host.ts";
import type { Answer } from "./serve.ts";

/** What a pool's threads do. Requests and replies are plain data. */
export interface Work<Request, Reply> {
  /** The module that calls `serve`; see `host.workerUrl`. */
  readonly url: URL;
  /** As messages name the work, such as `CSV`. */
  readonly format: string;
  /** What is done to it, if that is not to `read` it. */
  readonly verb?: string;
  /** Answers on this thread, as it must when workers cannot be loaded. */
  local(request: Request): Reply | Promise<Reply>;
}

interface Job<Request, Reply> {
  readonly request: Request;
  readonly transfer: ArrayBufferLike[];
  readonly result: PromiseWithResolvers<Reply>;
}

interface Member<Request, Reply> {
  readonly worker: Thread;
  /** What it has been sent, in the order of its replies; `undefined` until it has loaded. */
  jobs?: Job<Request, Reply>[];
}

/** One job to work on, and one to start without waiting for this thread. */
export const JOBS_PER_THREAD = 2;

/** Workers that take jobs in order. They keep the process alive until the pool is disposed. */
export class Pool<Request, Reply> implements Disposable {
  readonly #work: Work<Request, Reply>;
  readonly #threads: Member<Request, Reply>[] = [];
  readonly #waiting: Job<Request, Reply>[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;
  #unavailable = false;
  #failure: Error | undefined;

  /** Workers are named from "1" to `count`, which is at least 1. */
  constructor(work: Work<Request, Reply>, count: number) {
    this.#work = work;
    this.#spawn(count);
  }

  /** An `urgent` job goes before those that wait. */
  run(request: Request, transfer: ArrayBufferLike[] = [], urgent = false): Promise<Reply> {
    const job = { request, transfer, result: Promise.withResolvers<Reply>() };
    if (urgent) this.#waiting.unshift(job);
    else this.#waiting.push(job);
    this.#dispatch();
    return job.result.promise;
  }

  /** Waits for `reply`, and meanwhile does jobs on this thread that no worker has room for. */
  async helpUntil(reply: Promise<Reply>): Promise<Reply> {
    let settled = false;
    const settle = (): boolean => settled = true;
    reply.then(settle, settle);
    await undefined;
    while (!settled && this.#waiting.length > 0) {
      this.#runHere(this.#waiting.shift()!);
      // Workers get their next jobs only when this thread takes their messages.
      await nextTask();
    }
    return await reply;
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#timer);
    this.#waiting.length = 0;
    for (const { worker } of this.#threads) worker.terminate();
  }

  /** Starting a worker holds up this thread, so those that are ready get their jobs in between. */
  #spawn(count: number): void {
    const name = String(this.#threads.length + 1);
    const worker = host.startWorker<Answer<Reply>>(this.#work.url, name, {
      onMessage: (answer) => {
        const job = (thread.jobs ??= []).shift();
        if ("error" in answer) job?.result.reject(answer.error);
        else job?.result.resolve(answer.reply);
        this.#dispatch();
      },
      onError: (message) => this.#lose(thread, message),
    });
    const thread: Member<Request, Reply> = { worker };
    this.#threads.push(thread);
    if (count > 1) this.#timer = setTimeout(() => this.#spawn(count - 1));
  }

  #lose(thread: Member<Request, Reply>, message: string): void {
    const { format, verb = "read", url } = this.#work;
    clearTimeout(this.#timer);
    if (thread.jobs !== undefined) {
      this.#failure = new Error(`Cannot ${verb} ${format}: a worker stopped: ${message}`);
      for (const job of thread.jobs.splice(0)) job.result.reject(this.#failure);
    } else if (!this.#unavailable) {
      this.#unavailable = true;
      console.warn(
        `Lacuna ${verb}s ${format} on one core, since it cannot load ${url}: ${message}`,
      );
    }
    this.#dispatch();
  }

  #dispatch(): void {
    if (this.#failure !== undefined || this.#unavailable) {
      for (const job of this.#waiting.splice(0)) {
        if (this.#failure !== undefined) job.result.reject(this.#failure);
        else this.#runHere(job);
      }
    }
    for (let load = 0; load < JOBS_PER_THREAD; load++) {
      for (const { worker, jobs } of this.#threads) {
        if (jobs?.length !== load || this.#waiting.length === 0) continue;
        const job = this.#waiting.shift()!;
        jobs.push(job);
        worker.postMessage(job.request, job.transfer as ArrayBuffer[]);
      }
    }
  }

  #runHere({ request, result }: Job<Request, Reply>): void {
    result.resolve(Promise.try(() => this.#work.local(request)) as Promise<Reply>);
  }
}

/** Lets messages in. A timer would idle for a millisecond or more. */
export function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = (): void => resolve(port1.close());
    port2.postMessage(0);
  });
}
