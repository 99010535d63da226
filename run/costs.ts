import { textCount } from "../columns/text/texts.ts";
import { isScalar } from "../columns/types.ts";
import { type Expr, nodesOf } from "../plan/expr.ts";
import type { AggregateOp } from "../plan/operators.ts";
import { expressionsOf, type Field, inputsOf, type Plan, type ScanNode } from "../plan/plan.ts";
import { graphOf } from "../plan/rules/walk.ts";
import { bytesPerRow } from "../plan/size.ts";

// What `"auto"` expects each engine to take on data that is not yet on the GPU. The figures are first
// runs on the H100 host of docs/performance.md, which `bench/main.ts auto` checks.

const START_UP_MS = 260;
/** Drivers keep what they compile. Only a script's first run pays more, about 50 ms each. */
const PIPELINE_MS = 8;
const UPLOAD_BYTES_PER_MS = 4e6, DOWNLOAD_BYTES_PER_MS = 1e6;
/** The GPU needs a sorted dictionary. */
const SORT_TEXT_MS = 1e-3;

/** The CPU's nanoseconds for a row, and the GPU's pipelines. */
type Cost = readonly [nanoseconds: number, pipelines: number];

const STEPS: Readonly<Record<Plan["kind"], Cost>> = {
  scan: [0, 3],
  filter: [15, 0],
  project: [0, 0],
  aggregate: [2, 2],
  window: [30, 12],
  sort: [150, 9],
  topK: [30, 10],
  slice: [0, 0],
  distinct: [35, 9],
  join: [110, 11],
  concat: [10, 2],
  unpivot: [30, 4],
  describe: [0, 6],
};

const KEY: Cost = [6, 1], OPERATOR: Cost = [4, 0], WINDOW: Cost = [120, 6];
const SIMPLE_AGGREGATE: Cost = [10, 0];
const AGGREGATES: Readonly<Partial<Record<AggregateOp, Cost>>> = {
  count: [3, 0],
  variance: [35, 1],
  sd: [35, 1],
  cov: [70, 1],
  corr: [100, 2],
  quantile: [35, 12],
  countDistinct: [40, 9],
};

function costOf(expr: Expr): Cost {
  if (expr.kind === "column" || expr.kind === "literal") return [0, 0];
  if (expr.kind === "aggregate") return AGGREGATES[expr.op] ?? SIMPLE_AGGREGATE;
  return expr.kind === "window" ? WINDOW : OPERATOR;
}

function describingCost({ type }: Field): Cost {
  return type === "string" ? [5, 9] : isScalar(type) ? [110, 24] : [0, 1];
}

/** The rows that a step gives, when `input` rows reach it. */
function rowsAfter(node: Plan, input: number): number {
  switch (node.kind) {
    case "scan":
      if (node.source.kind === "remote") return 0;
      return node.source.kind === "stream"
        ? node.source.stream.estimatedRows
        : node.source.table.rowCount;
    case "aggregate":
      return node.keys.length === 0 ? 1 : input / 100;
    case "topK":
      return Math.min(input, node.count * (node.keys.length === 0 ? 1 : input / 100));
    case "describe":
      return node.input.schema.length;
    case "slice":
      return node.start >= 0 && node.end >= 0 ? Math.min(input, node.end) : input;
    default:
      return input;
  }
}

function distinctTexts({ source, schema }: ScanNode): number {
  if (source.kind !== "host") return 0;
  return schema.reduce((sum, { name }) => {
    const column = source.table.columns.get(name)!;
    return sum + (column.kind === "text" ? textCount(column.texts) : 0);
  }, 0);
}

export interface Estimate {
  readonly cpuMs: number;
  readonly gpuMs: number;
}

/** The time that an optimised plan would take on each engine. It asks nothing of an adapter. */
export function estimateTimes(plan: Plan, deviceIsOpen: boolean): Estimate {
  const rows = new Map<Plan, number>();
  const bytesOf = (node: Plan): number => rows.get(node)! * bytesPerRow(node.schema);
  let cpuMs = 0, gpuMs = deviceIsOpen ? 0 : START_UP_MS;
  for (const node of graphOf(plan).nodes) {
    const input = inputsOf(node).reduce((sum, from) => sum + rows.get(from)!, 0);
    rows.set(node, rowsAfter(node, input));
    const costs = [
      STEPS[node.kind],
      ..."keys" in node ? node.keys.map(() => KEY) : [],
      ...node.kind === "describe" ? node.input.schema.map(describingCost) : [],
      ...Array.from(nodesOf(expressionsOf(node)), costOf),
    ];
    for (const [nanoseconds, pipelines] of costs) {
      cpuMs += input * nanoseconds / 1e6;
      gpuMs += pipelines * PIPELINE_MS;
    }
    if (node.kind !== "scan") continue;
    gpuMs += bytesOf(node) / UPLOAD_BYTES_PER_MS + distinctTexts(node) * SORT_TEXT_MS;
  }
  return { cpuMs, gpuMs: gpuMs + bytesOf(plan) / DOWNLOAD_BYTES_PER_MS };
}
