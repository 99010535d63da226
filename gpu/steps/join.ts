import { relationshipError } from "../../plan/errors.ts";
import type { Expr } from "../../plan/expr.ts";
import { bitLength } from "../../plan/semantics/exact.ts";
import { flowsRight } from "../../plan/physical.ts";
import type { JoinKind, JoinNode } from "../../plan/plan.ts";
import { test } from "../../plan/typing/build.ts";
import { isCopy } from "../expressions/gathered.ts";
import { anyMatches, matched, type Matches, onlyMatches } from "../join/matches.ts";
import { manyPairs, uniquePairs, withUnmatchedRight } from "../join/pairs.ts";
import { checkSize } from "../join/size.ts";
import { type Side, slotKeys, type Slotted, uniqueIndex } from "../join/slots.ts";
import { picksOf } from "../primitives/gather.ts";
import {
  applyFilters,
  compact,
  hasRow,
  numberedBy,
  pickRows,
  type Rows,
  withStored,
} from "../primitives/rows.ts";
import { sortedOrder } from "../primitives/sort.ts";
import type { Job } from "../runtime/job.ts";
import type { Vector } from "../storage/vector.ts";

const SWAPPED: Partial<Record<JoinKind, JoinKind>> = { left: "right", right: "left" };

async function checkRelationship(job: Job, node: JoinNode, left: Side, right: Side): Promise<void> {
  const names = node.relationship === "one-to-one"
    ? ["right", "left"] as const
    : ["right"] as const;
  for (const name of names) {
    const mark = job.mark(), [slotted] = await slotKeys(job, { left, right }[name]);
    if (await uniqueIndex(job, slotted) === undefined) throw relationshipError(node, name);
    job.freeSince(mark);
  }
}

/** The smaller side's keys make the slots. */
async function slotBoth(job: Job, left: Side, right: Side): Promise<Slotted[]> {
  if (left.rows.count < right.rows.count) return slotKeys(job, left, right);
  return (await slotKeys(job, right, left)).reverse();
}

/** The columns of `rows` at `indices`. A gap is missing even where a column is computed. */
function columnsAt(
  job: Job,
  rows: Rows,
  indices: Vector,
  count: number,
  gaps: boolean,
): [string, Expr][] {
  const source = gaps ? withStored(job, rows, (expr) => !isCopy(expr)) : rows;
  return [...pickRows(job, source, picksOf(indices, count, gaps)).columns];
}

/** Each row of `probe` beside its one match. With `gaps`, a row that has none gets missing values. */
function beside(job: Job, probe: Rows, build: Rows, { vector }: Matches, gaps: boolean): Rows {
  const added = columnsAt(job, build, vector, probe.count, gaps);
  return { ...probe, columns: new Map([...probe.columns, ...added]) };
}

/** An inner join where the right rows have looked up the left ones, in the order of the left. */
async function inLeftOrder(job: Job, left: Rows, right: Rows, matches: Matches): Promise<Rows> {
  const pairs = await uniquePairs(job, right.count, matches, false), count = Number(pairs.count);
  const [rightRows, leftRows] = pairs.list();
  const order = sortedOrder(job, { count, bits: bitLength(BigInt(left.count)), words: [leftRows] });
  const columns = new Map([
    ...columnsAt(job, left, leftRows, count, false),
    ...columnsAt(job, right, rightRows, count, false),
  ]);
  return pickRows(job, { count, filters: [], columns }, picksOf(order, count));
}

/** The general way, which counts the pairs before it lists them. A side kept whole has no filters. */
async function paired(
  job: Job,
  how: JoinKind,
  [left, right]: Slotted[],
  matches?: Matches,
): Promise<Rows> {
  const keepsLeft = how === "left" || how === "full",
    keepsRight = how === "right" || how === "full";
  let pairs = matches
    ? await uniquePairs(job, left.rows.count, matches, keepsLeft)
    : await manyPairs(job, left, right, keepsLeft);
  if (keepsRight) pairs = await withUnmatchedRight(job, pairs, left, right);
  checkSize(job, pairs.count, [left.rows, right.rows]);
  const count = Number(pairs.count), [leftRows, rightRows] = pairs.list();
  const columns = new Map([
    ...columnsAt(job, left.rows, leftRows, count, keepsRight),
    ...columnsAt(job, right.rows, rightRows, count, keepsLeft),
  ]);
  return { count, filters: [], columns };
}

async function unfiltered(job: Job, side: Side): Promise<Side> {
  return { ...side, rows: await applyFilters(job, side.rows) };
}

export async function join(
  job: Job,
  node: JoinNode,
  leftRows: Rows,
  rightRows: Rows,
): Promise<Rows> {
  let left: Side = { rows: leftRows, keys: node.leftKeys };
  let right: Side = { rows: rightRows, keys: node.rightKeys };
  let { how, unique } = node;
  if (node.relationship) {
    await checkRelationship(job, node, left, right);
    unique = "right";
  }
  if (unique === "left" && flowsRight(node)) {
    [left, right, how, unique] = [right, left, SWAPPED[how] ?? how, "right"];
  }
  if (how === "right" || how === "full") right = await unfiltered(job, right);
  if (how === "full") left = await unfiltered(job, left);
  let slotted = await slotBoth(job, left, right);
  const [a, b] = slotted;

  if (how === "semi") return matched(job, a.rows, anyMatches(job, node, a, b));
  if (how === "anti") {
    const found = hasRow(numberedBy(anyMatches(job, node, a, b).vector, a.rows.count));
    return { ...a.rows, filters: [...a.rows.filters, test("not", found)] };
  }

  // With no word from the planner, the smaller side is the first to be tried for repeats.
  const triesLeft = how === "inner" && (unique ? unique === "left" : a.rows.count < b.rows.count);
  const reversed = triesLeft &&
    (unique ? anyMatches(job, node, b, a) : await onlyMatches(job, node, b, a));
  if (reversed && node.ordered === false) {
    return matched(job, beside(job, b.rows, a.rows, reversed, false), reversed);
  }
  const mayBeUnique = unique === undefined && (!reversed || a.rows.count > b.rows.count / 2);
  const matches = unique === "right"
    ? anyMatches(job, node, a, b)
    : mayBeUnique
    ? await onlyMatches(job, node, a, b)
    : undefined;
  if (matches && (how === "inner" || how === "left")) {
    const rows = beside(job, a.rows, b.rows, matches, how === "left");
    return how === "left" ? rows : matched(job, rows, matches);
  }
  if (reversed) return inLeftOrder(job, a.rows, b.rows, reversed);

  if (!matches) {
    const lefts = await (how === "left" && a.rows.filters.length > 0 ? applyFilters : compact)(
      job,
      a.rows,
    );
    const rights = await compact(job, b.rows);
    if (lefts !== a.rows || rights !== b.rows) {
      slotted = await slotBoth(job, { ...left, rows: lefts }, { ...right, rows: rights });
    }
  }
  return paired(job, how, slotted, matches);
}
