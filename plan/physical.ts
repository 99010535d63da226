/** A plan as pipelines, in the order in which they run. Making it touches no rows. */

import { inputsOf, type JoinNode, type Plan, type ScanNode } from "./plan.ts";
import { printStep } from "./print_plan.ts";
import { graphOf } from "./rules/walk.ts";

export interface Step {
  readonly node: Exclude<Plan, ScanNode>;
  /** For each input, the pipeline whose result it is, or `undefined` for the rows that flow here. */
  readonly inputs: readonly (number | undefined)[];
}

/** Steps that rows flow through without being stored. Only the last may need all of its input. */
export interface Pipeline {
  /** A scan, or the number of an earlier pipeline. */
  readonly source: ScanNode | number;
  readonly steps: readonly Step[];
}

/** The last pipeline gives the result. */
export type PhysicalPlan = readonly Pipeline[];

/** Whether the right rows of `join` flow through it, and look up the left ones. */
export function flowsRight({ unique, ordered }: JoinNode): boolean {
  return unique === "left" && ordered === false;
}

function breaks({ kind }: Plan): boolean {
  return kind !== "scan" && kind !== "filter" && kind !== "project" && kind !== "join";
}

export function pipelinesOf(plan: Plan): PhysicalPlan {
  const { nodes, shared } = graphOf(plan), pipelines: Pipeline[] = [];
  // For each node, the pipeline that it has ended, or the one that it leaves open.
  const ends = new Map<Plan, number | Pipeline & { steps: Step[] }>();
  const close = (node: Plan): number => {
    const end = ends.get(node)!;
    if (typeof end !== "number") ends.set(node, pipelines.push(end) - 1);
    return ends.get(node) as number;
  };
  for (const node of nodes) {
    if (node.kind === "scan") {
      ends.set(node, { source: node, steps: [] });
    } else {
      const flowing = Number(node.kind === "join" && flowsRight(node)), given = inputsOf(node);
      const inputs = given.map((input, i) => i === flowing ? undefined : close(input));
      const end = ends.get(given[flowing])!;
      const pipeline = typeof end === "number" ? { source: end, steps: [] as Step[] } : end;
      pipeline.steps.push({ node, inputs });
      ends.set(node, pipeline);
    }
    if (breaks(node) || shared.has(node) || node === plan) close(node);
  }
  return pipelines;
}

function roleOf({ node, inputs }: Step): string {
  const others = inputs.flatMap((input) => input === undefined ? [] : input + 1).join(", ");
  if (node.kind !== "join") return others && `, with pipelines ${others}`;
  const looksUp = node.how === "semi" || node.how === "anti" || flowsRight(node) ||
    node.unique === "right" || node.relationship;
  return `: ${looksUp ? "looks up" : "is matched with"} pipeline ${others}`;
}

export function printPipelines(pipelines: PhysicalPlan): string[] {
  return pipelines.flatMap(({ source, steps }, i) => [
    `pipeline ${i + 1}: ${
      typeof source === "number" ? `pipeline ${source + 1}` : printStep(source)
    }`,
    ...steps.map((step) => `  ${printStep(step.node)}${roleOf(step)}`),
  ]);
}
