import type { AggregateExpr, WindowExpr } from "../../plan/expr.ts";
import type { WindowNode } from "../../plan/plan.ts";
import { groupRows, slotPlane } from "../aggregate/groups.ts";
import { aggregateGroups } from "../aggregate/mod.ts";
import { gatherColumn, picksOf } from "../primitives/gather.ts";
import { applyFilters, type Rows, storeColumns } from "../primitives/rows.ts";
import type { Job } from "../runtime/job.ts";
import { blocksOf, leaf, type Stored } from "../storage/stored.ts";
import { WINDOW_FUNCTIONS } from "../windows/mod.ts";
import { Partition } from "../windows/partition.ts";
import { bind } from "./bind.ts";

function isRank({ op }: WindowExpr): boolean {
  return op === "rank" || op === "denseRank";
}

export async function window(job: Job, node: WindowNode, input: Rows): Promise<Rows> {
  const { rows, exprs } = await bind(
    job,
    await applyFilters(job, input),
    node.columns.map(({ expr }) => expr),
  );
  const { count } = rows, groups = await groupRows(job, rows, node.keys, false);
  const results = new Map<unknown, Stored>();

  const aggregates = exprs.filter((expr): expr is AggregateExpr => expr.kind === "aggregate");
  if (aggregates.length > 0) {
    const columns = await aggregateGroups(job, groups, aggregates);
    const picks = picksOf(slotPlane(job, groups), count);
    aggregates.forEach((expr, i) => results.set(expr, gatherColumn(job, columns[i], picks)));
  }

  const windows = exprs.filter((expr): expr is WindowExpr => expr.kind === "window");
  const inRowOrder = windows.every(isRank) ? undefined : await Partition.of(job, groups);
  for (const expr of windows) {
    const mark = job.mark(), [column] = storeColumns(job, count, expr.args);
    const partition = isRank(expr)
      ? await Partition.of(job, groups, [{ expr: leaf(column), descending: expr.descending }])
      : inRowOrder!;
    const arranged = column && partition.arrange(column);
    const result = partition.restore(await WINDOW_FUNCTIONS[expr.op](partition, expr, arranged));
    job.freeSince(mark, blocksOf([result]));
    results.set(expr, result);
  }

  const columns = new Map(rows.columns);
  node.columns.forEach(({ name }, i) => columns.set(name, leaf(results.get(exprs[i])!, name)));
  return { count, filters: [], columns };
}
