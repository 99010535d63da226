import type { Table } from "../../columns/column_data.ts";
import { scalarAt } from "../../columns/scalars.ts";
import { type CsvOptions, readCsv } from "../../mod.ts";
import { contents } from "./files_support.ts";

export const bytesOf = (text: string) => new TextEncoder().encode(text);

/** Each column's type and values. */
export async function read(text: string | Uint8Array, options?: CsvOptions) {
  const bytes = typeof text === "string" ? bytesOf(text) : text;
  return contents(await readCsv(bytes, { onWarning() {}, ...options }));
}

/** The warnings that reading gives. */
export async function warnings(text: string, options?: CsvOptions) {
  const given: string[] = [];
  await read(text, { ...options, onWarning: (message) => given.push(message) });
  return given;
}

/** Each column's name, type and stored values. */
export function scalarsOf({ columns, rowCount }: Table) {
  return Array.from(columns, ([name, data]) => ({
    name,
    type: data.type,
    values: Array.from({ length: rowCount }, (_, row) => scalarAt(data, row)),
  }));
}
