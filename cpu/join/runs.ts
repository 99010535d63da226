import type { FixedData, Table } from "../../columns/column_data.ts";
import { concatTables } from "../../columns/concat.ts";
import { hot } from "../../columns/hot.ts";
import { columnsOf } from "../../plan/expr.ts";
import type { PairNode } from "../../plan/plan.ts";
import { bytesPerRow, MAX_JOIN_BYTES } from "../../plan/size.ts";
import { collect } from "../pipeline/collect.ts";
import { rowsColumn } from "../pipeline/pieces.ts";
import { filtered, type Pipeline, pipelineOf } from "../pipeline/pipeline.ts";
import { takeTable } from "../pipeline/take.ts";
import { markedRows, selectColumns } from "../rows.ts";
import type { Team } from "../threads/team.ts";
import { checkSize } from "./mod.ts";

/** The most pairs that are tested at once. */
const PAIRS_AT_ONCE = 2 ** 20;

/** Fills `own` and `other` with pairs, from pair `done` of row `at` on. */
const listPairs = hot((
  starts: Int32Array,
  ends: Int32Array,
  cursor: { at: number; done: number },
  own: Int32Array,
  other: Int32Array,
): void => {
  let { at, done } = cursor;
  for (let count = 0; count < own.length;) {
    const end = Math.min(ends[at], starts[at] + done + own.length - count);
    for (let row = starts[at] + done; row < end; row++) {
      own[count] = at;
      other[count++] = row;
    }
    done = end < ends[at] ? end - starts[at] : 0;
    if (end === ends[at]) at++;
  }
  cursor.at = at;
  cursor.done = done;
});

/** Each left row beside its run of right rows, with the columns `needed`. */
export async function pair(
  team: Team,
  node: PairNode,
  inputs: readonly Pipeline[],
  needed: ReadonlySet<string>,
): Promise<Table> {
  const { start, end, where, keep } = node, tested = columnsOf(where ? [where] : []);
  const read = new Set([...needed, ...tested, start, end]), sides: Table[] = [];
  for (const input of inputs) {
    sides.push(await collect(team, input, [...input.columns.keys()].filter((of) => read.has(of))));
  }
  const taken = (side: number, names: ReadonlySet<string>, rows: Int32Array): Promise<Table> => {
    const own = [...sides[side].columns.keys()].filter((name) => names.has(name));
    return takeTable(team, selectColumns(sides[side], own), rows);
  };
  const paired = async (names: ReadonlySet<string>, rows: Int32Array[]): Promise<Table> => {
    const left = await taken(0, names, rows[0]), right = await taken(1, names, rows[1]);
    return { rowCount: left.rowCount, columns: new Map([...left.columns, ...right.columns]) };
  };

  const [starts, ends] = [start, end]
    .map((name) => (sides[0].columns.get(name) as FixedData).values as Int32Array);
  let total = 0;
  for (let row = 0; row < sides[0].rowCount; row++) total += ends[row] - starts[row];
  // A sort follows, which holds the rows twice.
  const affordable = Math.max(
    sides[0].rowCount + sides[1].rowCount,
    Math.floor(MAX_JOIN_BYTES / (2 * bytesPerRow(node.schema) + 8)),
  );
  const cursor = { at: 0, done: 0 };
  const next = (count: number): Int32Array[] => {
    const rows = [new Int32Array(count), new Int32Array(count)];
    listPairs(starts, ends, cursor, rows[0], rows[1]);
    return rows;
  };
  if (!where && !keep) {
    checkSize(BigInt(total), affordable);
    return await paired(needed, next(total));
  }

  // The names of the runs' ends are free to hold the two row numbers of each pair.
  const numbers = (rows: Int32Array[]): Table["columns"] =>
    new Map([[start, rowsColumn(rows[0])], [end, rowsColumn(rows[1])]]);
  const rowsIn = ({ columns, rowCount }: Table): Int32Array[] =>
    [start, end].map((name) =>
      ((columns.get(name) as FixedData).values as Int32Array).subarray(0, rowCount)
    );
  const side = Number(keep === "right"), marks = keep && new Uint8Array(sides[side].rowCount);
  const parts: Table[] = [{ rowCount: 0, columns: numbers(next(0)) }];
  for (let done = 0, kept = 0; done < total; done += PAIRS_AT_ONCE) {
    const rows = next(Math.min(PAIRS_AT_ONCE, total - done));
    const { rowCount, columns } = await paired(tested, rows);
    const all = pipelineOf({ rowCount, columns: new Map([...columns, ...numbers(rows)]) });
    const passed = await collect(team, where ? filtered(all, where) : all, [start, end]);
    if (marks) { for (const row of rowsIn(passed)[side]) marks[row] = 1; }
    else {
      checkSize(BigInt(kept += passed.rowCount), affordable, done + PAIRS_AT_ONCE < total);
      parts.push(passed);
    }
  }
  if (marks) return await taken(side, needed, markedRows(marks));
  return await paired(needed, rowsIn(concatTables(parts)));
}
