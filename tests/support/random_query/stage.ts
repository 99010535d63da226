import type { Dice } from "./expressions.ts";
import { SCALAR } from "./forms.ts";
import type { Field } from "./frames.ts";
import { positiveZero } from "./group_forms.ts";

/** The result of some verbs: a table in DuckDB, and the source of the same query in Lacuna. */
export interface Stage {
  readonly table: string;
  readonly js: string;
  readonly fields: readonly Field[];
  readonly rows: number;
}

/** A verb to append to a stage. `sql` gives `fields` and the row order `o`. */
export interface Step {
  readonly js: string;
  readonly sql: string;
  readonly fields: readonly Field[];
}

export interface Context extends Dice {
  /** The second frame. */
  readonly other: Stage;
  /** A column name not used before. */
  fresh(): string;
}

/** Makes a step, or `undefined` if the stage has no columns that suit it. */
export type Verb = (stage: Stage, context: Context) => Step | undefined;

/** From `least` to `most` of the scalar columns, if there are that many. */
export function pickKeys(
  { fields }: Stage,
  { random }: Dice,
  least: number,
  most: number,
): Field[] {
  const scalars = fields.filter(({ kind }) => SCALAR.includes(kind));
  return random.sample(scalars, random.between(least, most));
}

export function quoted(fields: readonly Field[]): string {
  return fields.map(({ name }) => `"${name}"`).join(", ");
}

export function groupBy(keys: readonly Field[]): string {
  return keys.length === 0 ? "" : `.groupBy(${quoted(keys)})`;
}

/** A key as SQL should compare it. DuckDB may rebuild a bare column from its key, losing -0. */
export function keySql({ name, kind }: Field, table?: string): string {
  return positiveZero(kind, table === undefined ? name : `${table}.${name}`);
}

export function partition(keys: readonly Field[]): string {
  return keys.length === 0 ? "" : `partition by ${keys.map((key) => keySql(key))}`;
}

/** A select list of `columns`, and of new row numbers in the order of `by`. */
export function renumbered(columns: readonly string[], by: readonly string[]): string {
  return `select ${columns}, row_number() over (${by.length > 0 ? `order by ${by}` : ""}) - 1 as o`;
}

export function namesOf(fields: readonly Field[]): string[] {
  return fields.map(({ name }) => name);
}
