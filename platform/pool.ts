import { lease, leave, type Member, type Outcome, update, workerCount } from "./workers.ts";

/** What a pool's threads do. Requests and replies are plain data. */
export interface Work<Request, Reply> {
  /** The module that calls `serve`; see `host.workerUrl`. */
  readonly url: URL;
  /** As `serve` and messages name the work, such as `CSV`. */
  readonly name: string;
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

/** One job to work on, and one to start without waiting for this thread. */
export const JOBS_PER_THREAD = 2;

/** The works that have been warned of. */
const unloadable = new Set<string>();
let sessions = 0;

/** One user's share of the workers, which take its jobs in order. */
export class Pool<Request, Reply> implements Disposable {
  readonly #work: Work<Request, Reply>;
  readonly #session = sessions++;
  readonly #members: Member[] = [];
  /** The most workers that it may yet have. */
  #most: number;
  readonly #used = new Set<Member>();
  readonly #waiting: Job<Request, Reply>[] = [];
  #sent = 0;
  #growing = false;
  #failure: Error | undefined;

  /** It uses the workers numbered from 1 to `most`. Any but the first starts only once a job waits. */
  constructor(work: Work<Request, Reply>, most: number) {
    this.#work = work;
    this.#most = unloadable.has(work.name) ? 0 : most;
    this.#enrol(1);
    update();
  }

  /** Any worker may take the job. An `urgent` one goes before those that wait. */
  run(request: Request, transfer: ArrayBufferLike[] = [], urgent = false): Promise<Reply> {
    const job = { request, transfer, result: Promise.withResolvers<Reply>() };
    if (urgent) this.#waiting.unshift(job);
    else this.#waiting.push(job);
    this.dispatch();
    update();
    return job.result.promise;
  }

  /** Sends a request to each of the first workers at once, however busy they are. */
  runOnEach(requests: readonly Request[]): Promise<Reply>[] {
    const replies = requests.map((request, i) => {
      const job = { request, transfer: [], result: Promise.withResolvers<Reply>() };
      this.#enrol(i + 1);
      if (unloadable.has(this.#work.name)) this.#runHere(job);
      // Only a pool whose workers have ended has too few, and the first then says why.
      else this.#send(this.#members[i] ?? this.#members[0], job);
      return job.result.promise;
    });
    update();
    return replies;
  }

  /** Waits for `reply`, and meanwhile does jobs on this thread that no worker has room for. */
  async helpUntil(reply: Promise<Reply>): Promise<Reply> {
    let settled = false;
    const settle = (): boolean => settled = true;
    reply.then(settle, settle);
    await undefined;
    while (!settled && this.#waiting.length > 0) {
      // A worker that starts sooner does more than this thread could meanwhile.
      if (!this.#mayGrow) this.#runHere(this.#waiting.shift()!);
      // Workers get their next jobs only when this thread takes their messages.
      await nextTask();
    }
    return await reply;
  }

  get waits(): boolean {
    return this.#sent + this.#waiting.length > 0;
  }

  dispatch(): void {
    const { name } = this.#work, waiting = this.#waiting;
    if (waiting.length === 0) return;
    const end = this.#members[0]?.end;
    if (end && "lost" in end) {
      for (const job of waiting.splice(0)) job.result.reject(this.#failed(end.lost));
    } else if (end || unloadable.has(name)) {
      for (const job of waiting.splice(0)) this.#runHere(job);
    }
    for (let load = 0; load < JOBS_PER_THREAD; load++) {
      for (const member of this.#members) {
        if (waiting.length === 0) return;
        if (member.owed.length !== load || !member.loaded.get(name)) continue;
        this.#send(member, waiting.shift()!);
      }
    }
    if (this.#mayGrow && !this.#growing) this.#growSoon();
  }

  get #mayGrow(): boolean {
    return this.#members.length < this.#most && !this.#members[0]?.end;
  }

  /** Starting a worker may hold up this thread, so those that are up get jobs between two starts. */
  async #growSoon(): Promise<void> {
    this.#growing = true;
    await nextTask();
    this.#growing = false;
    if (this.#waiting.length === 0) return;
    this.#enrol(this.#members.length + 1);
    update();
  }

  /** Takes at least `count` workers, and any others that are there, and has them load the work. */
  #enrol(count: number): void {
    if (!this.#mayGrow) return;
    const { name, url } = this.#work;
    const members = lease(this, url, Math.min(this.#most, Math.max(count, workerCount())));
    for (const member of members.slice(this.#members.length)) {
      this.#members.push(member);
      if (member.loaded.has(name)) continue;
      member.loaded.set(name, false);
      member.send({ name, url: url.href }, [], (outcome) => {
        if ("reply" in outcome) member.loaded.set(name, true);
        else if ("unloadable" in outcome) this.#warn(outcome.unloadable);
      });
    }
  }

  /** Drops the jobs that wait. Those that workers have been sent are done, and no one hears of it. */
  [Symbol.dispose](): void {
    this.#most = this.#waiting.length = 0;
    for (const { thread, end } of this.#used) {
      if (!end) thread.postMessage({ close: this.#session }, []);
    }
    this.#used.clear();
    leave(this);
  }

  #send(member: Member, job: Job<Request, Reply>): void {
    const { name, url } = this.#work, { request, transfer, result } = job;
    const order = { session: this.#session, worker: member.number, request };
    this.#used.add(member);
    this.#sent++;
    const answered = (outcome: Outcome): void => {
      this.#sent--;
      if (this.#used.size === 0) return;
      if ("reply" in outcome) result.resolve(outcome.reply as Reply);
      else if ("unloadable" in outcome) this.#runHere(job);
      else result.reject("error" in outcome ? outcome.error : this.#failed(outcome.lost));
    };
    try {
      member.send({ name, url: url.href, job: order }, transfer, answered);
    } catch (error) {
      answered({ error });
    }
  }

  #failed(cause: string): Error {
    const { name, verb = "read" } = this.#work;
    return this.#failure ??= new Error(`Cannot ${verb} ${name}: a worker stopped: ${cause}`);
  }

  #warn(cause: string): void {
    const { name, verb = "read", url } = this.#work;
    this.#most = 0;
    if (unloadable.has(name)) return;
    unloadable.add(name);
    console.warn(`Lacuna ${verb}s ${name} on one core, since it cannot load ${url}: ${cause}`);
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
