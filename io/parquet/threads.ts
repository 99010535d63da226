import type { ColumnData, FixedArray } from "../../columns/column_data.ts";
import { JOBS_PER_THREAD, mayLoad, nextTask, Pool, workerUrl } from "../../platform/pool.ts";
import type { Part, Piece, Wanted } from "./pieces.ts";
import { type DecodeTask, type Result, runTask, type Task } from "./tasks.ts";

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

const WORKER_URL = workerUrl("parquet_worker", import.meta.url);
const MiB = 2 ** 20;
/** Small row groups and files are decoded together, up to about this size. */
const RUN_ROWS = 2 ** 17, RUN_WORK = 16 * MiB;
/** A run with more work is divided by its columns. */
const TASK_WORK = 8 * MiB;
/** A worker repays its start over about this much. */
const WORK_PER_WORKER = 64 * MiB;
/** How much may wait decoded for a slow reader, for each thread and for all. */
const AHEAD_PER_THREAD = 32 * MiB, MOST_AHEAD = 384 * MiB;
const MOST_WORKERS = 32;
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

export function runsOf(pieces: readonly Piece[]): Run[] {
  const runs: Run[] = [];
  for (const piece of pieces) {
    const rows = piece.to - piece.from, last = runs.at(-1);
    const work = piece.parts.reduce((sum, part) => sum + workOf(part, piece), 0);
    if (last && last.rows + rows <= RUN_ROWS && last.work + work <= RUN_WORK) {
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
export function workersFor(runs: readonly Pick<Step, "work">[]): number {
  const work = runs.reduce((sum, run) => sum + run.work, 0);
  const count = Math.min(
    Math.floor(work / WORK_PER_WORKER),
    navigator.hardwareConcurrency - 1,
    MOST_WORKERS,
  );
  return count > 0 && mayLoad(WORKER_URL) ? count : 0;
}

/** The columns of each run, in order. With workers, `targets` and files' bytes are shared memory. */
export async function* decodeRuns(
  columns: readonly Wanted[],
  runs: readonly Run[],
  workers: number,
  targets: readonly (FixedArray | undefined)[] = [],
): AsyncGenerator<{ rows: number; columns: ColumnData[] }> {
  let row = 0, done = 0;
  const steps = runs.map(({ pieces, rows, work }) => {
    const from = row, to = row += rows;
    return {
      work,
      tasks: () => divide(pieces, columns, targets.map((all) => all?.subarray(from, to))),
    };
  });
  for await (const results of runSteps(steps, workers)) {
    yield { rows: runs[done++].rows, columns: results as ColumnData[] };
  }
}

/** The results of each step's tasks, in order. Workers keep a bounded way ahead of the reader. */
export async function* runSteps(steps: readonly Step[], workers: number): AsyncGenerator<Result[]> {
  if (workers === 0) {
    for (const step of steps) {
      if (step !== steps[0]) await nextTask();
      yield step.tasks().flatMap(runTask);
    }
    return;
  }

  using pool = new Pool({ url: WORKER_URL, format: "Parquet", local: runTask }, workers);
  const most = Math.min(MOST_AHEAD, (workers + 1) * AHEAD_PER_THREAD);
  const started: Promise<Result[]>[][] = [];
  let next = 0, ahead = 0;
  for (const { work } of steps) {
    while (
      next < steps.length && (started.length < JOBS_PER_THREAD || ahead + steps[next].work <= most)
    ) {
      const replies = steps[next].tasks().map((task) => pool.run(task));
      // A failure is thrown in its turn, if that comes.
      for (const reply of replies) reply.catch(() => {});
      started.push(replies);
      ahead += steps[next++].work;
    }
    const results: Result[][] = [];
    for (const reply of started.shift()!) results.push(await pool.helpUntil(reply));
    ahead -= work;
    yield results.flat();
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
