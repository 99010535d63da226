import type { JoinKind } from "../../plan/plan.ts";
import type { TimeUnit } from "../../plan/typing/clock.ts";
import type { Typed } from "./operands.ts";
import type { Columns, Keep, NameOf, Without } from "./rows.ts";

/** The keys of a join: a name or names on both sides, or `{ left: "right" }`. */
export type JoinKeys<Left, Right> =
  | NameOf<Left> & NameOf<Right>
  | readonly (NameOf<Left> & NameOf<Right>)[]
  | { readonly [K in NameOf<Left>]?: NameOf<Right> };

/** The kinds of join. */
export type How = JoinKind | "cross";

/** The options that name a join's columns. */
export interface Naming<Suffix, KeepKeys> {
  /** What follows a right name that the left frame has too; `"_right"` by default. */
  readonly suffix?: Suffix;
  /** Keeps the right keys as columns too, and leaves the left ones as they are. */
  readonly keepKeys?: KeepKeys;
}

/** The options of `join`. Unless it is `"cross"`, it needs `on` or `where`. */
export interface JoinOptions<Left, Right, On, Kind, Suffix, KeepKeys>
  extends Naming<Suffix, KeepKeys> {
  /** The keys. They appear once in the result, under their left names. */
  readonly on?: On;
  /** A test that a pair of rows must also pass. */
  readonly where?: (left: Columns<Left>, right: Columns<Right>) => Typed<boolean | null>;
  /** `"inner"` by default. */
  readonly how?: Kind;
  /** Fails the query if a key repeats on the right or, for `"one-to-one"`, on either side. */
  readonly relationship?: "many-to-one" | "one-to-one";
}

/** What says which rows match. */
export type Matching =
  | { readonly on: unknown }
  | { readonly where: unknown }
  | { readonly how: "cross" };

/** The options of `joinAsOf`. */
export interface AsOfOptions<On, By, Suffix, KeepKeys> extends Naming<Suffix, KeepKeys> {
  /** The one column along which rows are near. A right one of another name stays in the result. */
  readonly on: On;
  /** Keys that must be equal. */
  readonly by?: By;
  /** `"backward"` by default: the last right row at or before the left one. */
  readonly direction?: "backward" | "forward" | "nearest";
  /** The greatest distance. For times it is milliseconds, or such as `[5, "minute"]`. */
  readonly tolerance?: number | bigint | readonly [count: number, unit: TimeUnit];
}

type PairsOf<On> = [On] extends [never] ? Record<never, never>
  : On extends string ? Record<On, On>
  : On extends readonly string[] ? { [K in On[number]]: K }
  : On;

type LeftSide<Left, Right, Pairs, Kind> = {
  [K in keyof Left]: [Extract<Kind, "right" | "full">] extends [never] ? Left[K]
    : K extends keyof Pairs ? Left[K] | Right[Pairs[K] & keyof Right]
    : Left[K] | null;
};

type RightSide<Left, Values, Kind, Suffix extends string> = {
  [
    K in keyof Values as string extends K ? K
      : K extends keyof Known<Left> & string ? `${K}${Suffix}`
      : K
  ]:
    | Values[K]
    | (Kind extends "left" | "full" ? null : never);
};

type Known<Row> = { [K in keyof Row as string extends K ? never : K]: Row[K] };

/** The row after `join`. */
export type Joined<
  Left,
  Right,
  On,
  Kind,
  Suffix extends string,
  KeepKeys = false,
  Merged = PairsOf<[KeepKeys] extends [true] ? never : On>,
> = [Kind] extends ["semi" | "anti"] ? Left
  : Keep<
    Left | Right,
    & LeftSide<Left, Right, Merged, Kind>
    & RightSide<Left, Without<Right, Merged[keyof Merged]>, Kind, Suffix>
  >;

type Alike<Pairs> = { [K in keyof Pairs as Pairs[K] extends K ? K : never]: Pairs[K] };

/** The row after `joinAsOf`. */
export type JoinedAsOf<Left, Right, On, By, Suffix extends string, KeepKeys> = Joined<
  Left,
  Right,
  Alike<PairsOf<On>> & PairsOf<By>,
  "left",
  Suffix,
  KeepKeys
>;
