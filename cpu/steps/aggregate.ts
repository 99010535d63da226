import type { ColumnData, Table } from "../../columns/column_data.ts";
import { takeColumn } from "../../columns/take.ts";
import type { AggregateExpr, WindowExpr } from "../../plan/expr.ts";
import type { AggregateNode, Named } from "../../plan/plan.ts";
import { Aggregator } from "../aggregates/mod.ts";
import { evaluate } from "../expressions/evaluate.ts";
import type { Groups } from "../keys/groups.ts";
import { groupLoosely } from "../keys/loose_groups.ts";
import { sortedRows } from "../keys/sort.ts";
import { withoutNegativeZero } from "../numbers.ts";
import { allRows, columnsNamed, takeRows } from "../rows.ts";

export function aggregate(node: AggregateNode, input: Table): Table {
  const groups = groupLoosely(columnsNamed(input, node.keys), input.rowCount);
  const columns = keysOfGroups(input, node.keys, groups);
  const aggregator = new Aggregator(groups), operands = operandColumns(node.columns, input);
  node.columns.forEach(({ name, expr }, i) => columns.set(name, aggregator.run(expr, operands[i])));
  let table: Table = { rowCount: groups.count, columns };
  const { firstRows } = groups;
  if (firstRows.includes(-1)) {
    table = takeRows(table, allRows(groups.count).filter((group) => firstRows[group] >= 0));
  }
  return node.ordered ? inKeyOrder(table, node.keys) : table;
}

/** The columns `keys` with one row for each group. */
export function keysOfGroups(
  input: Table,
  keys: readonly string[],
  { firstRows }: Groups,
): Map<string, ColumnData> {
  return new Map(
    keys.map((key) => [key, withoutNegativeZero(takeColumn(input.columns.get(key)!, firstRows))]),
  );
}

export function inKeyOrder(table: Table, keys: readonly string[]): Table {
  return takeRows(table, sortedRows(columnsNamed(table, keys), table.rowCount));
}

/** The operands of each of `columns`, computed together so that what they share is computed once. */
export function operandColumns(
  columns: readonly Named<AggregateExpr | WindowExpr>[],
  input: Table,
): ColumnData[][] {
  const values = evaluate(columns.flatMap(({ expr }) => expr.args), input);
  let next = 0;
  return columns.map(({ expr }) => expr.args.map(() => values[next++]));
}
