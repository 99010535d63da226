import { isPresent } from "../../columns/bitmap.ts";
import type { ColumnData, ListData, Table } from "../../columns/column_data.ts";
import { listStart, ownersOf } from "../../columns/lists.ts";
import type { ExplodeNode } from "../../plan/plan.ts";
import { checkRows } from "../../plan/size.ts";
import { selectColumns } from "../rows.ts";
import { takeColumns, takeTable } from "../pipeline/take.ts";
import type { Team } from "../threads/team.ts";

export async function explode(team: Team, { name }: ExplodeNode, input: Table): Promise<Table> {
  const lists = input.columns.get(name) as ListData, offsets = new Int32Array(lists.length + 1);
  const sizeOf = (row: number): number =>
    isPresent(lists.validity, row) ? listStart(lists, row + 1) - listStart(lists, row) : 0;
  let rowCount = 0, gaps = false;
  for (let row = 0; row < lists.length; row++) {
    const size = sizeOf(row);
    offsets[row + 1] = rowCount += size || 1;
    gaps ||= size === 0;
  }
  checkRows("explode", rowCount);

  let elements: ColumnData = lists.elements;
  if (gaps) {
    const rows = team.allocate(Int32Array, rowCount);
    for (let row = 0; row < lists.length; row++) {
      let element = sizeOf(row) === 0 ? -1 : listStart(lists, row);
      for (let at = offsets[row]; at < offsets[row + 1]; at++) rows[at] = element++;
    }
    [elements] = await takeColumns(team, [elements], rows, true);
  }
  const others = [...input.columns.keys()].filter((other) => other !== name);
  const repeated = others.length === 0
    ? []
    : (await takeTable(team, selectColumns(input, others), ownersOf(offsets))).columns;
  return { rowCount, columns: new Map([...repeated, [name, elements]]) };
}
