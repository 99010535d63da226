import type { ColumnData, FixedData, Table } from "../columns/column_data.ts";
import { concatColumns } from "../columns/concat.ts";
import { columnOfScalars, scalarAt } from "../columns/scalars.ts";
import { quote, showValue } from "../columns/show_value.ts";
import { takeColumn } from "../columns/take.ts";
import { valueAt } from "../columns/to_values.ts";
import type { ScalarType } from "../columns/types.ts";
import { MAX_PIVOT_COLUMNS, MAX_SPARSE_CELLS } from "../plan/limits.ts";
import { isConstant } from "../plan/typing/literals.ts";
import type { Cells } from "../plan/verbs/pivot.ts";

// The last step of `pivotWider`: the engine has found each cell's row and column.

const ACTION = "Cannot use pivotWider";

/** Numbers the groups in order of appearance, given the first cell of each cell's group. */
function numberGroups(data: ColumnData): { of: Int32Array; firsts: Int32Array } {
  const first = (data as FixedData).values as Int32Array;
  const of = new Int32Array(first.length), firsts: number[] = [];
  for (let cell = 0; cell < first.length; cell++) {
    of[cell] = first[cell] === cell ? firsts.push(cell) - 1 : of[first[cell]];
  }
  return { of, firsts: Int32Array.from(firsts) };
}

export function spreadCells(cells: Cells, table: Table): Table {
  const read = (name: string): ColumnData => table.columns.get(name)!;
  const rows = numberGroups(read(cells.firstOfRow));
  const labels = numberGroups(read(cells.firstOfColumn));
  const height = rows.firsts.length, width = labels.firsts.length;
  if (width > MAX_PIVOT_COLUMNS || width * height > MAX_SPARSE_CELLS) {
    throw new RangeError(
      `${ACTION}: ${height} rows by ${width} columns is past the limits of ${MAX_PIVOT_COLUMNS} ` +
        `columns and ${MAX_SPARSE_CELLS} cells. Check namesFrom, and select fewer other columns`,
    );
  }
  const names = Array.from(labels.firsts, (cell) => `${scalarAt(read(cells.label), cell) ?? "NA"}`);

  let values = read(cells.value), empty = -1;
  if (isConstant(cells.fill)) {
    empty = values.length;
    const fill = columnOfScalars([cells.fill.value], cells.fill.type as ScalarType);
    values = concatColumns([values, fill]);
  }
  const picks = names.map(() => new Int32Array(height).fill(empty));
  for (let cell = 0; cell < table.rowCount; cell++) {
    const pick = picks[labels.of[cell]], row = rows.of[cell];
    if (pick[row] !== empty) {
      const ids = cells.ids.map(({ name }) => `${name} ${showValue(valueAt(read(name), cell))}`);
      throw new RangeError(
        `${ACTION}: the cell for ${
          [...ids, `${cells.label} ${showValue(names[labels.of[cell]])}`].join(", ")
        } repeats, in rows ` +
          `${pick[row]} and ${cell}. Aggregate first, or keep a column that tells them apart`,
      );
    }
    pick[row] = cell;
  }

  const columns = new Map(cells.ids.map(({ name }) => [name, takeColumn(read(name), rows.firsts)]));
  const places = new Map(cells.levels?.map((level, i) => [level, i]));
  const placeOf = (i: number): number => places.get(names[i]) ?? places.size;
  [...names.keys()].sort((a, b) => placeOf(a) - placeOf(b)).forEach((i) => {
    const name = names[i];
    if (columns.has(name)) {
      throw new RangeError(`${ACTION}: two columns would be named ${quote(name)}`);
    }
    columns.set(name, takeColumn(values, picks[i]));
  });
  return { rowCount: height, columns };
}
