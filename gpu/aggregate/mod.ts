import { holdsList, isFloat } from "../../columns/types.ts";
import { type AggregateExpr, callExpr, type Expr, literalExpr } from "../../plan/expr.ts";
import { aggregateExpr } from "../../plan/typing/aggregates.ts";
import { isCopy, mayBeMissing } from "../expressions/gathered.ts";
import type { RowPass } from "../passes/row_pass.ts";
import { computeVector } from "../passes/run_pass.ts";
import { gatherVector, picksOf } from "../primitives/gather.ts";
import { pickRows, type Rows, storeColumns } from "../primitives/rows.ts";
import type { Job } from "../runtime/job.ts";
import { blocksOfVectors, type Vector } from "../storage/vector.ts";
import { isLeaf, type Leaf, leaf, presenceOf, type Stored } from "../storage/stored.ts";
import { countDistinct } from "./distinct.ts";
import { groupRows, type Groups, slotVector } from "./groups.ts";
import { quantiles } from "./quantile.ts";
import { reduceInTables } from "./table.ts";

/** The first and the last row of each slot, whatever they hold. */
const END_ROWS = {
  first: aggregateExpr("first", "bool", [literalExpr(true, "bool")], { keepMissing: true }),
  last: aggregateExpr("last", "bool", [literalExpr(true, "bool")], { keepMissing: true }),
} as const;

/** Whether an aggregate needs its rows in storage, with their filters already applied. */
export function needsStoredRows({ op }: AggregateExpr): boolean {
  return op === "quantile" || op === "list";
}

/** Keys and aggregates give 0 for either zero, also where they are taken from a row. */
export function withOneZero(expr: Expr): Expr {
  if (!isFloat(expr.type)) return expr;
  const sum = callExpr("add", "f64", [callExpr("cast", "f64", [expr]), literalExpr(0, "f64")]);
  return callExpr("cast", expr.type, [sum]);
}

/** A byte for each of `count` rows: 1 if no earlier row has the same `keys`, else 0. */
export async function markFirstRows(
  job: Job,
  count: number,
  keys: readonly Expr[],
): Promise<Vector> {
  const mark = job.mark(), columns = new Map(keys.map((key, i) => [String(i), key]));
  const rows: Rows = { count, filters: [], columns };
  const groups = await groupRows(job, rows, [...columns.keys()], false);
  const [{ payload: [firsts] }] = await reduceInTables(job, groups, [END_ROWS.first]);
  const own = gatherVector(job, firsts, picksOf(slotVector(job, groups), count));
  const test = (pass: RowPass): string => `u32(${pass.read(own)} == row)`;
  const marks = computeVector(job, "mark each key's first row", count, test, 1);
  job.freeSince(mark, blocksOfVectors([marks]));
  return marks;
}

/** As `reduceInTables`, for any aggregates. What `first` and `last` pick is not yet gathered. */
export async function aggregateGroups(
  job: Job,
  groups: Groups,
  aggregates: readonly AggregateExpr[],
  withKeys = false,
): Promise<Expr[]> {
  const { rows, slots } = groups, results = new Map<AggregateExpr, Expr>();
  const inTables = new Map<AggregateExpr, AggregateExpr>(),
    sources = new Map<AggregateExpr, Expr>();
  for (const expr of aggregates) {
    const { op, args: [arg] } = expr;
    if (results.has(expr) || inTables.has(expr)) continue;
    if (op === "quantile") {
      const alike = aggregates.filter((other) => other.op === op && other.args[0] === arg);
      const columns = await quantiles(job, groups, arg, alike.map(({ fraction }) => fraction!));
      alike.forEach((other, i) => results.set(other, leaf(columns[i])));
    } else if (op === "list") {
      const alike = aggregates.filter((other) => other.op === op);
      const { listGroups } = await import("../lists/aggregate.ts");
      const columns = await listGroups(job, groups, alike.map(({ args }) => args[0]));
      alike.forEach((other, i) => results.set(other, leaf(columns[i])));
    } else if (op === "countDistinct") {
      const found = await countDistinct(job, groups, arg);
      if ("counts" in found) results.set(expr, leaf(found.counts));
      else inTables.set(expr, aggregateExpr("count", "int", [found.once]));
    } else if (op === "first" || op === "last") {
      const source = isCopy(arg) ? arg : leaf(storeColumns(job, rows.count, [arg], rows)[0]);
      sources.set(expr, source);
      const present = isLeaf(source) ? presenceOf(source.stored) : source;
      inTables.set(
        expr,
        expr.keepMissing || !mayBeMissing(source) ? END_ROWS[op] : { ...expr, args: [present] },
      );
    } else {
      const listed = arg && holdsList(arg.type);
      inTables.set(expr, listed ? { ...expr, args: [presenceOf((arg as Leaf).stored)] } : expr);
    }
  }

  const reduced = await reduceInTables(job, groups, [...inTables.values()], { withKeys });
  const pickers = new Map<Stored, AggregateExpr[]>();
  for (const expr of inTables.keys()) {
    const column = reduced.shift()!;
    if (sources.has(expr)) pickers.set(column, [...pickers.get(column) ?? [], expr]);
    else results.set(expr, leaf(column));
  }
  for (const [{ payload: [indices] }, exprs] of pickers) {
    const columns = new Map(exprs.map((expr, i) => [String(i), sources.get(expr)!]));
    // With keys, a slot that has no row at all is one that its reader leaves out.
    const gaps = groups.keys.length === 0 ||
      inTables.get(exprs[0]) !== END_ROWS[exprs[0].op as "first"];
    const picked = [
      ...pickRows(job, { ...rows, columns }, picksOf(indices, slots, gaps)).columns.values(),
    ];
    exprs.forEach((expr, i) => results.set(expr, withOneZero(picked[i])));
  }
  return [
    ...aggregates.map((expr) => results.get(expr)!),
    ...reduced.map((column) => leaf(column)),
  ];
}
