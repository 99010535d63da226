import { scalarAt } from "../../columns/scalars.ts";
import { callExpr, columnExpr, literalExpr } from "../../plan/expr.ts";
import type { TopKNode } from "../../plan/plan.ts";
import { everyNth, picksOf } from "../primitives/gather.ts";
import { applyFilters, pickRows, type Rows, storeColumns } from "../primitives/rows.ts";
import { packKeys, sortedOrder } from "../primitives/sort.ts";
import type { Job } from "../runtime/job.ts";
import { lacks, withKeys } from "../text/keys.ts";
import { fewToRank } from "../text/order.ts";
import { downloadColumns } from "../transfer/download.ts";
import { bind } from "./bind.ts";

/**
 * Fewer rows, among which are still the first `count` by keys that include text, so that little text
 * is sorted. The value in that place in a sample of the first key cannot come before the true one.
 */
export async function textLeaders(job: Job, node: TopKNode, input: Rows): Promise<Rows> {
  const { by, count: wanted } = node, [{ name, descending }] = by;
  const sortsText = by.some(({ name }) => lacks(input.columns.get(name)!, "sorted"));
  if (!sortsText || node.keys.length > 0 || wanted === 0) return input;
  const few = fewToRank(job);
  let rows = await applyFilters(job, input);
  for (let before = Infinity; rows.count > few && 2 * rows.count <= before;) {
    const key = rows.columns.get(name)!, { type } = key, count = before = rows.count;
    const ample = Math.min(Math.ceil(4 * Math.sqrt(wanted * count)), count >> 1);
    const size = type === "string" && 16 * wanted <= few ? few : ample;
    if (4 * wanted > size) break;
    const picks = everyNth(size, 0, Math.floor(count / size));
    const keys = pickRows(job, { ...rows, columns: new Map([[name, key]]) }, picks);
    const sample = await withKeys(job, keys, [[name, "sorted"]]);
    const packed = await packKeys(job, size, [{ expr: sample.columns.get(name)!, descending }]);
    const leaders = pickRows(job, sample, picksOf(sortedOrder(job, packed), wanted));
    const last = pickRows(job, leaders, everyNth(1, wanted - 1)).columns.get(name)!;
    const limit = scalarAt((await downloadColumns(job, storeColumns(job, 1, [last])))[0], 0);
    if (limit === null) break;
    const operands = [columnExpr(name, type), literalExpr(limit, type)];
    const bound = await bind(job, rows, [callExpr(descending ? "ge" : "le", "bool", operands)]);
    rows = await applyFilters(job, { ...bound.rows, filters: bound.exprs });
  }
  return rows;
}
