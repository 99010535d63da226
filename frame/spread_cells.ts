import type { ColumnData, FixedData, Table } from "../columns/column_data.ts";
import { concatColumns } from "../columns/concat.ts";
import { columnOfScalars, missingColumn, scalarAt } from "../columns/scalars.ts";
import { quote, showValue } from "../columns/show_value.ts";
import { takeColumn } from "../columns/take.ts";
import { valueAt } from "../columns/to_values.ts";
import type { ScalarType } from "../columns/types.ts";
import type { Expr as Node } from "../plan/expr.ts";
import { MAX_PIVOT_COLUMNS, MAX_SPARSE_CELLS } from "../plan/limits.ts";
import type { Plan } from "../plan/plan.ts";
import { argumentError, checkOptions } from "../plan/typing/arguments.ts";
import { isConstant } from "../plan/typing/literals.ts";
import { type Cells, cellsOf } from "../plan/verbs/widen.ts";
import { collectPlan } from "./execute.ts";
import { checkOperators, Expr, nodeOf } from "./expr.ts";
import { type CollectOptions, RUN_OPTIONS } from "./options.ts";

// `pivotWider`. The engine finds each cell's row and column, and the cells are then laid out here.

const ACTION = "use pivotWider";

/** Numbers the groups in order of appearance, given the first cell of each cell's group. */
function numberGroups(data: ColumnData): { of: Int32Array; firsts: Int32Array } {
  const first = (data as FixedData).values as Int32Array;
  const of = new Int32Array(first.length), firsts: number[] = [];
  for (let cell = 0; cell < first.length; cell++) {
    of[cell] = first[cell] === cell ? firsts.push(cell) - 1 : of[first[cell]];
  }
  return { of, firsts: Int32Array.from(firsts) };
}

/** The order of the new columns: that of appearance, except that a factor's labels go by level. */
function orderOf({ labels }: Cells, parts: readonly string[][]): number[] {
  const order = [...parts.keys()];
  if (labels.every(({ levels }) => levels === undefined)) return order;
  const places = labels.map(({ levels = [] }, i) =>
    new Map(Array.from(new Set([...levels, ...parts.map((of) => of[i])]), (text, at) => [text, at]))
  );
  return order.sort((a, b) =>
    places.reduce((by, place, i) => by || place.get(parts[a][i])! - place.get(parts[b][i])!, 0)
  );
}

function spreadCells(cells: Cells, table: Table): Table {
  const read = (name: string): ColumnData => table.columns.get(name)!;
  const rows = numberGroups(read(cells.firstOfRow));
  const labels = numberGroups(read(cells.firstOfColumn));
  const height = rows.firsts.length, width = labels.firsts.length * cells.values.length;
  if (width > MAX_PIVOT_COLUMNS || width * height > MAX_SPARSE_CELLS) {
    throw new RangeError(
      `Cannot ${ACTION}: ${height} rows by ${width} columns is past the limits of ${MAX_PIVOT_COLUMNS} ` +
        `columns and ${MAX_SPARSE_CELLS} cells. Check namesFrom, and select fewer other columns`,
    );
  }
  const parts = Array.from(
    labels.firsts,
    (cell) => cells.labels.map(({ name }) => `${scalarAt(read(name), cell) ?? "NA"}`),
  );

  // A cell with no row takes the fill, which follows the values.
  const empty = table.rowCount, picks = parts.map(() => new Int32Array(height).fill(empty));
  for (let cell = 0; cell < table.rowCount; cell++) {
    const pick = picks[labels.of[cell]], row = rows.of[cell];
    if (pick[row] !== empty) {
      const keys = [...cells.ids, ...cells.labels]
        .map(({ name }) => `${name} ${showValue(valueAt(read(name), cell))}`);
      throw new RangeError(
        `Cannot ${ACTION}: the cell for ${keys.join(", ")} repeats, in rows ${
          pick[row]
        } and ${cell}. ` +
          `Aggregate first or pass aggregate, or keep a column that tells them apart`,
      );
    }
    pick[row] = cell;
  }

  const columns = new Map(cells.ids.map(({ name }) => [name, takeColumn(read(name), rows.firsts)]));
  const order = orderOf(cells, parts);
  for (const { name: source, fill } of cells.values) {
    const last = isConstant(fill)
      ? columnOfScalars([fill.value], fill.type as ScalarType)
      : missingColumn(fill.type, 1);
    const values = concatColumns([read(source), last]);
    for (const i of order) {
      const name = [...cells.values.length > 1 ? [source] : [], ...parts[i]].join(cells.separator);
      if (columns.has(name)) {
        throw new RangeError(`Cannot ${ACTION}: two columns would be named ${quote(name)}`);
      }
      columns.set(name, takeColumn(values, picks[i]));
    }
  }
  return { rowCount: height, columns };
}

function aggregateOf(callback: unknown): (values: Node) => Node {
  if (typeof callback !== "function") {
    throw argumentError(ACTION, "aggregate as a function, such as (x) => x.sum()", callback);
  }
  checkOperators(ACTION, callback, "expression");
  return (values) => nodeOf(ACTION, callback(new Expr(values)));
}

export async function widen(plan: Plan, options: unknown): Promise<Table> {
  const known = ["namesFrom", "valuesFrom", "fill", "separator", "aggregate"] as const;
  const { namesFrom, valuesFrom, fill = null, separator = "_", aggregate: given, ...rest } =
    checkOptions(ACTION, options, [...known, ...RUN_OPTIONS]);
  const aggregate = given === undefined ? undefined : aggregateOf(given);
  const cells = cellsOf(plan, { namesFrom, valuesFrom, fill, separator, aggregate });
  return spreadCells(cells, await collectPlan(cells.plan, rest as CollectOptions));
}
