import type { DataType, FactorType, ScalarType } from "../../columns/types.ts";
import type { Expr } from "../expr.ts";
import type { ZoneOptions } from "./date_methods.ts";
import type {
  Arithmetic,
  Chosen,
  Like,
  Numeric,
  Operand,
  Plain,
  Possible,
  Result,
  Typed,
  ValueOf,
  Wide,
} from "./operands.ts";
import type { AnyRow, IfAny, Missing, ValueOfType } from "./values.ts";

/** What to do with a value that cannot be converted. */
export interface InvalidOptions {
  /** `"missing"` gives a missing value. The default, `"throw"`, fails the query. */
  readonly invalid?: "throw" | "missing";
}

type Equality = <A extends Plain, const B extends Like<A>>(
  this: Typed<A>,
  other: B & Possible<A, B>,
) => Expr<Result<boolean, A, B>>;
type Order = <A extends Plain, B extends Like<A>>(
  this: Typed<A>,
  other: B,
) => Expr<Result<boolean, A, B>>;

/** A method of `In` that takes no argument. */
export type Unary<In, Out> = <A extends In | null>(this: Typed<A>) => Expr<Result<Out, A>>;

/** A method of `In` that takes one operand. */
export type Binary<In, Other, Out> = <A extends In | null, B extends Operand<Other>>(
  this: Typed<A>,
  other: B,
) => Expr<Result<Out, A, B>>;

type Exact<Extra = never> = <A extends Numeric | null, const B extends Operand<Numeric>>(
  this: Typed<A>,
  other: B,
) => Expr<Arithmetic<A, B> | Extra>;
/** A date, timestamp or time, moved by a duration. */
type Moved = <A extends Date | string | null, B extends Typed<number | null>>(
  this: Typed<A>,
  duration: B,
) => Expr<Result<A, A, B>>;
/** The duration from one date, timestamp or time to another. */
type Between = <A extends Date | string | null, B extends Operand<Date | string>>(
  this: Typed<A>,
  earlier: B,
) => Expr<Result<number, A, B>>;
type SameKind = <A extends Numeric | null>(this: Typed<A>) => Expr<Wide<A>>;
type Bitwise = <A extends Numeric | null, B extends Operand<Numeric>>(
  this: Typed<A>,
  other: B,
) => Expr<Result<Wide<A>, A, B>>;

/** Comparisons, logic and missing values. A missing operand gives a missing result. */
export interface LogicMethods {
  /** Equal. NaN equals itself; to find missing values, use `isMissing`. */
  readonly eq: Equality;
  /** Not equal. */
  readonly ne: Equality;
  /** Less than. */
  readonly lt: Order;
  /** Less than or equal. */
  readonly le: Order;
  /** Greater than. */
  readonly gt: Order;
  /** Greater than or equal. */
  readonly ge: Order;
  /** From `low` to `high`, both included. */
  between<A extends Plain, B extends Like<A>, C extends Like<A>>(
    this: Typed<A>,
    low: B,
    high: C,
  ): Expr<Result<boolean, A, B | C>>;
  /** Equal to one of `values`. */
  isIn<A extends Plain, const B extends Like<A>>(
    this: Typed<A>,
    values: Iterable<B> & object & Possible<A, B>,
  ): Expr<Result<boolean, A, B>>;
  /** Both are true. It is false if either is, even when the other is missing. */
  readonly and: Binary<boolean, boolean, boolean>;
  /** Either is true, even when the other is missing. */
  readonly or: Binary<boolean, boolean, boolean>;
  /** The opposite. */
  readonly not: Unary<boolean, boolean>;
  /** Whether the value is missing. NaN is not. */
  isMissing(): Expr<boolean>;
  /** Whether the value is not missing. */
  isPresent(): Expr<boolean>;
  /** The value, or `filler` where it is missing. */
  fillMissing<A, B extends Like<A>>(
    this: Typed<A>,
    filler: B,
  ): Expr<IfAny<A, AnyRow, Chosen<Typed<NonNullable<A>> | B> | Missing<ValueOf<B>>>>;
  /** Whether the number is NaN. */
  readonly isNaN: Unary<Numeric, boolean>;
}

/** Arithmetic and bits. Integers throw on overflow and never wrap. */
export interface NumberMethods {
  /** The sum. A duration adds to a date, a timestamp or a time. */
  readonly add: Exact & Moved;
  /**
   * The difference. That of two dates, timestamps or times is a duration.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const frame = fromColumns({ at: [new Date("2024-01-31T02:20:00Z")] });
   * console.log(await frame.derive((c) => ({ y: c.at.sub("2024-01-01") })).collect());
   * ```
   */
  readonly sub: Exact & Moved & Between;
  /** The product. */
  readonly mul: Exact;
  /** The quotient, as `f64`. That of a duration by a number is a duration. */
  readonly div: Binary<Numeric, Numeric, number>;
  /** The quotient rounded down. For integers, a zero divisor gives missing. */
  readonly intDiv: Exact<null>;
  /** The remainder, with the divisor's sign. For integers, a zero divisor gives missing. */
  readonly mod: Exact<null>;
  /** The opposite. */
  readonly neg: SameKind;
  /** The absolute value. */
  readonly abs: SameKind;
  /** The square root. */
  readonly sqrt: Unary<Numeric, number>;
  /** This to the power of `other`, as `f64`. */
  readonly pow: Binary<Numeric, Numeric, number>;
  /** e to this power. */
  readonly exp: Unary<Numeric, number>;
  /** The natural logarithm. */
  readonly log: Unary<Numeric, number>;
  /** The sine of an angle in radians. */
  readonly sin: Unary<Numeric, number>;
  /** The cosine of an angle in radians. */
  readonly cos: Unary<Numeric, number>;
  /** Rounded down. */
  readonly floor: SameKind;
  /** Rounded up. */
  readonly ceil: SameKind;
  /** Rounded to `digits` decimals (0 by default, or negative), with halves away from zero. */
  round<A extends Numeric | null>(this: Typed<A>, digits?: number): Expr<Wide<A>>;
  /**
   * The interval between `breaks` in which it lies, as a factor with a level more than there are
   * breaks. Intervals are closed on the right by default. NaN gives missing.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const labels = ["child", "adult", "senior"] as const;
   * const people = fromColumns({ age: [7, 40, 81] });
   * console.log(await people.derive((c) => ({ stage: c.age.cut([17, 64], { labels }) })).collect());
   * ```
   */
  cut<A extends Numeric | Date | string | null, const Label extends string = string>(
    this: Typed<A>,
    breaks: ArrayLike<Numeric | Date | string>,
    options?: { readonly labels?: readonly Label[]; readonly closed?: "right" | "left" },
  ): Expr<Label | null>;
  /** The value as another type. Text is parsed as CSV is, and floats truncate. */
  cast<A extends Plain, const T extends ScalarType, Invalid extends "throw" | "missing" = "throw">(
    this: Typed<A>,
    type: T,
    options?: { readonly invalid?: Invalid } & ZoneOptions,
  ): Expr<
    | Result<ValueOfType<T>, A>
    | (Invalid extends "missing" ? null : never)
    | (A extends string ? T extends "string" | FactorType ? never : null : never)
  >;
  /** A list of any length, with each element cast. */
  cast<A extends readonly unknown[] | null, const T extends { readonly list: DataType }>(
    this: Typed<A>,
    type: T,
    options?: InvalidOptions & ZoneOptions,
  ): Expr<Result<ValueOfType<T>, A>>;
  /** The bits set in both. */
  readonly bitAnd: Bitwise;
  /** The bits set in either. */
  readonly bitOr: Bitwise;
  /** The bits set in just one. */
  readonly bitXor: Bitwise;
  /** Shifted left, discarding bits. The count is taken modulo the width. */
  readonly shiftLeft: Bitwise;
  /** Shifted right, copying the sign of a signed type. */
  readonly shiftRight: Bitwise;
}
