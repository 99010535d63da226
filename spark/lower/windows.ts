import type { AggregateExpr, WindowExpr } from "../../plan/expr.ts";
import type { AggregateOp, WindowOp } from "../../plan/operators.ts";
import type { WindowNode } from "../../plan/plan.ts";
import { printExpr } from "../../plan/print_expr.ts";
import { REDUCERS } from "./aggregates.ts";
import { Scope } from "./expressions.ts";
import { type Ordering, over, reversed } from "./relations.ts";
import type { OrderedRelation } from "./rows.ts";
import { canonical } from "./storage.ts";
import { cast, fn, LONG, strict, type Term } from "./terms.ts";

interface Site<E> {
  readonly expr: E;
  readonly rows: OrderedRelation;
  readonly keys: readonly Term[];
}

/** Lowers one window function. Its operands are plain columns. */
type WindowRule = (args: readonly Term[], site: Site<WindowExpr>) => Term;

/** Row order, after the window's own `by` if it has one. */
function rowOrder({ expr, rows }: Site<WindowExpr>, by?: Term): readonly Ordering[] {
  const order = rows.orderFor(printExpr(expr));
  return by ? [{ term: rows.define(canonical(by, expr.args[1].type)) }, ...order] : order;
}

function fill(direction: (order: readonly Ordering[]) => readonly Ordering[]): WindowRule {
  return ([x, by], site) =>
    over(fn("last", x, true), site.keys, direction(rowOrder(site, by)), Infinity);
}

function ranking(name: string): WindowRule {
  return ([x], { expr, rows, keys }) => {
    const by = { term: rows.define(canonical(x, expr.args[0].type)), descending: expr.descending };
    return strict([x], cast(rows.define(over(fn(name), keys, [by])), LONG));
  };
}

/** A window needs all its rows, so it cannot be left to run on the result. */
function refusal(name: string): TypeError {
  return new TypeError(`Cannot run ${name} on Spark. Call collect() or toGpu() before it`);
}

function rolling(op: AggregateOp): WindowRule {
  return ([x, by, after], site) => {
    if (after) throw refusal("rolling({ by, span })");
    const { size = Infinity, ahead = 0 } = site.expr;
    const order = rowOrder(site, by), preceding = size - 1 - ahead;
    const reduce = (call: Term): Term =>
      site.rows.define(over(call, site.keys, order, preceding, ahead));
    return REDUCERS[op]([x], { ...site, windowed: true, reduce });
  };
}

function cumulative(op: AggregateOp): WindowRule {
  return (args, site) => strict([args[0]], rolling(op)(args, site));
}

const RULES: Record<WindowOp, WindowRule> = {
  rowNumber: (_, site) =>
    fn("-", site.rows.define(over(fn("row_number"), site.keys, rowOrder(site))), 1n),
  lag: ([x], site) => {
    const size = site.expr.size!, order = rowOrder(site);
    // Spark's `lead` steps through its whole offset in each group, however short the group is.
    return over(fn("lag", x, Math.abs(size)), site.keys, size > 0 ? order : reversed(order));
  },
  fillForward: fill((order) => order),
  fillBackward: fill(reversed),
  rank: ranking("rank"),
  denseRank: ranking("dense_rank"),
  cumSum: cumulative("sum"),
  cumMin: cumulative("min"),
  cumMax: cumulative("max"),
  rollingSum: rolling("sum"),
  rollingMean: rolling("mean"),
  rollingMin: rolling("min"),
  rollingMax: rolling("max"),
  rollingSd: rolling("sd"),
  decayedSum: () => {
    throw refusal("ewm");
  },
};

function overGroup(args: readonly Term[], site: Site<AggregateExpr>): Term {
  const reduce = (call: Term): Term => site.rows.define(over(call, site.keys));
  return REDUCERS[site.expr.op](args, { ...site, windowed: true, reduce });
}

export function lowerWindow(node: WindowNode, rows: OrderedRelation): OrderedRelation {
  const scope = new Scope(rows), keys = rows.keys(node.keys).map(({ term }) => term);
  rows.set(node.columns.map(({ name, expr }) => {
    const args = expr.args.map((arg) => scope.column(arg));
    const term = expr.kind === "window"
      ? RULES[expr.op](args, { expr, rows, keys })
      : overGroup(args, { expr, rows, keys });
    return [name, { term: rows.define(term), type: expr.type }];
  }));
  return rows;
}
