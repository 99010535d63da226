import { isFloat } from "../../columns/types.ts";
import { SizeLimitError } from "../../plan/engine.ts";
import { joinSizeMessage, relationshipError } from "../../plan/errors.ts";
import { columnExpr } from "../../plan/expr.ts";
import type { Field, JoinKind, JoinNode, Plan } from "../../plan/plan.ts";
import { MAX_ROWS } from "../../plan/size.ts";
import { keepFields, projectNode } from "../../plan/verbs/nodes.ts";
import { fieldOf } from "../../plan/verbs/schema.ts";
import { emptyScan, hostView } from "../batches.ts";
import { BatchList, bySize, gather, type Gathered, mapPieces } from "../gather.ts";
import type { Demand, Pieces, Scheduler } from "../scheduler.ts";
import { inputSize, readsStream } from "../sizes.ts";
import {
  ascending,
  inRowOrder,
  type Partition,
  partitions,
  rowField,
  type Runs,
  sortIntoRuns,
} from "../spill/partition.ts";
import { Store } from "../spill/store.ts";

/** Indexing a right side of this size costs nothing beside reading a batch. */
const SMALL_RIGHT = 2 ** 20;

const keepsRight = (how: JoinKind): boolean => how === "right" || how === "full";
const onlyFilters = (how: JoinKind): boolean => how === "semi" || how === "anti";

/** `node` over inputs that may have more columns. */
function joinOf(node: JoinNode, left: Plan, right: Plan, how: JoinKind = node.how): JoinNode {
  const schema = onlyFilters(how) ? left.schema : [...left.schema, ...right.schema];
  return { ...node, schema, left, right, how };
}

/** The rows of `right` that match a row of `left` on the keys of `node`, or those that do not. */
function matchedRight(node: JoinNode, left: Plan, right: Plan, how: "semi" | "anti"): Plan {
  const keys = keepFields(left, left.schema.filter(({ name }) => node.leftKeys.includes(name)));
  const swapped = { leftKeys: node.rightKeys, rightKeys: node.leftKeys };
  return { kind: "join", schema: right.schema, left: right, right: keys, how, ...swapped };
}

export async function* join(
  scheduler: Scheduler,
  node: JoinNode,
  demand: Demand,
): AsyncGenerator<Plan> {
  const { left, how, relationship } = node, { batch } = scheduler.budget;
  const isSmall = (side: Plan): boolean => !readsStream(side) && inputSize(side) <= batch;
  // Dropping the right rows that match nothing may leave few enough to hold.
  const narrows = isSmall(left) && !isSmall(node.right) && !keepsRight(how) && !relationship;
  const right = narrows ? matchedRight(node, left, node.right, "semi") : node.right;
  const order = { unordered: demand.unordered || node.ordered === false };
  const leftPieces = (): AsyncGenerator<Gathered> => gather(scheduler, left, batch, order);
  const partitioned = (sides: Record<"left" | "right", Pieces>): Pieces =>
    joinPartitions(scheduler, node, sides, !order.unordered);

  const gathered = gather(scheduler, right, batch, order);
  yield* bySize(
    gathered,
    async function* (rows) {
      using held = new BatchList(right.schema);
      await held.keep(scheduler, [rows]);
      await gathered.return(undefined);
      if (relationship !== "one-to-one") {
        return yield* broadcast(scheduler, { ...node, right: held.plan }, order);
      }
      yield* bySize(
        leftPieces(),
        (all) => [joinOf(node, all, held.plan)],
        (pieces) => partitioned({ left: pieces, right: [held.plan] }),
      );
    },
    (pieces) => partitioned({ left: plansOf(leftPieces()), right: pieces }),
  );
}

async function* plansOf(gathered: AsyncIterable<Gathered>): AsyncGenerator<Plan> {
  for await (const { plan } of gathered) yield plan;
}

/** Joins each piece of the left side to all of the right side, which is in memory. */
async function* broadcast(
  scheduler: Scheduler,
  node: JoinNode,
  demand: Demand,
): AsyncGenerator<Plan> {
  const { left, right } = node, size = inputSize(right);
  const how = node.how === "right" ? "inner" : node.how === "full" ? "left" : node.how;
  // Each piece indexes the right side again, so a file's batches are joined until they are as large.
  const pieces = readsStream(left) && size > SMALL_RIGHT
    ? plansOf(gather(scheduler, left, Math.min(size, scheduler.budget.batch / 2), demand))
    : scheduler.pieces(left, demand);
  if (!keepsRight(node.how)) return yield* mapPieces(pieces, (piece) => joinOf(node, piece, right));

  using unmatched = new BatchList(right.schema);
  await unmatched.keep(scheduler, [right]);
  for await (const piece of pieces) {
    yield joinOf(node, piece, right, how);
    using earlier = unmatched.move();
    await unmatched.keep(scheduler, [matchedRight(node, piece, earlier.plan, "anti")]);
  }
  yield joinOf(node, emptyScan(left.schema), unmatched.plan);
}

/** Cuts both sides at the same keys. Row numbers go along if the order is to be restored. */
async function* joinPartitions(
  scheduler: Scheduler,
  node: JoinNode,
  sides: Record<"left" | "right", Pieces>,
  ordered: boolean,
): AsyncGenerator<Plan> {
  const fields = [...node.left.schema, ...node.right.schema];
  const leftRow = ordered ? rowField(fields, hostView(node.left)?.rowCount) : undefined;
  // The matches of one left row are in order already, and a stable sort leaves them so.
  const rightRow = leftRow && keepsRight(node.how) ? rowField([...fields, leftRow]) : undefined;
  async function* joined(): AsyncGenerator<Plan> {
    using store = new Store(scheduler);
    const runsOf = (side: "left" | "right", keys: readonly string[], row?: Field): Promise<Runs> =>
      sortIntoRuns(store, { pieces: sides[side], schema: node[side].schema }, ascending(keys), row);
    // The right side has begun, and holds memory until it ends.
    const right = await runsOf("right", node.rightKeys, rightRow);
    const left = await runsOf("left", node.leftKeys, leftRow);
    for (const partition of partitions(store, [left, right])) {
      const [ofLeft, ofRight] = partition.sides;
      if (partition.key) yield* joinOneKey(scheduler, node, partition);
      else yield joinOf(node, ofLeft.piece(), ofRight.piece());
    }
  }
  if (leftRow === undefined) return yield* joined();
  const rows = rightRow ? [leftRow, rightRow] : [leftRow], copies = repeatedKeys(node);
  const schema = [...node.schema.filter(({ name }) => !copies.has(name)), ...rows];
  const columns = node.schema.map(({ name, type }) => (
    { name, expr: columnExpr(copies.get(name) ?? name, type) }
  ));
  const sorted = inRowOrder(
    scheduler,
    mapPieces(joined(), (of) => keepFields(of, schema)),
    schema,
    rows,
  );
  yield* mapPieces(sorted, (piece) => projectNode(piece, columns));
}

/** The right keys that only repeat a left one, with its name. Equal floats may differ, as 0 and -0 do. */
function repeatedKeys({ how, right, leftKeys, rightKeys }: JoinNode): Map<string, string> {
  const pairs = how === "inner" ? rightKeys.map((name, i) => [name, leftKeys[i]] as const) : [];
  return new Map(pairs.filter(([name]) => !isFloat(fieldOf(right.schema, name).type)));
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
