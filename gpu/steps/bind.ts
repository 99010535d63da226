/** Turns a plan's expressions into expressions over leaves, which a pass can compute row by row. */

import { scalarAt } from "../../columns/scalars.ts";
import { holdsList, isFloat, isStruct, type ListType } from "../../columns/types.ts";
import {
  type CallExpr,
  type Expr,
  type LiteralExpr,
  nodesOf,
  operandsOf,
  type UserExpr,
  withOperands,
} from "../../plan/expr.ts";
import { isTextOp } from "../../plan/meaning/mod.ts";
import { printExpr } from "../../plan/print_expr.ts";
import { groupRows } from "../aggregate/groups.ts";
import { dictionaryOf } from "../expressions/dictionary_of.ts";
import { originOf } from "../expressions/evaluator.ts";
import { tabulate, type Tabulated } from "../expressions/text_table.ts";
import { missingColumn, withDictionary } from "../primitives/concat.ts";
import { everyNth, gatherColumn, picksOf } from "../primitives/gather.ts";
import { applyFilters, type Rows, rowsOf, settle, storeColumns } from "../primitives/rows.ts";
import type { Job } from "../runtime/job.ts";
import { mergeDictionaries } from "../storage/dictionaries.ts";
import { isLeaf, leaf, presenceOf, storedOf } from "../storage/stored.ts";
import { downloadColumns } from "../transfer/download.ts";

/** Past this many nodes, pending work is stored rather than fused further. */
const MOST_FUSED_NODES = 200;

function variablesOf({ args }: CallExpr): Expr[] {
  return [...new Set(args)].filter(({ kind }) => kind !== "literal");
}

/** Whether a text call's results follow from one dictionary, with no look at the rows. */
function followsDictionary(call: CallExpr): boolean {
  const variables = variablesOf(call);
  return variables.length <= 1 && variables.every(({ type }) => type === "string");
}

/** Whether binding `node` computes something for every row, so that filters must come first. */
function readsRows(node: Expr): boolean {
  if (node.kind === "user") return !node.fn.copyable;
  if (node.kind !== "call") return false;
  return isTextOp(node.op)
    ? !followsDictionary(node)
    : node.op === "struct" && holdsList(node.type);
}

function noteTable(job: Job, call: CallExpr, entries: number): void {
  job.note(() => `host: ${printExpr(originOf(call))}, once for each of ${entries} distinct values`);
}

function tabulateByDictionary(job: Job, call: CallExpr): Tabulated {
  const [variable = call.args.find(({ type }) => type === "string")] = variablesOf(call);
  const dictionary = variable ? dictionaryOf(variable) : [""];
  const table = tabulate(
    originOf(call) as CallExpr,
    dictionary.length,
    (entry) =>
      call.args.map((arg) => arg === variable ? dictionary[entry] : (arg as LiteralExpr).value),
  );
  noteTable(job, call, dictionary.length);
  const entry: Expr = variable ?? { kind: "literal", type: "u32", value: 0 };
  return { ...call, args: [...call.args, entry], table };
}

async function tabulateByTuple(job: Job, count: number, call: CallExpr): Promise<Tabulated> {
  // An operand that fails here may lie in a branch not taken. The call still carries its fault.
  const variables = variablesOf(call),
    columns = storeColumns(job, count, variables, { quiet: true });
  // Floats are told apart by their bits, as -0 and 0 print differently.
  const keys = columns.map((column, i) => {
    const bits = { type: column.type === "f32" ? "u32" : "u64", statistics: new Map() } as const;
    return [String(i), isFloat(column.type) ? { ...column, ...bits } : column] as const;
  });
  const groups = await groupRows(job, rowsOf(count, keys), keys.map(([name]) => name), false, true);
  const picks = picksOf(groups.samples!, groups.slots);
  const tuples = await downloadColumns(
    job,
    columns.map((column) => gatherColumn(job, column, picks)),
  );
  const table = tabulate(
    originOf(call) as CallExpr,
    groups.slots,
    (entry) =>
      call.args.map((arg) =>
        arg.kind === "literal" ? arg.value : scalarAt(tuples[variables.indexOf(arg)], entry)
      ),
  );
  noteTable(job, call, groups.slots);
  return { ...call, args: [...call.args, groups.keys[0]], table };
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

/** Passes cannot hold a list, so whatever touches one works on whole columns. */
function bindNested(job: Job, count: number, call: CallExpr): Expr {
  const { op, type, args: [first], options: { index = 0 } } = call;
  if (op === "struct" && holdsList(type)) {
    const fields = storeColumns(job, count, call.args);
    const dictionary = mergeDictionaries(fields.map((field) => field.dictionary));
    const children = fields.map((field) => withDictionary(job, field, dictionary));
    return leaf(storedOf(type, count, { children, dictionary }));
  }
  if (first === undefined || !isLeaf(first)) return call;
  const { stored } = first;
  if (op === "field" && isStruct(stored.type)) return leaf(stored.children[index]);
  if (op === "isMissing") return { ...call, args: [presenceOf(stored)] };
  if (op !== "get") return call;
  const picks = everyNth(count, index, (stored.type as ListType).size);
  return leaf(gatherColumn(job, stored.children[0], picks));
}

/** `exprs` over the leaves of the rows returned, which are `input`, perhaps computed further. */
export async function bind(
  job: Job,
  input: Rows,
  exprs: readonly Expr[],
): Promise<{ rows: Rows; exprs: Expr[] }> {
  const nodes = [...nodesOf(exprs)];
  const pending = [...input.filters, ...input.columns.values()].filter((expr) => !isLeaf(expr));
  let rows = nodesOf(pending).size > MOST_FUSED_NODES ? await settle(job, input) : input;
  if (nodes.some(readsRows)) rows = await applyFilters(job, rows);

  const bound = new Map<Expr, Expr>(), { count } = rows;
  for (const node of nodes) {
    let expr = node;
    if (node.kind === "column") {
      expr = rows.columns.get(node.name)!;
    } else if (node.kind === "literal") {
      if (holdsList(node.type)) expr = leaf(missingColumn(job, node.type, count));
    } else {
      const operands = operandsOf(node).map((operand) => bound.get(operand)!);
      expr = Object.assign({ origin: node }, withOperands(node, operands));
      if (expr.kind === "user") expr = bindUser(job, count, expr);
      else if (expr.kind === "call" && !isTextOp(expr.op)) expr = bindNested(job, count, expr);
      else if (expr.kind === "call") {
        expr = followsDictionary(expr)
          ? tabulateByDictionary(job, expr)
          : await tabulateByTuple(job, count, expr);
      }
    }
    bound.set(node, expr);
  }
  return { rows, exprs: exprs.map((expr) => bound.get(expr)!) };
}
