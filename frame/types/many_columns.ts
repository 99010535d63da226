import type { DataType } from "../../columns/types.ts";
import type { Expr } from "../expr.ts";
import type { AggregateOptions } from "../methods/aggregates.ts";
import type { AnyOperand, Chosen, Operand, Plain, Typed, ValueOf } from "./operands.ts";
import type { AnyRow, IfAny } from "./values.ts";

/** A value, or an array that stands for its elements. */
export type Several<T> = T | readonly T[];

/** Columns of a callback's `C`: by names and patterns, or by a test of each name and type. */
export type Picker<C> =
  | Several<keyof C & string | RegExp>
  | ((name: string, type: DataType) => boolean);

type Item<Names> = Names extends readonly (infer Name)[] ? Name : Names;

/** Any one of the picked columns. The compiler cannot tell which a pattern or a test picks. */
export type Picked<C, Names> = [Item<Names>] extends [keyof C]
  ? C[Item<Names>] extends Typed<infer T> ? Expr<T> : Expr
  : Expr;

/** What `across` gives. Its names are known only if they were listed. */
export type Across<Names, Value> = [Item<Names>] extends [string]
  ? { [K in Item<Names> & string]: Value }
  : { [name: string]: Value };

type NeverMissing<A> = {
  [K in keyof A]: A[K] extends AnyOperand ? null extends ValueOf<A[K]> ? never : true : never;
};

/** The values of a choice of the present ones among the operands `A`. */
export type Coalesced<A extends readonly unknown[], All = Chosen<Item<A[number]>>> = IfAny<
  All,
  AnyRow,
  true extends NeverMissing<A>[number] ? NonNullable<All> : All
>;

/** The arguments of `least` and `greatest`. */
export type Extremes = readonly (Several<Operand<Plain>> | AggregateOptions)[];

type Values<A extends Extremes> = Chosen<Extract<Item<A[number]>, AnyOperand>>;

/** The values of `least` and `greatest`. */
export type Extreme<A extends Extremes> = A extends readonly [...unknown[], { skipMissing: true }]
  ? Coalesced<A, Values<A>>
  : Values<A>;
