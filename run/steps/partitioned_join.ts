/** Joins two sides that are both larger than a batch, by cutting them at the same keys. */

import { isFloat } from "../../columns/types.ts";
import { SizeLimitError } from "../../plan/engine.ts";
import { joinSizeMessage, relationshipError } from "../../plan/errors.ts";
import type { Field, JoinKind, JoinNode, Plan } from "../../plan/plan.ts";
import { MAX_ROWS } from "../../plan/size.ts";
import { keepFields, projectNode } from "../../plan/verbs/nodes.ts";
import { fieldOf, passThrough, valueOf } from "../../plan/verbs/schema.ts";
import { emptyScan, hostView } from "../batches.ts";
import { gather, mapPieces, plansOf } from "../gather.ts";
import type { Pieces, Scheduler } from "../scheduler.ts";
import {
  ascending,
  inRowOrder,
  type Partition,
  partitions,
  rowField,
  type Runs,
  sortIntoRuns,
} from "../spill/partition.ts";
import { Run } from "../spill/runs.ts";
import { Spool } from "../spill/spool.ts";
import { Store } from "../spill/store.ts";

type Sides<T> = Readonly<Record<"left" | "right", T>>;

export const keepsRight = (how: JoinKind): boolean => how === "right" || how === "full";
const onlyFilters = (how: JoinKind): boolean => how === "semi" || how === "anti";

/** `node` over inputs that may have more columns. */
export function joinOf(
  node: JoinNode,
  left: Plan,
  right: Plan,
  how: JoinKind = node.how,
): JoinNode {
  const schema = onlyFilters(how) ? left.schema : [...left.schema, ...right.schema];
  return { ...node, schema, left, right, how };
}

export function joinPartitions(
  scheduler: Scheduler,
  node: JoinNode,
  sides: Sides<Pieces>,
  ordered: boolean,
): Pieces {
  if (!ordered) return inKeyOrder(scheduler, node, sides);
  if (!keepsRight(node.how) && hostView(node.left)) return byLeftKeys(scheduler, node, sides.right);
  const fields = [...node.left.schema, ...node.right.schema], left = rowField(fields);
  // The matches of one left row are in order already, and a stable sort leaves them so.
  const right = keepsRight(node.how) ? rowField([...fields, left]) : undefined;
  const rows = right ? [left, right] : [left], schema = [...node.schema, ...rows];
  const joined = inKeyOrder(scheduler, node, sides, { left, right });
  return inRowOrder(scheduler, mapPieces(joined, (of) => keepFields(of, schema)), schema, rows);
}

/** With `rows`, a side's rows take their numbers along. */
async function* inKeyOrder(
  scheduler: Scheduler,
  node: JoinNode,
  sides: Sides<Pieces>,
  rows?: Partial<Sides<Field>>,
): AsyncGenerator<Plan> {
  using store = new Store(scheduler);
  const runsOf = (side: "left" | "right"): Promise<Runs> => {
    const input = { pieces: sides[side], schema: node[side].schema };
    return sortIntoRuns(store, input, ascending(node[`${side}Keys`]), rows?.[side]);
  };
  // The right side has begun, and holds memory until it ends.
  const right = await runsOf("right");
  yield* joinRuns(store, node, [await runsOf("left"), right]);
}

async function* joinRuns(store: Store, node: JoinNode, sides: Runs[]): AsyncGenerator<Plan> {
  for (const partition of partitions(store, sides)) {
    const [left, right] = partition.sides;
    if (partition.key) yield* joinOneKey(store.scheduler, node, partition);
    else yield joinOf(node, left.piece(), right.piece());
  }
}

/**
 * For a left side in host memory, of which only the keys need be partitioned. Their matches are then
 * joined to its rows by number, which also puts them in order.
 */
async function* byLeftKeys(
  scheduler: Scheduler,
  node: JoinNode,
  right: Pieces,
): AsyncGenerator<Plan> {
  using store = new Store(scheduler);
  const left = Spool.behind(node.left, store.batch)!,
    fields = [...left.schema, ...node.right.schema];
  const row = rowField(fields, left.rowCount), match = rowField([...fields, row], left.rowCount);
  const keys = keepFields(
    node.left,
    left.schema.filter(({ name }) => node.leftKeys.includes(name)),
  );
  const copies = repeatedKeys(node);
  const kept = onlyFilters(node.how)
    ? []
    : node.right.schema.filter(({ name }) => !copies.has(name));
  const pairs = inKeyOrder(
    scheduler,
    joinOf(node, keys, node.right, onlyFilters(node.how) ? "semi" : "inner"),
    { left: plansOf(gather(scheduler, keys, store.batch)), right },
    { left: match },
  );
  const schema = [...kept, match], pieces = mapPieces(pairs, (of) => keepFields(of, schema));
  const matches = await sortIntoRuns(store, { pieces, schema }, ascending([match.name]));

  const run = Run.numbering(store, left, row);
  const numbers = { leftKeys: [row.name], rightKeys: [match.name] };
  const byNumber = { ...node, ...numbers, relationship: undefined, unique: undefined };
  const joined = joinRuns(store, byNumber, [
    { schema: run.schema, by: run.by, runs: [run] },
    matches,
  ]);
  const columns = node.schema.map((field) => {
    const copied = copies.get(field.name);
    return copied ? { name: field.name, expr: valueOf(copied) } : passThrough(field);
  });
  yield* mapPieces(joined, (piece) => projectNode(piece, columns));
}

/** For each right key that only repeats a left one, that one. Floats may differ, as 0 and -0 do. */
function repeatedKeys({ how, left, leftKeys, rightKeys }: JoinNode): Map<string, Field> {
  const pairs = rightKeys.map((name, i) => [name, fieldOf(left.schema, leftKeys[i])] as const);
  return new Map(pairs.filter(([, { type }]) => how === "inner" && !isFloat(type)));
}

/** Joins rows that all have one key, a batch of each side at a time. */
async function* joinOneKey(
  scheduler: Scheduler,
  node: JoinNode,
  { key, sides: [left, right] }: Partition,
): AsyncGenerator<Plan> {
  const { how, relationship } = node, isComplete = !key!.includes(null);
  if (isComplete && relationship && right.rowCount > 1) throw relationshipError(node, "right");
  if (isComplete && relationship === "one-to-one" && left.rowCount > 1) {
    throw relationshipError(node, "left");
  }
  const unchecked = { ...node, relationship: undefined };
  const pairs = isComplete ? left.rowCount * right.rowCount : 0;
  if (pairs === 0) {
    const [noLeft, noRight] = [left, right].map(({ schema }) => emptyScan(schema));
    if (how === "left" || how === "full" || how === "anti") {
      yield* mapPieces(scheduler.pieces(left.scan()), (rows) => joinOf(unchecked, rows, noRight));
    }
    if (keepsRight(how)) {
      yield* mapPieces(scheduler.pieces(right.scan()), (rows) => joinOf(unchecked, noLeft, rows));
    }
  } else if (onlyFilters(how)) {
    if (how === "semi") yield* scheduler.pieces(left.scan());
  } else if (pairs > Math.max(MAX_ROWS, left.rowCount + right.rowCount)) {
    throw new SizeLimitError(joinSizeMessage(pairs, "one key may give"));
  } else {
    const batchRows = left.batch / (left.size / left.rowCount + right.size / right.rowCount) || 1;
    for (const [from, to] of right.ranges()) {
      const matches = right.piece(from, to), step = Math.ceil(batchRows / (to - from));
      for (let row = 0; row < left.rowCount; row += step) {
        yield joinOf(unchecked, left.piece(row, row + step), matches, "inner");
      }
    }
  }
}
