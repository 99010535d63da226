import type { JoinKind } from "../../plan/plan.ts";
import type { Message } from "../connect/protocol.ts";
import { combine, fn, quoteName, type Term, termOf } from "./terms.ts";

// Builders of Spark's relations and windows. The numbers are those of its enums.

/** A term to order by. Missing values come last unless `missingFirst`. */
export interface Ordering {
  readonly term: Term;
  readonly descending?: boolean;
  readonly missingFirst?: boolean;
}

const JOIN_TYPES: Record<JoinKind, number> = {
  inner: 1,
  full: 2,
  left: 3,
  right: 4,
  anti: 5,
  semi: 6,
};

const messagesOf = (terms: readonly Term[]): Message[] => terms.map((term) => term.message);

function sortOrder({ term, descending, missingFirst }: Ordering): Message {
  return { child: term.message, direction: descending ? 2 : 1, nulls: missingFirst ? 1 : 2 };
}

export function reversed(order: readonly Ordering[]): Ordering[] {
  return order.map(({ term, descending, missingFirst }) => ({
    term,
    descending: !descending,
    missingFirst: !missingFirst,
  }));
}

export function readFiles(
  format: string,
  paths: readonly string[],
  options: Readonly<Record<string, string>>,
): Message {
  return { read: { files: { format, paths, options } } };
}

/** `name` is the table's name after those of its catalog and database, if they are given. */
export function readTable(name: readonly string[]): Message {
  return { read: { table: { identifier: name.map(quoteName).join(".") } } };
}

export function project(input: Message, terms: readonly Term[]): Message {
  return { project: { input, expressions: messagesOf(terms) } };
}

export function filter(input: Message, condition: Term): Message {
  return { filter: { input, condition: condition.message } };
}

export function sort(input: Message, order: readonly Ordering[]): Message {
  if (order.length === 0) return input;
  return { sort: { input, order: order.map(sortOrder), global: true } };
}

export function limit(input: Message, count: number): Message {
  return { limit: { input, limit: count } };
}

/** One row, which holds the number of rows. */
export function countRows(input: Message): Message {
  return aggregate(input, [], [fn("count", 1)]);
}

/** The columns `keys`, then `aggregates`, which may not both be empty. */
export function aggregate(
  input: Message,
  keys: readonly Term[],
  aggregates: readonly Term[],
): Message {
  return {
    aggregate: { input, type: 1, keys: messagesOf(keys), aggregates: messagesOf(aggregates) },
  };
}

export function join(left: Message, right: Message, how: JoinKind, on: Term): Message {
  return { join: { left, right, type: JOIN_TYPES[how], condition: on.message } };
}

/** Matches columns by name and fills the rest with nulls. The tree is balanced, to stay shallow. */
export function union(inputs: readonly Message[]): Message {
  if (inputs.length === 1) return inputs[0];
  const half = inputs.length >> 1;
  const left = union(inputs.slice(0, half)), right = union(inputs.slice(half));
  return {
    setOperation: { left, right, type: 2, all: true, byName: true, allowMissingColumns: true },
  };
}

/** Renames every column, by position. */
export function rename(input: Message, names: readonly string[]): Message {
  return { toDF: { input, names } };
}

/** A window function. With `preceding`, it sees this row and that many before it. */
export function over(
  call: Term,
  partition: readonly Term[],
  order: readonly Ordering[] = [],
  preceding?: number,
  following: number = 0,
): Term {
  const frame = preceding === undefined ? undefined : {
    type: 1,
    lower: preceding === Infinity ? { unbounded: true } : { value: termOf(-preceding).message },
    upper: following > 0 ? { value: termOf(following).message } : { currentRow: true },
  };
  const window = {
    function: call.message,
    partition: messagesOf(partition),
    order: order.map(sortOrder),
    frame,
  };
  // Nothing is inlined into a window, so its operands do not add to its size.
  return { ...combine({ window }, [call, ...partition, ...order.map((by) => by.term)]), size: 1 };
}
