import type { SliceNode, SortKey, SortNode, TopKNode } from "../../plan/plan.ts";
import { MAX_HEAP_ROWS } from "../connect/settings.ts";
import { limit, type Ordering, over, reversed, sort } from "./relations.ts";
import type { OrderedRelation } from "./rows.ts";
import { all, double, fn, MAX_INTEGER, type Term } from "./terms.ts";

/** Puts `by` before the order that the rows have, which is what makes a sort stable. */
function orderBy(rows: OrderedRelation, by: readonly SortKey[]): void {
  const slots = rows.keys(by.map(({ name }) => name));
  const keys = slots.map((slot, i) => ({ ...slot, descending: by[i].descending }));
  const earlier = rows.order?.waived ? null : rows.order;
  rows.order = { keys: [...keys, ...earlier?.keys ?? []], total: earlier?.total ?? false };
}

/** Counts from 1. */
function rowNumber(
  rows: OrderedRelation,
  groups: readonly Term[],
  order: readonly Ordering[],
): Term {
  return rows.define(over(fn("row_number"), groups, order));
}

/** Keeps the first `count` rows by `order` in each of `groups`. */
export function keepFirst(
  rows: OrderedRelation,
  groups: readonly Term[],
  order: readonly Ordering[],
  count: number,
): void {
  if (groups.length === 0 && count <= MAX_HEAP_ROWS) {
    rows.wrap((relation) => limit(sort(relation, order), count));
  } else if (count < MAX_INTEGER) {
    rows.keep(fn("<=", rowNumber(rows, groups, order), count));
  }
}

export function lowerSort(node: SortNode, rows: OrderedRelation): OrderedRelation {
  orderBy(rows, node.by);
  return rows;
}

export function lowerTopK(node: TopKNode, rows: OrderedRelation): OrderedRelation {
  orderBy(rows, node.by);
  const groups = rows.keys(node.keys), order = rows.order!;
  keepFirst(rows, groups.map(({ term }) => term), order.keys, node.count);
  rows.order = { ...order, keys: [...groups, ...order.keys] };
  return rows;
}

export function lowerSlice({ start, end }: SliceNode, rows: OrderedRelation): OrderedRelation {
  if (start === 0 && end === Infinity) return rows;
  const forward = rows.orderFor("head or slice"), backward = reversed(forward);
  // One bound can use a limit, if that leaves the end that the other bound counts from.
  const fromFront = start >= 0 && end >= 0, fromBack = start < 0 && (end < 0 || end === Infinity);
  if (fromFront) keepFirst(rows, [], forward, end);
  if (fromBack) keepFirst(rows, [], backward, -start);

  const isBefore = (bound: number): Term =>
    bound >= 0
      ? fn("<=", rowNumber(rows, [], forward), double(bound))
      : fn(">", rowNumber(rows, [], backward), double(-bound));
  const tests = [
    ...start === 0 || fromBack ? [] : [fn("not", isBefore(start))],
    ...end === Infinity || fromFront ? [] : [isBefore(end)],
  ];
  if (tests.length > 0) rows.keep(all(tests));
  return rows;
}
