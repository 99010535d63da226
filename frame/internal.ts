import { checkType } from "../columns/check_type.ts";
import type { Table } from "../columns/column_data.ts";
import { typesOfSchema } from "../columns/zod.ts";
import type { Selection } from "../io/selection.ts";
import type { Schema, Source } from "../plan/plan.ts";
import {
  argumentError,
  checkChoice,
  checkOptions,
  checkText,
  entriesOf,
} from "../plan/typing/arguments.ts";
import { scanNode } from "../plan/verbs/nodes.ts";
import { DataFrame, RESULTS } from "./data_frame.ts";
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
  return new Query(scanNode(source, schema), RESULTS);
}

/** Checks a reader's options, of which `others` are its own. */
export function selectionOf(action: string, options: AnyRow, others: string[] = []): Selection {
  const { columns, types, schema, integers = "bigint" } = checkOptions(action, options, [
    "columns",
    "types",
    "schema",
    ...others,
  ]);
  const chosen = schema === undefined ? new Map() : typesOfSchema(schema);
  if (columns !== undefined && !Array.isArray(columns)) {
    throw argumentError(action, "columns as an array of names", columns);
  }
  const names = columns?.map((name) => checkText(action, "a column's name", name)) ??
    (schema === undefined ? undefined : [...chosen.keys()]);
  const wanted = names && new Set(names);
  for (const name of chosen.keys()) if (!wanted!.has(name)) chosen.delete(name);
  for (const [name, type] of entriesOf(action, "types as { name: type }", types ?? {})) {
    chosen.set(name, checkType(type));
  }
  return {
    columns: wanted && [...wanted],
    types: chosen,
    integers: checkChoice(action, "integers", integers, ["bigint", "number"] as const),
  };
}
