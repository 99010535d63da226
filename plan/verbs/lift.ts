import {
  type AggregateExpr,
  columnExpr,
  type Expr,
  operandsOf,
  type WindowExpr,
  withOperands,
} from "../expr.ts";
import type { Named, Plan } from "../plan.ts";
import { printExpr } from "../print_expr.ts";
import { keepFields, projectNode, windowNode } from "./nodes.ts";
import { indexOf, namer, passThrough } from "./schema.ts";

/**
 * Moves the aggregates and windows within `roots` into window nodes above `input`, one node for each
 * level of nesting. The expressions that come back read those nodes' columns instead.
 */
export function liftWindows(
  input: Plan,
  keys: readonly string[],
  roots: readonly Expr[],
): { plan: Plan; exprs: Expr[] } {
  const levels: Named<AggregateExpr | WindowExpr>[][] = [];
  const done = new Map<Expr, { expr: Expr; level: number }>();
  const index = indexOf(input.schema);
  const fresh = namer((name) => index.has(name));

  function lift(original: Expr): { expr: Expr; level: number } {
    let result = done.get(original);
    if (result !== undefined) return result;
    const operands: Expr[] = [];
    let level = 0;
    for (const operand of operandsOf(original)) {
      const lifted = lift(operand);
      operands.push(lifted.expr);
      level = Math.max(level, lifted.level);
    }
    result = { expr: level === 0 ? original : withOperands(original, operands), level };
    if (result.expr.kind === "aggregate" || result.expr.kind === "window") {
      // Plans and error messages show this name.
      const name = fresh(printExpr(original));
      (levels[level] ??= []).push({ name, expr: result.expr });
      result = { expr: columnExpr(name, original.type), level: level + 1 };
    }
    done.set(original, result);
    return result;
  }

  const exprs = roots.map((root) => lift(root).expr);
  return {
    plan: levels.reduce((plan, level) => withLevel(plan, keys, level, fresh), input),
    exprs,
  };
}

/** An aggregate that is grouped by its operand too needs a node of its own. */
function withLevel(
  input: Plan,
  keys: readonly string[],
  level: readonly Named<AggregateExpr | WindowExpr>[],
  fresh: (stem: string) => string,
): Plan {
  const plain = level.filter(({ expr }) => !("byOperand" in expr));
  let plan = plain.length > 0 ? windowNode(input, keys, plain) : input;
  for (const { name, expr } of level) {
    if (!("byOperand" in expr)) continue;
    const { byOperand: _, args: [operand], ...rest } = expr, key = fresh("value");
    const keyed = projectNode(plan, [...plan.schema.map(passThrough), {
      name: key,
      expr: operand,
    }]);
    const lifted = Object.freeze({ ...rest, args: [columnExpr(key, operand.type)] });
    const counted = windowNode(keyed, [...keys, key], [{ name, expr: lifted }]);
    plan = keepFields(counted, counted.schema.filter((field) => field.name !== key));
  }
  return plan;
}
