import type { ConcatNode, UnpivotNode } from "../../plan/plan.ts";
import { project, union } from "./relations.ts";
import { OrderedRelation, type OrderKey, type Slot } from "./rows.ts";
import { alias, ALL_COLUMNS, apply, attribute, fn, termOf } from "./terms.ts";

export function lowerConcat(
  { schema }: ConcatNode,
  inputs: readonly OrderedRelation[],
): OrderedRelation {
  const { context } = inputs[0];
  const fresh = <T extends Omit<Slot, "term">>(slot: T): T & Slot => ({
    ...slot,
    term: attribute(context.freshName()),
  });
  const columns = new Map(schema.map(({ name, type }) => [name, fresh({ type })]));
  const source = fresh({ type: "i32" as const });
  // Inputs share a column for their order keys of one place, type and direction.
  const places: Map<string, OrderKey>[] = [];
  const sharedKey = (key: OrderKey, place: number): OrderKey => {
    const kinds = places[place] ??= new Map(), kind = `${key.type} ${!key.descending}`;
    if (!kinds.has(kind)) kinds.set(kind, fresh(key));
    return kinds.get(kind)!;
  };

  const relation = union(inputs.map((rows, i) =>
    project(rows.relation, [
      alias(termOf(i), source.term.name!),
      ...Array.from(columns, ([name, { term }]) => alias(rows.slot(name).term, term.name!)),
      ...(rows.order?.keys ?? []).map((key, at) => alias(key.term, sharedKey(key, at).term.name!)),
    ])
  ));
  const order = {
    keys: [source, ...places.flatMap((kinds) => [...kinds.values()])],
    total: inputs.every(({ order }) => order?.total),
    partial: inputs.some(({ order }) => order === null || order.partial),
  };
  return new OrderedRelation(
    context,
    relation,
    columns,
    inputs.some((rows) => rows.order) ? order : null,
  );
}

export function lowerUnpivot(node: UnpivotNode, rows: OrderedRelation): OrderedRelation {
  rows.breakTies();
  const values = node.names.map((name) => rows.slot(name));
  const [position, value] = [rows.context.freshName(), rows.context.freshName()];
  const exploded = fn("posexplode", apply("array", values.map(({ term }) => term)));
  rows.wrap((relation) => project(relation, [ALL_COLUMNS, alias(exploded, position, value)]));

  const label = rows.define(fn("get", apply("array", node.names), attribute(position)));
  rows.set([
    [node.namesTo, { term: label, type: "string" }],
    [node.valuesTo, { term: attribute(value), type: values[0].type }],
  ]);
  if (rows.order !== null) {
    const keys: OrderKey[] = [...rows.order.keys, { term: attribute(position), type: "i32" }];
    rows.order = { ...rows.order, keys, numbered: false };
  }
  return rows;
}
