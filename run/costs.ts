import { isScalar } from "../columns/types.ts";
import type { FileSize } from "../plan/engine.ts";
import { type Expr, nodesOf } from "../plan/expr.ts";
import type { AggregateOp } from "../plan/operators.ts";
import { expressionsOf, type Field, inputsOf, type Plan, type ScanNode } from "../plan/plan.ts";
import { graphOf } from "../plan/rules/walk.ts";
import { bytesPerRow } from "../plan/size.ts";
import { namesOf } from "../plan/verbs/schema.ts";
import { scanRows, textBytes } from "./sizes.ts";

// What `"auto"` expects each engine to take on data that is not yet on the GPU. The figures are
// estimates from the machines of docs/performance.md, which `bench/main.ts auto auto-files` checks.

/** Times are in milliseconds, and speeds in bytes a millisecond. */
const COSTS = {
  /** Loading the engine's code, opening the device, and closing it as the process ends. */
  openDevice: 350,
  /** About 30 with an empty driver cache and 6 after, so a wrong guess costs little either way. */
  shader: 12,
  upload: 5e6,
  download: 1e6,
  /**
   * How fast the host decodes a file's bytes on each core, how fast one thread takes in what the
   * others have decoded, and how fast the device reads and decodes them.
   */
  formats: {
    csv: { core: 280e3, joining: 2e6, device: 2.7e6, shaders: 10 },
    parquet: { core: 120e3, joining: Infinity, device: 2.2e6, shaders: 6 },
  } as Readonly<Record<string, Record<"core" | "joining" | "device" | "shaders", number>>>,
  /** The passes over a CSV field that converting it is worth, and a device's speed on bytes that it has. */
  converting: 2.4,
  kept: 15e6,
  /**
   * Parquet can hold a value in a few bits. Each core expands so much, but more cores gather it into
   * fresh memory no faster than one.
   */
  expand: 1e6,
  gather: 0.5e6,
  /** Workers take a while to start, and then share the memory bus. */
  startWorkers: 60,
  mostCores: 12,
  /** What each core after the first adds to a step, which waits on memory more than decoding does. */
  furtherCore: 0.5,
  /** One thread moves a column to shared memory, the first time that workers read it. */
  share: 1.5e6,
};

/** One core's nanoseconds for a row, as measured on the small machine, and the GPU's shaders. */
type Cost = readonly [nanoseconds: number, shaders: number];

const STEPS: Readonly<Record<Plan["kind"], Cost>> = {
  scan: [0, 3],
  filter: [8, 0],
  project: [0, 0],
  aggregate: [1, 2],
  window: [15, 12],
  sort: [140, 9],
  topK: [45, 10],
  slice: [0, 0],
  distinct: [30, 9],
  join: [35, 11],
  pair: [60, 11],
  concat: [10, 2],
  unpivot: [30, 4],
  explode: [30, 6],
  describe: [0, 6],
};

const KEY: Cost = [4, 1],
  OPERATOR: Cost = [3, 0],
  TEXT_OPERATOR: Cost = [120, 2],
  WINDOW: Cost = [150, 6];
const SIMPLE_AGGREGATE: Cost = [8, 0];
const AGGREGATES: Readonly<Partial<Record<AggregateOp, Cost>>> = {
  count: [1, 0],
  variance: [35, 1],
  sd: [35, 1],
  cov: [40, 1],
  corr: [85, 2],
  quantile: [35, 12],
  list: [35, 12],
  countDistinct: [30, 9],
};

function costOf(expr: Expr, hasPlainText: boolean): Cost {
  if (expr.kind === "column" || expr.kind === "literal") return [0, 0];
  if (expr.kind === "aggregate") return AGGREGATES[expr.op] ?? SIMPLE_AGGREGATE;
  if (expr.kind === "window") return WINDOW;
  return expr.kind === "call" && expr.args[0]?.type === "string" && hasPlainText
    ? TEXT_OPERATOR
    : OPERATOR;
}

function describingCost({ type }: Field): Cost {
  return type === "string" ? [5, 9] : isScalar(type) ? [110, 24] : [0, 1];
}

/** The rows that a step gives, when `input` rows reach it. */
function rowsAfter(node: Plan, input: number): number {
  switch (node.kind) {
    case "scan":
      return scanRows(node);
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

/** Whether text may have to be worked on row by row, and not once for each entry of a dictionary. */
function readsPlainText({ source, schema }: ScanNode): boolean {
  return schema.some(({ name, type }) => {
    if (source.kind !== "host") return type === "string";
    const column = source.table.columns.get(name)!;
    return column.kind === "text" && !(column.codes && column.texts.distinct);
  });
}

export interface Estimate {
  readonly cpuMs: number;
  readonly gpuMs: number;
}

/** What is known of the machine, and of the files, without asking anything of an adapter. */
export interface Situation {
  readonly deviceIsOpen: boolean;
  readonly cores: number;
  /** The scans whose files the device would decode. */
  readonly decoded: ReadonlySet<Plan>;
  /** The steps, scans included, that the CPU would run on the threads that decode their rows. */
  readonly folded?: ReadonlySet<Plan>;
}

/** One pass through a file. */
function decodingTimes(
  { format, bytes, converted = 0, sent }: FileSize,
  cores: number,
): Estimate {
  const speeds = COSTS.formats[format];
  const alone = bytes * (1 + converted * COSTS.converting) / speeds.core;
  const together = alone / Math.min(cores, COSTS.mostCores) + bytes / speeds.joining;
  return {
    cpuMs: Math.min(alone, COSTS.startWorkers + together),
    gpuMs: bytes / (sent ? COSTS.kept : speeds.device) + speeds.shaders * COSTS.shader,
  };
}

/** The time to find a CSV file's types and then a few columns, or for a `whole` one all at once. */
export function surveyTimes(
  bytes: number,
  whole: boolean,
  deviceIsOpen: boolean,
  cores: number,
): Estimate {
  const onHost = whole ? { bytes, converted: 1 } : { bytes: 2 * bytes, converted: 0.1 };
  const { cpuMs } = decodingTimes({ format: "csv", ...onHost }, cores);
  const { gpuMs } = decodingTimes({ format: "csv", bytes }, cores);
  // The query that follows has shaders of its own.
  const setUp = (deviceIsOpen ? 0 : COSTS.openDevice) + 10 * COSTS.shader;
  return { cpuMs, gpuMs: setUp + gpuMs };
}

/** The time to read a file into columns of `bytes`, and have them where queries of that size run. */
export function loadingTimes(
  file: FileSize,
  bytes: number,
  deviceIsOpen: boolean,
  cores: number,
): Estimate {
  const { cpuMs, gpuMs } = decodingTimes(file, cores);
  const setUp = (deviceIsOpen ? 0 : COSTS.openDevice) + 10 * COSTS.shader;
  const onHost = Math.max(cpuMs, bytes / COSTS.gather) + bytes / COSTS.upload;
  return { cpuMs: onHost, gpuMs: setUp + gpuMs };
}

/** The time until a scan's rows are in each engine's memory. */
function readingTimes(scan: ScanNode, { cores, decoded, folded }: Situation): Estimate {
  const { source, schema } = scan;
  const file = source.kind === "stream" ? source.stream.fileSize?.(namesOf(schema)) : undefined;
  const bytes = hostBytes(scan) + (file?.textBytes ?? 0), upload = bytes / COSTS.upload;
  if (!file || !COSTS.formats[file.format]) return { cpuMs: 0, gpuMs: upload };
  const { cpuMs: decoding, gpuMs: onDevice } = decodingTimes(file, cores);
  const cpuMs = file.format !== "parquet" ? decoding : Math.max(
    decoding,
    folded?.has(scan) ? bytes / COSTS.expand / cores : bytes / COSTS.gather,
  );
  // Batches that the host decodes are uploaded while it decodes the next.
  const gpuMs = decoded.has(scan) ? onDevice : Math.max(decoding, upload);
  return { cpuMs, gpuMs };
}

function hostBytes(scan: ScanNode): number {
  const { source, schema } = scan;
  let bytes = scanRows(scan) * bytesPerRow(schema);
  if (source.kind === "host") {
    for (const { name } of schema) bytes += textBytes(source.table.columns.get(name)!);
  }
  return bytes;
}

/** The time that an optimised plan would take on each engine. */
export function estimateTimes(plan: Plan, situation: Situation): Estimate {
  const rows = new Map<Plan, number>();
  let cpuMs = 0, gpuMs = situation.deviceIsOpen ? 0 : COSTS.openDevice, hasPlainText = false;
  // The CPU's steps, on one core and on all. Workers start once for the whole plan.
  let oneCore = 0, allCores = COSTS.startWorkers;
  for (const node of graphOf(plan).nodes) {
    const input = inputsOf(node).reduce((sum, from) => sum + rows.get(from)!, 0);
    rows.set(node, rowsAfter(node, input));
    const costs = [
      STEPS[node.kind],
      ..."keys" in node ? node.keys.map(() => KEY) : [],
      ...node.kind === "describe" ? node.input.schema.map(describingCost) : [],
      ...Array.from(nodesOf(expressionsOf(node)), (expr) => costOf(expr, hasPlainText)),
    ];
    const alone = costs.reduce((sum, [nanoseconds]) => sum + input * nanoseconds / 1e6, 0);
    // The CPU describes each column on one thread.
    const tasks = node.kind === "describe" ? node.input.schema.length || 1 : Infinity;
    if (situation.folded?.has(node)) cpuMs += alone / situation.cores;
    else {
      oneCore += alone;
      allCores += alone / (1 + (Math.min(tasks, situation.cores) - 1) * COSTS.furtherCore);
    }
    gpuMs += costs.reduce((sum, [, shaders]) => sum + shaders * COSTS.shader, 0);
    if (node.kind !== "scan") continue;
    const reading = readingTimes(node, situation);
    cpuMs += reading.cpuMs;
    gpuMs += reading.gpuMs;
    if (node.source.kind === "host") allCores += hostBytes(node) / COSTS.share;
    hasPlainText ||= readsPlainText(node);
  }
  cpuMs += Math.min(oneCore, allCores);
  return { cpuMs, gpuMs: gpuMs + rows.get(plan)! * bytesPerRow(plan.schema) / COSTS.download };
}
