import type { Table } from "../columns/column_data.ts";
import { concatTables } from "../columns/concat.ts";
import { sliceTable } from "../columns/slice.ts";
import { type Plan, sliceRange } from "../plan/plan.ts";
import { checkRows } from "../plan/size.ts";
import { selectColumns } from "./rows.ts";

/**
 * The rows of one node, given those of its inputs. Columns that none of its `readers` uses may be
 * left out. A step is loaded when it is first needed, since a small query takes less time than that.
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
      return (await import("./steps/row_by_row.ts")).filter(node, input, readers);
    case "project":
      return (await import("./steps/row_by_row.ts")).project(node, input);
    case "aggregate":
      return (await import("./steps/aggregate.ts")).aggregate(node, input);
    case "distinct":
      return (await import("./steps/aggregate.ts")).distinct(node, input);
    case "describe":
      return (await import("./steps/describe.ts")).describe(node, input);
    case "slice":
      return sliceTable(input, ...sliceRange(input.rowCount, node.start, node.end));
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
    case "unpivot":
      return (await import("./steps/unpivot.ts")).unpivot(node, input);
  }
}
