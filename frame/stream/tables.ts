import type { ColumnData, Table } from "../../columns/column_data.ts";
import { missingColumn } from "../../columns/missing.ts";
import { compactUnion } from "../../columns/take.ts";
import { compactText } from "../../columns/text/encodings.ts";
import { textSize } from "../../columns/text/texts.ts";
import type { Plan, Schema } from "../../plan/plan.ts";
import { scanNode } from "../../plan/verbs/nodes.ts";

export function scanOf(table: Table, schema: Schema): Plan {
  return scanNode({ kind: "host", table }, schema);
}

export function emptyTable(schema: Schema): Table {
  const columns = new Map(schema.map(({ name, type }) => [name, missingColumn(type, 0)]));
  return { rowCount: 0, columns };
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
    case "text":
      return compactText(data);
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

/** About how many bytes the texts of `data` take, which a row's width leaves out. */
export function textBytes(data: ColumnData): number {
  if (data.kind === "fixed") return 0;
  if (data.kind === "text") return textSize(data.texts) + data.texts.offsets.byteLength;
  if (data.kind === "list") return textBytes(data.elements);
  const parts = data.kind === "struct" ? data.fields : data.members;
  return parts.reduce((sum, part) => sum + textBytes(part), 0);
}
