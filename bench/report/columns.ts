import type { Contender, Outcome } from "../workload.ts";
import { formatMs, headOf, type Results, type Row, type Run } from "./results.ts";

/** A column of a table. A cell is `undefined` where it has nothing to show. */
export interface Column {
  readonly heading: string;
  cell(row: Row, results: Results): string | undefined;
  /** What the column shows for all rows together: a total of times, or a geometric mean of ratios. */
  summary?(rows: readonly Row[], results: Results): string | undefined;
}

export type Value = (row: Row, results: Results) => number | undefined;
type Figure = { [K in keyof Outcome]-?: Outcome[K] extends number | undefined ? K : never };

export function formatRatio(ratio: number): string {
  return `${ratio.toFixed(ratio < 10 ? 2 : ratio < 100 ? 1 : 0)}×`;
}

function column(heading: string, value: Value, format: (value: number) => string): Column {
  return {
    heading,
    cell: (row, results) => {
      const found = value(row, results);
      return Number.isFinite(found) ? format(found!) : undefined;
    },
  };
}

export function figure(contender: Contender, name: Figure[keyof Outcome]): Value {
  return (row) => row.get(contender)?.[name];
}

/** The time of the fastest of `contenders`. */
export function fastest(run: Run, ...contenders: Contender[]): Value {
  return (row, results) =>
    Math.min(...contenders.map((each) => results.msOf(row, each, run) ?? Infinity));
}

export const ms = (contender: Contender): Value => fastest("ms", contender);

export function over(top: Value, bottom: Value): Value {
  return (row, results) => {
    const quotient = top(row, results)! / bottom(row, results)!;
    return quotient > 0 && quotient < Infinity ? quotient : undefined;
  };
}

/** `value` in the row of the question's baseline. */
export function ofBaseline(value: Value): Value {
  return (row, results) => {
    const other = results.beside(row, { question: headOf(row).baseline });
    return other && value(other, results);
  };
}

/** `value` in the row of the same question on ten times the rows. */
export function ofTenfold(value: Value): Value {
  return (row, results) => {
    const other = ["core", "groupby", "join", "sort"]
      .map((suite) => results.beside(row, { suite, rows: 10 * headOf(row).rows })).find(Boolean);
    return other && value(other, results);
  };
}

/** Nothing if any row lacks its value, as a figure for the rest would flatter. */
function sumOver(
  rows: readonly Row[],
  value: (row: Row) => number | undefined,
): number | undefined {
  const sum = rows.reduce((total, row) => total + (value(row) ?? NaN), 0);
  return Number.isFinite(sum) ? sum : undefined;
}

export function time(heading: string, value: Value): Column {
  return {
    ...column(heading, value, formatMs),
    summary(rows, results) {
      const total = sumOver(rows, (row) => value(row, results));
      return total === undefined ? undefined : formatMs(total);
    },
  };
}

export function ratio(heading: string, top: Value, bottom: Value): Column {
  const value = over(top, bottom);
  return {
    ...column(heading, value, formatRatio),
    summary(rows, results) {
      const logs = sumOver(rows, (row) => Math.log(value(row, results)!));
      return logs === undefined ? undefined : formatRatio(Math.exp(logs / rows.length));
    },
  };
}

export function percent(heading: string, value: Value): Column {
  return column(heading, value, (share) => `${(100 * share).toFixed(share < 0.1 ? 1 : 0)}%`);
}

export function mebibytes(heading: string, value: Value): Column {
  return column(`${heading}, MiB`, value, (bytes) => formatMs(bytes / 2 ** 20));
}
