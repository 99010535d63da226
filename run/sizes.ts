import type { ColumnData, Table } from "../columns/column_data.ts";
import { textCount, textSize } from "../columns/text/texts.ts";
import { holdsVariableList } from "../columns/types.ts";
import type { Plan, ScanNode, Schema } from "../plan/plan.ts";
import { graphOf } from "../plan/rules/walk.ts";
import { bytesPerRow } from "../plan/size.ts";

// About how much memory rows take. Budgets are in the same measure.

/** Steps keep row numbers and keys beside their input, which for narrow rows is most of the cost. */
const WORK_PER_ROW = 8;
/** What a text or a list is taken to need where its bytes cannot be seen. */
const USUAL_TEXT_BYTES = 16, USUAL_LIST_BYTES = 64;

export function scansOf(plan: Plan): ScanNode[] {
  return graphOf(plan).nodes.filter((node) => node.kind === "scan");
}

export function readsStream(plan: Plan): boolean {
  return scansOf(plan).some(({ source }) => source.kind === "stream");
}

/** The bytes of the texts of `data`, of which rows may use only some, and of its variable lists. */
export function textBytes(data: ColumnData): number {
  if (data.kind === "fixed") return 0;
  if (data.kind === "text") {
    return textSize(data.texts) * Math.min(1, data.length / Math.max(1, textCount(data.texts)));
  }
  if (data.kind === "list") {
    const { offsets, elements } = data, width = bytesPerRow([{ name: "", type: elements.type }]);
    return textBytes(elements) + (offsets ? elements.length * (width + WORK_PER_ROW) : 0);
  }
  const parts = data.kind === "struct" ? data.fields : data.members;
  return parts.reduce((sum, part) => sum + textBytes(part), 0);
}

export function tableSize({ rowCount, columns }: Table, schema: Schema): number {
  const fixed = rowCount * (bytesPerRow(schema) + WORK_PER_ROW);
  return schema.reduce((sum, { name }) => sum + textBytes(columns.get(name)!), fixed);
}

export function scanRows({ source }: ScanNode): number {
  if (source.kind === "remote") return 0;
  return source.kind === "stream" ? source.stream.estimatedRows : source.table.rowCount;
}

export function scanSize(scan: ScanNode): number {
  const { source, schema } = scan;
  if (source.kind === "host") return tableSize(source.table, schema);
  const texts = schema.filter(({ type }) => type === "string").length;
  const lists = schema.filter(({ type }) => holdsVariableList(type)).length;
  const unseen = texts * USUAL_TEXT_BYTES + lists * USUAL_LIST_BYTES;
  return scanRows(scan) * (bytesPerRow(schema) + WORK_PER_ROW + unseen);
}

export function inputRows(plan: Plan): number {
  return scansOf(plan).reduce((sum, scan) => sum + scanRows(scan), 0);
}

/** The size of all that `plan` reads. */
export function inputSize(plan: Plan): number {
  return scansOf(plan).reduce((sum, scan) => sum + scanSize(scan), 0);
}

/** How many of `rows` rows, which take `size` in all, make up `bytes`. At least one does. */
export function rowsWithin(bytes: number, rows: number, size: number): number {
  return Math.max(1, Math.min(rows, Math.floor(rows * bytes / Math.max(1, size))));
}
