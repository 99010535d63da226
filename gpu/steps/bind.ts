/** Turns a plan's expressions into expressions over leaves, which a pass can compute row by row. */

import { holdsList } from "../../columns/types.ts";
import { type Expr, nodesOf, operandsOf, type UserExpr, withOperands } from "../../plan/expr.ts";
import type { Need } from "../../plan/physical.ts";
import { isListOp } from "../../plan/semantics/lists.ts";
import { isTextOp } from "../../plan/semantics/mod.ts";
import type { AggregateOp, WindowOp } from "../../plan/operators.ts";
import { printExpr } from "../../plan/print_expr.ts";
import { originOf } from "../expressions/evaluator.ts";
import { isPrecomputed } from "../expressions/precomputed.ts";
import { missingColumn } from "../primitives/concat.ts";
import { applyFilters, materialise, type Rows, storeColumns } from "../primitives/rows.ts";
import type { Job } from "../runtime/job.ts";
import { isLeaf, leaf } from "../storage/stored.ts";
import { bindText, readsBytes } from "../text/call.ts";
import { followsDictionary } from "../text/cases.ts";
import { asKey, lacks } from "../text/keys.ts";
import { bindNested } from "./bind_nested.ts";

/** Past this many nodes, pending work is stored rather than fused further. */
const MOST_FUSED_NODES = 200;

/** What the aggregates and windows that compare values need of text. */
const NEEDS: Partial<Record<AggregateOp | WindowOp, Need>> = {
  countDistinct: "distinct",
  min: "sorted",
  max: "sorted",
  rank: "sorted",
  denseRank: "sorted",
  cumMin: "sorted",
  cumMax: "sorted",
  rollingMin: "sorted",
  rollingMax: "sorted",
};

function needOf(node: Expr): Need | undefined {
  const compares = (node.kind === "aggregate" || node.kind === "window") && NEEDS[node.op];
  return compares && node.args[0].type === "string" ? compares : undefined;
}

/** Whether binding `node` may compute something for every row, so that filters must come first. */
function readsRows(node: Expr, { columns }: Rows): boolean {
  if (node.kind === "user") return !node.fn.copyable;
  const need = needOf(node);
  if (need) {
    const [arg] = operandsOf(node);
    return arg.kind !== "column" || lacks(columns.get(arg.name)!, need);
  }
  if (node.kind !== "call") return node.kind === "case" && holdsList(node.type);
  if (isListOp(node.op)) return node.op !== "listLength";
  return isTextOp(node.op)
    ? !followsDictionary(node)
    : node.op === "struct" && holdsList(node.type);
}

function bindUser(job: Job, count: number, call: UserExpr): Expr {
  const { copyable, params } = call.fn;
  job.note(() =>
    `${printExpr(originOf(call))}: ` +
    (copyable
      ? "copyable arguments, so fused and fed by wide loads"
      : "reads whole columns, so they are stored first and it has its own pass")
  );
  if (copyable) return call;
  const args = call.args.map((arg, i) =>
    params[i].whole ? leaf(storeColumns(job, count, [arg])[0]) : arg
  );
  return leaf(storeColumns(job, count, [{ ...call, args }])[0]);
}

const lists = (): Promise<typeof import("../lists/bind.ts")> => import("../lists/bind.ts");

/** Whether `expr` is lists that carry the failures of their operands. */
function carriesFaults(expr: Expr): boolean {
  return isPrecomputed(expr) && holdsList(expr.type);
}

function computesLists(node: Expr, operands: readonly Expr[]): boolean {
  if (node.kind === "case") return holdsList(node.type);
  return node.kind === "call" && (isListOp(node.op) || operands.some(carriesFaults));
}

/** `exprs` for a step to use. Lists among them become leaves, and raise their failures now. */
async function used(job: Job, count: number, exprs: Expr[]): Promise<Expr[]> {
  if (!exprs.some(carriesFaults)) return exprs;
  const { useLists } = await lists();
  return exprs.map((expr) => carriesFaults(expr) ? useLists(job, count, expr) : expr);
}

/** `exprs` over the leaves of the rows returned, which are `input`, perhaps computed further. */
export async function bind(
  job: Job,
  input: Rows,
  exprs: readonly Expr[],
): Promise<{ rows: Rows; exprs: Expr[] }> {
  const nodes = [...nodesOf(exprs)];
  const pending = [...input.filters, ...input.columns.values()].filter((expr) => !isLeaf(expr));
  let rows = nodesOf(pending).size > MOST_FUSED_NODES ? await materialise(job, input) : input;
  if (nodes.some((node) => readsRows(node, rows))) rows = await applyFilters(job, rows);

  const bound = new Map<Expr, Expr>(), { count } = rows;
  for (const node of nodes) {
    let expr = node;
    if (node.kind === "column") {
      expr = rows.columns.get(node.name)!;
    } else if (node.kind === "literal") {
      if (holdsList(node.type)) expr = leaf(missingColumn(job, node.type, count));
    } else {
      let operands = operandsOf(node).map((operand) => bound.get(operand)!);
      const onLists = computesLists(node, operands);
      if (!onLists) operands = await used(job, count, operands);
      expr = Object.assign({ origin: node }, withOperands(node, operands));
      const need = needOf(node);
      if (need) {
        expr = withOperands(expr, operands.with(0, await asKey(job, count, operands[0], need)));
      } else if (onLists) expr = await (await lists()).bindLists(job, count, expr, bind);
      else if (expr.kind === "user") expr = bindUser(job, count, expr);
      else if (expr.kind === "call" && readsBytes(expr)) expr = await bindText(job, count, expr);
      else if (expr.kind === "call") expr = bindNested(job, count, expr);
    }
    bound.set(node, expr);
  }
  return { rows, exprs: await used(job, count, exprs.map((expr) => bound.get(expr)!)) };
}
