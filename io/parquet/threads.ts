import type { ColumnData, FixedArray } from "../../columns/column_data.ts";
import { host } from "../../platform/host.ts";
import { JOBS_PER_THREAD, nextTask, Pool } from "../../platform/pool.ts";
import type { Part, Piece, Wanted } from "./pieces.ts";
import { buffersOf, type DecodeTask, type Result, runTask, type Task } from "./tasks.ts";

/** Pieces that are decoded together, and become one batch. */
export interface Run {
  readonly pieces: Piece[];
  rows: number;
  /** About how many bytes decoding them reads and writes. */
  work: number;
}

/** Tasks whose results are wanted together. */
export interface Step {
  readonly work: number;
  tasks(): Task[];
}

const WORKER_URL = host.workerUrl("parquet_worker", import.meta.url);
const MiB = 2 ** 20;
/** Small row groups and files are decoded together, up to about this size. */
const RUN = { rows: 2 ** 17, work: 16 * MiB };
/** A run with more work is divided by its columns. */
const TASK_WORK = 8 * MiB;
/** A worker repays its start over about this much. */
export const WORK_PER_WORKER = 64 * MiB;
/** How much may wait decoded for a slow reader, for each thread and for all. */
const AHEAD_PER_THREAD = 16 * MiB, MOST_AHEAD = 384 * MiB;
const MANY_WORKERS = 4, MOST_WORKERS = 32;
/** Opening a file and finding a chunk take as long as decoding this much. */
const CHUNK_WORK = 2 ** 14;

function workOf(part: Part, { from, to }: Piece): number {
  if (part.kind !== "stored") return 4 * (to - from);
  const width = part.node.leaf?.width || 4;
  return part.chunks.reduce(
    (sum, { fullSize, count }) => sum + CHUNK_WORK + fullSize + width * count,
    0,
  );
}

export function runsOf(pieces: readonly Piece[], most = RUN): Run[] {
  const runs: Run[] = [];
  for (const piece of pieces) {
    const rows = piece.to - piece.from, last = runs.at(-1);
    const work = piece.parts.reduce((sum, part) => sum + workOf(part, piece), 0);
    if (last && last.rows + rows <= most.rows && last.work + work <= most.work) {
      last.pieces.push(piece);
      last.rows += rows;
      last.work += work;
    } else {
      runs.push({ pieces: [piece], rows, work });
    }
  }
  return runs;
}

/** How many workers `runs` are worth. This thread works too. */
export function workersFor(runs: readonly Pick<Step, "work">[], url = WORKER_URL): number {
  const work = runs.reduce((sum, run) => sum + run.work, 0);
  const count = Math.min(
    Math.floor(work / WORK_PER_WORKER),
    host.cores() - 1,
    MOST_WORKERS,
  );
  return count > 0 && host.mayLoad(url) ? count : 0;
}

/** This thread and some workers. With any, what tasks write to and bytes in memory must be shared. */
export class Threads implements Disposable {
  readonly #pool: Pool<Task, Result[]> | undefined;
  readonly #mostAhead: number;

  constructor(readonly workers: number) {
    const work = { url: WORKER_URL, name: "Parquet", local: runTask };
    this.#pool = workers > 0 ? new Pool(work, workers) : undefined;
    this.#mostAhead = Math.min(MOST_AHEAD, (workers + 1) * AHEAD_PER_THREAD);
  }

  /** The columns of each run, in order. */
  async *decode(
    columns: readonly Wanted[],
    runs: readonly Run[],
    targets?: readonly (FixedArray | undefined)[],
  ): AsyncGenerator<{ rows: number; columns: ColumnData[] }> {
    let row = 0, done = 0;
    const steps = runs.map(({ pieces, rows, work }) => {
      const from = row, to = row += rows;
      const tasks = (): Task[] =>
        divide(pieces, columns, targets?.map((all) => all?.subarray(from, to)));
      // A reader with targets keeps every row, so workers have no reason to wait for it.
      return { work: targets ? 0 : work, tasks };
    });
    for await (const results of this.run(steps)) {
      yield { rows: runs[done++].rows, columns: results as ColumnData[] };
    }
  }

  /** The results of each step's tasks, in order. Workers keep a bounded way ahead of the reader. */
  async *run(steps: readonly Step[]): AsyncGenerator<Result[]> {
    const pool = this.#pool, started: Promise<Result[]>[][] = [];
    let next = 0, ahead = 0;
    for (const step of steps) {
      if (pool === undefined) {
        if (step !== steps[0]) await nextTask();
        yield step.tasks().flatMap(runTask);
        continue;
      }
      while (
        next < steps.length &&
        (started.length < JOBS_PER_THREAD || ahead + steps[next].work <= this.#mostAhead)
      ) {
        const replies = steps[next].tasks().map((task) =>
          pool.run(task, "copy" in task ? [...buffersOf(task)] : [])
        );
        // A failure is thrown in its turn, if that comes.
        for (const reply of replies) reply.catch(() => {});
        started.push(replies);
        ahead += steps[next++].work;
      }
      const results: Result[][] = [];
      for (const reply of started.shift()!) results.push(await pool.helpUntil(reply));
      ahead -= step.work;
      yield results.flat();
    }
  }

  /** Runs a short task before those that wait. A few workers are better kept on long ones. */
  runSoon(task: Task): Promise<Result[]> {
    const reply = this.workers < MANY_WORKERS
      ? Promise.try(runTask, task)
      : this.#pool!.run(task, [...buffersOf(task)], true);
    // A failure is thrown when the reply is awaited, if it ever is.
    reply.catch(() => {});
    return reply;
  }

  [Symbol.dispose](): void {
    this.#pool?.[Symbol.dispose]();
  }
}

/** Tasks that decode all the `columns` of `pieces`, in order. */
export function divide(
  pieces: readonly Piece[],
  columns: readonly Wanted[],
  targets: readonly (FixedArray | undefined)[] = [],
): DecodeTask[] {
  const tasks: DecodeTask[] = [];
  for (let from = 0, to = 0; from < columns.length; from = to) {
    for (let work = 0; to < columns.length && work < TASK_WORK; to++) {
      for (const piece of pieces) work += workOf(piece.parts[to], piece);
    }
    tasks.push({
      columns: columns.slice(from, to),
      pieces: pieces.map((piece) => ({ ...piece, parts: piece.parts.slice(from, to) })),
      targets: targets.slice(from, to),
    });
  }
  return tasks;
}
