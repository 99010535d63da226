import { JoinSizeError, SizeLimitError } from "../../plan/engine.ts";
import { joinSizeMessage, relationshipError } from "../../plan/errors.ts";
import type { JoinNode } from "../../plan/plan.ts";
import { MAX_JOIN_BYTES, MAX_ROWS } from "../../plan/size.ts";
import { manyPairs, type Pairs, uniquePairs } from "../join/pairs.ts";
import { indexSlots, matchOf, type Side, slotKeys, type Slotted } from "../join/slots.ts";
import type { RowPass } from "../passes/row_pass.ts";
import { computePlane } from "../passes/run_pass.ts";
import { concatColumns } from "../primitives/concat.ts";
import { gatherColumn, picksOf } from "../primitives/gather.ts";
import { type Rows, rowsOf, type StoredTable, storeRows } from "../primitives/rows.ts";
import { Selection } from "../primitives/selection.ts";
import type { Job } from "../runtime/job.ts";
import { formatBytes, OutOfMemoryError } from "../runtime/memory.ts";
import { NO_ROW, type Plane } from "../storage/plane.ts";
import { leaf, planesOf, rowsPerRow, type Stored, storedOf } from "../storage/stored.ts";

/** From this size, a shortage of memory that follows a join is put down to the join. */
const LARGE_RESULT_BYTES = 2 ** 26;

function rowBytes(columns: Iterable<Stored>): number {
  let bytes = 0;
  for (const column of columns) {
    bytes += rowsPerRow(column.type) * rowBytes(column.children);
    for (const { width } of planesOf(column)) bytes += width;
  }
  return bytes;
}

function checkSize(job: Job, rows: bigint, tables: readonly StoredTable[]): void {
  const { bytesInUse, options: { limit } } = job.runtime.memory;
  const bytes = Number(rows) *
    tables.reduce((sum, { columns }) => sum + 4 + rowBytes(columns.values()), 0);
  if (rows > MAX_ROWS) {
    throw new SizeLimitError(
      joinSizeMessage(rows, `the ${MAX_ROWS.toLocaleString("en-US")} a frame holds`),
    );
  }
  const isRunaway = bytes > MAX_JOIN_BYTES && rows > tables[0].count + tables[1].count;
  if (bytesInUse + bytes > limit) {
    const Refusal = isRunaway ? SizeLimitError : JoinSizeError;
    throw new Refusal(joinSizeMessage(rows, `fit in ${formatBytes(limit)} of GPU memory`));
  }
  if (bytes < LARGE_RESULT_BYTES) return;
  const Shortage = isRunaway ? SizeLimitError : OutOfMemoryError;
  job.shortage = new Shortage(joinSizeMessage(rows, "fit in the GPU's memory"));
}

async function checkRelationship(
  job: Job,
  node: JoinNode,
  sides: Record<"left" | "right", Side>,
): Promise<void> {
  for (
    const name of node.relationship === "one-to-one"
      ? ["right", "left"] as const
      : ["right"] as const
  ) {
    const mark = job.mark(), [slotted] = await slotKeys(job, sides[name]);
    const [repeats] = await job.readWords(indexSlots(job, slotted).repeats);
    if (repeats) throw relationshipError(node, name);
    job.freeSince(mark);
  }
}

/** `pairs`, then the right rows that match no left row. */
async function withUnmatchedRight(
  job: Job,
  pairs: Pairs,
  left: Slotted,
  right: Slotted,
): Promise<Pairs> {
  const { rows: index } = indexSlots(job, left);
  const unmatched = new Selection(job, "keep unmatched rows", right.count, (pass) => {
    return `${matchOf(pass, right, index)} == ${NO_ROW}`;
  });
  const extra = await unmatched.count(), count = Number(pairs.count);
  const append = (head: Plane, tail: Plane): Plane =>
    concatColumns(job, [
      storedOf("u32", count, { payload: [head] }),
      storedOf("u32", extra, { payload: [tail] }),
    ]).payload[0];
  const list = (): { left?: Plane; right: Plane } => {
    const listed = pairs.list();
    if (extra === 0) return listed;
    const own = listed.left ?? computePlane(job, "number the rows", count, () => "row");
    return {
      left: append(own, computePlane(job, "mark gaps", extra, () => NO_ROW)),
      right: append(listed.right, unmatched.indices(extra)),
    };
  };
  return { count: pairs.count + BigInt(extra), list };
}

export async function join(
  job: Job,
  node: JoinNode,
  leftRows: Rows,
  rightRows: Rows,
): Promise<Rows> {
  const { how } = node, tables = [await storeRows(job, leftRows), await storeRows(job, rightRows)];
  const [leftSide, rightSide] = [node.leftKeys, node.rightKeys].map((names, i): Side => {
    return { count: tables[i].count, keys: names.map((name) => tables[i].columns.get(name)!) };
  });
  if (node.relationship) await checkRelationship(job, node, { left: leftSide, right: rightSide });
  // Chosen here, where the sizes are known, since the planner could only guess at a filter's.
  const smaller = leftSide.count < rightSide.count ? "left" : "right";
  job.note(() => `the ${smaller} side has no more rows than the other, so its keys make the table`);
  const [left, right] = smaller === "left"
    ? await slotKeys(job, leftSide, rightSide)
    : (await slotKeys(job, rightSide, leftSide)).reverse();
  const index = indexSlots(job, right);

  if (how === "semi" || how === "anti") {
    const test = (pass: RowPass): string =>
      `u32(${matchOf(pass, left, index.rows)} ${how === "semi" ? "!=" : "=="} ${NO_ROW})`;
    const payload = [computePlane(job, "look up keys", left.count, test, 1)];
    const filters = [leaf(storedOf("bool", left.count, { payload }))];
    return { ...rowsOf(left.count, tables[0].columns), filters };
  }

  const keepsLeft = how === "left" || how === "full",
    keepsRight = how === "right" || how === "full";
  const [repeats] = await job.readWords(index.repeats);
  let pairs = repeats
    ? await manyPairs(job, left, right, keepsLeft)
    : await uniquePairs(job, left, index.rows, keepsLeft);
  if (keepsRight) pairs = await withUnmatchedRight(job, pairs, left, right);

  checkSize(job, pairs.count, tables);
  const count = Number(pairs.count), listed = pairs.list();
  const columns = tables.flatMap(({ columns }, side) => {
    const indices = side === 0 ? listed.left : listed.right,
      gaps = side === 0 ? keepsRight : keepsLeft;
    return Array.from(columns, ([name, column]) => {
      return [
        name,
        indices ? gatherColumn(job, column, picksOf(indices, count, gaps)) : column,
      ] as const;
    });
  });
  return rowsOf(count, columns);
}
