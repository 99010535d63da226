import type { ConcatNode, UnpivotNode } from "../../plan/plan.ts";
import { checkRows } from "../../plan/size.ts";
import { storeValue } from "../expressions/store.ts";
import { RowPass } from "../passes/row_pass.ts";
import { runPass } from "../passes/run_pass.ts";
import { concatColumns } from "../primitives/concat.ts";
import { gatherColumn } from "../primitives/gather.ts";
import { type Rows, rowsOf, type StoredTable, storeRows } from "../primitives/rows.ts";
import type { Job } from "../runtime/job.ts";
import { listed } from "../storage/dictionaries.ts";
import { lowerBound } from "../storage/listed_texts.ts";
import type { Stored } from "../storage/stored.ts";

export async function concat(job: Job, { schema }: ConcatNode, ...inputs: Rows[]): Promise<Rows> {
  const tables: StoredTable[] = [];
  for (const input of inputs) tables.push(await storeRows(job, input));
  const joined = (name: string): Stored =>
    concatColumns(job, tables.map(({ columns }) => columns.get(name)!));
  const count = tables.reduce((sum, table) => sum + table.count, 0);
  checkRows("concatenate", count);
  return rowsOf(count, schema.map(({ name }) => [name, joined(name)]));
}

function repeatedNames(job: Job, names: readonly string[], count: number): Stored {
  const dictionary = listed(names);
  const codes = Uint32Array.from(names, (name) => lowerBound(dictionary.values, name));
  const pass = new RowPass(job, "repeat column names", count);
  const words = [pass.let(pass.lookUp(codes, `row % ${pass.param(names.length)}`))];
  const column = storeValue(pass, "string", { present: "true", words }, { dictionary });
  runPass(pass);
  return column;
}

export async function unpivot(job: Job, node: UnpivotNode, input: Rows): Promise<Rows> {
  const { names, namesTo, valuesTo } = node, table = await storeRows(job, input);
  const count = table.count * names.length;
  checkRows("pivot", count);
  const columnOf = (name: string): Stored => {
    if (name === namesTo) return repeatedNames(job, names, count);
    const source = name === valuesTo
      ? concatColumns(job, names.map((name) => table.columns.get(name)!))
      : table.columns.get(name)!;
    const index = (pass: RowPass): string => {
      const width = pass.param(names.length), own = `row / ${width}`;
      return name === valuesTo ? `(row % ${width}) * ${pass.param(table.count)} + ${own}` : own;
    };
    return gatherColumn(job, source, { count, index });
  };
  return rowsOf(count, node.schema.map(({ name }) => [name, columnOf(name)]));
}
