import { flowsRight, type Operator, type PhysicalPlan, type Step } from "./physical.ts";
import type { Plan } from "./plan.ts";
import { printName } from "./print_expr.ts";
import { printStep } from "./print_plan.ts";

/** What was found of one node of a plan as it ran. */
export interface StepMeasures {
  /** Absent if it ran only as part of a later step. */
  rows?: number;
  batches: number;
  /** The time to decode, cut, partition and merge its rows, and that to upload or compute them. */
  cutMs: number;
  runMs: number;
  /** The bytes that it set aside. */
  inMemory: number;
  inFiles: number;
}

export interface Measures {
  readonly steps: ReadonlyMap<Plan, StepMeasures>;
  readonly downloadMs: number;
}

const TOO_LARGE = {
  input: "the input outgrows",
  right: "the right side outgrows",
  result: "the partial results outgrow",
} as const;
const KEYS = {
  distinct: "codes that are equal where it is",
  sorted: "codes in its order",
} as const;

function roleOf({ node, inputs }: Operator): string {
  const others = inputs.flatMap((input) => input === undefined ? [] : input + 1).join(", ");
  if (node.kind !== "join") return others && `, with pipelines ${others}`;
  const looksUp = node.how === "semi" || node.how === "anti" || flowsRight(node) ||
    node.unique === "right" || node.relationship;
  return `: ${looksUp ? "looks up" : "is matched with"} pipeline ${others}`;
}

function textOf(step: Step): string {
  switch (step.kind) {
    case "operator":
      return printStep(step.node) + roleOf(step);
    case "read":
      return `read ${step.encodings.map(([name, as]) => `${printName(name)} as ${as}`).join(", ")}`;
    case "decode":
      return step.on === "device"
        ? ["decode in batches on the GPU", ...step.hostWork ?? []].join("; the host ")
        : `decode in batches on the host${step.reason ? `, because ${step.reason}` : ""}`;
    case "cut":
      return "cut into batches";
    case "load":
      return "keep every batch, as they should all fit";
    case "gather":
      return "keep every batch, as a wgsl() function reads whole columns";
    case "upload":
    case "download":
      return step.kind;
    case "encode":
      return `encode ${
        step.keys.map(([name, as]) => `${printName(name)} as ${KEYS[as]}`).join(", ")
      }`;
    case "partition": {
      const keys = step.keys.map(printName).join(", ");
      return `${keys ? `partition by ${keys}` : "spill"}, if ${TOO_LARGE[step.when]} a batch`;
    }
    case "merge":
      return "merge the partial results";
    case "restore":
      return "restore the order of partitioned rows";
  }
}

const counted = (count: number, one: string, many: string): string =>
  `${count.toLocaleString("en-US")} ${count === 1 ? one : many}`;
const time = (milliseconds: number): string => `${milliseconds.toFixed(2)} ms`;

function sizeOf({ rows, batches }: StepMeasures): string {
  if (rows === undefined) return "run with the next step";
  return counted(rows, "row", "rows") +
    (batches > 1 ? ` in ${counted(batches, "batch", "batches")}` : "");
}

function factsOf(step: Step, siblings: readonly Step[], { steps, downloadMs }: Measures): string[] {
  const found = steps.get(step.node)!, { cutMs, runMs, inMemory, inFiles } = found;
  const has = (kind: Step["kind"]): boolean =>
    siblings.some((other) => other.kind === kind && other.node === step.node);
  const spills = inMemory + inFiles > 0;
  switch (step.kind) {
    case "operator":
      return [sizeOf(found), time(runMs + (has("partition") && spills ? 0 : cutMs))];
    case "decode":
    case "cut":
      return [time(cutMs)];
    case "upload":
      // Rows that were partitioned first went up as part of that.
      return runMs > 0 ? [time(runMs)] : [];
    case "download":
      return [time(downloadMs)];
    case "partition":
      if (!spills) return ["not needed"];
      return [
        `${counted(Math.round(inMemory), "byte", "bytes")} to host memory`,
        `${Math.round(inFiles).toLocaleString("en-US")} to files`,
        time(cutMs),
      ];
    default:
      return [];
  }
}

/** A line for each pipeline, and under it one for each step. */
export function printPhysical(pipelines: PhysicalPlan, measures?: Measures): string[] {
  const withFacts = (text: string, facts: readonly string[] = []): string =>
    facts.length === 0 ? text : `${text} [${facts.join(", ")}]`;
  return pipelines.flatMap(({ source, steps }, i) => [
    `pipeline ${i + 1}: ${
      typeof source === "number"
        ? `pipeline ${source + 1}`
        : withFacts(printStep(source), measures && [sizeOf(measures.steps.get(source)!)])
    }`,
    ...steps.map((step) =>
      `  ${withFacts(textOf(step), measures && factsOf(step, steps, measures))}`
    ),
  ]);
}
