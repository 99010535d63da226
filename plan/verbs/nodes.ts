import { quote } from "../../columns/show_value.ts";
import { formatType, sameType } from "../../columns/types.ts";
import {
  type AggregateExpr,
  columnExpr,
  type Expr,
  operandsOf,
  type WindowExpr,
  withOperands,
} from "../expr.ts";
import { MAX_EXPRESSION_DEPTH } from "../limits.ts";
import type { Field, Named, Plan, Schema, Source } from "../plan.ts";
import { printExpr } from "../print_expr.ts";
import { isBlank } from "../typing/literals.ts";
import { fieldOf, indexOf, namer, passThrough } from "./schema.ts";

// Constructors that work out a node's schema, and what readies a verb's expressions for them.

function fieldsFor(input: Plan, columns: readonly Named<Expr>[]): Field[] {
  const index = indexOf(input.schema);
  return columns.map(({ name, expr }) => {
    const blank = expr.kind === "column" ? index.get(expr.name)?.blank : isBlank(expr);
    return blank ? { name, type: expr.type, blank } : { name, type: expr.type };
  });
}

export function scanNode(source: Source, schema: Schema): Plan {
  return Object.freeze({ kind: "scan", schema, source });
}

export function filterNode(input: Plan, predicate: Expr): Plan {
  return Object.freeze({ kind: "filter", schema: input.schema, input, predicate });
}

/** A projection, or `input` itself if the projection would change nothing. */
export function projectNode(input: Plan, columns: readonly Named<Expr>[]): Plan {
  const unchanged = columns.length === input.schema.length &&
    columns.every(({ name, expr }, i) =>
      expr.kind === "column" && expr.name === name && name === input.schema[i].name
    );
  if (unchanged) return input;
  return Object.freeze({ kind: "project", schema: fieldsFor(input, columns), input, columns });
}

/** Only `fields` of `input`, in that order. */
export function keepFields(input: Plan, fields: Schema): Plan {
  return projectNode(input, fields.map(passThrough));
}

export function aggregateNode(
  input: Plan,
  keys: readonly string[],
  columns: readonly Named<AggregateExpr>[],
  ordered: boolean,
): Plan {
  const index = indexOf(input.schema);
  const schema = [...keys.map((key) => index.get(key)!), ...fieldsFor(input, columns)];
  return Object.freeze({ kind: "aggregate", schema, input, keys, columns, ordered });
}

export function windowNode(
  input: Plan,
  keys: readonly string[],
  columns: readonly Named<AggregateExpr | WindowExpr>[],
): Plan {
  const schema = [...input.schema, ...fieldsFor(input, columns)];
  return Object.freeze({ kind: "window", schema, input, keys, columns });
}

/** Refuses expressions that are too deep, or that were built from another frame's columns. */
export function checkExprs(action: string, schema: Schema, roots: readonly Expr[]): void {
  const heights = new Map<Expr, number>();

  function heightOf(expr: Expr, above: number): number {
    let height = heights.get(expr);
    if (above + (height ?? 0) > MAX_EXPRESSION_DEPTH) {
      throw new RangeError(
        `Cannot ${action}: an expression is more than ${MAX_EXPRESSION_DEPTH} operations deep. ` +
          `Combine its terms in pairs, or collect part of it first`,
      );
    }
    if (height !== undefined) return height;
    if (expr.kind === "column") {
      const { name, type } = fieldOf(schema, expr.name, action);
      if (!sameType(type, expr.type)) {
        throw new TypeError(
          `Cannot ${action}: ${quote(name)} is ${formatType(type)} here, but the ` +
            `expression was built on a frame where it is ${formatType(expr.type)}`,
        );
      }
    }
    height = 0;
    for (const operand of operandsOf(expr)) {
      height = Math.max(height, 1 + heightOf(operand, above + 1));
    }
    heights.set(expr, height);
    return height;
  }

  for (const root of roots) heightOf(root, 0);
}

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
