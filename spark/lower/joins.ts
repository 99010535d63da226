import { relationshipError } from "../../plan/errors.ts";
import type { JoinNode } from "../../plan/plan.ts";
import { aggregate, countRows, filter, join, project } from "./relations.ts";
import type { Order, OrderedRelation, OrderKey } from "./rows.ts";
import { alias, all, ALL_COLUMNS, attribute, fn, present, type Term, termOf } from "./terms.ts";

/** A query of its own, because Spark drops one side of a join when the other is empty. */
function requireUnique(rows: OrderedRelation, keys: readonly Term[], error: Error): void {
  const name = rows.context.freshName();
  const complete = filter(rows.relation, all(keys.map(present)));
  const counts = aggregate(complete, keys, [alias(fn("count", 1), name)]);
  const repeated = filter(counts, fn(">", attribute(name), 1));
  rows.context.checks.push({ violations: countRows(repeated), error });
}

/** The left order, then the right one, with unmatched right rows last. */
function joinedOrder(
  { how, relationship }: JoinNode,
  left: OrderedRelation,
  right: OrderedRelation,
): Order | null {
  const keepsRight = how === "right" || how === "full";
  const singleMatch = how === "semi" || how === "anti" || relationship !== undefined && !keepsRight;
  if (left.order === null || singleMatch) return left.order;
  left.breakTies();
  const matched: OrderKey[] = keepsRight ? [{ term: left.define(termOf(true)), type: "bool" }] : [];
  return {
    keys: [...matched, ...left.order.keys, ...right.order?.keys ?? []],
    total: right.order?.total ?? false,
    partial: left.order.partial || right.order === null || right.order.partial,
  };
}

/** A key that is defined under no more projections than this is left for Spark to trace. */
const MOST_TRACED_LEVELS = 3;

/**
 * To prune partitions, Spark traces a join key back to its file, and writes out each shared term on the
 * way once for each use. That takes exponential time, but it stops at a generator.
 */
function untraced(rows: OrderedRelation, key: Term): Term {
  if (key.level <= MOST_TRACED_LEVELS) return key;
  const name = rows.context.freshName(), copy = alias(fn("explode", fn("array", key)), name);
  rows.wrap((relation) => project(relation, [ALL_COLUMNS, copy]));
  return attribute(name);
}

export function lowerJoin(
  node: JoinNode,
  left: OrderedRelation,
  right: OrderedRelation,
): OrderedRelation {
  const leftKeys = left.keys(node.leftKeys).map(({ term }) => untraced(left, term));
  const rightKeys = right.keys(node.rightKeys).map(({ term }) => untraced(right, term));
  if (node.relationship) requireUnique(right, rightKeys, relationshipError(node, "right"));
  if (node.relationship === "one-to-one") {
    requireUnique(left, leftKeys, relationshipError(node, "left"));
  }
  left.order = joinedOrder(node, left, right);
  const equal = all(leftKeys.map((key, i) => fn("==", key, rightKeys[i])));
  left.wrap((relation) => join(relation, right.relation, node.how, equal), right);
  if (node.how !== "semi" && node.how !== "anti") left.set(right.columns);
  return left;
}
