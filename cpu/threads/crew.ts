import { host } from "../../platform/host.ts";
import { Pool } from "../../platform/pool.ts";
import { workerCount } from "../../platform/workers.ts";
import { share, sharedBytes, unsharedBytes } from "./memory.ts";
import { type Delivery, type Report, type Request, Shift, stop } from "./shift.ts";
import type { Done, Kernel, Tasks, Team } from "./team.ts";

// How a query shares its jobs with the workers.

export const WORKER_URL: URL = host.workerUrl("cpu_worker", import.meta.url);
const WORK = {
  url: WORKER_URL,
  verb: "run",
  name: "the query",
  local: () => ({ results: [] }),
};
/** What starting the first worker costs this thread, and each further one. */
const FIRST_MS = 40, FURTHER_MS = 20;
/** Moving an array to shared memory. One that a job has read before is likely to serve many more. */
const SHARE_MS_PER_BYTE = 5e-7, LIKELY_USES = 8;

export type Crew = Pool<Request | Delivery, Report<unknown>>;

/** The milliseconds that workers would have saved so far, which pay for starting them. */
let forgone = 0;

/** How many of `threads` are worth having for a job that takes one of them `milliseconds`. */
export function enlist(args: object, threads: number, milliseconds: number): number {
  const [fresh, again] = unsharedBytes(args);
  const gain = milliseconds * (1 - 1 / threads) - fresh * SHARE_MS_PER_BYTE;
  const shortfall = (workerCount() > 0 ? 0 : FIRST_MS) + again * SHARE_MS_PER_BYTE / LIKELY_USES -
    gain;
  if (gain <= 0 || shortfall > forgone || !host.mayLoad(WORK.url)) return 1;
  forgone -= Math.max(0, shortfall);
  const present = Math.min(threads, Math.max(workerCount(), 1) + 1);
  const furtherGain = milliseconds * (threads - present) / (threads * present) || 0;
  const further = Math.min(threads - present, Math.floor((forgone + furtherGain) / FURTHER_MS));
  forgone -= Math.max(0, further * FURTHER_MS - furtherGain);
  return present + further;
}

/** Tells of a job that took `milliseconds` on `used` of the `threads` that it had work for. */
export function noteWork(milliseconds: number, used: number, threads: number): void {
  forgone += milliseconds * (1 - used / threads);
}

export function hire(workers: number): Crew {
  return new Pool<Request | Delivery, Report<unknown>>(WORK, workers);
}

/** Runs a job on this thread and on `threads - 1` workers. */
export async function runTogether<Args extends object, Result>(
  crew: Crew,
  kernel: Kernel<Args, Result>,
  args: Args,
  tasks: Tasks,
  threads: number,
  team: Team,
): Promise<Done<Result>> {
  const { signal, eager } = team.options;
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
  const requests = Array.from({ length: threads - 1 }, (_, i) => ({ ...request, seat: i + 2 }));
  const replies = crew.runOnEach(requests).map((reply) =>
    reply.catch((error) => {
      stop(request);
      return lost = { results: [], failure: { task: -1, error } };
    }) as Promise<Report<Result>>
  );
  let lost: Report<Result> | undefined;
  const cancel = (): void => stop(request), shift = new Shift(kernel, request);
  signal?.addEventListener("abort", cancel);
  await (eager && Promise.race(replies));
  while (shift.step()) if (signal !== undefined) await team.yieldToTimers();
  // A worker that has not begun by now will find no task.
  const begun = replies.map((_, i) => Atomics.load(control, i + 2) === 1);
  const reports = [shift.report(), ...await Promise.all(replies.filter((_, i) => begun[i]))];
  signal?.removeEventListener("abort", cancel);
  signal?.throwIfAborted();
  const [failure] = [...reports, lost].flatMap((report) => report?.failure ?? []).sort((a, b) =>
    a.task - b.task
  );
  if (failure) throw failure.error;
  const deliver = async (places: object): Promise<void> => {
    share(places);
    const delivery = { places, sharedBytes: sharedBytes() };
    const replies = crew.runOnEach(begun.map(() => delivery));
    for (const reply of replies) reply.catch(() => {});
    shift.deliver(places);
    await Promise.all(replies.filter((_, i) => begun[i]));
  };
  return { results: reports.flatMap((report) => report.results), deliver };
}
