import type { CallExpr } from "../../plan/expr.ts";
import { canThrow } from "../../plan/semantics/can_throw.ts";
import { failureOf } from "../../plan/semantics/mod.ts";
import type { Context } from "./context.ts";
import { fn, strict, type Term } from "./terms.ts";

/** What the rule for a call may use beside its operands. */
export interface Site {
  readonly call: CallExpr;
  readonly context: Context;
  /** `term` in a form that is cheap to write several times. If `costly`, it is computed once. */
  share(term: Term, costly?: boolean): Term;
}

/** Lowers one operator. Its operands are cheap to repeat. */
export type Rule = (args: readonly Term[], site: Site) => Term;

/** The rule for an operator that one of Spark's functions matches exactly. */
export function builtIn(name: string): Rule {
  return (args) => fn(name, ...args);
}

/** `attempt`, failing the query where it is missing though `operands` are not. Quotes `text`. */
export function orFail(attempt: Term, operands: readonly Term[], site: Site, text?: Term): Term {
  const { call, context } = site;
  if (call.options.invalid === "missing" || !canThrow(call)) return attempt;
  const failure = context.fail((detail) => failureOf(call, text ? detail : null), text);
  return fn("coalesce", attempt, strict(operands, failure));
}
