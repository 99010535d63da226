import type { WindowExpr } from "../../plan/expr.ts";
import type { WindowOp } from "../../plan/operators.ts";
import { loadValue } from "../expressions/load.ts";
import { storeValue } from "../expressions/store.ts";
import { RowPass } from "../passes/row_pass.ts";
import { runPass } from "../passes/run_pass.ts";
import { gatherColumn, gatherVector } from "../primitives/gather.ts";
import { Selection } from "../primitives/selection.ts";
import { NO_ROW } from "../storage/vector.ts";
import { presenceOf, type Stored } from "../storage/stored.ts";
import { decayedSum } from "./decayed_sums.ts";
import type { Frame } from "./frames.ts";
import { type Partition, runHeads, runStarts } from "./partition.ts";
import { runningExtreme } from "./running_extremes.ts";
import { rollingDeviation, runningSum } from "./running_sums.ts";

/** Computes a window function. Its operand and its result are in the partition's order. */
type WindowFunction = (
  frame: Frame,
  expr: WindowExpr,
  column: Stored,
) => Stored | Promise<Stored>;

/** An `int` from `position`, which is missing where `column` is. */
function positions(
  { job, count }: Partition,
  position: (pass: RowPass) => string,
  column?: Stored,
): Stored {
  const pass = new RowPass(job, "number rows within groups", count);
  const present = column ? loadValue(pass, presenceOf(column).stored).present : "true";
  const bounds = { min: 0n, max: BigInt(count) };
  const result = storeValue(pass, "int", { present, words: [pass.let(position(pass)), "0u"] }, {
    bounds,
  });
  runPass(pass);
  return result;
}

/** The value at the row that `rowOf` gives, if that is in the same group. */
function valueAt(partition: Partition, column: Stored, rowOf: (pass: RowPass) => string): Stored {
  const index = (pass: RowPass): string => {
    const other = pass.let(rowOf(pass));
    return `select(${NO_ROW}, ${other}, ${partition.holds(pass, other)})`;
  };
  return gatherColumn(partition.job, column, { count: partition.count, index, gaps: true });
}

const fill: WindowFunction = async ({ partition }, { op }, column) => {
  const { job, count } = partition;
  if (!column.selectors) return column;
  const present = new Selection(
    job,
    "keep present rows",
    count,
    (pass) => `${pass.read(column.selectors!)} != 0u`,
  );
  const total = await present.count();
  if (total === 0) return column;
  const nearest = gatherVector(job, present.indices(total), {
    count,
    // Beyond either end, the nearest present row is on the wrong side, and is refused below.
    index: (pass) =>
      op === "fillForward"
        ? `max(${present.before(pass, "row + 1u")}, 1u) - 1u`
        : `min(${present.before(pass, "row")}, ${pass.param(total - 1)})`,
  });
  return valueAt(partition, column, (pass) => {
    const other = pass.read(nearest);
    return `select(${NO_ROW}, ${other}, ${other} ${op === "fillForward" ? "<=" : ">="} row)`;
  });
};

/** Ranks need a partition that is sorted by their operand. */
const rank: WindowFunction = ({ partition }, { op }, column) => {
  const { job, count, keys } = partition;
  const heads = runHeads(job, keys!.words.map((word) => partition.arrangeVector(word)), count);
  const ties = op === "rank" ? runStarts(job, heads) : undefined;
  return positions(partition, (pass) => {
    const start = partition.start(pass);
    if (ties) return `${pass.read(ties)} - ${start} + 1u`;
    return `${heads.before(pass, "row + 1u")} - ${heads.before(pass, start)}`;
  }, column);
};

export const WINDOW_FUNCTIONS: Record<WindowOp, WindowFunction> = {
  rowNumber: ({ partition }) => positions(partition, (pass) => `row - ${partition.start(pass)}`),
  lag: ({ partition }, { size }, column) =>
    valueAt(partition, column, (pass) => `row - ${pass.param(size!)}`),
  fillForward: fill,
  fillBackward: fill,
  rank,
  denseRank: rank,
  cumSum: runningSum,
  rollingSum: runningSum,
  rollingMean: runningSum,
  cumMin: runningExtreme,
  cumMax: runningExtreme,
  rollingMin: runningExtreme,
  rollingMax: runningExtreme,
  rollingSd: rollingDeviation,
  decayedSum,
};
