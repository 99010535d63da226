import type { ColumnData } from "../../columns/column_data.ts";
import { concatColumns } from "../../columns/concat.ts";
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
import { rankedSetOf, rankMembers } from "../keys/ranked_set.ts";
import { sortedRows } from "../keys/sort.ts";
import { takeColumns } from "../pipeline/take.ts";
import { allRows, inverseOf } from "../rows.ts";
import { keep, withScratch } from "../scratch.ts";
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

export const PERFORM: Kernel<Parted, [part: number, outcome: Outcome][]> = {
  name: "perform",
  start({ work, keys, operands, partitions }) {
    const outcomes: [number, Outcome][] = [];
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
      outcomes.push([part, keep({ rows, columns: outcome.columns })]);
    };
    return { run: (part) => withScratch(() => run(part)), finish: () => outcomes };
  },
};

/** Few groups fit in the cache as they are. Dealing them costs as much as several threads gain. */
function suitsOneThread(
  { threads, morselRows }: Team,
  work: Work,
  keys: readonly ColumnData[],
): boolean {
  const findsFirsts = work.kind === "aggregate" && work.exprs.length === 0;
  if (work.kind === "sort" || threads > (findsFirsts ? 8 : 4)) return false;
  return denseKeys(keys.map((data) => ({ lane: 0, data })), morselRows, 0) !== undefined;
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
  if (
    keys.length === 0 || rowCount <= 2 * team.morselRows || whole ||
    suitsOneThread(team, work, keys)
  ) {
    return perform(work, keys, operands, rowCount);
  }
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
  const outcomes =
    (await team.overTasks(PERFORM, { work, keys, operands, partitions }, partitions.count, cost))
      .flat().sort(([a], [b]) => a - b).map(([, outcome]) => outcome);

  const rows = team.allocate(Int32Array, outcomes.reduce((sum, { rows }) => sum + rows.length, 0));
  outcomes.reduce((at, outcome) => (rows.set(outcome.rows, at), at + outcome.rows.length), 0);
  const columns = outcomes[0].columns.map((_, i) =>
    concatColumns(outcomes.map(({ columns }) => columns[i]))
  );
  if (!inOrder || work.kind === "sort" || partitions.rows === null) return { rows, columns };
  const places = rows.slice();
  if (rows.length < rowCount) rankMembers(rankedSetOf(rows, rowCount, 0), places, 0);
  const order = inverseOf(places);
  for (let i = 0; i < places.length; i++) places[i] = rows[order[i]];
  return { rows: places, columns: await takeColumns(team, columns, order) };
}
