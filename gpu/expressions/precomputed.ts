import type { CallExpr, Expr } from "../../plan/expr.ts";
import type { RowPass } from "../passes/row_pass.ts";
import type { Failure } from "../runtime/job.ts";
import { firstFault, type Value } from "./value.ts";

/**
 * A call whose values are in storage, and which stays an expression only to carry failures to where it
 * is used. Its operands are those values, then the operands that may fail, and with `fails` the
 * number of each row's way to fail, which is missing where it does not.
 */
export interface Precomputed extends CallExpr {
  readonly precomputed: true;
  readonly fails?: { readonly count: number; readonly error: Failure };
}

export function isPrecomputed(expr: Expr): expr is Precomputed {
  return "precomputed" in expr;
}

export function precomputedValue(
  pass: RowPass,
  { fails }: Precomputed,
  operands: readonly Value[],
): Value {
  const faults = operands.map(({ fault }) => fault);
  if (fails) {
    const { present, words: [way] } = operands.at(-1)!;
    const first = pass.param(pass.job.fault(fails.error, fails.count));
    faults.push(pass.let(`select(0u, ${first} + ${way}, ${present})`));
  }
  return { ...operands[0], fault: firstFault(pass, faults) };
}
