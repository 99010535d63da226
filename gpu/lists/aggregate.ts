import type { Expr } from "../../plan/expr.ts";
import { aggregateExpr } from "../../plan/typing/aggregates.ts";
import { type Groups, packWithin } from "../aggregate/groups.ts";
import { reduceInTables } from "../aggregate/table.ts";
import { loadValue } from "../expressions/load.ts";
import { gatherColumn, picksOf } from "../primitives/gather.ts";
import { storeColumns } from "../primitives/rows.ts";
import { sortedOrder } from "../primitives/sort.ts";
import type { Job } from "../runtime/job.ts";
import { blocksOf, type Stored } from "../storage/stored.ts";
import { listsOfOffsets, runsOf } from "./spans.ts";

/** For each operand, a list of each slot's values. All share one stable sort by slot. */
export async function listGroups(
  job: Job,
  groups: Groups,
  args: readonly Expr[],
): Promise<Stored[]> {
  const { slots, rows: { count } } = groups, mark = job.mark();
  const [sizes] = await reduceInTables(job, groups, [aggregateExpr("count", "int", [])]);
  const { offsets } = await runsOf(job, slots, (pass) => loadValue(pass, sizes).words[0]);
  const order = slots > 1 && picksOf(sortedOrder(job, await packWithin(job, groups, [])), count);
  const results = storeColumns(job, count, args).map((values) =>
    listsOfOffsets(job, slots, offsets, order ? gatherColumn(job, values, order) : values)
  );
  job.freeSince(mark, blocksOf(results));
  return results;
}
