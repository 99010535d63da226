import { checkType } from "../../columns/check_type.ts";
import type { ColumnData, Table } from "../../columns/column_data.ts";
import { type Selection, selectNames } from "../selection.ts";
import { markAt, wrongFormat } from "../signature.ts";
import { labelOf, readBytes, type Source } from "../source.ts";
import { buildColumn } from "./build.ts";
import { CellBudget, type Cells, KIND } from "./cells.ts";
import { inferType } from "./infer.ts";
import { RowParser } from "./parse.ts";
import { Run } from "./run.ts";

/** Reads an array of rows, or lines. `lines` vouches that no object, or a lone one, is rows too. */
export async function readJsonTable(
  source: Source,
  selection: Selection,
  lines: boolean,
): Promise<Table> {
  const label = labelOf(source), bytes = await readBytes(source);
  if (!/^(\xef\xbb\xbf)?[ \t\r\n]*([[{]|$)/.test(markAt(bytes, 0, 8))) {
    throw wrongFormat(label, "JSON", bytes);
  }
  const parser = new RowParser(bytes, label, selection), { root } = parser;
  const { rowCount, inArray } = parser.parse();
  if (!inArray && !lines) {
    if (rowCount === 0) throw new SyntaxError(`Cannot read ${label} as JSON: it is empty`);
    if (rowCount === 1 && wrapsRows(root)) {
      throw new SyntaxError(
        `Cannot read ${label} as JSON: it is one object of arrays or objects, not an array of rows ` +
          '(pandas writes rows with orient="records"). If it is one row, pass `lines: true`',
      );
    }
  }

  // A key that is absent is missing, so a column that is both named and typed need not be there.
  const { columns, types } = selection;
  const promised = rowCount === 0
    ? [...columns ?? [], ...types.keys()]
    : columns?.filter((name) => types.has(name));
  const names = selectNames(
    [...new Set([...root.fields.keys(), ...promised ?? []])],
    selection,
    label,
  );
  const rows = new Int32Array(rowCount).map((_, row) => row),
    budget = new CellBudget(label, bytes.length);
  const read = new Map<string, ColumnData>();
  for (const name of names) {
    const run = Run.ofColumn(root, name, rows, budget);
    read.set(name, buildColumn(run, types.get(name) ?? checkType(inferType(run))));
    root.fields.delete(name);
  }
  return { rowCount, columns: read };
}

/** Whether a lone object looks like `{ "data": [{…}] }` or like a table stored by columns. */
function wrapsRows(root: Cells): boolean {
  const fields = [...root.fields.values()].filter((field) => field !== null);
  return fields.some((field) => field.elements?.kindAt(0) === KIND.object) ||
    fields.length > 0 && fields.every((field) => field.kindAt(0) >= KIND.object);
}
