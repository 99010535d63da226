import type { TimeUnit } from "../../plan/typing/clock.ts";
import type { Expr } from "../expr.ts";
import type { Summable } from "./group_methods.ts";
import type { Numeric, Plain, Sum, Typed } from "./operands.ts";
import type { Missing } from "./values.ts";

type Shift = <A>(this: Typed<A>, rows?: number) => Expr<A | null>;
type Same<In> = <A extends In>(this: Typed<A>) => Expr<A>;
type Rank<More = unknown> = <A extends Plain>(
  this: Typed<A>,
  options?: { readonly descending?: boolean } & More,
) => Expr<number | Missing<A>>;

/** Where rows lie in time or along a line: an expression, or a column's name. */
type Position = Typed<Date | Numeric | string | null> | string;

/** The options of a rolling window of rows. */
export interface RollingOptions {
  /** The result is missing where the window has fewer present values than this. */
  readonly min?: number;
  /** Puts each row in the middle of its window, or just after the middle of an even one. */
  readonly centre?: boolean;
}

/** A rolling window that holds the rows in `(t - span, t]`, where `t` is each row's `by`. */
export interface Span extends Pick<RollingOptions, "min"> {
  /** It need not be sorted. A row that lacks it is in no window, and has no result. */
  readonly by: Position;
  /** A count and a unit, or a plain number if `by` is one. */
  readonly span: readonly [count: number, unit: TimeUnit] | number;
}

/** A window around each row, waiting for its aggregate. `Gap` is `null` if it may hold too little. */
export interface Rolling<T, Gap = never> {
  /** The exact sum. */
  readonly sum: [T] extends [Summable] ? () => Expr<Sum<T> | Missing<T> | Gap> : never;
  /** The mean. */
  readonly mean: [T] extends [Summable] ? () => Expr<number | Missing<T> | Gap> : never;
  /** The least value. */
  min(): Expr<T | Gap>;
  /** The greatest value. */
  max(): Expr<T | Gap>;
  /** The sample standard deviation. */
  readonly sd: [T] extends [Summable] ? () => Expr<number | null> : never;
  /** The number of present values. */
  count(): Expr<number | Gap>;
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
  /**
   * The rank from 1. Ties take the lowest of their ranks, or with `ties: "average"` the mean.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ x: [4, 1, null, 4, 9] });
   * console.log(await data.derive((c) => ({ rank: c.x.rank({ ties: "average" }) })).collect());
   * ```
   */
  readonly rank: Rank<{ readonly ties?: "min" | "average" }>;
  /** The rank from 1, with no gap after ties. */
  readonly denseRank: Rank;
  /**
   * Which of `buckets` equal parts of the sorted values holds it, from 1. Ties go by row order.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ x: [4, 1, null, 4, 9] });
   * console.log(await data.derive((c) => ({ half: c.x.ntile(2) })).collect());
   * ```
   */
  ntile<A extends Plain>(this: Typed<A>, buckets: number): Expr<number | Missing<A>>;
  /** This row and up to `size - 1` before it. Follow it with an aggregate, such as `mean`. */
  rolling<A extends Plain>(this: Typed<A>, size: number): Rolling<A>;
  /**
   * A window of `size` rows, which may be centred or need a least number of values.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ x: [4, 1, null, 4, 9] });
   * console.log(await data.derive((c) => ({ smooth: c.x.rolling(3, { centre: true, min: 2 }).mean() })).collect());
   * ```
   */
  rolling<A extends Plain>(this: Typed<A>, size: number, options: RollingOptions): Rolling<A, null>;
  /**
   * A window of the rows within a span of time up to each row's own, later rows at that time included.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const days = ["2024-03-01", "2024-03-04", "2024-03-09"].map((day) => new Date(day));
   * const weekly = fromColumns({ day: days, rain: [2, 5, 1] })
   *   .derive((c) => ({ week: c.rain.rolling({ by: c.day, span: [7, "day"] }).sum() }));
   * console.log(await weekly.collect());
   * ```
   */
  rolling<A extends Plain>(this: Typed<A>, span: Span): Rolling<A, null>;
  /**
   * Gaps filled along the line between their neighbours, by row or by the positions `by`. Those
   * before the first value and after the last stay missing.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ t: [0, 1, 4], x: [10, null, 50] });
   * console.log(await data.derive((c) => ({ x: c.x.interpolate({ by: c.t }) })).collect());
   * ```
   */
  interpolate<A extends Numeric | null>(
    this: Typed<A>,
    options?: { readonly by?: Position },
  ): Expr<number | Missing<A>>;
  /**
   * The exponentially weighted mean so far, as pandas' with `adjust=True`. It stays missing where
   * the value is, and such rows still age the earlier ones. `halfLife` counts rows.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ x: [4, 1, null, 4, 9] });
   * console.log(await data.derive((c) => ({ trend: c.x.ewm({ halfLife: 2 }) })).collect());
   * ```
   */
  ewm<A extends Summable>(
    this: Typed<A>,
    decay: { readonly alpha: number; readonly halfLife?: never } | {
      readonly halfLife: number;
      readonly alpha?: never;
    },
  ): Expr<number | Missing<A>>;
}
