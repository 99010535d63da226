/**
 * No pass holds a list, so an expression that takes or gives lists is computed into storage at once.
 * The failures of its operands go along with the result, to be raised only where that is used.
 */

import { holdsList } from "../../columns/types.ts";
import {
  type CallExpr,
  callExpr,
  type CaseExpr,
  type Expr,
  literalExpr,
  operandsOf,
  withOperands,
} from "../../plan/expr.ts";
import { canThrow } from "../../plan/semantics/can_throw.ts";
import { isListOp } from "../../plan/semantics/lists.ts";
import { caseExpr } from "../../plan/typing/build.ts";
import { loadValue } from "../expressions/load.ts";
import { isPrecomputed, type Precomputed } from "../expressions/precomputed.ts";
import { computeVector } from "../passes/run_pass.ts";
import { concatColumns, missingColumn } from "../primitives/concat.ts";
import { gatherColumn, picksOf } from "../primitives/gather.ts";
import { storeColumns } from "../primitives/rows.ts";
import type { Job } from "../runtime/job.ts";
import { bindNested } from "../steps/bind_nested.ts";
import { blocksOf, leaf, type Stored } from "../storage/stored.ts";
import { type Binder, LIST_CALLS } from "./calls.ts";

/** An operand as a value, and the expressions that may fail on the way to it. */
function apart(expr: Expr): { value: Expr; fallible: readonly Expr[] } {
  if (!holdsList(expr.type) || !isPrecomputed(expr)) {
    return { value: expr, fallible: canThrow(expr) ? [expr] : [] };
  }
  return { value: expr.args[0], fallible: expr.args.slice(1) };
}

function carrying(value: Expr, fallible: readonly Expr[]): Expr {
  if (fallible.length === 0) return value;
  const call = callExpr("cast", value.type, [value, ...fallible]);
  return { ...call, precomputed: true } satisfies Precomputed as Expr;
}

/** The branches go end to end, and each row takes its own. */
function choose(job: Job, count: number, expr: CaseExpr): { result: Stored; choice: Expr } {
  const options = [...expr.branches.map(({ value }) => value), expr.otherwise].map(apart);
  const numbers = options.map(({ fallible }, i) => carrying(literalExpr(i, "u32"), fallible));
  const branches = expr.branches.map(({ test }, i) => ({ test, value: numbers[i] }));
  const choice = caseExpr(branches, numbers.at(-1)!);
  const [chosen] = storeColumns(job, count, [choice], { quiet: true });
  const all = concatColumns(job, storeColumns(job, count, options.map(({ value }) => value)));
  const rows = computeVector(job, "choose between lists", count, (pass) => {
    const { present, words: [number] } = loadValue(pass, chosen);
    return `select(0u, ${number}, ${present}) * ${pass.param(count)} + row`;
  });
  return { result: gatherColumn(job, all, picksOf(rows, count)), choice };
}

/** A call or a case over leaves of `count` rows, as a leaf that may carry failures. */
export async function bindLists(job: Job, count: number, expr: Expr, bind: Binder): Promise<Expr> {
  const mark = job.mark(), operands = operandsOf(expr).map(apart);
  let result: Stored, fallible = operands.flatMap((operand) => operand.fallible);
  if (expr.kind === "case") {
    const chosen = choose(job, count, expr);
    [result, fallible] = [chosen.result, fallible.length > 0 ? [chosen.choice] : []];
  } else {
    const call = withOperands(expr, operands.map(({ value }) => value)) as CallExpr;
    if (!isListOp(call.op)) return carrying(bindNested(job, count, call), fallible);
    const isMissing = call.op !== "eachElement" &&
      call.args.some((arg) => arg.kind === "literal" && arg.value === null);
    result = isMissing || count === 0
      ? missingColumn(job, call.type, count)
      : await LIST_CALLS[call.op](job, count, call, bind);
  }
  job.freeSince(mark, blocksOf([result]));
  return carrying(leaf(result), fallible);
}

/** The lists of a bound expression, once it has raised any failure that it carries. */
export function useLists(job: Job, count: number, expr: Expr): Expr {
  const { value, fallible } = apart(expr);
  storeColumns(job, count, [carrying(literalExpr(true, "bool"), fallible)]);
  return value;
}
