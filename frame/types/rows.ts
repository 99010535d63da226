import type { Column, GpuColumn } from "../column.ts";
import type { Expr } from "../expr.ts";
import type { Descending } from "../order.ts";
import type { Several } from "./many_columns.ts";
import type { AnyOperand, Like, Plain, Typed, ValueOf } from "./operands.ts";
import type { AnyRow, ElementOf, Flat, IfAny, Missing, OtherColumns } from "./values.ts";

// The row that each verb gives. A row with no schema stays without one.

declare const ROW: unique symbol;

/** A frame whose rows are `Row`. The compiler infers `Row` from this alone. */
export interface FrameOf<Row> {
  /** For the compiler alone. */
  readonly [ROW]: Row;
}

/** The name of a column of `Row`. */
export type NameOf<Row> = keyof Row & string;

/** A column's name, or a pattern for several. */
export type Selector<Row> = NameOf<Row> | RegExp;

/** The arguments of a verb that takes columns. */
export type Selectors<Row> = readonly Selector<Row>[];

type Directed<Key> = Key | Descending<Key>;

/** A column to order by, or a callback that computes keys. */
export type OrderKey<Row> = Directed<NameOf<Row>> | ComputedKeys<Row>;

interface ComputedKeys<in out Row> {
  (c: Columns<Row>): Several<Directed<NameOf<Row> | Typed<Plain | readonly unknown[]>>>;
}

/**
 * What a callback is given: an expression for each column.
 *
 * @example
 * ```ts
 * import { type Columns, fromRows } from "lacuna";
 *
 * type Penguin = { mass: number | null };
 * const isHeavy = (c: Columns<Penguin>) => c.mass.gt(4000);
 * console.log(await fromRows<Penguin>([{ mass: 4200 }]).filter(isHeavy).collect());
 * ```
 */
export type Columns<Row = AnyRow> = IfAny<
  Row,
  { readonly [name: string]: Expr },
  { readonly [K in keyof Row]-?: Expr<Exclude<Row[K], undefined>> }
>;

/** A callback that builds a test. */
export type Test<Row> = (c: Columns<Row>) => Typed<boolean | null>;

/** New columns by name. */
export type Outputs = { readonly [name: string]: AnyOperand };

/** The values of new columns or fields. */
export type ValuesOf<New> = Flat<{ -readonly [K in keyof New]: ValueOf<New[K]> }>;

/** `Result`, unless the row has no schema. */
export type Keep<Row, Result> = IfAny<Row, AnyRow, Flat<Result>>;

/** Unlike `Omit`, this keeps the known columns of a row that has unknown ones too. */
export type Without<Row, Names> = { [K in keyof Row as K extends Names ? never : K]: Row[K] };

type Only<Row, Names> = { [K in Extract<Names, keyof Row>]: Row[K] };

/** The compiler cannot tell which columns a pattern picks. */
type Perhaps<Row, S> = RegExp extends S ? Partial<Row> : unknown;

/** The row after `derive`. */
export type Derived<Row, New> = string extends keyof New ? Keep<Row, Row & OtherColumns>
  : Keep<Row, Without<Row, keyof New> & ValuesOf<New>>;

/** The row after `aggregate`. */
export type Aggregated<Row, Keys, New> = Derived<Selected<Row, Keys>, New>;

/** The row after `count`. */
export type Counted<Row, Keys> = Aggregated<
  Row,
  Keys,
  Record<"n" extends Keys ? "nn" : "n", number>
>;

/** The row after `unnest`. */
export type Unnested<Row, Name extends keyof Row, Fields = NonNullable<Row[Name]>> = Keep<
  Row,
  & Without<Row, Name>
  & IfAny<Fields, OtherColumns, { [K in keyof Fields]: Fields[K] | Missing<Row[Name]> }>
>;

/** The row after `explode`, where an empty list gives a missing value. */
export type Exploded<Row, Name extends keyof Row> = Keep<
  Row,
  { [K in keyof Row]: K extends Name ? ElementOf<Row[K]> | null : Row[K] }
>;

/** What may fill the gaps that `complete` leaves. */
export type Fills<Row> = Plain | { readonly [K in keyof Row]?: Extract<Like<Row[K]>, Plain> };

/** The row after `complete`. */
export type Completed<Row, S, Fill = null> = Keep<
  Row,
  {
    [K in keyof Row]: K extends S ? Row[K]
      : Fill extends Plain ? Present<Row[K]> | Missing<Fill>
      : K extends keyof Fill ? Present<Row[K]> | Missing<Fill[K]>
      : Row[K] | null;
  }
>;

/** The row after `select`. */
export type Selected<Row, S> = Keep<Row, Only<Row, S> & Perhaps<Without<Row, S>, S>>;

/** The row after `drop`. */
export type Dropped<Row, S> = Keep<
  Row,
  RegExp extends S ? Partial<Without<Row, S>> : Without<Row, S>
>;

/** The row after `dropMissing`. No names stand for all. */
export type Complete<Row, S> = Keep<
  Row,
  {
    [K in keyof Row]: [S] extends [never] ? Present<Row[K]>
      : K extends S ? Present<Row[K]>
      : Row[K];
  }
>;

type Present<T> = Exclude<T, null>;

/** New names by old name. */
export type Renaming<Row, Given> = {
  readonly [K in keyof Given]: string extends K ? string
    : K extends keyof Row ? string
    : `there is no column "${K & string}"`;
};

/** The row after `rename`. */
export type Renamed<Row, Names> = string extends keyof Names ? AnyRow : Keep<
  Row,
  & Without<Row, keyof Names>
  & { -readonly [K in keyof Names as Names[K] & string]: Row[K & keyof Row] }
>;

type NameInAny<Rows> = Rows extends unknown ? keyof Rows : never;
type ValueInAny<Rows, K> = Rows extends unknown ? K extends keyof Rows ? Rows[K] : null : never;

/** The row after `concat` of frames whose rows are the union `Rows`. */
export type Concatenated<Rows> = string extends NameInAny<Rows> ? AnyRow
  : Keep<Rows, { [K in NameInAny<Rows>]: ValueInAny<Rows, K> }>;

/** The row after `pivotLonger`. */
export type Lengthened<Row, S, NamesTo, ValuesTo extends string, Drop> = Keep<
  Row,
  & Dropped<Row, S>
  & Record<
    Exclude<Listed<NamesTo>, ".value">,
    NamesTo extends string ? RegExp extends S ? string : S : string
  >
  & (".value" extends Listed<NamesTo> ? OtherColumns : Record<
    ValuesTo,
    RegExp extends S ? AnyRow
      : Exclude<Row[Extract<S, keyof Row>], [Drop] extends [true] ? null : never>
  >)
>;

type Listed<Names> = (Names extends readonly (infer Name)[] ? Name : Names) & string;

/** The row after `pivotWider`, whose new columns depend on the data. */
export type Widened<Row, Used> = Keep<Row, Without<Row, Used> & OtherColumns>;

/** A row of `describe`. The measures are missing for a column that is not a number or a `bool`. */
export type Summary = {
  name: string;
  type: string;
  present: number;
  missing: number;
  distinct: number | null;
  mean: number | null;
  sd: number | null;
  min: number | null;
  q25: number | null;
  median: number | null;
  q75: number | null;
  max: number | null;
  /** The extremes of dates and timestamps. Only a frame that has such a column gets these two. */
  earliest?: Date | null;
  latest?: Date | null;
};

type ValuesIn<Given> = {
  -readonly [K in keyof Given]: Given[K] extends Column<infer T> | GpuColumn<infer T> ? T : AnyRow;
};

type Untyped<Row> = { [K in keyof Row]: IfAny<Row[K], K, never> }[keyof Row];

/** The row of `fromColumns`. Only columns that were given a type are a schema. */
export type RowOfColumns<Given, Row = ValuesIn<Given>> = keyof Row extends Untyped<Row> ? AnyRow
  : Flat<Row & ([Untyped<Row>] extends [never] ? unknown : OtherColumns)>;

/** The row after `withColumns`. Values with no type of their own are not known to the compiler. */
export type Extended<Row, Given> = Keep<Row, Without<Row, keyof Given> & ValuesIn<Given>>;
