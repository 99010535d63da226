import { scalarAt } from "../../columns/scalars.ts";
import { bitLength } from "../../plan/semantics/exact.ts";
import { aggregateExpr } from "../../plan/typing/aggregates.ts";
import { groupRows } from "../aggregate/groups.ts";
import { reduceInTables } from "../aggregate/table.ts";
import { RowPass } from "../passes/row_pass.ts";
import { computeVector, runPass } from "../passes/run_pass.ts";
import { concatColumns } from "../primitives/concat.ts";
import { gatherVector, picksOf } from "../primitives/gather.ts";
import { rowsOf } from "../primitives/rows.ts";
import { prefixSums } from "../primitives/scan.ts";
import { Selection } from "../primitives/selection.ts";
import { sortedOrder } from "../primitives/sort.ts";
import type { Job } from "../runtime/job.ts";
import { NO_ROW, type Vector, whole, zeroedVector } from "../storage/vector.ts";
import { leaf, storedOf } from "../storage/stored.ts";
import { downloadColumns } from "../transfer/download.ts";
import { rowNumbers } from "../text/columns.ts";
import type { Matches } from "./matches.ts";
import { indexSlots, lookUp, rowVector, type Slotted } from "./slots.ts";

/** A join's rows, counted but not yet listed. */
export interface Pairs {
  readonly count: bigint;
  /** The row of each side for each pair. */
  readonly list: () => [left: Vector, right: Vector];
}

function slotsOf(job: Job, { rows, hashed, slotOf }: Slotted): Vector {
  return hashed ?? rowVector(job, "number dense keys", rows.count, slotOf);
}

/** Pairs where each of `count` left rows has at most one right row, which `matches` gives. */
export async function uniquePairs(
  job: Job,
  count: number,
  { vector: matches, found }: Matches,
  keepsLeft: boolean,
): Promise<Pairs> {
  if (keepsLeft) return { count: BigInt(count), list: () => [rowNumbers(job, count), matches] };
  const matched = found ?? new Selection(job, "keep matched rows", count, (pass) => {
    return `${pass.read(matches)} != ${NO_ROW}`;
  });
  const kept = await matched.count();
  const list = (): [Vector, Vector] => {
    const rows = matched.indices(kept);
    return [rows, gatherVector(job, matches, picksOf(rows, kept))];
  };
  return { count: BigInt(kept), list };
}

/** `pairs`, then the right rows that match no left row. */
export async function withUnmatchedRight(
  job: Job,
  pairs: Pairs,
  left: Slotted,
  right: Slotted,
): Promise<Pairs> {
  const matches = lookUp(job, right, indexSlots(job, left));
  const unmatched = new Selection(job, "keep unmatched rows", right.rows.count, (pass) => {
    return `${pass.read(matches)} == ${NO_ROW}`;
  });
  const extra = await unmatched.count();
  const append = (head: Vector, tail: Vector): Vector =>
    concatColumns(job, [
      storedOf("u32", Number(pairs.count), { payload: [head] }),
      storedOf("u32", extra, { payload: [tail] }),
    ]).payload[0];
  const list = (): [Vector, Vector] => {
    const listed = pairs.list();
    if (extra === 0) return listed;
    const gaps = computeVector(job, "mark gaps", extra, () => NO_ROW);
    return [append(listed[0], gaps), append(listed[1], unmatched.indices(extra))];
  };
  return { count: pairs.count + BigInt(extra), list };
}

/** The right rows in order of slot, and where each slot's run of them starts and ends. */
function runsOf(
  job: Job,
  side: Slotted,
): { order: Vector; starts: Vector; ends: Vector } {
  const { rows: { count }, size } = side, slots = slotsOf(job, side);
  const keys = computeVector(job, "put unmatched keys last", count, (pass) => {
    return `min(${pass.read(slots)}, ${pass.param(size)})`;
  });
  const order = sortedOrder(job, { count, bits: bitLength(BigInt(size)), words: [keys] });
  const sorted = gatherVector(job, slots, picksOf(order, count));
  const starts = zeroedVector(job, size), ends = zeroedVector(job, size);
  const pass = new RowPass(job, "find runs of equal keys", count);
  const slot = pass.let(pass.readAt(sorted, "row"));
  pass.skipIf(`${slot} == ${NO_ROW}`);
  pass.do(`if (row == 0u || ${pass.readAt(sorted, "row - 1u")} != ${slot}) {
    ${pass.array(whole(starts), "write")}[${slot}] = row;
  }
  if (row + 1u == ${pass.param(count)} || ${pass.readAt(sorted, "row + 1u")} != ${slot}) {
    ${pass.array(whole(ends), "write")}[${slot}] = row + 1u;
  }`);
  runPass(pass);
  return { order, starts, ends };
}

export async function exactTotal(
  job: Job,
  vector: Vector,
  count: number,
  most: number,
): Promise<bigint> {
  const statistics = new Map([["", { min: 0n, max: BigInt(most) }]]);
  const values = leaf(storedOf("u64", count, { payload: [vector], statistics }));
  const groups = await groupRows(job, rowsOf(count, []), [], false);
  const sums = await reduceInTables(job, groups, [aggregateExpr("sum", "u64", [values])]);
  return scalarAt((await downloadColumns(job, sums))[0], 0) as bigint | null ?? 0n;
}

/** Pairs where keys repeat on the right. */
export async function manyPairs(
  job: Job,
  left: Slotted,
  right: Slotted,
  keepsLeft: boolean,
): Promise<Pairs> {
  const { order, starts, ends } = runsOf(job, right), rows = left.rows.count;
  const picks = picksOf(slotsOf(job, left), rows);
  const [first, end] = [starts, ends].map((vector) => gatherVector(job, vector, picks));
  const offsets = computeVector(job, "count each row's matches", rows, (pass) => {
    return `max(${pass.read(end)} - ${pass.read(first)}, ${pass.param(+keepsLeft)})`;
  });
  const count = await exactTotal(job, offsets, rows, right.rows.count);

  // Each pair searches for its left row, so a row with many matches is no more work for one thread.
  const list = (): [Vector, Vector] => {
    prefixSums(job, offsets, rows);
    const pass = new RowPass(job, "list matching pairs", Number(count));
    pass.do(`var owner = 0u;
  for (var span = ${pass.param(rows)}; span > 1u; span -= span >> 1u) {
    let middle = owner + (span >> 1u);
    owner = select(owner, middle, ${pass.readAt(offsets, "middle")} <= row);
  }`);
    const at = pass.let(`${pass.readAt(first, "owner")} + row - ${pass.readAt(offsets, "owner")}`);
    const match = pass.let(
      `select(${pass.readAt(order, at)}, ${NO_ROW}, ${pass.readAt(end, "owner")} == 0u)`,
    );
    const vectors: [Vector, Vector] = [pass.emit("owner"), pass.emit(match)];
    runPass(pass);
    return vectors;
  };
  return { count, list };
}
