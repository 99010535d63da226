import type { ColumnData, FixedData } from "../../columns/column_data.ts";
import { takeColumn } from "../../columns/take.ts";
import type { AggregateExpr, Expr, WindowExpr } from "../../plan/expr.ts";
import type { WindowOp } from "../../plan/operators.ts";
import { Aggregator } from "../aggregates/mod.ts";
import { asRows, type Groups, type Runs, runsOf } from "../keys/groups.ts";
import { groupLoosely } from "../keys/loose_groups.ts";
import { sortedRows } from "../keys/sort.ts";
import { withoutNegativeZero } from "../numbers.ts";
import { allRows, inverseOf, isIdentity, pick } from "../rows.ts";
import { rollingDeviations } from "./deviations.ts";
import { type Frames, framesOfRows, framesOfSpan } from "./frames.ts";
import { filledRows, laggedRows, ranks, rowNumbers } from "./positions.ts";
import { decayedSums, runningExtremes, runningSums } from "./running.ts";

/** Rows laid out by group, and within each in the window's order, so as to be read in sequence. */
interface Layout {
  /** The row at each place, unless every row stays where it is. */
  readonly rows?: Int32Array;
  readonly starts: Int32Array;
  arrange(data: ColumnData): ColumnData;
  restore(data: ColumnData): ColumnData;
}

interface Partition {
  readonly groups: Groups;
  layout(): Layout;
}

type Window = (expr: WindowExpr, args: readonly ColumnData[], partition: Partition) => ColumnData;

function runsBy({ ids, count }: Groups, by?: ColumnData): Runs {
  if (by === undefined) return runsOf(ids, count);
  const sorted = sortedRows([by], by.length);
  const { rows, starts } = runsOf(pick(asRows(ids), sorted), count);
  return { rows: pick(sorted, rows), starts };
}

function layoutOf(groups: Groups, by?: ColumnData): Layout {
  const { rows, starts } = groups.count === 1
    ? { rows: by && sortedRows([by], by.length), starts: Int32Array.of(0, groups.ids.length) }
    : runsBy(groups, by);
  if (!rows || isIdentity(rows)) {
    return {
      starts,
      arrange: (data) => data,
      restore: (data) => data,
    };
  }
  let places: Int32Array | undefined;
  return {
    rows,
    starts,
    arrange: (data) => takeColumn(data, rows),
    restore: (data) => takeColumn(data, places ??= inverseOf(rows)),
  };
}

function laidOut(
  compute: (expr: WindowExpr, args: ColumnData[], starts: Int32Array) => ColumnData,
): Window {
  return (expr, args, { layout }) => {
    const { arrange, restore, starts } = layout();
    // Without a span, the order has done its work.
    return restore(compute(expr, args.slice(0, args.length > 2 ? 3 : 1).map(arrange), starts));
  };
}

function framed(
  compute: (expr: WindowExpr, data: FixedData, frames: Frames) => ColumnData,
): Window {
  return laidOut((expr, [data, by, after], starts) => {
    const { size = 2 ** 31 - 1, ahead = 0 } = expr;
    const frames = after ? framesOfSpan(starts, by, after) : framesOfRows(starts, size, ahead);
    return compute(expr, data as FixedData, frames);
  });
}

const sums = framed(runningSums);

const extreme = framed((expr, data, frames) =>
  withoutNegativeZero(takeColumn(data, runningExtremes(expr, data, frames)))
);

const rank: Window = ({ op, descending = false }, [data], { groups }) =>
  ranks(data, groups, descending, op === "denseRank");

const fill: Window = ({ op }, [data, by], { groups, layout }) =>
  takeColumn(data, filledRows(data, groups, op === "fillBackward", by && layout().rows));

const WINDOWS: Record<WindowOp, Window> = {
  rowNumber: (_expr, _args, { groups }) => rowNumbers(groups),
  lag: ({ size }, [data], { layout }) => {
    const { rows = allRows(data.length), starts } = layout();
    return takeColumn(data, laggedRows({ rows, starts }, size!));
  },
  fillForward: fill,
  fillBackward: fill,
  rank,
  denseRank: rank,
  cumSum: sums,
  cumMin: extreme,
  cumMax: extreme,
  rollingSum: sums,
  rollingMean: sums,
  rollingMin: extreme,
  rollingMax: extreme,
  rollingSd: framed((_, data, frames) => rollingDeviations(data, frames)),
  decayedSum: laidOut(({ decay }, [data], starts) =>
    decayedSums(data as FixedData, starts, decay!)
  ),
};

/** The value of each of `exprs` at each row, within the groups of `keys`. */
export function windowColumns(
  keys: readonly ColumnData[],
  exprs: readonly (AggregateExpr | WindowExpr)[],
  operands: readonly (readonly ColumnData[])[],
  rowCount: number,
): ColumnData[] {
  const groups = groupLoosely(keys, rowCount), aggregator = new Aggregator(groups);
  const layouts = new Map<Expr | undefined, Layout>();
  return exprs.map((expr, i) => {
    if (expr.kind === "aggregate") {
      return takeColumn(aggregator.run(expr, operands[i]), asRows(groups.ids));
    }
    const [, by] = expr.args;
    const layout = (): Layout => {
      if (!layouts.has(by)) layouts.set(by, layoutOf(groups, operands[i][1]));
      return layouts.get(by)!;
    };
    return WINDOWS[expr.op](expr, operands[i], { groups, layout });
  });
}
