import type { Table } from "../columns/column_data.ts";
import { concatTables } from "../columns/concat.ts";
import { sliceTable } from "../columns/slice.ts";
import { columnsOf } from "../plan/expr.ts";
import { expressionsOf, type Plan, sliceRange } from "../plan/plan.ts";
import { evaluate, rowsWhere } from "./expressions/evaluate.ts";
import { groupRows } from "./keys/groups.ts";
import { columnsNamed, selectColumns, takeRows } from "./rows.ts";
import { checkRows } from "../plan/size.ts";
import { aggregate } from "./steps/aggregate.ts";

/**
 * The rows of one node, given those of its inputs. Columns that none of its `readers` uses may be
 * left out. The less common steps are loaded when they are needed.
 */
export async function runStep(
  node: Plan,
  inputs: readonly Table[],
  readers: readonly Plan[],
): Promise<Table> {
  const [input] = inputs;
  if (node.kind !== "slice") {
    checkRows(
      `run ${node.kind}`,
      inputs.reduce((rows, { rowCount }) => rows + rowCount, 0),
    );
  }
  switch (node.kind) {
    case "scan":
      if (node.source.kind !== "host") {
        throw new TypeError(`Cannot run on the CPU: a ${node.source.kind} source is not in memory`);
      }
      return selectColumns(node.source.table, node.schema.map(({ name }) => name));
    case "filter":
      return takeRows(usedColumns(input, readers), rowsWhere(node.predicate, input));
    case "project": {
      const values = evaluate(expressionsOf(node), input);
      const columns = new Map(node.columns.map(({ name }, i) => [name, values[i]]));
      return { rowCount: input.rowCount, columns };
    }
    case "aggregate":
      return aggregate(node, input);
    case "slice":
      return sliceTable(input, ...sliceRange(input.rowCount, node.start, node.end));
    case "distinct":
      if (input.rowCount === 0) return input;
      return takeRows(input, groupRows(columnsNamed(input, node.keys), input.rowCount).firstRows);
    case "concat":
      return concatTables(inputs);
    case "sort":
      return (await import("./steps/order.ts")).sort(input, node.by);
    case "topK":
      return (await import("./steps/order.ts")).topK(node, input);
    case "window":
      return (await import("./steps/window.ts")).addWindows(node, input);
    case "join":
      return (await import("./steps/join.ts")).join(node, input, inputs[1]);
    case "describe":
      return (await import("./steps/describe.ts")).describe(node, input);
    case "unpivot":
      return (await import("./steps/unpivot.ts")).unpivot(node, input);
  }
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
