import { host } from "../../platform/host.ts";
import { Pool } from "../../platform/pool.ts";
import { share, sharedBytes, unsharedBytes } from "./memory.ts";
import { type Report, type Request, Shift, stop } from "./shift.ts";
import { type Kernel, type Tasks, type TeamOptions, yieldToTimers } from "./team.ts";

// The workers that all queries share.

const WORKER_URL = host.workerUrl("cpu_worker", import.meta.url);
/** Workers keep a process alive, so they wait no longer than this for another query. */
const LINGER_MS = 25;
/** What starting the workers costs this thread, and how long it may be until all have loaded. */
const START_MS = 40, LOADING_MS = 1000;
/** Moving an array to shared memory. One that a job has read before is likely to serve many more. */
const SHARE_MS_PER_BYTE = 5e-7, LIKELY_USES = 8;

type Workers = Pool<Request, Report<unknown>>;

let crew: { readonly pool: Workers; readonly size: number; readonly started: number } | undefined;
let queries = 0, timer: ReturnType<typeof setTimeout> | undefined;
/** Pools that have lost a worker. Their other workers may still owe replies. */
const broken: Workers[] = [];
/** The milliseconds that workers would have saved so far, which pay for starting them. */
let forgone = 0;

/** Whether a job that takes one thread `milliseconds` is worth sharing. */
export function enlists(args: object, threads: number, milliseconds: number): boolean {
  const [fresh, again] = unsharedBytes(args);
  const gain = milliseconds * (1 - 1 / threads) - fresh * SHARE_MS_PER_BYTE;
  const shortfall = (crew ? 0 : START_MS) + again * SHARE_MS_PER_BYTE / LIKELY_USES - gain;
  if (gain <= 0 || shortfall > forgone || !host.mayLoad(WORKER_URL)) return false;
  forgone -= Math.max(0, shortfall);
  return true;
}

export function noteWorkAlone(milliseconds: number, threads: number): void {
  forgone += milliseconds * (1 - 1 / threads);
}

/** Keeps the workers until the function that it returns is called. */
export function hold(): () => void {
  clearTimeout(timer);
  queries++;
  return () => {
    if (--queries > 0) return;
    for (const pool of broken.splice(0)) pool[Symbol.dispose]();
    if (crew) timer = setTimeout(dismiss, LINGER_MS);
  };
}

function dismiss(): void {
  crew?.pool[Symbol.dispose]();
  crew = undefined;
}

/** Runs a job on this thread and on up to `threads - 1` of `size` workers. The caller holds them. */
export async function runTogether<Args extends object, Result>(
  kernel: Kernel<Args, Result>,
  args: Args,
  tasks: Tasks,
  [threads, size]: readonly [threads: number, size: number],
  { signal, eager }: TeamOptions,
): Promise<Result[]> {
  if (crew && crew.size < size && queries === 1) dismiss();
  const work = {
    url: WORKER_URL,
    verb: "run",
    format: "the query",
    local: () => ({ results: [] }),
  };
  const own = crew ??= {
    pool: new Pool<Request, Report<unknown>>(work, size),
    size,
    started: performance.now(),
  };
  share(args);
  const control = new Int32Array(new SharedArrayBuffer(4 * (threads + 1)));
  const request = {
    kernel: kernel.name,
    args,
    tasks,
    control,
    seat: 1,
    sharedBytes: sharedBytes(),
  };
  const replies = Array.from(
    { length: threads - 1 },
    (_, i) =>
      own.pool.run({ ...request, seat: i + 2 }).catch((error) => {
        if (crew === own) {
          broken.push(own.pool);
          crew = undefined;
        }
        stop(request);
        return lost = { results: [], failure: { task: -1, error } };
      }) as Promise<Report<Result>>,
  );
  let lost: Report<Result> | undefined;
  const cancel = (): void => stop(request), shift = new Shift(kernel, request);
  signal?.addEventListener("abort", cancel);
  if (eager) await Promise.race(replies);
  while (shift.step()) {
    // Workers that are loading get their jobs only when this thread takes their messages.
    if (signal !== undefined || performance.now() - own.started < LOADING_MS) await yieldToTimers();
  }
  // A worker that has not begun by now will find no task.
  const reports = [
    shift.report(),
    ...await Promise.all(replies.filter((_, i) => Atomics.load(control, i + 2))),
  ];
  signal?.removeEventListener("abort", cancel);
  signal?.throwIfAborted();
  const [failure] = [...reports, lost].flatMap((report) => report?.failure ?? []).sort((a, b) =>
    a.task - b.task
  );
  if (failure) throw failure.error;
  return reports.flatMap((report) => report.results);
}
