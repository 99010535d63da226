import { scalarAt } from "../../columns/scalars.ts";
import { bitLength } from "../../plan/meaning/exact.ts";
import { aggregateExpr } from "../../plan/typing/aggregates.ts";
import { groupRows } from "../aggregate/groups.ts";
import { reduceInTables } from "../aggregate/table.ts";
import { RowPass } from "../passes/row_pass.ts";
import { computePlane, runPass } from "../passes/run_pass.ts";
import { gatherPlane, picksOf } from "../primitives/gather.ts";
import { rowsOf } from "../primitives/rows.ts";
import { prefixSums } from "../primitives/scan.ts";
import { Selection } from "../primitives/selection.ts";
import { sortedOrder } from "../primitives/sort.ts";
import type { Job } from "../runtime/job.ts";
import { NO_ROW, type Plane, whole, zeroedPlane } from "../storage/plane.ts";
import { leaf, storedOf } from "../storage/stored.ts";
import { downloadColumns } from "../transfer/download.ts";
import { matchOf, type Slotted } from "./slots.ts";

/** A join's rows, counted but not yet listed. */
export interface Pairs {
  readonly count: bigint;
  /** The row of each side for each pair. With no `left`, it is every left row once. */
  readonly list: () => { left?: Plane; right: Plane };
}

/** Pairs where no key repeats on the right, whose rows `index` holds. */
export async function uniquePairs(
  job: Job,
  left: Slotted,
  index: Plane,
  keepsLeft: boolean,
): Promise<Pairs> {
  const right = computePlane(job, "look up keys", left.count, (pass) => matchOf(pass, left, index));
  const matched = keepsLeft
    ? undefined
    : new Selection(job, "keep matched rows", left.count, (pass) => {
      return `${pass.read(right)} != ${NO_ROW}`;
    });
  const count = matched ? await matched.count() : left.count;
  const list = (): { left?: Plane; right: Plane } => {
    if (count === left.count) return { right };
    const rows = matched!.indices(count);
    return { left: rows, right: gatherPlane(job, right, picksOf(rows, count)) };
  };
  return { count: BigInt(count), list };
}

/** The right rows in order of slot, and where each slot's run of them starts and ends. */
function runsOf(
  job: Job,
  { count, slots, size }: Slotted,
): { order: Plane; starts: Plane; ends: Plane } {
  const keys = computePlane(job, "put unmatched keys last", count, (pass) => {
    return `min(${pass.read(slots)}, ${pass.param(size)})`;
  });
  const order = sortedOrder(job, { count, bits: bitLength(BigInt(size)), words: [keys] });
  const sorted = gatherPlane(job, slots, picksOf(order, count));
  const starts = zeroedPlane(job, size), ends = zeroedPlane(job, size);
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

async function exactTotal(job: Job, plane: Plane, count: number, most: number): Promise<bigint> {
  const statistics = new Map([["", { min: 0n, max: BigInt(most) }]]);
  const values = leaf(storedOf("u64", count, { payload: [plane], statistics }));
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
  const { order, starts, ends } = runsOf(job, right), picks = picksOf(left.slots, left.count);
  const [first, end] = [starts, ends].map((plane) => gatherPlane(job, plane, picks));
  const offsets = computePlane(job, "count each row's matches", left.count, (pass) => {
    return `max(${pass.read(end)} - ${pass.read(first)}, ${pass.param(+keepsLeft)})`;
  });
  const count = await exactTotal(job, offsets, left.count, right.count);

  // Each pair searches for its left row, so a row with many matches is no more work for one thread.
  const list = (): { left: Plane; right: Plane } => {
    prefixSums(job, offsets, left.count);
    const pass = new RowPass(job, "list matching pairs", Number(count));
    pass.do(`var owner = 0u;
  for (var span = ${pass.param(left.count)}; span > 1u; span -= span >> 1u) {
    let middle = owner + (span >> 1u);
    owner = select(owner, middle, ${pass.readAt(offsets, "middle")} <= row);
  }`);
    const at = pass.let(`${pass.readAt(first, "owner")} + row - ${pass.readAt(offsets, "owner")}`);
    const match = pass.let(
      `select(${pass.readAt(order, at)}, ${NO_ROW}, ${pass.readAt(end, "owner")} == 0u)`,
    );
    const planes = { left: pass.emit("owner"), right: pass.emit(match) };
    runPass(pass);
    return planes;
  };
  return { count, list };
}
