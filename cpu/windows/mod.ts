import type { ColumnData, FixedData } from "../../columns/column_data.ts";
import { takeColumn } from "../../columns/take.ts";
import type { AggregateExpr, WindowExpr } from "../../plan/expr.ts";
import type { WindowOp } from "../../plan/operators.ts";
import { Aggregator } from "../aggregates/mod.ts";
import { asRows, type Groups, type Runs, runsOf } from "../keys/groups.ts";
import { groupLoosely } from "../keys/loose_groups.ts";
import { withoutNegativeZero } from "../numbers.ts";
import { inverseOf } from "../rows.ts";
import { filledRows, laggedRows, ranks, rowNumbers } from "./positions.ts";
import { runningExtremes, runningSums } from "./running.ts";

interface Partition {
  readonly groups: Groups;
  runs(): Runs;
}

type Window = (expr: WindowExpr, data: ColumnData, partition: Partition) => ColumnData;

/** A window that is computed on rows laid out by group, so that it reads them in sequence. */
function running(
  compute: (expr: WindowExpr, data: ColumnData, starts: Int32Array) => ColumnData,
): Window {
  return (expr, data, { groups, runs }) => {
    if (groups.count === 1) return compute(expr, data, Int32Array.of(0, data.length));
    const { rows, starts } = runs();
    return takeColumn(compute(expr, takeColumn(data, rows), starts), inverseOf(rows));
  };
}

const sums = running((expr, data, starts) =>
  runningSums(expr, data as FixedData, starts, expr.size ?? Infinity)
);

function extreme(greatest: boolean): Window {
  return running(({ size = Infinity }, data, starts) =>
    withoutNegativeZero(takeColumn(data, runningExtremes(data, starts, size, greatest)))
  );
}

const rank: Window = ({ op, descending = false }, data, { groups }) =>
  ranks(data, groups, descending, op === "denseRank");

const fill: Window = ({ op }, data, { groups }) =>
  takeColumn(data, filledRows(data, groups, op === "fillBackward"));

const WINDOWS: Record<WindowOp, Window> = {
  rowNumber: (_expr, _data, { groups }) => rowNumbers(groups),
  lag: ({ size }, data, { runs }) => takeColumn(data, laggedRows(runs(), size!)),
  fillForward: fill,
  fillBackward: fill,
  rank,
  denseRank: rank,
  cumSum: sums,
  cumMin: extreme(false),
  cumMax: extreme(true),
  rollingSum: sums,
  rollingMean: sums,
  rollingMin: extreme(false),
  rollingMax: extreme(true),
};

/** The value of each of `exprs` at each row, within the groups of `keys`. */
export function windowColumns(
  keys: readonly ColumnData[],
  exprs: readonly (AggregateExpr | WindowExpr)[],
  operands: readonly (readonly ColumnData[])[],
  rowCount: number,
): ColumnData[] {
  const groups = groupLoosely(keys, rowCount), aggregator = new Aggregator(groups);
  let runs: Runs | undefined;
  const partition = { groups, runs: (): Runs => runs ??= runsOf(groups.ids, groups.count) };
  return exprs.map((expr, i) =>
    expr.kind === "window"
      ? WINDOWS[expr.op](expr, operands[i][0], partition)
      : takeColumn(aggregator.run(expr, operands[i]), asRows(groups.ids))
  );
}
