import type { ColumnData, FixedData, Table } from "../../columns/column_data.ts";
import { concatColumns, concatTables } from "../../columns/concat.ts";
import { scalarAt } from "../../columns/scalars.ts";
import { firstUnsafeRow } from "../../columns/views.ts";
import { Aggregator } from "../../cpu/aggregates/mod.ts";
import { groupRows, type Groups } from "../../cpu/keys/groups.ts";
import { cpuEngine } from "../../cpu/mod.ts";
import { readNumbers } from "../../cpu/numbers.ts";
import { columnsNamed, selectColumns } from "../../cpu/rows.ts";
import { inKeyOrder, keysOfGroups } from "../../cpu/steps/aggregate.ts";
import { finishSums } from "../../cpu/sums/finish.ts";
import { GroupSums } from "../../cpu/sums/group_sums.ts";
import { addEncoded, encodeSums } from "../../cpu/sums/limbs.ts";
import { overflowError } from "../../plan/errors.ts";
import type { AggregateExpr } from "../../plan/expr.ts";
import { type AggregateNode, type Plan, withInputs } from "../../plan/plan.ts";
import { aggregateNode } from "../../plan/verbs/nodes.ts";
import { type Partials, partialsOf } from "./partial_aggregates.ts";
import { detach, scanOf } from "./tables.ts";

/** A step as a partial result for each batch, which the engine computes and the host merges. */
export interface Fold {
  partial(input: Plan): Plan;
  /** One partial result in place of several, which are in row order. */
  merge(parts: readonly Table[]): Table | Promise<Table>;
  finish(parts: readonly Table[]): Table | Promise<Table>;
}

/** The fold of a node whose role is to fold. */
export function foldOf(node: Plan): Fold {
  if (node.kind === "aggregate") return aggregateFold(node);
  // Picking rows from the rows that each batch picked gives those that all batches would.
  const pick = node.kind === "slice" ? { ...node, end: Infinity } : node;
  const onHost = (step: Plan, parts: readonly Table[]): Promise<Table> =>
    cpuEngine.collect(withInputs(step, [scanOf(concatTables(parts), node.schema)]));
  return {
    partial: (input) => withInputs(pick, [input]),
    merge: (parts) => onHost(pick, parts),
    finish: (parts) => onHost(node, parts),
  };
}

/** Merges whenever the new rows match those merged so far, so no row is merged many times. */
export async function runFold(fold: Fold, partials: AsyncIterable<Table>): Promise<Table> {
  let parts: Table[] = [], newRows = 0;
  for await (const part of partials) {
    if (part.rowCount === 0 && parts.length > 0) continue;
    if (parts.push(detach(part)) === 1) continue;
    newRows += part.rowCount;
    if (newRows < parts[0].rowCount) continue;
    parts = [detach(await fold.merge(parts))];
    newRows = 0;
  }
  return await fold.finish(parts);
}

function aggregateFold(node: AggregateNode): Fold {
  const partials = partialsOf(node), { keys } = node;
  return {
    partial: (input) => aggregateNode(input, keys, partials.columns, false),
    merge(parts) {
      const { rowCount, columns, sums } = mergeGroups(keys, partials, parts);
      for (const [name, sum] of sums) columns.set(name, encodeSums(sum));
      return { rowCount, columns };
    },
    finish(parts) {
      const merged = mergeGroups(keys, partials, parts);
      const columns = new Map(selectColumns(merged, keys).columns);
      node.columns.forEach(({ name, expr }, i) => {
        const recipe = partials.recipes[i];
        if (recipe.kind === "merged") {
          columns.set(name, asResult(expr, merged.columns.get(recipe.name)!));
        } else {
          const counts = readNumbers(merged.columns.get(recipe.count) as FixedData).values;
          columns.set(
            name,
            finishSums(expr, counts, recipe.sums.map((of) => merged.sums.get(of)!)),
          );
        }
      });
      const table = { rowCount: merged.rowCount, columns };
      return node.ordered ? inKeyOrder(table, keys) : table;
    },
  };
}

function mergeGroups(
  keys: readonly string[],
  partials: Partials,
  given: readonly Table[],
): { rowCount: number; columns: Map<string, ColumnData>; sums: Map<string, GroupSums> } {
  const { rows } = partials;
  const filled = given.filter((part) => !rows || scalarAt(part.columns.get(rows)!, 0) !== 0);
  const parts = filled.length > 0 ? filled : given;
  const all = concatTables(parts.map((part) => selectColumns(part, keys)));
  const groups = groupRows(columnsNamed(all, keys), all.rowCount);
  const columns = keysOfGroups(all, keys, groups), sums = new Map<string, GroupSums>();
  for (const { name, expr } of partials.columns) {
    const values = parts.map((part) => part.columns.get(name)!);
    if (expr.op === "exactSum") {
      sums.set(name, mergeSums(values, groups));
    } else {
      const merge = expr.op === "count" ? { ...expr, op: "sum" as const } : expr;
      columns.set(name, new Aggregator(groups).run(merge, [concatColumns(values)]));
    }
  }
  return { rowCount: groups.count, columns, sums };
}

/** Each batch's sums have limbs of their own, so they are added batch by batch. */
function mergeSums(encoded: readonly ColumnData[], { ids, count }: Groups): GroupSums {
  const sums = new GroupSums(count);
  for (const part of encoded) {
    addEncoded(sums, ids, part);
    ids = ids.subarray(part.length);
  }
  return sums;
}

/** Narrows an `int` that was merged as `i64`. */
function asResult(expr: AggregateExpr, merged: ColumnData): ColumnData {
  if (merged.type !== "i64" || expr.type !== "int") return merged;
  const result: FixedData = { ...merged as FixedData, type: "int" };
  if (firstUnsafeRow(result) >= 0) throw overflowError(expr);
  return result;
}
