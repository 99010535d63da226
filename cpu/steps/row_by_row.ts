import type { Table } from "../../columns/column_data.ts";
import { columnsOf } from "../../plan/expr.ts";
import { expressionsOf, type FilterNode, type Plan, type ProjectNode } from "../../plan/plan.ts";
import { evaluate, rowsWhere } from "../expressions/evaluate.ts";
import { selectColumns, takeRows } from "../rows.ts";

export function project(node: ProjectNode, input: Table): Table {
  const values = evaluate(expressionsOf(node), input);
  const columns = new Map(node.columns.map(({ name }, i) => [name, values[i]]));
  return { rowCount: input.rowCount, columns };
}

export function filter({ predicate }: FilterNode, input: Table, readers: readonly Plan[]): Table {
  return takeRows(usedColumns(input, readers), rowsWhere(predicate, input));
}

/** `table` without the columns that only a filter's own test needed. */
function usedColumns(table: Table, readers: readonly Plan[]): Table {
  const [reader] = readers;
  if (readers.length !== 1 || reader.kind !== "project" && reader.kind !== "aggregate") {
    return table;
  }
  const keys = reader.kind === "aggregate" ? reader.keys : [];
  return selectColumns(table, [...keys, ...columnsOf(expressionsOf(reader))]);
}
