import type { DataType } from "../../columns/types.ts";
import type { Message } from "../connect/protocol.ts";
import { type Context, unorderedError } from "./context.ts";
import { filter, type Ordering, project, sort } from "./relations.ts";
import { canonical } from "./storage.ts";
import { alias, ALL_COLUMNS, attribute, fn, type Term, termOf } from "./terms.ts";

/** A column of a Spark relation, and the Lacuna type that it stores. */
export interface Slot {
  readonly term: Term;
  readonly type: DataType;
}

export interface OrderKey extends Slot, Ordering {}

/** Spark keeps no row order, so it travels as columns to sort by, and is applied once, at the end. */
export interface Order {
  readonly keys: readonly OrderKey[];
  /** Whether no two rows tie. */
  readonly total: boolean;
  /** Whether the result may come in any order. */
  readonly waived?: boolean;
  /** Whether rows from an unordered source lie among these, so that no step may rely on it. */
  readonly partial?: boolean;
  /** Whether the one key is an ascending number that is never missing. */
  readonly numbered?: boolean;
}

/** The order of rows that `position` numbers. */
export function numberedBy(position: Term, type: "i32" | "i64"): Order {
  return { keys: [{ term: position, type }], total: true, numbered: true };
}

/**
 * A Spark relation under construction. Columns are only ever added to it, under fresh names; Spark
 * prunes those that nothing reads.
 */
export class OrderedRelation {
  readonly context: Context;
  /** The plan's columns. */
  columns: ReadonlyMap<string, Slot>;
  /** `null` where rows have no order. */
  order: Order | null;
  #relation: Message;
  /** The level of the columns of `#relation`. */
  #level = 0;
  /** Definitions of further columns, a projection for each level. */
  #pending: Term[][] = [];

  constructor(
    context: Context,
    relation: Message,
    columns: ReadonlyMap<string, Slot>,
    order: Order | null,
  ) {
    this.context = context;
    this.#relation = relation;
    this.columns = columns;
    this.order = order;
  }

  /** The relation with every column defined so far. */
  get relation(): Message {
    for (const terms of this.#pending) {
      this.#relation = project(this.#relation, [ALL_COLUMNS, ...terms]);
    }
    this.#level += this.#pending.length;
    this.#pending = [];
    return this.#relation;
  }

  /** Replaces the relation by one that has its columns, and those of `other`. */
  wrap(step: (relation: Message) => Message, other?: OrderedRelation): void {
    this.#relation = step(this.relation);
    if (other) this.#level = Math.max(this.#level, other.#level);
  }

  keep(condition: Term): void {
    this.wrap((relation) => filter(relation, condition));
  }

  /** A column that holds `term`. */
  define(term: Term): Term {
    if (term.name !== undefined) return term;
    const name = this.context.freshName();
    const level = Math.max(term.level, this.#level);
    (this.#pending[level - this.#level] ??= []).push(alias(term, name));
    return { ...attribute(name), level: level + 1, size: term.throws ? 1 : term.size };
  }

  slot(name: string): Slot {
    return this.columns.get(name)!;
  }

  /** Columns to group, join or sort by, equal wherever Lacuna takes `names` to be equal. */
  keys(names: readonly string[]): Slot[] {
    return names.map((name) => {
      const { term, type } = this.slot(name);
      return { term: this.define(canonical(term, type)), type };
    });
  }

  /** Adds or replaces columns of the plan. */
  set(columns: Iterable<readonly [name: string, slot: Slot]>): void {
    this.columns = new Map([...this.columns, ...columns]);
  }

  /** Breaks ties once, so that every later step sees the same order. */
  breakTies(): void {
    if (this.order === null || this.order.total) return;
    const id: OrderKey = { term: this.define(fn("monotonically_increasing_id")), type: "i64" };
    this.order = { ...this.order, keys: [...this.order.keys, id], total: true };
  }

  /** The row order, with no ties, which `step` depends on. */
  orderFor(step: string): readonly Ordering[] {
    if (this.order === null || this.order.partial) throw unorderedError(step);
    this.order = { ...this.order, waived: false };
    this.breakTies();
    // Spark wants something to order by, even for a single row.
    return this.order.keys.length > 0 ? this.order.keys : [{ term: this.define(termOf(0)) }];
  }

  /** A column of numbers that rise in row order. */
  positionFor(step: string): Term {
    const keys = this.orderFor(step);
    if (!this.order!.numbered) {
      // A sort spreads over the cluster, as a window over all rows does not.
      this.wrap((relation) => sort(relation, keys));
      this.order = numberedBy(this.define(fn("monotonically_increasing_id")), "i64");
    }
    return this.order!.keys[0].term;
  }
}
