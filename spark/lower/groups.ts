import { isFloat } from "../../columns/types.ts";
import type { AggregateNode, DistinctNode } from "../../plan/plan.ts";
import { REDUCERS } from "./aggregates.ts";
import { Scope } from "./expressions.ts";
import { keepFirst } from "./ordering.ts";
import { aggregate } from "./relations.ts";
import { type Order, OrderedRelation, type Slot } from "./rows.ts";
import { alias, attribute, fn, type Term } from "./terms.ts";

/** Gathers the aggregate calls of one grouping of `rows`. */
class Grouping {
  readonly keys: readonly Term[];
  /** The keys, as the grouped rows hold them. */
  readonly slots: readonly Slot[];
  readonly #rows: OrderedRelation;
  readonly #calls: Term[] = [];

  constructor(rows: OrderedRelation, names: readonly string[]) {
    const slots = rows.keys(names);
    this.#rows = rows;
    this.keys = [...new Map(slots.map(({ term }) => [term.name, term])).values()];
    this.slots = slots.map(({ term, type }) => ({ term: attribute(term.name!), type }));
  }

  readonly reduce = (call: Term): Term => {
    const name = this.#rows.context.freshName();
    this.#calls.push(alias(call, name));
    return attribute(name);
  };

  /** A row for each group, with `columns` computed from the keys and from what `reduce` gave. */
  finish(columns: readonly (readonly [string, Slot])[], order: Order | null): OrderedRelation {
    if (this.#calls.length === 0) this.reduce(fn("count", 1));
    const relation = aggregate(this.#rows.relation, this.keys, this.#calls);
    const rows = new OrderedRelation(this.#rows.context, relation, new Map(), order);
    rows.set(columns.map(([name, { term, type }]) => [name, { term: rows.define(term), type }]));
    return rows;
  }
}

export function lowerAggregate(node: AggregateNode, rows: OrderedRelation): OrderedRelation {
  const grouping = new Grouping(rows, node.keys), scope = new Scope(rows);
  const { keys, slots, reduce } = grouping;
  const results = node.columns.map(({ name, expr }) => {
    const args = expr.args.map((arg) => scope.column(arg));
    const term = REDUCERS[expr.op](args, { expr, rows, keys, windowed: false, reduce });
    return [name, { term, type: expr.type }] as const;
  });
  return grouping.finish(
    [...node.keys.map((name, i) => [name, slots[i]] as const), ...results],
    { keys: slots, total: true, waived: !node.ordered },
  );
}

export function lowerDistinct(node: DistinctNode, rows: OrderedRelation): OrderedRelation {
  const onlyKeys = node.keys.length > 0 &&
    node.schema.every(({ name }) => node.keys.includes(name));
  if (!onlyKeys || rows.order !== null && !rows.order.partial) {
    const keys = rows.keys(node.keys).map(({ term }) => term);
    keepFirst(rows, keys, rows.orderFor("distinct on some of the columns"), 1);
    return rows;
  }
  // Rows that are equal throughout need no order to choose between them.
  const grouping = new Grouping(rows, node.keys);
  const columns = node.keys.map((name, i) => {
    const { term, type } = rows.slot(name);
    const kept = isFloat(type) ? grouping.reduce(fn("first", term)) : grouping.slots[i].term;
    return [name, { term: kept, type }] as const;
  });
  return grouping.finish(columns, null);
}
