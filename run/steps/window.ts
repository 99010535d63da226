import { takeColumn } from "../../columns/take.ts";
import { overflowOf } from "../../plan/errors.ts";
import type { AggregateExpr } from "../../plan/expr.ts";
import { expressionsOf, type Named, type Plan, type WindowNode } from "../../plan/plan.ts";
import { keepFields, windowNode } from "../../plan/verbs/nodes.ts";
import { scanOf } from "../batches.ts";
import { mapPieces, wholeOr } from "../gather.ts";
import type { Demand, Pieces, Scheduler } from "../scheduler.ts";
import { byGroups, inRowOrder, rowField } from "../spill/partition.ts";
import { Spool } from "../spill/spool.ts";
import { type Store, wholeOrSpooled } from "../spill/store.ts";
import { aggregateGroup, fieldsUsed } from "./aggregate.ts";
import { orderedWindowOfAll } from "./ordered_windows.ts";
import { windowOfAll } from "./ungrouped_windows.ts";

export function window(scheduler: Scheduler, node: WindowNode, demand: Demand): Pieces {
  const { input, keys, columns } = node;
  const byKeys = (rows: Parameters<typeof byGroups>[1]): Pieces =>
    byGroups(
      scheduler,
      rows,
      keys,
      (groups) => windowNode(groups, keys, columns),
      (group) => scheduler.pieces(windowNode(group.scan(), [], columns)),
    );
  if (keys.length === 0) {
    return wholeOrSpooled(scheduler, node, (rows, store) => ungrouped(node, rows, store));
  }
  if (demand.unordered) {
    return wholeOr(scheduler, node, (pieces) => byKeys({ pieces, schema: input.schema }));
  }
  // Only the keys and operands are partitioned, and only the results are put back in order.
  return wholeOrSpooled(scheduler, node, async function* (rows, store) {
    const schema = fieldsUsed(input.schema, expressionsOf(node), keys),
      row = rowField(node.schema, rows.rowCount);
    const added = node.schema.slice(input.schema.length), numbered = [...added, row];
    const grouped = byKeys({ pieces: scheduler.pieces(rows.scan(schema)), schema, row });
    const results = mapPieces(grouped, (piece) => keepFields(piece, numbered));
    const ordered = inRowOrder(scheduler, results, numbered, [row]);
    yield* sideBySide(node, [rows, await store.spool(ordered, added, rows.rowCount)]);
  });
}

async function* ungrouped(node: WindowNode, rows: Spool, store: Store): AsyncGenerator<Plan> {
  const sources: Pick<Spool, "read">[] = [], columns: Named<AggregateExpr>[] = [];
  for (const { name, expr } of node.columns) {
    if (expr.kind === "aggregate") columns.push({ name, expr });
    else {
      const ofAll = expr.args.length > 1 ? orderedWindowOfAll : windowOfAll;
      // Its operands get other names, which an error should not show.
      const worded = { ...expr, failure: overflowOf(expr) };
      sources.push(await ofAll(store, rows, { name, expr: worded }));
    }
  }
  if (columns.length > 0) {
    const schema = columns.map(({ name, expr }) => ({ name, type: expr.type }));
    const totals = await aggregateGroup(store.scheduler, { keys: [], columns, schema }, rows);
    sources.push({
      read(from = 0, to = 0) {
        const zeros = new Int32Array(to - from);
        const repeated = totals.columns.entries().map(([name, of]) =>
          [name, takeColumn(of, zeros)] as const
        );
        return { rowCount: zeros.length, columns: new Map(repeated) };
      },
    });
  }
  yield* sideBySide(node, [rows, ...sources]);
}

/** The columns of the input, and those that were computed for the same rows. */
function* sideBySide(
  { schema, input }: WindowNode,
  sources: readonly [Spool, ...Pick<Spool, "read">[]],
): Generator<Plan> {
  const [{ pages, batch }] = sources;
  const share = batch * input.schema.length / schema.length || batch;
  for (const [from, to] of new Spool(input.schema, pages, share).ranges()) {
    const columns = new Map(sources.flatMap((source) => [...source.read(from, to).columns]));
    yield scanOf({ rowCount: to - from, columns }, schema);
  }
}
