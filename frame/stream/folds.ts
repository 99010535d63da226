import type { ColumnData, Table } from "../../columns/column_data.ts";
import { concatTables } from "../../columns/concat.ts";

import { Recoder } from "../../columns/text/encodings.ts";
import { cpuEngine } from "../../cpu/mod.ts";
import { type Plan, withInputs } from "../../plan/plan.ts";
import { AggregateFold } from "./aggregate_fold.ts";
import { detach, scanOf } from "./tables.ts";

/** A step as a partial result for each batch, which the engine computes and the host merges. */
export interface Fold {
  /** The columns all of whose values are in the result. */
  readonly keys: readonly string[];
  partial(input: Plan): Plan;
  /** One table in place of several in row order: what it gave last, if anything, then new ones. */
  merge(parts: readonly Table[]): Table | Promise<Table>;
  finish(merged: Table): Table | Promise<Table>;
}

/** The fold of a node whose role is to fold. It serves one run. */
export function foldOf(node: Plan): Fold {
  if (node.kind === "aggregate") return new AggregateFold(node);
  // Picking rows from the rows that each batch picked gives those that all batches would.
  const pick = node.kind === "slice" ? { ...node, end: Infinity } : node;
  const onHost = (step: Plan, rows: Table): Promise<Table> =>
    cpuEngine.collect(withInputs(step, [scanOf(rows, node.schema)]));
  return {
    keys: node.kind === "distinct" ? node.keys : [],
    partial: (input) => withInputs(pick, [input]),
    merge: (parts) => onHost(pick, concatTables(parts)),
    finish: (merged) => pick === node ? merged : onHost(node, merged),
  };
}

/** Merges whenever the new rows match those merged so far, so no row is merged many times. */
export async function runFold(fold: Fold, partials: AsyncIterable<Table>): Promise<Table> {
  // With one dictionary for each key, a batch's texts are looked up once, and then forgotten.
  const recoders = new Map(fold.keys.map((key) => [key, new Recoder()]));
  const share = ([name, data]: [string, ColumnData]): [string, ColumnData] => {
    const recoder = recoders.get(name);
    return [name, recoder && data.kind === "text" ? recoder.recode(data) : data];
  };
  let parts: Table[] = [], excess = 0;
  for await (const part of partials) {
    if (part.rowCount === 0 && parts.length > 0) continue;
    parts.push(detach({ ...part, columns: new Map(Array.from(part.columns, share)) }, fold.keys));
    excess += part.rowCount;
    if (excess < 0) continue;
    parts = [detach(await fold.merge(parts), fold.keys)];
    excess = -parts[0].rowCount;
  }
  return await fold.finish(parts.length === 1 ? parts[0] : await fold.merge(parts));
}
