/** Aggregates that make few groups of a file's rows, which the CPU computes where it decodes them. */

import type { Table } from "../../columns/column_data.ts";
import type { EncodedParquet } from "../../io/parquet/encoded.ts";
import type { BatchSource } from "../../plan/engine.ts";
import { columnsOf, type Expr } from "../../plan/expr.ts";
import type { AggregateNode, Plan, ScanNode } from "../../plan/plan.ts";
import { graphOf } from "../../plan/rules/walk.ts";
import { namesOf } from "../../plan/verbs/schema.ts";
import type { Scheduler } from "../scheduler.ts";
import { merges } from "./partial_aggregates.ts";

/** One thread merges what all the others give, so a share must shrink to about this many rows. */
const FEW_GROUPS = 2 ** 15;
/** Shares do not shrink to suit a lower `hostMemoryLimit`, as batches do. */
const ROOM = 2 ** 30;

type StreamScan = ScanNode & { readonly source: { readonly stream: BatchSource } };

/** The scan that such an aggregate reads, through nothing but filters and projections. */
function foldedScan({ keys, columns, input }: AggregateNode): StreamScan | undefined {
  let names = new Set(keys);
  for (; input.kind === "filter" || input.kind === "project"; input = input.input) {
    if (input.kind === "filter") continue;
    const exprs = input.columns.filter(({ name }) => names.has(name)).map(({ expr }) => expr);
    names = new Set(columnsOf(exprs));
  }
  if (input.kind !== "scan" || input.source.kind !== "stream") return undefined;
  const { valuesPerBatch } = input.source.stream;
  let groups = valuesPerBatch && columns.every(merges) ? 1 : Infinity;
  for (const name of names) if (groups <= FEW_GROUPS) groups *= valuesPerBatch!(name) ?? Infinity;
  return groups <= FEW_GROUPS ? input as StreamScan : undefined;
}

/** The steps of `plan` that are such aggregates, or lead to one. */
export function foldedSteps(plan: Plan): Set<Plan> {
  const folds = graphOf(plan).nodes.filter((node) => node.kind === "aggregate" && foldedScan(node));
  return new Set(folds.flatMap((node) => graphOf(node).nodes));
}

/** The results of `partial` over each share of the scan in order, or if there is only one, of `node`. */
export async function foldInScan(
  { engine, budget, query: { signal, threads, progress, observer } }: Scheduler,
  node: AggregateNode,
  partial: Plan,
): Promise<{ whole: boolean; tables: AsyncIterable<Table> } | undefined> {
  // An observer times each step on its own.
  const may = engine.kind === "cpu" && !observer && (budget.hostMemoryLimit ?? Infinity) >= ROOM;
  const scan = may ? foldedScan(node) : undefined,
    filters: Expr[] = [];
  if (scan === undefined) return undefined;
  for (const step of graphOf(node).nodes.slice(1)) {
    if (step.kind !== "filter") break;
    filters.push(step.predicate);
  }
  const request = { columns: namesOf(scan.schema), filters };
  const encoded = await scan.source.stream.encoded?.(request) as EncodedParquet | undefined;
  if (encoded?.format !== "parquet" || encoded.pieces.length === 0) return undefined;
  const { isOneShare, overShares } = await import("../../cpu/scan/mod.ts");
  const whole = isOneShare(encoded),
    options = { signal, threads, onProgress: progress.reporter(scan) };
  return { whole, tables: overShares(whole ? node : partial, encoded, options) };
}
