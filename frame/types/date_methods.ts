import type { TimeUnit } from "../../plan/typing/clock.ts";
import type { Expr } from "../expr.ts";
import type { Numeric, Operand, Result, Typed } from "./operands.ts";

/** Whose clock and calendar to use. A date or a time of day is the same in every zone. */
export interface ZoneOptions {
  /** A name such as `"America/New_York"`, or an offset such as `"+05:30"`. UTC by default. */
  readonly zone?: string;
}

/** A date or timestamp, or a time of day. */
type Clocked = Date | string;
type Field<In> = <A extends In | null>(
  this: Typed<A>,
  options?: ZoneOptions,
) => Expr<Result<number, A>>;
type Span = <A extends Date | null, B extends Operand<Date> | string>(
  this: Typed<A>,
  earlier: B,
  unit: TimeUnit,
  options?: ZoneOptions,
) => Expr<Result<number, A, B>>;

/** Dates, timestamps and times of day. */
export interface DateMethods {
  /** The year. */
  readonly year: Field<Date>;
  /**
   * The quarter of the year, from 1.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const frame = fromColumns({ at: [new Date("2024-01-31T02:20:00Z")] });
   * console.log(await frame.derive((c) => ({ y: c.at.quarter() })).collect());
   * ```
   */
  readonly quarter: Field<Date>;
  /** The month, from 1. */
  readonly month: Field<Date>;
  /**
   * The week of ISO 8601, from 1 to 53. Week 1 holds the year's first Thursday.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const frame = fromColumns({ at: [new Date("2024-01-31T02:20:00Z")] });
   * console.log(await frame.derive((c) => ({ y: c.at.isoWeek() })).collect());
   * ```
   */
  readonly isoWeek: Field<Date>;
  /**
   * The day of the year, from 1.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const frame = fromColumns({ at: [new Date("2024-01-31T02:20:00Z")] });
   * console.log(await frame.derive((c) => ({ y: c.at.dayOfYear({ zone: "America/New_York" }) })).collect());
   * ```
   */
  readonly dayOfYear: Field<Date>;
  /** The day of the month, from 1. */
  readonly day: Field<Date>;
  /** The hour, from 0 to 23. */
  readonly hour: Field<Clocked>;
  /** The minute of the hour. */
  readonly minute: Field<Clocked>;
  /** The whole second of the minute. */
  readonly second: Field<Clocked>;
  /** Monday 1 to Sunday 7. */
  readonly weekday: Field<Date>;
  /**
   * As text, by a pattern such as `%d/%m/%Y`.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const frame = fromColumns({ at: [new Date("2024-01-31T02:20:00Z")] });
   * console.log(await frame.derive((c) => ({ y: c.at.format("%a %-d %b %Y, %H:%M") })).collect());
   * ```
   */
  format<A extends Clocked | null>(
    this: Typed<A>,
    pattern: string,
    options?: ZoneOptions,
  ): Expr<Result<string, A>>;
  /**
   * The start of the `unit`, or of the run of `every` units, in which it falls.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const frame = fromColumns({ at: [new Date("2024-01-31T02:20:00Z")] });
   * console.log(await frame.derive((c) => ({ y: c.at.truncate("minute", { every: 15 }) })).collect());
   * ```
   */
  truncate<A extends Clocked | null>(
    this: Typed<A>,
    unit: TimeUnit,
    options?: ZoneOptions & { readonly every?: number },
  ): Expr<A>;
  /** That many days later. */
  addDays<A extends Date | null, B extends Operand<Numeric>>(
    this: Typed<A>,
    days: B,
    options?: ZoneOptions,
  ): Expr<Result<Date, A, B>>;
  /**
   * That many units later. A month after 31 January is February's last day.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const frame = fromColumns({ at: [new Date("2024-01-31T02:20:00Z")] });
   * console.log(await frame.derive((c) => ({ y: c.at.plus(1, "month") })).collect());
   * ```
   */
  plus<A extends Clocked | null, B extends Operand<Numeric>>(
    this: Typed<A>,
    count: B,
    unit: TimeUnit,
    options?: ZoneOptions,
  ): Expr<Result<A, A, B>>;
  /** The boundaries of `unit` crossed from `earlier` to this; for weeks, whole runs of 7 days. */
  readonly diff: Span;
  /**
   * The whole units that have passed since `earlier`, as for an age.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const frame = fromColumns({ at: [new Date("2024-01-31T02:20:00Z")] });
   * console.log(await frame.derive((c) => ({ y: c.at.elapsed("1990-06-15", "year") })).collect());
   * ```
   */
  readonly elapsed: Span;
}
