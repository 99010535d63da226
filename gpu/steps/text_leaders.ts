import type { Scalar } from "../../columns/column_data.ts";
import { scalarAt } from "../../columns/scalars.ts";
import {
  type AggregateExpr,
  callExpr,
  columnExpr,
  type Expr,
  literalExpr,
} from "../../plan/expr.ts";
import type { SortKey, TopKNode } from "../../plan/plan.ts";
import { everyNth, gatherVector, picksOf } from "../primitives/gather.ts";
import { applyFilters, pickRows, type Rows, storeColumns } from "../primitives/rows.ts";
import { packKeys, sortedOrder } from "../primitives/sort.ts";
import type { Job } from "../runtime/job.ts";
import { lacks, withKeys } from "../text/keys.ts";
import { fewToRank } from "../text/order.ts";
import { downloadColumns } from "../transfer/download.ts";
import { bind } from "./bind.ts";

/** The value of a key in a `place` of its order, among rows that have no filters. */
async function valueAt(
  job: Job,
  input: Rows,
  { name, descending }: SortKey,
  place: number,
): Promise<Scalar | null> {
  const rows = await withKeys(job, input, [[name, "sorted"]]);
  const packed = await packKeys(job, rows.count, [{ expr: rows.columns.get(name)!, descending }]);
  const row = gatherVector(job, sortedOrder(job, packed), everyNth(1, place));
  const value = pickRows(job, rows, picksOf(row, 1)).columns.get(name)!;
  return scalarAt((await downloadColumns(job, storeColumns(job, 1, [value])))[0], 0);
}

/**
 * Fewer rows, among which are still the first `count` by keys that include text, so that little text
 * is sorted. The value in that place in a sample of the first key cannot come before the true one.
 */
export async function textLeaders(
  job: Job,
  node: Pick<TopKNode, "keys" | "by" | "count">,
  input: Rows,
): Promise<Rows> {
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
    const limit = await valueAt(job, keys, by[0], wanted - 1);
    if (limit === null) break;
    const operands = [columnExpr(name, type), literalExpr(limit, type)];
    const bound = await bind(job, rows, [callExpr(descending ? "ge" : "le", "bool", operands)]);
    rows = await applyFilters(job, { ...bound.rows, filters: bound.exprs });
  }
  return rows;
}

/** An aggregate of all the rows, with the least or greatest of much text found by its leaders. */
export async function withTextExtreme(job: Job, input: Rows, expr: AggregateExpr): Promise<Expr> {
  const { op, args: [arg], keepMissing } = expr;
  if (op !== "min" && op !== "max" || keepMissing || arg.kind !== "column") return expr;
  const { name } = arg, key = input.columns.get(name)!;
  if (!lacks(key, "sorted") || input.count <= fewToRank(job)) return expr;
  const by = [{ name, descending: op === "max" }], columns = new Map([[name, key]]);
  const few = await textLeaders(job, { keys: [], by, count: 1 }, { ...input, columns });
  const value = few.count === 0 ? null : await valueAt(job, few, by[0], 0);
  return { ...expr, args: [literalExpr(value, "string")] };
}
