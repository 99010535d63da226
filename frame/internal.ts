import type { Table } from "../columns/column_data.ts";
import type { Schema, Source } from "../plan/plan.ts";
import { scanNode } from "../plan/verbs/nodes.ts";
import { DataFrame } from "./data_frame.ts";
import { Query } from "./frame.ts";
import type { AnyRow } from "./types/values.ts";

// The way between public frames and what lies behind them, for readers, writers and tests.

export { planOf } from "./frame.ts";
export { deviceOf } from "./gpu.ts";
export { whileInUse } from "./lifetime.ts";

export function frameOfTable<Row = AnyRow>(table: Table): DataFrame<Row> {
  return new DataFrame(table);
}

export function queryOfSource<Row = AnyRow>(source: Source, schema: Schema): Query<Row> {
  return new Query(scanNode(source, schema));
}
