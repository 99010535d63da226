import type { Expr } from "../expr.ts";
import type { Numeric, Plain, Sum, Typed, Wide } from "./operands.ts";
import type { Missing } from "./values.ts";

/** The options of every aggregate. */
export interface AggregateOptions {
  /** With `false`, a missing value makes the result missing, as in R. */
  readonly skipMissing?: boolean;
}

/** What can be added up. Booleans count as 0 and 1. */
export type Summable = Numeric | boolean | null;

type Counter<In> = <Skip extends boolean = true>(
  this: Typed<In>,
  options?: { readonly skipMissing?: Skip },
) => Expr<Skip extends false ? number | null : number>;
type Measure = (this: Typed<Summable>, options?: AggregateOptions) => Expr<number | null>;
type Picker<In> = <A extends In>(this: Typed<A>, options?: AggregateOptions) => Expr<A | null>;
type Reducer<In> = <A extends In | null>(
  this: Typed<A>,
  options?: AggregateOptions,
) => Expr<Wide<A> | null>;

/** Aggregates. They skip missing values; over none, counts are 0 and the rest are missing. */
export interface AggregateMethods {
  /** The number of present values. */
  readonly count: Counter<unknown>;
  /** The number of different present values. */
  readonly countDistinct: Counter<Plain>;
  /** The exact sum, rounded once if it is of floats. */
  sum<A extends Summable>(this: Typed<A>, options?: AggregateOptions): Expr<Sum<A> | null>;
  /** The exact sum divided by the count. */
  readonly mean: Measure;
  /** The least value. */
  readonly min: Picker<Plain>;
  /** The greatest value. NaN is above every number. */
  readonly max: Picker<Plain>;
  /** The sample variance, by n - 1. */
  readonly variance: Measure;
  /** The sample standard deviation. */
  readonly sd: Measure;
  /** The middle value, or the mean of the two. */
  readonly median: Measure;
  /** The value `fraction` of the way through, interpolated as R's type 7. */
  quantile(
    this: Typed<Summable>,
    fraction: number,
    options?: AggregateOptions,
  ): Expr<number | null>;
  /** The first present value in row order. */
  readonly first: Picker<unknown>;
  /** The last present value in row order. */
  readonly last: Picker<unknown>;
  /** Whether any value is true. */
  readonly any: Reducer<boolean>;
  /** Whether every value is true. */
  readonly all: Reducer<boolean>;
  /** The bits set in any value. */
  readonly bitOrAll: Reducer<Numeric>;
  /** The bits set in every value. */
  readonly bitAndAll: Reducer<Numeric>;
}

type Shift = <A>(this: Typed<A>, rows?: number) => Expr<A | null>;
type Same<In> = <A extends In>(this: Typed<A>) => Expr<A>;
type Rank = <A extends Plain>(
  this: Typed<A>,
  options?: { readonly descending?: boolean },
) => Expr<number | Missing<A>>;

/** A window of each row and those just before it, waiting for its aggregate. */
export interface Rolling<T> {
  /** The exact sum. */
  readonly sum: [T] extends [Summable] ? () => Expr<Sum<T> | Missing<T>> : never;
  /** The mean. */
  readonly mean: [T] extends [Summable] ? () => Expr<number | Missing<T>> : never;
  /** The least value. */
  min(): Expr<T>;
  /** The greatest value. */
  max(): Expr<T>;
}

/** Windows, in row order, and within each group after `groupBy`. */
export interface WindowMethods {
  /** The value `rows` earlier (1 by default). */
  readonly lag: Shift;
  /** The value `rows` later (1 by default). */
  readonly lead: Shift;
  /** The exact sum so far. */
  cumSum<A extends Summable>(this: Typed<A>): Expr<Sum<A> | Missing<A>>;
  /** The least value so far. */
  readonly cumMin: Same<Plain>;
  /** The greatest value so far. */
  readonly cumMax: Same<Plain>;
  /** The value, or the last present one before it. */
  readonly fillForward: Same<unknown>;
  /** The value, or the next present one after it. */
  readonly fillBackward: Same<unknown>;
  /** The rank from 1. Ties take the lowest, and leave a gap. */
  readonly rank: Rank;
  /** The rank from 1, with no gap after ties. */
  readonly denseRank: Rank;
  /** This row and up to `size - 1` before it. Follow it with `sum`, `mean`, `min` or `max`. */
  rolling<A extends Plain>(this: Typed<A>, size: number): Rolling<A>;
}
