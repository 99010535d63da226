import type { JoinNode, Plan } from "../../plan/plan.ts";
import { keepFields } from "../../plan/verbs/nodes.ts";
import { emptyScan } from "../batches.ts";
import { BatchList, bySize, gather, type Gathered, mapPieces, plansOf } from "../gather.ts";
import type { Demand, Pieces, Scheduler } from "../scheduler.ts";
import { inputSize, readsStream } from "../sizes.ts";
import { joinOf, joinPartitions, keepsRight } from "./partitioned_join.ts";

/** Indexing a right side of this size costs nothing beside reading a batch. */
const SMALL_RIGHT = 2 ** 20;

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
