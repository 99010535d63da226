import type { CollectOptions } from "../options.ts";
import type { Aggregated, NameOf } from "./rows.ts";

/** The options of `linearModel`, which runs its query. */
export interface LinearModelOptions<Row> extends CollectOptions {
  /** The column of numbers to explain. */
  readonly y: NameOf<Row>;
  /** The columns that explain it. Text and factors become dummies against their first level. */
  readonly x: NameOf<Row> | readonly NameOf<Row>[];
}

/** A row of `linearModel`. The error and `t` are missing if there are only as many rows as terms. */
export type Term = { term: string; estimate: number; stdError: number | null; t: number | null };

/** The row after `linearModel` on groups. */
export type Fitted<Row, Keys> = Aggregated<Row, Keys, Term>;
