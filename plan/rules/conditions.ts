import { callExpr, columnExpr, columnsOf, type Expr, nodesOf, rewriter } from "../expr.ts";
import { canThrow } from "../semantics/can_throw.ts";
import type { FilterNode, Plan } from "../plan.ts";
import { balanced, test } from "../typing/build.ts";

/** One operand of a filter's outermost `and`s, on its way down a plan. */
export interface Condition {
  readonly expr: Expr;
  readonly reads: readonly string[];
  /** Conditions of one filter that stop at one place become one filter again. */
  readonly origin: FilterNode;
}

/** How many conditions move together. The bound keeps the work linear in the plan's size. */
export const MAX_CONDITIONS = 32;

/** The conditions of `filter`, or `undefined` if it has to stay where it is. */
export function conditionsOf(filter: FilterNode): Condition[] | undefined {
  if (canThrow(filter.predicate)) return undefined;
  for (const expr of nodesOf([filter.predicate])) if (expr.kind === "user") return undefined;

  const parts = operandsJoinedBy("and", filter.predicate);
  return (parts.length > MAX_CONDITIONS ? [filter.predicate] : parts)
    .map((expr) => ({ expr, reads: [...columnsOf([expr])], origin: filter }));
}

/** The distinct operands of the outermost `and`s or `or`s of `root`, from left to right. */
export function operandsJoinedBy(op: "and" | "or", root: Expr): Expr[] {
  const seen = new Set<Expr>(), parts: Expr[] = [], stack = [root];
  for (let expr = stack.pop(); expr !== undefined; expr = stack.pop()) {
    if (seen.has(expr)) continue;
    seen.add(expr);
    if (expr.kind === "call" && expr.op === op) stack.push(expr.args[1], expr.args[0]);
    else parts.push(expr);
  }
  return parts;
}

/** What an `or` says about the columns `names` alone, if each of its arms says something. */
export function impliedBy(condition: Condition, names: ReadonlySet<string>): Condition[] {
  const arms = operandsJoinedBy("or", condition.expr);
  if (arms.length === 1 || arms.length > MAX_CONDITIONS) return [];
  const kept = arms.map((arm) =>
    operandsJoinedBy("and", arm).filter((part) => columnsOf([part]).isSubsetOf(names))
  );
  if (kept.some((parts) => parts.length === 0)) return [];
  const joined = (op: "and" | "or", parts: Expr[]): Expr =>
    balanced(parts, (a, b) => test(op, a, b));
  const expr = joined("or", kept.map((parts) => joined("and", parts)));
  return [{ expr, reads: [...columnsOf([expr])], origin: condition.origin }];
}

/** `condition` over the columns that `names` gives for those that it reads. */
export function renamed(condition: Condition, names: ReadonlyMap<string, string>): Condition {
  if (condition.reads.every((name) => names.get(name) === name)) return condition;
  const rename = rewriter((expr) =>
    expr.kind === "column" ? columnExpr(names.get(expr.name)!, expr.type) : expr
  );
  return {
    expr: rename(condition.expr),
    reads: condition.reads.map((name) => names.get(name)!),
    origin: condition.origin,
  };
}

/** `input` under filters that test `conditions`, the first one first. */
export function filtered(input: Plan, conditions: readonly Condition[]): Plan {
  let plan = input;
  for (let i = 0; i < conditions.length;) {
    const { origin, expr } = conditions[i++];
    let predicate = expr;
    while (conditions[i]?.origin === origin) {
      predicate = callExpr("and", "bool", [predicate, conditions[i++].expr]);
    }
    plan = Object.freeze({ kind: "filter", schema: input.schema, input: plan, predicate });
  }
  return plan;
}
