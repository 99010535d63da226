import type {
  DataType,
  FactorType,
  ListType,
  NumberType,
  StructType,
  UnionType,
} from "../../columns/types.ts";

// The static types of values and rows. Nothing in this folder exists at run time.

/** A row or a value with no schema. It is checked when a verb is called, not by the compiler. */
// deno-lint-ignore no-explicit-any
export type AnyRow = any;

/** `Yes` if `T` has no schema, else `No`. */
export type IfAny<T, Yes, No> = 0 extends 1 & T ? Yes : No;

/** The same object type, which editors then show written out. */
export type Flat<T> = { [K in keyof T]: T[K] } & NonNullable<unknown>;

/** `null` if `T` can be missing. */
export type Missing<T> = null extends T ? null : never;

/** Columns beyond those that the compiler knows. */
export type OtherColumns = { [name: string]: AnyRow };

/** The JavaScript value of a column of type `T`, where it is present. */
export type ValueOfType<T> = DataType extends T ? AnyRow
  : T extends "bool" ? boolean
  : T extends "string" | "time" ? string
  : T extends FactorType ? T["factor"][number]
  : T extends "binary" ? Uint8Array
  : T extends "i64" | "u64" ? bigint
  : T extends NumberType | "duration" ? number
  : T extends "date" | "timestamp" ? Date
  : T extends ListType ? (ValueOfType<T["list"]> | null)[]
  : T extends StructType ? FieldsOfTypes<T["struct"]>
  : T extends UnionType ? ValueOfUnion<T>
  : never;

type FieldsOfTypes<Types> = Flat<{ -readonly [K in keyof Types]: ValueOfType<Types[K]> | null }>;

type ValueOfUnion<T extends UnionType> = {
  [Tag in keyof T["union"] & string]: T extends { discriminator: infer Key extends string }
    ? Flat<Record<Key, Tag> & ValueOfType<T["union"][Tag]>>
    : { tag: Tag; value: ValueOfType<T["union"][Tag]> };
}[keyof T["union"] & string];

/** A type for each of some columns, as the `types` option gives them. */
export type ColumnTypes = { readonly [name: string]: DataType };

/** A row with the columns of `Types`, and perhaps others. */
type RowOfTypes<Types> = string extends keyof Types ? AnyRow
  : Flat<FieldsOfTypes<Types> & OtherColumns>;

/** `Row`, after `Types` has replaced the types of some of its columns. */
export type WithTypes<Row, Types> = string extends keyof Types ? Row : IfAny<
  Row,
  RowOfTypes<Types>,
  {
    [K in keyof Row]: K extends keyof Types
      ? NonNullable<Row[K]> extends ValueOfType<Types[K]> ? Row[K]
      : ValueOfType<Types[K]> | Missing<Row[K]>
      : Row[K];
  }
>;

/** A `z.object()` of zod 4, described by its shape so that zod is never imported. */
export interface RowSchema {
  /** Where zod keeps the type of a parsed value. */
  readonly _zod: { readonly output: object };
}

/** The row that a zod schema describes. */
export type RowOfSchema<Schema extends RowSchema> = Stored<Schema["_zod"]["output"]>;

/** A value as it comes out of a column, where what was optional is `null`. */
export type Stored<T> = IfAny<
  T,
  T,
  T extends undefined ? null
    : T extends Date | Uint8Array | string | number | bigint | boolean | null ? T
    : T extends readonly unknown[] ? { -readonly [K in keyof T]: Stored<T[K]> }
    : Flat<{ -readonly [K in keyof Required<T>]: Stored<T[K]> }>
>;

/** The properties whose text tells the members of `Union` apart. */
type Discriminator<Union, Member = Union> = Exclude<
  keyof Union,
  Member extends unknown ? {
      [K in keyof Union & keyof Member]: string extends Member[K] ? K
        : Member[K] extends string
          ? [Extract<Exclude<Union, Member>, Record<K, Member[K]>>] extends [never] ? never : K
        : K;
    }[keyof Union & keyof Member]
    : never
>;

/** `Open` for a union whose tags are known only when the script runs, else `Known`. */
export type IfOpen<Union, Open, Known> = IfAny<
  Union,
  Open,
  [Union] extends [{ tag: infer Tag; value: unknown }] ? string extends Tag ? Open : Known : Known
>;

/** The tags of a union's values. */
export type TagOf<Union> = IfOpen<Union, string, Union[Discriminator<Union>] & string>;

/** The member of `Union` that `Tag` names. */
export type MemberOf<Union, Tag> = IfOpen<
  Union,
  AnyRow,
  MemberBy<Union, Discriminator<Union>, Tag>
>;

type MemberBy<Member, Key extends PropertyKey, Tag> = Member extends Record<Key, infer Own>
  ? Tag extends Own
    ? keyof Member extends "tag" | "value"
      ? Member extends { tag: string; value: infer Value } ? Value : Flat<Omit<Member, Key>>
    : Flat<
      { [K in keyof Member as K extends Key ? Tag extends Member[K] ? never : K : K]: Member[K] }
    >
  : never
  : never;

/** The elements of lists `T`. A missing list gives missing elements. */
export type ElementOf<T> = IfAny<T, T, T extends readonly (infer Element)[] ? Element : T & null>;

/** What a column of type `T` is made from. Values with parts are checked when it is made. */
export type InputOfType<T> = DataType extends T ? unknown
  :
    | (T extends "i64" | "u64" | "int" ? number | bigint
      : T extends FactorType ? string
      : T extends string ? ValueOfType<T>
      : object)
    | null
    | undefined;
