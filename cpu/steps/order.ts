import type { ColumnData, FixedData, Table } from "../../columns/column_data.ts";
import { scalarAt } from "../../columns/scalars.ts";
import { takeColumn } from "../../columns/take.ts";
import { isDictionary } from "../../columns/text/encodings.ts";
import { callExpr, columnExpr, literalExpr } from "../../plan/expr.ts";
import type { SortKey, TopKNode } from "../../plan/plan.ts";
import { aggregateDense, denseKeysFor } from "../aggregates/dense.ts";
import { comparable } from "../keys/comparable.ts";
import { sortedRows } from "../keys/sort.ts";
import { readNumbers } from "../numbers.ts";
import { collect } from "../pipeline/collect.ts";
import { filtered, pipelineOf } from "../pipeline/pipeline.ts";
import { takeTable } from "../pipeline/take.ts";
import { columnsNamed, selectColumns } from "../rows.ts";
import type { Team } from "../threads/team.ts";
import { performByParts } from "./by_parts.ts";

export function ascending(names: readonly string[]): SortKey[] {
  return names.map((name) => ({ name, descending: false }));
}

/** The columns `names` of `input`, in the order of `by`. */
export async function sort(
  team: Team,
  input: Table,
  by: readonly SortKey[],
  names: Iterable<string>,
): Promise<Table> {
  // A dictionary is ranked once, and not in each part.
  const keys = columnsNamed(input, by.map(({ name }) => name))
    .map((key) => key.kind === "text" && isDictionary(key) ? comparable(key) : key);
  const work = { kind: "sort", descending: by.map((key) => key.descending) } as const;
  const { rows } = await performByParts(team, work, keys, [], input.rowCount);
  return await takeTable(team, selectColumns(input, names), rows);
}

/** Finds each group's best rows in one pass, and sorts only those. */
export async function topK(
  team: Team,
  { keys, by, count }: TopKNode,
  input: Table,
  names: Iterable<string>,
): Promise<Table> {
  if (keys.length === 0 && by.length > 0 && count > 0) {
    input = await candidates(team, input, by[0], count);
  }
  const work = { kind: "best", descending: by.map((key) => key.descending), count } as const;
  const operands = [columnsNamed(input, by.map(({ name }) => name))];
  const { rows } = await performByParts(
    team,
    work,
    columnsNamed(input, keys),
    operands,
    input.rowCount,
  );
  return await sort(team, await takeTable(team, input, rows), [...ascending(keys), ...by], names);
}

/** Drops the rows that lose to the `count` best of a sample, by their first key alone. */
async function candidates(
  team: Team,
  input: Table,
  { name, descending }: SortKey,
  count: number,
): Promise<Table> {
  const { rowCount } = input, size = Math.ceil(Math.sqrt(rowCount * count));
  if (rowCount <= team.morselRows || 8 * size > rowCount) return input;
  const key = input.columns.get(name)!;
  const sample = takeColumn(key, new Int32Array(size).map((_, i) => i * (rowCount / size)));
  const bar = scalarAt(sample, sortedRows([sample], size, [descending])[count - 1]);
  if (bar === null) return input;
  const test = callExpr(descending ? "ge" : "le", "bool", [
    columnExpr(name, key.type),
    literalExpr(bar, key.type),
  ]);
  return await collect(team, filtered(pipelineOf(input), test), input.columns.keys());
}

/** The first row of each group of `keys`, in row order. */
export async function distinct(
  team: Team,
  input: Table,
  keys: readonly string[],
  names: Iterable<string>,
): Promise<Table> {
  const output = selectColumns(input, names);
  if (input.rowCount === 0) return output;
  const rows = await firstRows(team, columnsNamed(input, keys), input.rowCount);
  return await takeTable(team, output, rows);
}

/** The first row of each group of `keys`, in order. */
async function firstRows(
  team: Team,
  keys: readonly ColumnData[],
  rowCount: number,
): Promise<Int32Array> {
  const flow = { rowCount, stages: [] }, slots = keys.map((data) => ({ lane: 0, data }));
  const dense = rowCount > team.morselRows && await denseKeysFor(team, flow, slots, []);
  if (!dense) {
    return (await performByParts(team, { kind: "aggregate", exprs: [] }, keys, [], rowCount)).rows;
  }
  const [firsts] = await aggregateDense(team, flow, dense, [], []);
  return new Int32Array(readNumbers(firsts as FixedData).values).sort();
}
