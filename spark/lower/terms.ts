import { showValue } from "../../columns/show_value.ts";
import type { Message, SparkType } from "../connect/protocol.ts";

/** A Spark expression, with what lowering needs to know about it. */
export interface Term {
  readonly message: Message;
  /** Its nodes, once Spark's optimiser has put each column's definition in its place. */
  readonly size: number;
  /** How many projections must lie below it to define the columns that it reads. */
  readonly level: number;
  /** Whether it may fail, and so must be evaluated only for the rows that reach it. */
  readonly throws: boolean;
  /** Set when it is a plain column. */
  readonly name?: string;
}

/** A string is text, a number an `integer` and a bigint a `long`. */
export type Operand = Term | string | number | bigint | boolean;

export const INTEGER: SparkType = { integer: {} };
export const LONG: SparkType = { long: {} };
export const FLOAT: SparkType = { float: {} };
export const DOUBLE: SparkType = { double: {} };
export const STRING: SparkType = { string: {} };
/** Holds every integer of 64 bits, signed or not, and any sum of them. */
export const DECIMAL: SparkType = { decimal: { precision: 38, scale: 0 } };

export const MAX_INTEGER = 2 ** 31 - 1;

/** A term that is `message` over `operands`. */
export function combine(message: Message, operands: readonly Term[]): Term {
  let size = 1, level = 0, throws = false;
  for (const operand of operands) {
    size += operand.size;
    level = Math.max(level, operand.level);
    throws ||= operand.throws;
  }
  return { message, size, level, throws };
}

/** A `Literal` message as a term. */
export function literal(value: Message): Term {
  return combine({ literal: value }, []);
}

/** Spark holds text as UTF-8, which would change half a surrogate pair. */
export function checkText(text: string): string {
  if (text.isWellFormed()) return text;
  throw new RangeError(
    `Cannot send ${showValue(text)} to Spark: it holds half of a surrogate pair`,
  );
}

export function termOf(operand: Operand): Term {
  switch (typeof operand) {
    case "string":
      return literal({ string: checkText(operand) });
    case "number":
      return literal({ integer: operand });
    case "bigint":
      return literal({ long: String(operand) });
    case "boolean":
      return literal({ boolean: operand });
    default:
      return operand;
  }
}

export const double = (value: number): Term => literal({ double: value });
export const decimal = (value: bigint): Term => literal({ decimal: { value: String(value) } });

/** The missing value, which takes the type of whatever it stands beside. */
export const NULL: Term = literal({ null: { null: {} } });
export const ALL_COLUMNS: Term = combine({ star: {} }, []);

/** Quotes a name, so that Spark takes its dots and backticks as they are. */
export function quoteName(name: string): string {
  return `\`${name.replaceAll("`", "``")}\``;
}

export function attribute(name: string): Term {
  return { ...combine({ attribute: { identifier: quoteName(name) } }, []), name };
}

export function alias(term: Term, ...names: string[]): Term {
  return combine({ alias: { expr: term.message, names } }, [term]);
}

/** A call of a built-in function with a list of operands of any length. */
export function apply(name: string, operands: readonly Operand[], distinct = false): Term {
  const terms = operands.map(termOf);
  return combine({ call: { name, args: terms.map((term) => term.message), distinct } }, terms);
}

export function fn(name: string, ...operands: Operand[]): Term {
  return apply(name, operands);
}

const CAST_LEGACY = 1;

/** Never throws: integers wrap, floats saturate and bad text gives null. */
export function cast(operand: Operand, type: SparkType): Term {
  const term = termOf(operand);
  return combine({ cast: { expr: term.message, type, mode: CAST_LEGACY } }, [term]);
}

/** A struct's field by name, or an array's element by position. */
export function partOf(term: Term, part: string | number): Term {
  return combine({ extract: { child: term.message, part: termOf(part).message } }, [term]);
}

/** `otherwise` where `test` is false or missing. Only the side that is taken is evaluated. */
export function choose(test: Term, then: Operand, otherwise: Operand = NULL): Term {
  return fn("if", test, then, otherwise);
}

/** Joins terms with `and` or `or`, as a balanced tree. */
function connect(name: string, terms: readonly Term[], empty: boolean): Term {
  if (terms.length <= 1) return terms[0] ?? termOf(empty);
  const half = terms.length >> 1;
  return fn(
    name,
    connect(name, terms.slice(0, half), empty),
    connect(name, terms.slice(half), empty),
  );
}

export const all = (terms: readonly Term[]): Term => connect("and", terms, true);
export const any = (terms: readonly Term[]): Term => connect("or", terms, false);
export const differs = (a: Operand, b: Operand): Term => fn("not", fn("==", a, b));
export const present = (term: Term): Term => fn("isnotnull", term);

/** `value`, or missing where any of `operands` is. */
export function strict(operands: readonly Term[], value: Operand): Term {
  return choose(all(operands.map(present)), value);
}

export function between(term: Term, least: Operand, greatest: Operand): Term {
  return fn("and", fn(">=", term, least), fn("<=", term, greatest));
}

/**
 * Always true, but Spark takes it to be non-deterministic, so its optimiser neither moves nor
 * copies an expression that holds it.
 */
export const PINNED: Term = fn(">=", fn("spark_partition_id"), 0);
