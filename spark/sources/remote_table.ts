import type { Schema } from "../../plan/plan.ts";
import type { Context } from "../lower/context.ts";
import type { OrderedRelation } from "../lower/rows.ts";

/** Data that the cluster can read. It is the `handle` of a remote source. */
export interface RemoteTable {
  readonly schema: Schema;
  /** Unordered rows with the columns `fields`, which are some of `schema`. */
  scan(fields: Schema, context: Context): OrderedRelation;
}
