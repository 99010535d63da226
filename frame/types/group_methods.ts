import type { Expr } from "../expr.ts";
import type { Numeric, Operand, Plain, Sum, Typed, Wide } from "./operands.ts";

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
  /**
   * The mean with each value counted by its weight, over the rows that have both.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ mark: [60, 90], credits: [1, 2] });
   * console.log(await data.aggregate((c) => ({ mean: c.mark.weightedMean(c.credits) })).collect());
   * ```
   */
  weightedMean(
    this: Typed<Summable>,
    weight: Operand<Summable>,
    options?: AggregateOptions,
  ): Expr<number | null>;
  /**
   * The commonest value, and of several the least.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ x: [4, 1, null, 4, 9] });
   * console.log(await data.aggregate((c) => ({ usual: c.x.mode() })).collect());
   * ```
   */
  readonly mode: Picker<Plain>;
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
