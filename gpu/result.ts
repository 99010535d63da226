/** The last passes of a query whose result goes to the host, and what to read back. */

import { isPresent } from "../columns/bitmap.ts";
import type { ColumnData, FixedArray, Table } from "../columns/column_data.ts";
import { takeColumn } from "../columns/take.ts";
import { isFixed, isScalar } from "../columns/types.ts";
import type { Place } from "../plan/engine.ts";
import type { Expr } from "../plan/expr.ts";
import type { Plan } from "../plan/plan.ts";
import { dictionaryOf } from "./expressions/dictionary_of.ts";
import { keptRows, type Rows, storeColumns, storeRows, withOneFilter } from "./primitives/rows.ts";
import type { Job } from "./runtime/job.ts";
import type { Download } from "./runtime/program.ts";
import type { Stored } from "./storage/stored.ts";
import { prepareResult } from "./transfer/few_rows.ts";

/** Up to this many rows cross the bus with their filter's result, which saves a trip to count them. */
export const FEW_ROWS = 16_384;
/** Text that the host does not have may be long, so little of it should cross for nothing. */
const FEW_TEXTS = 256;

const MOST_READS = 4;

function isKnownFew(plan: Plan): boolean {
  if (plan.kind === "project" || plan.kind === "filter" || plan.kind === "sort") {
    return isKnownFew(plan.input);
  }
  if (plan.kind === "topK") return plan.keys.length === 0 && plan.count <= FEW_TEXTS;
  return plan.kind === "aggregate" && plan.keys.length === 0;
}

/** The reads that a query has left, after one for its result and perhaps one to count that. */
export function spareReadsOf(plan: Plan): number {
  return MOST_READS - (isKnownFew(plan) ? 1 : 2);
}

function isSmall({ count, columns }: Rows): boolean {
  const isShort = (expr: Expr): boolean =>
    count <= FEW_TEXTS || dictionaryOf(expr).kind === "listed";
  return count <= FEW_ROWS &&
    [...columns.values()].every((expr) => isScalar(expr.type) && isShort(expr));
}

function markedRows(marks: ColumnData): Int32Array {
  const kept: number[] = [];
  for (let row = 0; marks.kind === "fixed" && row < marks.length; row++) {
    if (marks.values[row] && isPresent(marks.validity, row)) kept.push(row);
  }
  return Int32Array.from(kept);
}

export async function requestResult(
  job: Job,
  given: Rows,
  place?: Place,
): Promise<Download<Table>> {
  const rows = isSmall(given)
    ? given
    : await keptRows(job, given, (count) => isSmall({ ...given, count }));
  const names = [...rows.columns.keys()];
  const tableOf = (rowCount: number, data: readonly ColumnData[]): Table => (
    { rowCount, columns: new Map(names.map((name, i) => [name, data[i]])) }
  );
  if (rows.filters.length === 0) {
    const { count, columns } = await storeRows(job, rows);
    const targets = new Map<Stored, FixedArray | undefined>();
    for (const [name, column] of columns) {
      if (!place || !isFixed(column.type) || targets.has(column)) continue;
      targets.set(column, place(name, column.type, count));
    }
    const { requests, finish } = await prepareResult(job, [...columns.values()], targets);
    return { requests, finish: (results) => tableOf(count, finish(results)) };
  }
  const { count, filters, columns } = withOneFilter(job, rows);
  const stored = storeColumns(job, count, [...filters, ...columns.values()], { filters });
  job.note(() => `download all ${count} rows, and leave out those marked as removed`);
  const { requests, finish } = await prepareResult(job, stored);
  return {
    requests,
    finish(results) {
      const [marks, ...data] = finish(results), kept = markedRows(marks);
      return tableOf(kept.length, data.map((column) => takeColumn(column, kept)));
    },
  };
}
