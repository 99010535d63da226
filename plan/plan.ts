import type { Table } from "../columns/column_data.ts";
import type { DataType } from "../columns/types.ts";
import type { BatchSource, DeviceTable, Engine } from "./engine.ts";
import type { AggregateExpr, Expr, WindowExpr } from "./expr.ts";

export interface Field {
  readonly name: string;
  readonly type: DataType;
  /** A `bool` column known to hold only missing values, which combines with any type. */
  readonly blank?: boolean;
}

export type Schema = readonly Field[];

export interface Named<T> {
  readonly name: string;
  readonly expr: T;
}

/** A scalar column to order by. Missing values come last in both directions. */
export interface SortKey {
  readonly name: string;
  readonly descending: boolean;
}

/** Where rows come from. Local engines read `host`, and the GPU also its own `device` tables. */
export type Source =
  | { readonly kind: "host"; readonly table: Table }
  | { readonly kind: "device"; readonly table: DeviceTable }
  | { readonly kind: "stream"; readonly stream: BatchSource }
  | {
    readonly kind: "remote";
    readonly engine: Engine;
    readonly label: string;
    /** What the engine needs to find the data; it means nothing to anyone else. */
    readonly handle: unknown;
  };

interface Node {
  /** The output columns, in order. */
  readonly schema: Schema;
}

/** The columns of `source` that `schema` names, which may be none. */
export interface ScanNode extends Node {
  readonly kind: "scan";
  readonly source: Source;
}

export interface FilterNode extends Node {
  readonly kind: "filter";
  readonly input: Plan;
  readonly predicate: Expr;
}

/** Exactly `columns`, each computed from the input's row. */
export interface ProjectNode extends Node {
  readonly kind: "project";
  readonly input: Plan;
  readonly columns: readonly Named<Expr>[];
}

/** The scalar `keys`, then `columns`: a row for each group, or exactly one with no keys. */
export interface AggregateNode extends Node {
  readonly kind: "aggregate";
  readonly input: Plan;
  readonly keys: readonly string[];
  readonly columns: readonly Named<AggregateExpr>[];
  /** Whether groups must come in key order. */
  readonly ordered: boolean;
}

/** The input's columns, then `columns` under new names, computed within each group of `keys`. */
export interface WindowNode extends Node {
  readonly kind: "window";
  readonly input: Plan;
  readonly keys: readonly string[];
  readonly columns: readonly Named<AggregateExpr | WindowExpr>[];
}

export interface SortNode extends Node {
  readonly kind: "sort";
  readonly input: Plan;
  readonly by: readonly SortKey[];
}

/** The first `count` rows by `by` in each group of `keys`; groups in key order, then rows by `by`. */
export interface TopKNode extends Node {
  readonly kind: "topK";
  readonly input: Plan;
  readonly keys: readonly string[];
  readonly by: readonly SortKey[];
  readonly count: number;
}

/** Rows as `Array.prototype.slice` picks them. An open `end` is `Infinity`. */
export interface SliceNode extends Node {
  readonly kind: "slice";
  readonly input: Plan;
  readonly start: number;
  readonly end: number;
}

/** The first row of each group of the scalar `keys`, in row order. */
export interface DistinctNode extends Node {
  readonly kind: "distinct";
  readonly input: Plan;
  readonly keys: readonly string[];
}

export type JoinKind = "inner" | "left" | "right" | "full" | "semi" | "anti";

/**
 * The left columns, then the right ones (none for `semi` and `anti`); no name is on both sides. Each
 * pair of keys has one scalar type. Merging the keys is left to a projection above.
 */
export interface JoinNode extends Node {
  readonly kind: "join";
  readonly left: Plan;
  readonly right: Plan;
  readonly how: JoinKind;
  readonly leftKeys: readonly string[];
  readonly rightKeys: readonly string[];
  /** Throws if a complete key repeats on the right, or for `one-to-one` on either side. */
  readonly relationship?: "many-to-one" | "one-to-one";
  /** `false` if its rows may come in any order. */
  readonly ordered?: boolean;
  /** A side in which no key repeats. It is the right one if both are such. */
  readonly unique?: "left" | "right";
  /** The planner's estimate of its rows. */
  readonly expectedRows?: number;
}

/**
 * Each left row beside each right row from position `start` up to `end` for which `where` is true, in
 * any order. Those two name `i32` columns of the left, which are never missing and lie within the
 * right. No name is on both sides. An engine tests the pairs a batch at a time.
 */
export interface PairNode extends Node {
  readonly kind: "pair";
  readonly left: Plan;
  readonly right: Plan;
  readonly start: string;
  readonly end: string;
  readonly where?: Expr;
  /** Gives only this side's rows that are in some pair, each at least once. */
  readonly keep?: "left" | "right";
}

/** Inputs with the same names and types in the same order, end to end. */
export interface ConcatNode extends Node {
  readonly kind: "concat";
  readonly inputs: readonly Plan[];
}

/**
 * For each input row, a row for each of `names`, which have one type: the input's other columns, then
 * the name as `namesTo` and its value as `valuesTo`.
 */
export interface UnpivotNode extends Node {
  readonly kind: "unpivot";
  readonly input: Plan;
  readonly names: readonly string[];
  readonly namesTo: string;
  readonly valuesTo: string;
}

/** A row for each element of the lists in `name`, which it replaces; one, missing, where there is none. */
export interface ExplodeNode extends Node {
  readonly kind: "explode";
  readonly input: Plan;
  readonly name: string;
}

/** A row of counts and measures for each column of the input. */
export interface DescribeNode extends Node {
  readonly kind: "describe";
  readonly input: Plan;
}

/** A frozen query plan. One node may be the input of several. */
export type Plan =
  | ScanNode
  | FilterNode
  | ProjectNode
  | AggregateNode
  | WindowNode
  | SortNode
  | TopKNode
  | SliceNode
  | DistinctNode
  | JoinNode
  | PairNode
  | ConcatNode
  | UnpivotNode
  | ExplodeNode
  | DescribeNode;

export function inputsOf(plan: Plan): readonly Plan[] {
  switch (plan.kind) {
    case "scan":
      return [];
    case "join":
    case "pair":
      return [plan.left, plan.right];
    case "concat":
      return plan.inputs;
    default:
      return [plan.input];
  }
}

/** `plan` over other inputs with the same schemas, given in the order of {@link inputsOf}. */
export function withInputs(plan: Plan, inputs: readonly Plan[]): Plan {
  if (inputsOf(plan).every((input, i) => input === inputs[i])) return plan;
  switch (plan.kind) {
    case "join":
    case "pair":
      return Object.freeze({ ...plan, left: inputs[0], right: inputs[1] });
    case "concat":
      return Object.freeze({ ...plan, inputs });
    default:
      return Object.freeze({ ...plan, input: inputs[0] });
  }
}

/** The expressions that `plan` itself evaluates. */
export function expressionsOf(plan: Plan): readonly Expr[] {
  if (plan.kind === "filter") return [plan.predicate];
  if (plan.kind === "pair") return plan.where ? [plan.where] : [];
  return "columns" in plan ? plan.columns.map((column) => column.expr) : [];
}

/** The rows `[from, to)` that `Array.prototype.slice(start, end)` picks out of `length`. */
export function sliceRange(length: number, start: number, end: number): [from: number, to: number] {
  const clamp = (at: number): number => at < 0 ? Math.max(0, length + at) : Math.min(at, length);
  return [clamp(start), Math.max(clamp(start), clamp(end))];
}
