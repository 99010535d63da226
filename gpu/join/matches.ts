/** Finds one match for each row of a join's side, and drops the rows with none where that pays. */

import type { JoinNode } from "../../plan/plan.ts";
import { compactTo, hasRow, numberedBy, type Rows } from "../primitives/rows.ts";
import type { Selection } from "../primitives/selection.ts";
import type { Job } from "../runtime/job.ts";
import type { Vector } from "../storage/vector.ts";
import { indexSlots, lookUp, lookUpAndSelect, type Slotted, uniqueIndex } from "./slots.ts";

/** A pass over fewer rows than this takes no longer than the few that would count them. */
const MANY_ROWS = 2 ** 24, SOFTWARE_MANY_ROWS = 2 ** 16;
/** Rows that are gathered cost more than rows in place, so only so small a share is worth listing. */
const SMALL_SHARE = 1 / 8;

/** For each row of one side, a row of the other with its key, or `NO_ROW`. */
export interface Matches {
  readonly vector: Vector;
  /** Whether the rows with no match are worth a readback to drop. */
  readonly few: boolean;
  /** The rows with a match, if they have been marked. */
  readonly found?: Selection;
}

function keepsFew(job: Job, { how, expectedRows = Infinity }: JoinNode, { count }: Rows): boolean {
  return (how === "inner" || how === "semi") && job.mayRead &&
    count >= (job.capabilities.software ? SOFTWARE_MANY_ROWS : MANY_ROWS) &&
    expectedRows <= SMALL_SHARE * count;
}

/** `indexOf` gives the other side's index, and is called only if hashing has not found the matches. */
function matchesIn(job: Job, node: JoinNode, probe: Slotted, indexOf: () => Vector): Matches {
  const few = keepsFew(job, node, probe.rows);
  if (probe.matches || !few) return { vector: probe.matches ?? lookUp(job, probe, indexOf()), few };
  const [vector, found] = lookUpAndSelect(job, probe, indexOf());
  return { vector, few, found };
}

/** For each row of `probe`, some row of `build` with its key. */
export function anyMatches(job: Job, node: JoinNode, probe: Slotted, build: Slotted): Matches {
  return matchesIn(job, node, probe, () => indexSlots(job, build));
}

/** As {@link anyMatches}, unless a key repeats in `build`. */
export async function onlyMatches(
  job: Job,
  node: JoinNode,
  probe: Slotted,
  build: Slotted,
): Promise<Matches | undefined> {
  // The readback that counts few matches can check this too.
  const index = await uniqueIndex(job, build, keepsFew(job, node, probe.rows));
  return index && matchesIn(job, node, probe, () => index);
}

/**
 * The rows that have a match. Unless they are few, no row moves and nothing is counted: one with no
 * match stays, behind a filter that takes the place of those that the look-up has applied.
 */
export async function matched(
  job: Job,
  rows: Rows,
  { vector, few, found }: Matches,
): Promise<Rows> {
  const filtered = { ...rows, filters: [hasRow(numberedBy(vector, rows.count))] };
  return few ? await compactTo(job, filtered, found) : filtered;
}
