import type { Job, Kernel, Tasks } from "./team.ts";

/** What a worker is sent. */
export interface Request {
  readonly kernel: string;
  readonly args: object;
  readonly tasks: Tasks;
  /** In shared memory: the next task, and then a flag for each thread that has begun. */
  readonly control: Int32Array;
  readonly seat: number;
  readonly sharedBytes: number;
}

/** What a worker is sent after a job whose shares are to be delivered. */
export interface Delivery {
  readonly places: object;
  readonly sharedBytes: number;
}

/** What came of the tasks that one thread took. It has a result if it took any, and none failed. */
export interface Report<Result> {
  readonly results: readonly Result[];
  readonly failure?: { readonly task: number; readonly error: unknown };
}

/** Leaves no task to take. */
export function stop(
  { control, tasks: { count, step } }: Pick<Request, "control" | "tasks">,
): void {
  Atomics.store(control, 0, Math.ceil(count / step));
}

/** One thread's work on a job whose tasks any thread may take. */
export class Shift<Args, Result> {
  #job: Job<Result> | undefined;
  #failure: Report<Result>["failure"];

  constructor(
    readonly kernel: Kernel<Args, Result>,
    readonly request: Omit<Request, "sharedBytes">,
  ) {
    Atomics.store(request.control, request.seat, 1);
  }

  /** Does the next task, and says whether there was one. */
  step(): boolean {
    const { control, args, tasks: { count, step } } = this.request,
      task = Atomics.add(control, 0, 1);
    if (task * step >= count) return false;
    try {
      this.#job ??= this.kernel.start(args as Args);
      this.#job.run(task * step, Math.min(count, (task + 1) * step), task);
    } catch (error) {
      this.#failure = { task, error };
      stop(this.request);
    }
    return true;
  }

  deliver(places: object): void {
    this.#job?.deliver?.(places as never);
  }

  report(): Report<Result> {
    const failure = this.#failure;
    return { results: this.#job && !failure ? [this.#job.finish()] : [], failure };
  }
}
