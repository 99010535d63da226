import type { Expr } from "../expr.ts";
import type { AnyRow, IfAny, Missing } from "./values.ts";

declare const VALUE: unique symbol;

/** An expression whose values are `T`. */
export interface Typed<T> {
  /** For the compiler alone. */
  readonly [VALUE]: T;
}

/** A JavaScript value that can stand for an expression. */
export type Plain = number | bigint | string | boolean | Date | Uint8Array | null;

/** An expression or a plain value of `T`, either of which may be missing. */
export type Operand<T> = Typed<T | null> | T | null;

/** Any expression or plain value. */
export type AnyOperand = Typed<unknown> | Plain;

/** The values of any number type. */
export type Numeric = number | bigint;

/** `T` with each literal type widened, as `1` to `number`. */
export type Wide<T> = IfAny<
  T,
  T,
  T extends number ? number
    : T extends bigint ? bigint
    : T extends string ? string
    : T extends boolean ? boolean
    : T
>;

/** The values of an operand. */
export type ValueOf<O> = IfAny<O, O, O extends Typed<infer T> ? T : Wide<O>>;

/** `T`, and `null` if a value of `A` or of the operands `B` can be missing. */
export type Result<T, A, B = never> = T | Missing<A> | Missing<ValueOf<B>>;

/** What a bigint gives with `B`. The compiler cannot tell a column of floats from one of integers. */
type WithBig<B> = B extends Typed<infer T> ? T extends number ? Numeric : bigint
  : B extends number ? number extends B ? Numeric : `${B}` extends `${bigint}` ? bigint : number
  : bigint;

/** The values of arithmetic on `A` and the operand `B`. */
export type Arithmetic<A, B> = IfAny<
  A | ValueOf<B>,
  AnyRow,
  Result<
    [A] extends [bigint | null] ? WithBig<B> : B extends Typed<bigint | null> ? Numeric : number,
    A,
    B
  >
>;

/** The values of a sum of `A`. */
export type Sum<A> = IfAny<A, A, [A] extends [bigint | null] ? bigint : number>;

type Kind<T> = T extends Numeric ? Numeric : T extends Date ? Date | string : Wide<T>;

/** An operand that can be compared with, or stand in for, values of `A`. */
export type Like<A> = [NonNullable<A>] extends [never] ? AnyOperand
  : IfAny<
    A,
    AnyOperand,
    A extends object ? A extends Date ? Operand<Kind<A>>
      : A extends Uint8Array ? Operand<Uint8Array>
      : Typed<object | null> | null
      : Operand<Kind<A>>
  >;

/** Refuses constant text that an enum of `A` never holds. */
export type Possible<A, B> = string extends A ? unknown
  : [NonNullable<A>] extends [string] ? [Impossible<A, B>] extends [never] ? unknown
    : { error: `the column never holds "${Impossible<A, B>}"` }
  : unknown;

type Impossible<A, B> = B extends string ? string extends B ? never : Exclude<B, A> : never;

/** The values of a choice between operands. Constants take the type of the expressions. */
export type Chosen<Operands> = Blend<
  ValueOf<Extract<Operands, Typed<unknown>>>,
  ValueOf<Exclude<Operands, Typed<unknown>>>
>;

type Blend<Computed, Constant> = [Extract<Computed, Numeric | Date>] extends [never]
  ? Computed | Constant
  : Wide<Computed> | Missing<Constant>;

/** A method of `In` that takes no argument. */
export type Unary<In, Out> = <A extends In | null>(this: Typed<A>) => Expr<Result<Out, A>>;

/** A method of `In` that takes one operand. */
export type Binary<In, Other, Out> = <A extends In | null, B extends Operand<Other>>(
  this: Typed<A>,
  other: B,
) => Expr<Result<Out, A, B>>;
