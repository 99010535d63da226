import type { Scalar } from "../../columns/column_data.ts";
import type { DataType } from "../../columns/types.ts";
import { type CallOptions, type Expr, nodesOf, operandsOf, rewriter } from "../expr.ts";
import { expressionsOf, type Plan } from "../plan.ts";
import { graphOf, mapExpressions, rewritePlan } from "./walk.ts";

/**
 * Makes equal expressions within a node one object, which an engine then computes once.
 *
 * ```text
 * project p = a.div(b).sqrt(), q = a.div(b).neg()   =>   the same, with one a.div(b)
 * ```
 *
 * Expressions are equal only if nothing can tell them apart: 0 is not -0, an `i32` 1 is not an
 * `f64` 1, a pattern includes its flags, and user functions are equal only to themselves.
 */
export function shareExpressions(plan: Plan): Plan {
  if (!graphOf(plan).nodes.some(mayRepeat)) return plan;
  return rewritePlan(plan, (node) => mayRepeat(node) ? mapExpressions(node, sharer()) : node);
}

/** A quick test that spares small nodes the keys: equal expressions have equal labels. */
function mayRepeat(node: Plan): boolean {
  const exprs = nodesOf(expressionsOf(node)), labels = new Set<unknown>();
  for (const expr of exprs) labels.add(labelOf(expr));
  return labels.size < exprs.size;
}

function labelOf(expr: Expr): unknown {
  if (expr.kind === "column") return expr.name;
  if (expr.kind === "literal") return expr.value;
  return "op" in expr ? expr.op : expr.kind;
}

/** A function that gives one object for all equal expressions. */
export function sharer(): (expr: Expr) => Expr {
  const known = new Map<string, Expr>();
  const ids = new Map<unknown, number>();
  const idOf = (thing: unknown): number => {
    if (!ids.has(thing)) ids.set(thing, ids.size);
    return ids.get(thing)!;
  };
  return rewriter((expr) => {
    let key = `${expr.kind} ${
      typeof expr.type === "string" ? expr.type : idOf(typeText(expr.type))
    }`;
    for (const operand of operandsOf(expr)) key += ` ${idOf(operand)}`;
    key += `:${settingsOf(expr, idOf)}`;
    const first = known.get(key);
    if (first === undefined) known.set(key, expr);
    return first ?? expr;
  });
}

/** Everything about `expr` but its kind, type and operands. */
export function settingsOf(expr: Expr, idOf: (thing: unknown) => number): string {
  switch (expr.kind) {
    case "column":
      return expr.name;
    case "literal":
      return valueText(expr.value);
    case "call":
      return `${expr.op} ${optionsText(expr.options)} ${
        expr.options.each && idOf(expr.options.each)
      }`;
    case "case":
      return "";
    case "match":
      return expr.arms.map((arm) => arm.members).join(";");
    case "user":
      return String(idOf(expr.fn));
    case "aggregate":
      return `${expr.op} ${expr.fraction} ${expr.keepMissing === true}`;
    case "window":
      return `${expr.op} ${expr.size} ${expr.ahead} ${expr.decay} ${expr.descending === true}`;
  }
}

function optionsText({ index, invalid, spelling, values, pattern, format }: CallOptions): string {
  const plain = `${index} ${invalid} ${spelling}`;
  if (values === undefined && pattern === undefined && format === undefined) return plain;
  return plain + JSON.stringify([values?.map(valueText), pattern?.toString(), format]);
}

function valueText(value: Scalar | null): string {
  return Object.is(value, -0) ? "-0" : typeof value === "string" ? `"${value}` : String(value);
}

const typeTexts = new WeakMap<object, string>();

function typeText(type: Exclude<DataType, string>): string {
  if (!typeTexts.has(type)) typeTexts.set(type, JSON.stringify(type));
  return typeTexts.get(type)!;
}
