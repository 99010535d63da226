import { sliceBitmap } from "./bitmap.ts";
import type { ColumnData, Table } from "./column_data.ts";
import { listStart } from "./lists.ts";
import { sliceTexts } from "./text/texts.ts";

/** Rows `[from, to)`, which are in range, over the same storage. */
export function sliceColumn(data: ColumnData, from: number, to: number): ColumnData {
  if (from === 0 && to === data.length) return data;
  const rows = { length: to - from, validity: sliceBitmap(data.validity, from) };
  switch (data.kind) {
    case "fixed":
      return { ...data, ...rows, values: data.values.subarray(from, to) };
    case "text":
      if (data.codes === null) return { ...data, ...rows, texts: sliceTexts(data.texts, from, to) };
      return { ...data, ...rows, codes: data.codes.subarray(from, to) };
    case "struct":
      return { ...data, ...rows, fields: data.fields.map((field) => sliceColumn(field, from, to)) };
    case "union":
      return {
        ...data,
        ...rows,
        tags: data.tags.subarray(from, to),
        offsets: data.offsets.subarray(from, to),
      };
    case "list": {
      const elements = sliceColumn(data.elements, listStart(data, from), listStart(data, to));
      const sized = data.offsets && { offsets: data.offsets.subarray(from, to + 1) };
      return { ...data, ...rows, ...sized, elements };
    }
  }
}

/** Rows `[from, to)` of every column, over the same storage. */
export function sliceTable(table: Table, from: number, to: number): Table {
  const columns = new Map<string, ColumnData>();
  for (const [name, data] of table.columns) columns.set(name, sliceColumn(data, from, to));
  return { rowCount: to - from, columns };
}
