import type { ColumnData, Table } from "../../columns/column_data.ts";
import { columnsOf, type Expr, nodesOf } from "../../plan/expr.ts";
import type { Named } from "../../plan/plan.ts";
import type { JoinIndex } from "../join/index.ts";

// A pipeline is plain data, so that it can be sent to a worker. Its batches copy no column: they say
// which rows they have of each lane. Lane 0 is the source, and lane `i + 1` is what stage `i` adds.

/** Where a column lies: in a stored table, or among the values that a stage computes. */
export interface Slot {
  readonly lane: number;
  readonly data: ColumnData | number;
  /** Whether some rows have no row of the lane, as after a left join. */
  readonly gaps?: boolean;
}

export type Scope = ReadonlyMap<string, Slot>;

export interface ProbeStage {
  readonly kind: "probe";
  readonly keys: readonly Slot[];
  readonly index: JoinIndex;
  readonly how: "inner" | "left" | "semi" | "anti";
  /** Gets a 1 for each indexed row that finds a partner. */
  readonly matched?: Uint8Array;
}

export type Stage =
  | { readonly kind: "filter"; readonly predicate: Expr; readonly scope: Scope }
  | { readonly kind: "compute"; readonly exprs: readonly Expr[]; readonly scope: Scope }
  | ProbeStage;

/** The rows of a source, and the stages that they go through. */
export interface Flow {
  readonly rowCount: number;
  readonly stages: readonly Stage[];
}

export interface Pipeline extends Flow {
  readonly columns: Scope;
}

export function pipelineOf(
  { rowCount, columns }: Table,
  names: Iterable<string> = columns.keys(),
): Pipeline {
  const slots = Array.from(names, (name) => [name, { lane: 0, data: columns.get(name)! }] as const);
  return { rowCount, stages: [], columns: new Map(slots) };
}

export function slotsOf(columns: Table["columns"], lane: number, gaps = false): Map<string, Slot> {
  return new Map(Array.from(columns, ([name, data]) => [name, { lane, data, gaps }]));
}

export function slotsNamed({ columns }: Pipeline, names: Iterable<string>): Slot[] {
  return Array.from(names, (name) => columns.get(name)!);
}

function scopeOf({ columns }: Pipeline, exprs: readonly Expr[]): Scope {
  return new Map(Array.from(columnsOf(exprs), (name) => [name, columns.get(name)!]));
}

export function filtered(input: Pipeline, predicate: Expr): Pipeline {
  const stage = { kind: "filter", predicate, scope: scopeOf(input, [predicate]) } as const;
  return { ...input, stages: [...input.stages, stage] };
}

/** `input` with a stage that computes `exprs`, if it needs one, and the slot of each. */
export function computing(input: Pipeline, exprs: readonly Expr[]): [Pipeline, Slot[]] {
  const fresh = [...new Set(exprs.filter((expr) => expr.kind !== "column"))];
  const lane = input.stages.length + 1,
    computed = new Map(fresh.map((expr, data) => [expr as Expr, { lane, data }]));
  const slots = exprs.map((expr) =>
    expr.kind === "column" ? input.columns.get(expr.name)! : computed.get(expr)!
  );
  if (fresh.length === 0) return [input, slots];
  const stage = { kind: "compute", exprs: fresh, scope: scopeOf(input, fresh) } as const;
  return [{ ...input, stages: [...input.stages, stage] }, slots];
}

export function projected(input: Pipeline, columns: readonly Named<Expr>[]): Pipeline {
  const [output, slots] = computing(input, columns.map(({ expr }) => expr));
  return { ...output, columns: new Map(columns.map(({ name }, i) => [name, slots[i]])) };
}

/** Whether every row of the source comes out, once. */
export function keepsRows({ stages }: Flow): boolean {
  return stages.every((stage) => stage.kind === "compute");
}

/** The nodes of all the expressions of `flow`. */
export function nodesIn({ stages }: Flow): Set<Expr> {
  return nodesOf(
    stages.flatMap((stage) =>
      stage.kind === "probe" ? [] : stage.kind === "filter" ? stage.predicate : stage.exprs
    ),
  );
}

/** Roughly the nanoseconds that a source row takes. */
export function rowCost(flow: Flow): number {
  let cost = 0;
  for (const stage of flow.stages) if (stage.kind === "probe") cost += probeCost(stage);
  for (const node of nodesIn(flow)) {
    cost += node.kind === "literal" ? 0 : node.type === "string" ? 15 : 1;
  }
  return cost;
}

function probeCost({ keys, index }: ProbeStage): number {
  const hashesText = keys.some(({ data }, k) =>
    index.layout?.texts[k] && !(typeof data === "object" && "codes" in data && data.texts.distinct)
  );
  if (hashesText) return 80;
  return index.keys instanceof Object && "slots" in index.keys ? 15 : 5;
}
