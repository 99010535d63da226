import type { ColumnData, Table } from "../../columns/column_data.ts";
import { concatColumns } from "../../columns/concat.ts";
import { takeColumn } from "../../columns/take.ts";

import { textColumn } from "../../columns/text/encodings.ts";
import { textsOf } from "../../columns/text/texts.ts";
import type { UnpivotNode } from "../../plan/plan.ts";
import { columnsNamed } from "../rows.ts";
import { checkRows } from "../../plan/size.ts";

export function unpivot({ schema, names, namesTo, valuesTo }: UnpivotNode, input: Table): Table {
  const length = input.rowCount * names.length;
  checkRows("pivot longer", length);
  const rows = new Int32Array(length),
    codes = new Int32Array(length),
    cells = new Int32Array(length);
  for (let row = 0, at = 0; row < input.rowCount; row++) {
    for (let code = 0; code < names.length; code++, at++) {
      rows[at] = row;
      codes[at] = code;
      cells[at] = code * input.rowCount + row;
    }
  }
  const columnOf = (name: string): ColumnData => {
    if (name === valuesTo) return takeColumn(concatColumns(columnsNamed(input, names)), cells);
    if (name !== namesTo) return takeColumn(input.columns.get(name)!, rows);
    return textColumn(textsOf(names, new Set(names).size === names.length), codes, null);
  };
  return { rowCount: length, columns: new Map(schema.map(({ name }) => [name, columnOf(name)])) };
}
