import type { TimeUnit } from "../../plan/typing/dates.ts";
import type { Expr } from "../expr.ts";
import type { Numeric, Operand, Plain, Result, Typed } from "./operands.ts";
import type { Binary, InvalidOptions, Unary } from "./scalar_methods.ts";

type Text = string | null;
type Parser = (this: Typed<Text>, format: string, options?: InvalidOptions) => Expr<Date | null>;

/** Text, with positions counted in code points from 0. */
export interface TextMethods {
  /** In lower case. */
  readonly lower: Unary<string, string>;
  /** In upper case. */
  readonly upper: Unary<string, string>;
  /** Without white space at either end. */
  readonly trim: Unary<string, string>;
  /** The number of code points. */
  readonly length: Unary<string, number>;
  /** Whether it starts with the given text. */
  readonly startsWith: Binary<string, string, boolean>;
  /** Whether it ends with the given text. */
  readonly endsWith: Binary<string, string, boolean>;
  /** Whether it contains the given text. For a pattern, use `matches`. */
  readonly contains: Binary<string, string, boolean>;
  /** The text followed by `parts`. Those of other types are written as in CSV. */
  concat<A extends Text, B extends readonly Operand<Plain>[]>(
    this: Typed<A>,
    ...parts: B
  ): Expr<Result<string, A, B[number]>>;
  /** From `start` up to `end`, or to the end of the text. */
  substring<A extends Text, B extends Operand<Numeric>, C extends Operand<Numeric> = number>(
    this: Typed<A>,
    start: B,
    end?: C,
  ): Expr<Result<string, A, B | C>>;
  /** Whether `pattern` matches anywhere. */
  matches<A extends Text>(this: Typed<A>, pattern: RegExp): Expr<Result<boolean, A>>;
  /** The text with every match of `find` replaced. */
  replace<A extends Text, B extends Operand<string> | RegExp, C extends Operand<string>>(
    this: Typed<A>,
    find: B,
    by: C,
  ): Expr<Result<string, A, B | C>>;
  /** A group (1 by default, 0 for the whole) of the first match, or missing. */
  extract(this: Typed<Text>, pattern: RegExp, group?: number): Expr<Text>;
  /** Part number `index` between separators, or missing past the last. */
  splitPart(this: Typed<Text>, separator: Operand<string>, index: Operand<Numeric>): Expr<Text>;
  /** The date that the text gives in a format such as `%d/%m/%Y`. */
  readonly parseDate: Parser;
  /** The timestamp that the text gives in a format such as `%d/%m/%Y %H:%M`. */
  readonly parseTimestamp: Parser;
}

/** Dates and timestamps, in UTC. */
export interface DateMethods {
  /** The year. */
  readonly year: Unary<Date, number>;
  /** The month, from 1. */
  readonly month: Unary<Date, number>;
  /** The day of the month, from 1. */
  readonly day: Unary<Date, number>;
  /** The hour, from 0 to 23. */
  readonly hour: Unary<Date, number>;
  /** The minute of the hour. */
  readonly minute: Unary<Date, number>;
  /** The whole second of the minute. */
  readonly second: Unary<Date, number>;
  /** Monday 1 to Sunday 7. */
  readonly weekday: Unary<Date, number>;
  /** The start of the `unit` in which it falls. Weeks start on Monday. */
  truncate<A extends Date | null>(this: Typed<A>, unit: TimeUnit): Expr<A>;
  /** That many days later. */
  readonly addDays: Binary<Date, Numeric, Date>;
  /** The boundaries of `unit` crossed from `earlier` to this; for weeks, whole runs of 7 days. */
  diff<A extends Date | null, B extends Operand<Date> | string>(
    this: Typed<A>,
    earlier: B,
    unit: TimeUnit,
  ): Expr<Result<number, A, B>>;
}
