import { holdsList, isFloat } from "../../columns/types.ts";
import { type AggregateExpr, callExpr, type Expr, literalExpr } from "../../plan/expr.ts";
import { aggregateExpr } from "../../plan/typing/aggregates.ts";
import type { RowPass } from "../passes/row_pass.ts";
import { computePlane } from "../passes/run_pass.ts";
import { gatherColumn, gatherPlane, picksOf } from "../primitives/gather.ts";
import { type Rows, storeColumns } from "../primitives/rows.ts";
import type { Job } from "../runtime/job.ts";
import { blocksOfPlanes, type Plane } from "../storage/plane.ts";
import { type Leaf, leaf, presenceOf, type Stored, storedOf } from "../storage/stored.ts";
import { groupRows, type Groups, slotPlane } from "./groups.ts";
import { quantiles } from "./quantile.ts";
import { reduceInTables } from "./table.ts";

/** Whether an aggregate needs its rows in storage, with their filters already applied. */
export function needsStoredRows({ op }: AggregateExpr): boolean {
  return op === "first" || op === "last" || op === "quantile" || op === "countDistinct";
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
): Promise<Plane> {
  const mark = job.mark(), columns = new Map(keys.map((key, i) => [String(i), key]));
  const rows: Rows = { count, filters: [], columns };
  const groups = await groupRows(job, rows, [...columns.keys()], false);
  const first = aggregateExpr("first", "bool", [literalExpr(true, "bool")]);
  const [{ payload: [firsts] }] = await reduceInTables(job, groups, [first]);
  const own = gatherPlane(job, firsts, picksOf(slotPlane(job, groups), count));
  const test = (pass: RowPass): string => `u32(${pass.read(own)} == row)`;
  const marks = computePlane(job, "mark each key's first row", count, test, 1);
  job.freeSince(mark, blocksOfPlanes([marks]));
  return marks;
}

/** As `reduceInTables`, for any aggregates. */
export async function aggregateGroups(
  job: Job,
  groups: Groups,
  aggregates: readonly AggregateExpr[],
  withKeys = false,
): Promise<Stored[]> {
  const { count } = groups.rows;
  const results = new Map<AggregateExpr, Stored>();
  const inTables = new Map<AggregateExpr, AggregateExpr>();
  const sources = new Map<AggregateExpr, Stored>();
  for (const expr of aggregates) {
    const { op, args: [arg] } = expr;
    if (results.has(expr)) continue;
    if (op === "quantile") {
      const alike = aggregates.filter((other) => other.op === op && other.args[0] === arg);
      const columns = await quantiles(job, groups, arg, alike.map(({ fraction }) => fraction!));
      alike.forEach((other, i) => results.set(other, columns[i]));
    } else if (op === "countDistinct") {
      const firsts = await markFirstRows(job, count, [...groups.keys, arg]);
      const test = leaf(storedOf("bool", count, { payload: [firsts] })), { type } = arg;
      const otherwise = literalExpr(null, type);
      const once: Expr = { kind: "case", type, branches: [{ test, value: arg }], otherwise };
      inTables.set(expr, aggregateExpr("count", "int", [once]));
    } else if (op === "first" || op === "last") {
      sources.set(expr, storeColumns(job, count, [arg])[0]);
      inTables.set(expr, { ...expr, args: [presenceOf(sources.get(expr)!)] });
    } else {
      const listed = arg && holdsList(arg.type);
      inTables.set(expr, listed ? { ...expr, args: [presenceOf((arg as Leaf).stored)] } : expr);
    }
  }

  const reduced = await reduceInTables(job, groups, [...inTables.values()], withKeys);
  for (const expr of inTables.keys()) {
    const column = reduced.shift()!, source = sources.get(expr);
    const picked = source &&
      gatherColumn(job, source, picksOf(column.payload[0], groups.slots, true));
    results.set(
      expr,
      picked ? storeColumns(job, groups.slots, [withOneZero(leaf(picked))])[0] : column,
    );
  }
  return [...aggregates.map((expr) => results.get(expr)!), ...reduced];
}
