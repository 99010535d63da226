import { countMissing } from "../../columns/bitmap.ts";
import type { ColumnData, FixedData, Table } from "../../columns/column_data.ts";
import { columnOfScalars } from "../../columns/scalars.ts";
import { takeColumn } from "../../columns/take.ts";
import type { AggregateExpr, WindowExpr } from "../../plan/expr.ts";
import type { AggregateNode, Named, WindowNode } from "../../plan/plan.ts";
import { accumulates } from "../aggregates/accumulators.ts";
import { aggregateDense, denseKeysFor, mostGroups } from "../aggregates/dense.ts";
import type { Groups } from "../keys/groups.ts";
import { sortedRows } from "../keys/sort.ts";
import { readNumbers, withoutNegativeZero } from "../numbers.ts";
import { collectSlots } from "../pipeline/collect.ts";
import {
  computing,
  type Flow,
  type Pipeline,
  type Slot,
  slotsNamed,
} from "../pipeline/pipeline.ts";
import { takeColumns } from "../pipeline/take.ts";
import { columnsNamed, takeRows } from "../rows.ts";
import type { Team } from "../threads/team.ts";
import type { Outcome } from "./by_parts.ts";

const byParts = (): Promise<typeof import("./by_parts.ts")> => import("./by_parts.ts");

/** With `inOrder`, groups come as they first appear. Otherwise the threads may decide their order. */
export async function aggregate(
  team: Team,
  node: AggregateNode,
  input: Pipeline,
  inOrder: boolean,
): Promise<Table> {
  const exprs = node.columns.map(({ expr }) => expr), streams = exprs.every(accumulates);
  let [flow, operands] = withOperands(input, node.columns), keys = slotsNamed(input, node.keys);
  let dense = streams && await denseKeysFor(team, flow, keys, exprs);
  if (!dense) {
    [flow, [keys, ...operands]] = await stored(team, flow, [keys, ...operands]);
    dense = streams && await denseKeysFor(team, flow, keys, exprs);
  }
  let rowCount = 1, columns: ColumnData[] = [];
  if (dense) {
    const [firsts, ...found] = await aggregateDense(team, flow, dense, exprs, operands);
    rowCount = firsts.length;
    columns = inOrder && rowCount > 1 ? await orderedBy(team, firsts, found) : found;
  } else if (
    keys.length === 0 && exprs.every((expr) => expr.op === "countDistinct" || accumulates(expr))
  ) {
    for (const [i, expr] of exprs.entries()) {
      columns.push(
        expr.op === "countDistinct"
          ? await countValues(team, dataOf(operands[i])[0])
          : (await aggregateDense(team, flow, [], [expr], [operands[i]]))[1],
      );
    }
  } else {
    const work = { kind: "aggregate", exprs } as const;
    const groups = streams && await foldRepeatedKeys(team, flow, keys, exprs, operands, inOrder) ||
      await (await byParts()).performByParts(
        team,
        work,
        dataOf(keys),
        operands.map(dataOf),
        flow.rowCount,
        inOrder,
      );
    const keyColumns = await takeColumns(team, dataOf(keys), groups.rows);
    rowCount = groups.rows.length;
    columns = [...keyColumns.map(withoutNegativeZero), ...groups.columns];
  }
  const names = [...node.keys, ...node.columns.map(({ name }) => name)];
  return { rowCount, columns: new Map(names.map((name, i) => [name, columns[i]])) };
}

/** Over stored columns. `undefined` unless there are many rows, in few groups. */
async function foldRepeatedKeys(
  team: Team,
  flow: Flow,
  keys: readonly Slot[],
  exprs: readonly AggregateExpr[],
  operands: readonly Slot[][],
  inOrder: boolean,
): Promise<Outcome | undefined> {
  const { morselRows, threads } = team;
  if (flow.rowCount <= 2 * morselRows) return undefined;
  // One thread merges the groups of all, and a table that outgrows the cache is slower than parts.
  const expected = Math.min(4 * morselRows, mostGroups(flow.rowCount / threads, exprs.length) / 2);
  const { numberRepeatedKeys } = await import("../keys/repeated_keys.ts");
  const numbered = await numberRepeatedKeys(team, dataOf(keys), expected);
  if (numbered === undefined) return undefined;
  const { ids: data, count: size } = numbered;
  const key = { slot: { lane: 0, data }, least: 0, size, nullable: false };
  let found = await aggregateDense(team, flow, [key], exprs, operands);
  if (inOrder) found = await orderedBy(team, found[0], found);
  const [firsts, _ids, ...columns] = found;
  return { rows: new Int32Array(readNumbers(firsts as FixedData).values), columns };
}

async function orderedBy(
  team: Team,
  key: ColumnData,
  columns: ColumnData[],
): Promise<ColumnData[]> {
  const work = { kind: "sort", descending: [false] } as const;
  const { rows } = await (await byParts()).performByParts(team, work, [key], [], key.length);
  return await takeColumns(team, columns, rows);
}

/** With no keys to deal the rows by, they are dealt by the values themselves. */
async function countValues(team: Team, data: ColumnData): Promise<ColumnData> {
  const { length, validity } = data, flow = { rowCount: length, stages: [] };
  const dense = await denseKeysFor(team, flow, [{ lane: 0, data }], []);
  const count = dense
    ? (await aggregateDense(team, flow, dense, [], []))[0].length
    : (await (await byParts()).performByParts(
      team,
      { kind: "aggregate", exprs: [] },
      [data],
      [],
      length,
      false,
    )).rows
      .length;
  return columnOfScalars([count - Math.sign(countMissing(validity, length))], "int");
}

/** The columns `names` of `input`, and then the node's own. */
export async function addWindows(
  team: Team,
  node: WindowNode,
  input: Pipeline,
  names: readonly string[],
): Promise<Table> {
  const [computed, slots] = withOperands(input, node.columns);
  const [{ rowCount }, lists] = await stored(team, computed, [
    slotsNamed(input, names),
    slotsNamed(input, node.keys),
    ...slots,
  ]);
  const [kept, keys, ...operands] = lists.map(dataOf), exprs = node.columns.map(({ expr }) => expr);
  const { columns } = await (await byParts()).performByParts(
    team,
    { kind: "window", exprs },
    keys,
    operands,
    rowCount,
  );
  const all = [...kept, ...columns];
  return {
    rowCount,
    columns: new Map(
      [...names, ...node.columns.map(({ name }) => name)].map((name, i) => [name, all[i]]),
    ),
  };
}

/** The operands of all `columns` are computed together, so that what they share is computed once. */
function withOperands(
  input: Pipeline,
  columns: readonly Named<AggregateExpr | WindowExpr>[],
): [Flow, Slot[][]] {
  const [flow, slots] = computing(input, columns.flatMap(({ expr }) => expr.args));
  let next = 0;
  return [flow, columns.map(({ expr }) => expr.args.map(() => slots[next++]))];
}

/** Runs `flow`, and gives the same slots over its result. */
async function stored(team: Team, flow: Flow, lists: readonly Slot[][]): Promise<[Flow, Slot[][]]> {
  const slots = lists.flat(), [rowCount, columns] = await collectSlots(team, flow, slots);
  const moved = new Map(slots.map((slot, i) => [slot, { lane: 0, data: columns[i] }]));
  return [{ rowCount, stages: [] }, lists.map((list) => list.map((slot) => moved.get(slot)!))];
}

function dataOf(slots: readonly Slot[]): ColumnData[] {
  return slots.map(({ data }) => data as ColumnData);
}

/** The columns `keys` with one row for each group. */
export function keysOfGroups(
  input: Table,
  keys: readonly string[],
  { firstRows }: Groups,
): Map<string, ColumnData> {
  return new Map(
    keys.map((key) => [key, withoutNegativeZero(takeColumn(input.columns.get(key)!, firstRows))]),
  );
}

export function inKeyOrder(table: Table, keys: readonly string[]): Table {
  return takeRows(table, sortedRows(columnsNamed(table, keys), table.rowCount));
}
