import type { ColumnData, Table } from "../../columns/column_data.ts";
import { concatColumns } from "../../columns/concat.ts";
import { SizeLimitError } from "../../plan/engine.ts";
import { joinSizeMessage, relationshipError } from "../../plan/errors.ts";
import type { JoinNode } from "../../plan/plan.ts";
import { groupRows, type Runs, runsOf, startsOf } from "../keys/groups.ts";
import { columnsNamed, markedRows, missingRows, takeRows } from "../rows.ts";
import { bytesPerRow, MAX_JOIN_BYTES, MAX_ROWS } from "../../plan/size.ts";

/** Gives both sides' keys the same group numbers, then pairs the rows of each group. */
export function join(node: JoinNode, left: Table, right: Table): Table {
  const { how } = node;
  const { leftIds, rightIds, count } = numberKeys(node, left, right);
  const matches = runsOf(rightIds, count + 2);

  if (node.relationship !== undefined && repeats(matches.starts, count)) {
    throw relationshipError(node, "right");
  }
  if (node.relationship === "one-to-one" && repeats(startsOf(leftIds, count + 2), count)) {
    throw relationshipError(node, "left");
  }
  if (how === "semi" || how === "anti") {
    return takeRows(left, rowsBy(leftIds, matches.starts, how === "semi"));
  }

  const fewest = how === "left" || how === "full" ? 1 : 0;
  const unmatched = how === "right" || how === "full"
    ? rowsBy(rightIds, startsOf(leftIds, count + 2), false)
    : new Int32Array(0);
  const total = countPairs(leftIds, matches.starts, fewest) + BigInt(unmatched.length);
  checkSize(node, total, left.rowCount + right.rowCount);
  const leftRows = new Int32Array(Number(total)), rightRows = new Int32Array(Number(total));
  pairRows(leftIds, matches, fewest, leftRows, rightRows);
  leftRows.fill(-1, leftRows.length - unmatched.length);
  rightRows.set(unmatched, rightRows.length - unmatched.length);
  const columns = [...takeRows(left, leftRows).columns, ...takeRows(right, rightRows).columns];
  return { rowCount: leftRows.length, columns: new Map(columns) };
}

interface Numbered {
  readonly leftIds: Int32Array;
  readonly rightIds: Int32Array;
  /** Groups `count` and `count + 1` hold the keys of each side that can match nothing. */
  readonly count: number;
}

/** The smaller side's keys make the hash table, and the other side looks its own up. */
function numberKeys(node: JoinNode, left: Table, right: Table): Numbered {
  const sides = [[left, node.leftKeys], [right, node.rightKeys]] as const;
  const leftFirst = left.rowCount < right.rowCount;
  const [first, second] = (leftFirst ? sides : sides.toReversed())
    .map(([table, names]) => columnsNamed(table, names));
  const split = first[0].length, rowCount = left.rowCount + right.rowCount;
  // A relationship is also broken by a repeat among keys that match nothing.
  const checksSecond = node.relationship === "one-to-one" || node.relationship && leftFirst;
  const keys = first.map((key, i) => concatColumns([key, second[i]]));
  const { ids, count } = groupRows(keys, rowCount, checksSecond ? rowCount : split);
  const firstIds = setApart(ids.subarray(0, split), first, count);
  const secondIds = setApart(ids.subarray(split), second, count + 1);
  const [leftIds, rightIds] = leftFirst ? [firstIds, secondIds] : [secondIds, firstIds];
  return { leftIds, rightIds, count };
}

function setApart(ids: Int32Array, keys: readonly ColumnData[], group: number): Int32Array {
  for (let row = 0; row < ids.length; row++) if (ids[row] < 0) ids[row] = group;
  for (const { validity } of keys) {
    for (const row of missingRows(validity, ids.length)) ids[row] = group;
  }
  return ids;
}

function repeats(starts: Int32Array, count: number): boolean {
  for (let group = 0; group < count; group++) {
    if (starts[group + 1] - starts[group] > 1) return true;
  }
  return false;
}

/** The rows whose group has rows on the other side, or those whose group has none. */
function rowsBy(ids: Int32Array, otherStarts: Int32Array, matched: boolean): Int32Array {
  const marks = new Uint8Array(ids.length);
  for (let row = 0; row < ids.length; row++) {
    marks[row] = +(otherStarts[ids[row] + 1] > otherStarts[ids[row]] === matched);
  }
  return markedRows(marks);
}

function countPairs(ids: Int32Array, starts: Int32Array, fewest: number): bigint {
  let total = 0n, part = 0;
  for (let row = 0; row < ids.length; row++) {
    part += Math.max(fewest, starts[ids[row] + 1] - starts[ids[row]]);
    if (part < 2 ** 52) continue;
    total += BigInt(part);
    part = 0;
  }
  return total + BigInt(part);
}

function checkSize(node: JoinNode, rows: bigint, inputRows: number): void {
  // Each row also has its two row numbers while it is built.
  const affordable = Math.floor(MAX_JOIN_BYTES / (bytesPerRow(node.schema) + 8));
  const limit = Math.min(MAX_ROWS, Math.max(inputRows, affordable));
  if (rows <= limit) return;
  const allowed = `the ${
    limit.toLocaleString("en-US")
  } that the CPU engine allows for these columns`;
  throw new SizeLimitError(joinSizeMessage(rows, allowed));
}

function pairRows(
  ids: Int32Array,
  { rows, starts }: Runs,
  fewest: number,
  leftRows: Int32Array,
  rightRows: Int32Array,
): void {
  for (let row = 0, at = 0; row < ids.length; row++) {
    const start = starts[ids[row]], end = starts[ids[row] + 1];
    if (end - start < fewest) {
      leftRows[at] = row;
      rightRows[at++] = -1;
    }
    for (let i = start; i < end; i++) {
      leftRows[at] = row;
      rightRows[at++] = rows[i];
    }
  }
}
