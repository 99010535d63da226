import type { AggregateExpr, WindowExpr } from "../../plan/expr.ts";
import type { WindowNode } from "../../plan/plan.ts";
import { groupRows, slotVector } from "../aggregate/groups.ts";
import { aggregateGroups, needsStoredRows } from "../aggregate/mod.ts";
import { picksOf } from "../primitives/gather.ts";
import { applyFilters, pickRows, type Rows } from "../primitives/rows.ts";
import type { Job } from "../runtime/job.ts";
import { leaf } from "../storage/stored.ts";
import { windowColumns } from "../windows/columns.ts";
import { bind } from "./bind.ts";

export async function window(job: Job, node: WindowNode, input: Rows): Promise<Rows> {
  const given = node.columns.map(({ expr }) => expr);
  const movesRows = given.some((expr) => expr.kind === "window" || needsStoredRows(expr));
  const bound = await bind(job, movesRows ? await applyFilters(job, input) : input, given);
  // Grouping may drop the filtered rows, so the operands travel as columns.
  const names = node.columns.map(({ name }) => name), columns = new Map(bound.rows.columns);
  names.forEach((name, i) => columns.set(name, bound.exprs[i]));
  const groups = await groupRows(job, { ...bound.rows, columns }, node.keys, false);
  const { rows } = groups, { count } = rows, results = new Map(rows.columns);
  const exprs = names.map((name) => [name, rows.columns.get(name)!] as const);

  const aggregates = exprs.filter((named): named is [string, AggregateExpr] =>
    named[1].kind === "aggregate"
  );
  if (aggregates.length > 0) {
    const values = await aggregateGroups(job, groups, aggregates.map(([, expr]) => expr));
    const columns = new Map(aggregates.map(([name], i) => [name, values[i]]));
    const ofSlots: Rows = { count: groups.slots, filters: [], columns };
    for (
      const [name, expr] of pickRows(job, ofSlots, picksOf(slotVector(job, groups), count)).columns
    ) {
      results.set(name, expr);
    }
  }

  const windows = exprs.filter((named): named is [string, WindowExpr] =>
    named[1].kind === "window"
  );
  const found = await windowColumns(job, groups, windows.map(([, expr]) => expr));
  windows.forEach(([name], i) => results.set(name, leaf(found[i], name)));

  return { ...rows, columns: results };
}
