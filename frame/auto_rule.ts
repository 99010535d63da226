import { ARRAY_OF } from "../columns/column_data.ts";
import { type DataType, isList, isScalar, isUnion, partsOf } from "../columns/types.ts";
import { type Expr, nodesOf } from "../plan/expr.ts";
import { expressionsOf, inputsOf, type Plan } from "../plan/plan.ts";
import { graphOf } from "../plan/rules/walk.ts";

// What `"auto"` expects each engine to take on data that is not yet on the GPU.

const START_UP_MS = 450;
const PIPELINE_MS = 30;
const UPLOAD_BYTES_PER_MS = 4e6;

/** For each kind of step: the CPU's nanoseconds a row, and the GPU pipelines that it adds. */
const STEPS: Readonly<Record<Plan["kind"], readonly [nanoseconds: number, pipelines: number]>> = {
  scan: [0, 1],
  filter: [3, 1],
  project: [0, 0],
  aggregate: [1, 2],
  window: [10, 6],
  sort: [120, 5],
  topK: [15, 5],
  slice: [0, 0],
  distinct: [20, 3],
  join: [40, 6],
  concat: [2, 1],
  unpivot: [10, 1],
};

const KEY_NANOSECONDS = 4;

function nanosecondsOf(expr: Expr): number {
  if (expr.kind === "column" || expr.kind === "literal") return 0;
  if (expr.kind === "window") return expr.op === "rank" || expr.op === "denseRank" ? 120 : 8;
  if (expr.kind !== "aggregate") return 1.5;
  return expr.op === "quantile" || expr.op === "countDistinct" ? 30 : 4;
}

function bytesPerRow(type: DataType): number {
  if (isScalar(type)) return type === "string" ? 4 : ARRAY_OF[type].BYTES_PER_ELEMENT;
  if (isList(type)) return type.size * bytesPerRow(type.list);
  const parts = partsOf(type).map(([, part]) => bytesPerRow(part));
  return isUnion(type) ? 5 + Math.max(...parts) : parts.reduce((sum, bytes) => sum + bytes, 0);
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
    case "slice":
      return node.start >= 0 && node.end >= 0 ? Math.min(input, node.end) : input;
    default:
      return input;
  }
}

export interface Estimate {
  readonly cpuMs: number;
  readonly gpuMs: number;
}

/** The time that an optimised plan would take on each engine. It asks nothing of an adapter. */
export function estimateTimes(plan: Plan, deviceIsOpen: boolean): Estimate {
  const rows = new Map<Plan, number>();
  let cpuMs = 0, gpuMs = deviceIsOpen ? 0 : START_UP_MS;
  for (const node of graphOf(plan).nodes) {
    const input = inputsOf(node).reduce((sum, from) => sum + rows.get(from)!, 0);
    rows.set(node, rowsAfter(node, input));
    const [base, pipelines] = STEPS[node.kind];
    let nanoseconds = base + ("keys" in node ? node.keys.length * KEY_NANOSECONDS : 0);
    for (const expr of nodesOf(expressionsOf(node))) nanoseconds += nanosecondsOf(expr);
    cpuMs += input * nanoseconds / 1e6;
    gpuMs += pipelines * PIPELINE_MS;
    if (node.kind !== "scan") continue;
    const width = node.schema.reduce((sum, { type }) => sum + bytesPerRow(type), 0);
    gpuMs += rows.get(node)! * width / UPLOAD_BYTES_PER_MS;
  }
  return { cpuMs, gpuMs };
}
