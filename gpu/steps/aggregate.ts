import type { AggregateExpr, Expr } from "../../plan/expr.ts";
import type { AggregateNode, DistinctNode } from "../../plan/plan.ts";
import { groupRows } from "../aggregate/groups.ts";
import { aggregateGroups, markFirstRows, needsStoredRows, withOneZero } from "../aggregate/mod.ts";
import { applyFilters, compact, listedRows, type Rows } from "../primitives/rows.ts";
import type { Job } from "../runtime/job.ts";
import { leaf, storedOf } from "../storage/stored.ts";
import { bind } from "./bind.ts";
import { withTextExtreme } from "./text_leaders.ts";

export async function aggregate(job: Job, node: AggregateNode, input: Rows): Promise<Rows> {
  const { keys } = node, names = node.columns.map(({ name }) => name);
  const exprs: Expr[] = [];
  for (const { expr } of node.columns) {
    exprs.push(keys.length === 0 ? await withTextExtreme(job, input, expr) : expr);
  }
  const bound = await bind(job, input, exprs);
  const columns = new Map(keys.map((name) => [name, bound.rows.columns.get(name)!]));
  names.forEach((name, i) => columns.set(name, bound.exprs[i]));
  let rows: Rows = { ...bound.rows, columns };
  if (node.columns.some(({ expr }) => needsStoredRows(expr))) rows = await applyFilters(job, rows);
  if (node.columns.some(({ expr }) => expr.op === "countDistinct")) rows = await compact(job, rows);

  const groups = await groupRows(job, rows, keys, node.ordered), { slots, samples } = groups;
  const aggregates = names.map((name) => groups.rows.columns.get(name) as AggregateExpr);
  const decoded = keys.length > 0 && !samples;
  const results = await aggregateGroups(job, groups, aggregates, decoded);
  const values = names.map((name, i) => [name, results[i]] as const);

  if (decoded) {
    const [occupied, ...keyColumns] = results.slice(names.length);
    const decodedKeys = keys.map((name, i) => [name, keyColumns[i]] as const);
    return { count: slots, filters: [occupied], columns: new Map([...decodedKeys, ...values]) };
  }
  const keyExprs = new Map(keys.map((name) => [name, withOneZero(groups.rows.columns.get(name)!)]));
  if (!samples) return { count: slots, filters: [], columns: new Map(values) };
  const size = { rows: slots, loose: !!groups.loose };
  const sampled = listedRows(job, { ...groups.rows, columns: keyExprs }, samples, size);
  return { ...sampled, columns: new Map([...sampled.columns, ...values]) };
}

export async function distinct(job: Job, { keys }: DistinctNode, input: Rows): Promise<Rows> {
  const rows = await applyFilters(job, input);
  const firsts = await markFirstRows(job, rows.count, keys.map((name) => rows.columns.get(name)!));
  return { ...rows, filters: [leaf(storedOf("bool", rows.count, { payload: [firsts] }))] };
}
