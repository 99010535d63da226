import type { Table } from "../../columns/column_data.ts";
import { scalarAt } from "../../columns/scalars.ts";
import type { WindowExpr } from "../../plan/expr.ts";
import type { Field, Named, Plan } from "../../plan/plan.ts";
import { aggregateExpr } from "../../plan/typing/aggregates.ts";
import { aggregateNode, keepFields, projectNode } from "../../plan/verbs/nodes.ts";
import { namer, valueOf } from "../../plan/verbs/schema.ts";
import { scanOf } from "../batches.ts";
import { inRowOrder, merge, rowField, sortIntoRuns } from "../spill/partition.ts";
import { countWhile, type Spool } from "../spill/spool.ts";
import type { Store } from "../spill/store.ts";
import { fieldsUsed } from "./aggregate.ts";
import { spansOf, windowOfAll } from "./ungrouped_windows.ts";

// Windows in an order of their own, over one group that is larger than a batch. The rows are sorted,
// worked through in that order, and sorted back.

function firstValue({ columns }: Table): number | bigint | null {
  return scalarAt(columns.values().next().value!, 0) as number | bigint | null;
}

/** The rows that the spans of rows `[from, to)` reach. */
async function reachOf(
  store: Store,
  sorted: Spool,
  from: number,
  to: number,
): Promise<[start: number, end: number]> {
  const [, by, after] = sorted.schema;
  const timeAt = (row: number): number | bigint | null =>
    firstValue(sorted.read(row, row + 1, [by]));
  const least = [{ name: "least", expr: aggregateExpr("min", after.type, [valueOf(after)]) }];
  const limit = firstValue(
    await store.scheduler.table([aggregateNode(sorted.piece(from, to, [after]), [], least, false)]),
  );
  const last = timeAt(to - 1), later = last === null ? 0 : sorted.rowCount - to;
  return [
    limit === null ? from : countWhile(from, (row) => timeAt(row)! <= limit),
    to + countWhile(later, (row) => timeAt(to + row) === last),
  ];
}

/** The column `name` for all of `rows`, as one group. */
export async function orderedWindowOfAll(
  store: Store,
  rows: Spool,
  { name, expr }: Named<WindowExpr>,
): Promise<Spool> {
  const { scheduler } = store, fresh = namer((taken) => taken === name);
  const operands = expr.args.map((arg) => ({ name: fresh("operand"), expr: arg }));
  const plan = projectNode(rows.scan(fieldsUsed(rows.schema, expr.args)), operands);
  const result: Field = { name, type: expr.type },
    row = rowField([...plan.schema, result], rows.rowCount);
  const input = { pieces: scheduler.pieces(plan), schema: plan.schema };
  const runs = await sortIntoRuns(
    store,
    input,
    [{ name: operands[1].name, descending: false }],
    row,
  );
  const sorted = await store.spool(merge(store, runs), runs.schema);
  const args = operands.map((of) => valueOf({ name: of.name, type: of.expr.type }));

  async function* bySpan(): AsyncGenerator<Plan> {
    for (const [from, to] of sorted.ranges()) {
      const [start, end] = await reachOf(store, sorted, from, to);
      const rows = sorted.piece(start, end), window = { name, expr: { ...expr, args } };
      yield keepFields(spansOf(rows, window, from - start, to - start), [result, row]);
    }
  }
  async function* inSequence(): AsyncGenerator<Plan> {
    const found = await windowOfAll(store, sorted, { name, expr: { ...expr, args: [args[0]] } });
    for (const [from, to] of sorted.ranges()) {
      const parts = [found.read(from, to), sorted.read(from, to, [row])];
      const columns = new Map(parts.flatMap((part) => [...part.columns]));
      yield scanOf({ rowCount: to - from, columns }, [result, row]);
    }
  }
  const pieces = args.length > 2 ? bySpan() : inSequence();
  return store.spool(inRowOrder(scheduler, pieces, [result, row], [row]), [result], rows.rowCount);
}
