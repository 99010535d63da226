/**
 * Counts and flags that choose or size a query's later passes. A first run reads a few of them. A kept
 * program reads none on the way: it checks at its end that they were as its passes assumed.
 */

import type { Job } from "./job.ts";
import type { Region } from "./memory.ts";
import type { Request } from "./readback.ts";

export interface Guard {
  readonly regions: Request;
  readonly holds: (words: Uint32Array) => boolean;
  /** Whether it allows one value alone, so that it would seldom hold for other constants. */
  readonly exact?: boolean;
}

/** A number of rows. If it is `loose`, there may be fewer. */
export interface Size {
  readonly rows: number;
  readonly loose: boolean;
}

/** Room for a later run, with other constants, to keep a few more rows. */
function withSpare(count: number): number {
  return count + (count >> 2) + 32;
}

export function exactly(regions: Request, words: Uint32Array): Guard {
  return { regions, holds: (later) => words.every((word, i) => word === later[i]), exact: true };
}

/** Reads words that depend only on the query and its data, not on the order of threads. */
export async function readExact(job: Job, ...regions: Region[]): Promise<Uint32Array> {
  const words = await job.readAside(regions);
  job.guard(exactly(regions, words));
  return words;
}

/** Reads a count of at most `most`. It is rounded up for a later run, where `suits` allows. */
export async function readSize(
  job: Job,
  region: Region,
  most: number,
  suits: (rows: number) => boolean,
): Promise<Size> {
  const regions = [region], words = await job.readAside(regions);
  const rows = Math.min(withSpare(words[0]), most);
  const loose = job.repeats && suits(rows);
  job.guard(loose ? { regions, holds: ([count]) => count <= rows } : exactly(regions, words));
  return { rows: loose ? rows : words[0], loose };
}

/**
 * Whether a flag is 0. That is assumed if the job has no read to spare, or if the caller `assumes` it.
 * The passes that follow a `false` must be right for either value.
 */
export async function isClear(job: Job, region: Region, assumes = false): Promise<boolean> {
  const guard: Guard = { regions: [region], holds: ([flag]) => flag === 0 };
  if (!job.mayRead || assumes && job.spareReads < Infinity) {
    job.assume(guard);
    return true;
  }
  const clear = guard.holds(await job.readAside([region]));
  if (clear) job.guard(guard);
  // What follows has to read its sizes, and is likely to meet the same again.
  else job.spareReads = Infinity;
  return clear;
}
