/** Runs a plan over each share of a Parquet scan, on the thread that decodes the share. */

import type { Table } from "../../columns/column_data.ts";
import type { EncodedParquet } from "../../io/parquet/encoded.ts";
import { runsOf, WORK_PER_WORKER, workersFor } from "../../io/parquet/threads.ts";
import type { Progress, RunOptions } from "../../plan/engine.ts";
import type { Plan } from "../../plan/plan.ts";
import { rewritePlan } from "../../plan/rules/walk.ts";
import { host } from "../../platform/host.ts";
import { JOBS_PER_THREAD, Pool } from "../../platform/pool.ts";
import { WORKER_URL } from "../threads/crew.ts";
import { type Share, shareRunner } from "./share.ts";

export interface ShareOptions extends RunOptions {
  /** The most threads, this one included. */
  readonly threads?: number;
  readonly onProgress?: (progress: Progress) => void;
}

/** Enough rows that a share's result is small beside them. */
const SHARE = { rows: 2 ** 20, work: 24 * 2 ** 20 };
const ONE_SHARE = { rows: 2 ** 22, work: WORK_PER_WORKER };
const NO_SOURCE = { kind: "host", table: { rowCount: 0, columns: new Map() } } as const;

/** Whether the scan is too small for a worker, and so is one share. */
export function isOneShare({ pieces }: EncodedParquet): boolean {
  return runsOf(pieces, ONE_SHARE).length === 1;
}

/** The results in the order of the rows. `plan` is a chain of steps over the scan that is `encoded`. */
export async function* overShares(
  plan: Plan,
  encoded: EncodedParquet,
  { signal, threads = host.cores(), onProgress }: ShareOptions,
): AsyncGenerator<Table> {
  const { columns, pieces, total } = encoded;
  const runs = runsOf(pieces, isOneShare(encoded) ? ONE_SHARE : SHARE);
  const workers = Math.min(workersFor(runs, WORKER_URL), threads - 1, runs.length - 1);
  const work = { url: WORKER_URL, name: "the scan", verb: "run", local: shareRunner() };
  using pool = new Pool<Share, Table>(work, workers);
  const bare = rewritePlan(
    plan,
    (node) => node.kind === "scan" ? { ...node, source: NO_SOURCE } : node,
  );
  // What is skipped counts as done.
  let done = Math.max(0, runs.reduce((left, { rows }) => left - rows, total)), next = 0;
  const started: Promise<Table>[] = [];
  for (const { rows } of runs) {
    signal?.throwIfAborted();
    while (next < runs.length && started.length <= 2 * JOBS_PER_THREAD * workers) {
      started.push(pool.run({ plan: bare, columns, pieces: runs[next++].pieces }));
      // A failure is thrown in its turn, if that comes.
      started.at(-1)!.catch(() => {});
    }
    const table = await pool.helpUntil(started.shift()!);
    onProgress?.({ done: done += rows, total, unit: "rows" });
    yield table;
  }
}
