import type { ColumnData, Table } from "../columns/column_data.ts";
import { missingColumn } from "../columns/scalars.ts";
import { compactUnion } from "../columns/take.ts";
import { compactText } from "../columns/text/encodings.ts";
import { concatTexts, textSize } from "../columns/text/texts.ts";
import type { DeviceTable } from "../plan/engine.ts";
import type { Plan, Schema } from "../plan/plan.ts";
import { scanNode } from "../plan/verbs/nodes.ts";

/** Rows in host or device memory. */
export type Batch = Table | DeviceTable;

export function scanOf(table: Batch, schema: Schema): Plan {
  return scanNode("engine" in table ? { kind: "device", table } : { kind: "host", table }, schema);
}

export function emptyTable(schema: Schema): Table {
  const columns = new Map(schema.map(({ name, type }) => [name, missingColumn(type, 0)]));
  return { rowCount: 0, columns };
}

export function emptyScan(schema: Schema): Plan {
  return scanOf(emptyTable(schema), schema);
}

/** The rows of any number of batches, end to end. */
export function concatOf(batches: readonly Batch[], schema: Schema): Plan {
  const inputs = batches.filter((of) => of.rowCount > 0).map((of) => scanOf(of, schema));
  return inputs.length > 1 ? { kind: "concat", schema, inputs } : inputs[0] ?? emptyScan(schema);
}

export function release(batch: Batch): void {
  if ("engine" in batch) { for (const column of batch.columns.values()) column.dispose(); }
}

/** Another reference to rows `[from, to)` of the columns of `schema`, for the caller to release. */
export function deviceView(
  { engine, columns }: DeviceTable,
  schema: Schema,
  from: number,
  to: number,
): DeviceTable {
  const views = schema.map(({ name }) => [name, columns.get(name)!.slice(from, to)] as const);
  return { engine, rowCount: to - from, columns: new Map(views) };
}

/** The result of a plan that only picks and renames columns of a host table. */
export function hostView(plan: Plan): Table | undefined {
  let table: Table | undefined, sources = plan.schema.map(({ name }) => name);
  if (plan.kind === "scan" && plan.source.kind === "host") table = plan.source.table;
  if (plan.kind === "project") {
    sources = plan.columns.flatMap(({ expr }) => expr.kind === "column" ? expr.name : []);
    if (sources.length === plan.schema.length) table = hostView(plan.input);
  }
  if (table === undefined) return undefined;
  const { rowCount, columns } = table;
  const picked = plan.schema.map(({ name }, i) => [name, columns.get(sources[i])!] as const);
  return { rowCount, columns: new Map(picked) };
}

/** One or more tables as one. */
export async function joinTables(tables: AsyncIterable<Table>): Promise<Table> {
  const parts: Table[] = [];
  for await (const table of tables) {
    if (table.rowCount === 0 && parts.length > 0) continue;
    if (parts.length === 1) parts[0] = detach(parts[0]);
    parts.push(parts.length === 0 ? table : detach(table));
  }
  if (parts.length === 1) return parts[0];
  const { rowCount, columns } = (await import("../columns/chunked.ts")).chainTables(parts);
  // Spreading a column reads its values, which joins them.
  return {
    rowCount,
    columns: new Map(columns.entries().map(([name, data]) => [name, { ...data }])),
  };
}

/** The same rows, which no longer keep the texts and union members of the rest of their batch. */
export function detach({ rowCount, columns }: Table, except: readonly string[] = []): Table {
  const detached = new Map(columns);
  for (const [name, data] of columns) {
    if (!except.includes(name)) detached.set(name, detachColumn(data));
  }
  return { rowCount, columns: detached };
}

function detachColumn(data: ColumnData): ColumnData {
  switch (data.kind) {
    case "fixed":
      return data;
    case "text": {
      const compact = data.codes === null ? data : compactText(data), { texts } = compact;
      if (texts.bytes.buffer.byteLength <= 2 * textSize(texts)) return compact;
      return { ...compact, texts: { ...concatTexts([texts]), distinct: texts.distinct } };
    }
    case "struct":
      return { ...data, fields: data.fields.map(detachColumn) };
    case "list":
      return { ...data, elements: detachColumn(data.elements) };
    case "union": {
      const compact = compactUnion(data);
      return { ...compact, members: compact.members.map(detachColumn) };
    }
  }
}
