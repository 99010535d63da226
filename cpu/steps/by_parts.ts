import type { ColumnData, FixedData } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import type { AggregateExpr, WindowExpr } from "../../plan/expr.ts";
import { denseKeys } from "../aggregates/dense.ts";
import { aggregateGroups } from "../aggregates/mod.ts";
import { gatherVector } from "../expressions/vector.ts";
import { bestRows } from "../keys/best_rows.ts";
import {
  partitionByKeys,
  partitionByRange,
  type Partitions,
  placesOfPart,
} from "../keys/partitions.ts";
import { sortedRows } from "../keys/sort.ts";
import { measureColumns, statisticsOf } from "../keys/statistics.ts";
import { joinPieces, keepingPieces, type Piece, rowsColumn } from "../pipeline/pieces.ts";
import { takeColumns } from "../pipeline/take.ts";
import { allRows } from "../rows.ts";
import { keep, scratch, withScratch } from "../scratch.ts";
import { blank } from "../threads/memory.ts";
import type { Kernel, Team } from "../threads/team.ts";
import { windowColumns } from "../windows/mod.ts";

// A step that needs whole groups deals its rows into parts, and works on each part as on a small
// table. So threads share nothing, and a part's tables fit in the cache.

/** What is done to rows that have `keys`, and for each expression or order, `operands`. */
export type Work =
  | { readonly kind: "aggregate"; readonly exprs: readonly AggregateExpr[] }
  | { readonly kind: "window"; readonly exprs: readonly (AggregateExpr | WindowExpr)[] }
  | { readonly kind: "best"; readonly descending: readonly boolean[]; readonly count: number }
  | { readonly kind: "sort"; readonly descending: readonly boolean[] };

/** Rows of the input (each group's first, the best, or all in order), and values. A window's are for every row. */
export interface Outcome {
  readonly rows: Int32Array;
  readonly columns: readonly ColumnData[];
}

type Operands = readonly (readonly ColumnData[])[];

interface Parted {
  readonly work: Work;
  readonly keys: readonly ColumnData[];
  readonly operands: Operands;
  readonly partitions: Partitions;
}

function perform(
  work: Work,
  keys: readonly ColumnData[],
  operands: Operands,
  rowCount: number,
): Outcome {
  switch (work.kind) {
    case "aggregate":
      return aggregateGroups(keys, work.exprs, operands, rowCount);
    case "window":
      return {
        rows: new Int32Array(0),
        columns: windowColumns(keys, work.exprs, operands, rowCount),
      };
    case "best":
      return {
        rows: bestRows(keys, operands[0], work.descending, work.count, rowCount),
        columns: [],
      };
    case "sort":
      return { rows: sortedRows(keys, rowCount, work.descending), columns: [] };
  }
}

export const PERFORM: Kernel<Parted, Piece[]> = {
  name: "perform",
  start({ work, keys, operands, partitions }) {
    const pieces: Piece<ColumnData>[] = [];
    const run = (part: number): void => {
      const selection = placesOfPart(partitions, part), { from, length, list } = selection;
      if (length === 0) return;
      const known = new Map<ColumnData, ColumnData>();
      const own = (data: ColumnData): ColumnData =>
        known.get(data) ?? known.set(data, gatherVector(data, selection) as ColumnData).get(data)!;
      const outcome = perform(work, keys.map(own), operands.map((some) => some.map(own)), length);
      const local = work.kind === "window" ? allRows(length) : outcome.rows;
      const rows = new Int32Array(local.length);
      for (let i = 0; i < rows.length; i++) {
        rows[i] = list === null ? from + local[i] : partitions.rows![list[local[i]]];
      }
      const columns = keep([rowsColumn(rows), ...outcome.columns]);
      pieces.push({ task: part, length: rows.length, columns });
    };
    return { run: (part) => withScratch(() => run(part)), ...keepingPieces(pieces) };
  },
};

/** The rows of the parts lie end to end in `rows`, from `starts`, and each part's ascend. */
interface Interleaving {
  readonly rows: Int32Array;
  readonly starts: Int32Array;
  /** Get all the rows in order, and where each one was. */
  readonly sorted: Int32Array;
  readonly order: Int32Array;
}

/** A task takes from every part the rows of one morsel of the input. */
export const INTERLEAVE: Kernel<Interleaving, void> = {
  name: "interleave",
  start: (args) => ({
    run: (from, to) => withScratch(() => interleave(args, from, scratch(Int32Array, to - from))),
    finish() {},
  }),
};

const interleave = hot(
  ({ rows, starts, sorted, order }: Interleaving, from: number, places: Int32Array): void => {
    let before = 0, count = 0;
    places.fill(-1);
    for (let part = 0; part + 1 < starts.length; part++) {
      const end = starts[part + 1];
      let at = starts[part];
      for (let high = end; at < high;) {
        const middle = at + (high - at >> 1);
        if (rows[middle] < from) at = middle + 1;
        else high = middle;
      }
      before += at - starts[part];
      for (; at < end && rows[at] < from + places.length; at++, count++) {
        places[rows[at] - from] = at;
      }
    }
    for (let i = 0, at = before; at < before + count; i++) {
      sorted[at] = from + i;
      order[at] = places[i];
      at += ~places[i] >>> 31;
    }
  },
);

/**
 * Few groups fit in the cache as they are. Dealing them costs as much as several threads gain. Work
 * that touches one word of a group for most rows can bear more groups, if no other thread would help.
 */
function suitsOneThread(
  { threads, morselRows }: Team,
  work: Work,
  keys: readonly ColumnData[],
): boolean {
  if (threads > 4) return false;
  const light = work.kind === "best" || work.kind === "aggregate" && work.exprs.length === 0;
  const rows = threads === 1 && light
    ? Math.min(512 * morselRows, 32 * keys[0].length)
    : morselRows;
  return denseKeys(keys.map((data) => ({ lane: 0, data })), rows, 0) !== undefined;
}

/** Unless it sorts, the outcome's rows ascend if `inOrder`. */
export async function performByParts(
  team: Team,
  work: Work,
  keys: readonly ColumnData[],
  operands: Operands,
  rowCount: number,
  inOrder = true,
): Promise<Outcome> {
  // An exact sum's type depends on its values, so those of several parts would not join.
  const whole = work.kind === "aggregate" && work.exprs.some(({ op }) => op === "exactSum");
  const alone = keys.length === 0 || rowCount <= 2 * team.morselRows || whole;
  if (!alone) await measureColumns(team, keys);
  const rising = !alone && work.kind === "sort" && keys.length === 1 && !work.descending[0];
  if (rising && statisticsOf(keys[0])?.ascending) return { rows: allRows(rowCount), columns: [] };
  if (alone || suitsOneThread(team, work, keys)) return perform(work, keys, operands, rowCount);
  const partitions =
    await (work.kind === "sort"
      ? partitionByRange(team, keys[0], work.descending[0])
      : partitionByKeys(team, keys));
  if (partitions.rows !== null) {
    // Moving rows within their morsels is cheap, and then each part reads runs of them.
    const inputs = [...new Set([...keys, ...operands.flat()])];
    const moved = await takeColumns(team, inputs, partitions.rows);
    const movedOf = new Map(inputs.map((data, i) => [data, moved[i]]));
    const own = (data: ColumnData): ColumnData => movedOf.get(data)!;
    [keys, operands] = [keys.map(own), operands.map((some) => some.map(own))];
  }
  const cost = rowCount * 15 * (keys.length + operands.length);
  const args = { work, keys, operands, partitions };
  const pieces = (await team.overTasks(PERFORM, args, partitions.count, cost)).flat();
  const { columns: [first, ...columns], starts } = await joinPieces(team, pieces);
  const rows = (first as FixedData).values as Int32Array;
  if (!inOrder || work.kind === "sort" || partitions.rows === null) return { rows, columns };
  const [sorted, order] = [blank(Int32Array, rows.length), blank(Int32Array, rows.length)];
  const merged = { rows, starts, sorted, order };
  await team.overRows(INTERLEAVE, merged, rowCount, 2 + 6 * rows.length / rowCount);
  return { rows: merged.sorted, columns: await takeColumns(team, columns, merged.order) };
}
