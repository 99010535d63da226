import type { ColumnData, FixedData } from "../../columns/column_data.ts";
import { takeColumn } from "../../columns/take.ts";
import { isWide } from "../numbers.ts";
import { inverseOf, pick } from "../rows.ts";
import { groupRows } from "./groups.ts";
import { sortedRows } from "./sort.ts";
import { textRanks } from "./words.ts";

/** A column that reads as doubles, and whose rows order as those of the scalar `data` do. */
export function comparable(data: ColumnData): FixedData {
  if (data.kind === "fixed" && !isWide(data)) return data;
  const { length, validity } = data;
  const values = data.kind === "text" ? textRanks(data) : denseRanks(data);
  return { kind: "fixed", type: "i32", length, validity, values };
}

/** Whether `a` sorts before `b`. NaN is greatest. */
export function isLess(a: number, b: number): boolean {
  return a < b || (b !== b && a === a);
}

function denseRanks(data: ColumnData): Int32Array {
  const { count, ids, firstRows } = groupRows([data], data.length);
  return pick(inverseOf(sortedRows([takeColumn(data, firstRows)], count)), ids);
}
