import { sliceTable } from "../../columns/take.ts";
import {
  type DistinctNode,
  type Plan,
  type SliceNode,
  sliceRange,
  type SortNode,
  type TopKNode,
  withInputs,
} from "../../plan/plan.ts";
import { type Batch, scanOf } from "../batches.ts";
import { BatchList, wholeOr } from "../gather.ts";
import type { Demand, Pieces, Scheduler } from "../scheduler.ts";
import { byGroups, inRowOrder, rowField, sortNode, sortPieces } from "../spill/partition.ts";
import { wholeOrSpooled } from "../spill/store.ts";

// Steps that pick and order rows.

/** Fewer picked rows than make up this size are not worth merging yet. */
const FIRST_MERGE = 2 ** 20;

export function sort(scheduler: Scheduler, node: SortNode): Pieces {
  return wholeOr(scheduler, node, (input) => sortPieces(scheduler, input, node.schema, node.by));
}

export function slice(scheduler: Scheduler, node: SliceNode): Pieces {
  const { start, end } = node;
  if (start >= 0 && end >= 0) return head(scheduler, node);
  const counted = (): Pieces =>
    wholeOrSpooled(scheduler, node, function* (rows) {
      const [first, last] = sliceRange(rows.rowCount, start, end);
      for (const [from, to] of rows.ranges()) {
        if (from < last && to > first) yield rows.piece(Math.max(from, first), Math.min(to, last));
      }
    });
  if (start >= 0 || end >= 0 && end !== Infinity) return counted();
  return fold(scheduler, node, { ...node, end: Infinity }, counted);
}

/** Stops reading at the last row wanted. */
async function* head(scheduler: Scheduler, node: SliceNode): AsyncGenerator<Plan> {
  const { schema, start, end } = node;
  let seen = 0;
  const wanted = (input: Plan): Plan => ({ ...node, input, start: 0, end: end - seen });
  const input = scheduler.pieces(node.input);
  for await (const rows of scheduler.results(input, (piece) => scheduler.collect(wanted(piece)))) {
    const from = Math.min(rows.rowCount, Math.max(0, start - seen));
    seen += rows.rowCount;
    yield scanOf(sliceTable(rows, from, rows.rowCount), schema);
    if (seen >= end) return;
  }
}

export function topK(scheduler: Scheduler, node: TopKNode): Pieces {
  const { input, schema, keys, by, count } = node;
  return fold(
    scheduler,
    node,
    node,
    () =>
      keys.length === 0
        ? head(scheduler, {
          kind: "slice",
          schema,
          input: sortNode(input, by),
          start: 0,
          end: count,
        })
        : wholeOr(scheduler, node, (pieces) =>
          byGroups(
            scheduler,
            { pieces, schema },
            keys,
            (groups) => withInputs(node, [groups]),
            (group) => scheduler.pieces({ ...node, input: group.scan(), keys: [] }),
          )),
  );
}

export function distinct(scheduler: Scheduler, node: DistinctNode, demand: Demand): Pieces {
  const row = demand.unordered ? undefined : rowField(node.schema);
  const schema = row ? [...node.schema, row] : node.schema;
  return fold(scheduler, node, node, () =>
    wholeOr(scheduler, node, (pieces) => {
      const firsts = byGroups(
        scheduler,
        { pieces, schema: node.schema, row },
        node.keys,
        (input) => ({ ...node, schema, input }),
        (group) => [group.piece(0, 1)],
      );
      return row ? inRowOrder(scheduler, firsts, schema, [row]) : firsts;
    }));
}

/**
 * For a step where picking again from the rows that each batch picked gives those that all would.
 * They stay in the engine's memory. If they outgrow a batch, `otherwise` starts again.
 */
async function* fold(
  scheduler: Scheduler,
  node: Plan & { readonly input: Plan },
  pick: Plan,
  otherwise: () => Pieces,
): AsyncGenerator<Plan> {
  const most = scheduler.budget.batch;
  using picked = new BatchList(node.schema);
  let merged = 0;
  const keep = (piece: Plan): Promise<Batch> => scheduler.keep(withInputs(pick, [piece]));
  for await (const batch of scheduler.results(scheduler.pieces(node.input), keep)) {
    picked.add(batch);
    // Waiting until the new rows match those merged so far means that none is merged many times.
    if (picked.size < Math.max(2 * merged, Math.min(most / 4, FIRST_MERGE))) continue;
    using earlier = picked.move();
    for await (const part of scheduler.results([earlier.plan], keep)) picked.add(part);
    if ((merged = picked.size) > most / 2) break;
  }
  if (merged <= most / 2) return yield withInputs(node, [picked.plan]);
  picked.clear();
  yield* otherwise();
}
