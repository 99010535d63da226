/** A plan as pipelines, in the order in which they run. Making it touches no rows. */

import { inputsOf, type JoinNode, type Plan, type ScanNode } from "./plan.ts";
import { graphOf } from "./rules/walk.ts";

/** What a step needs of codes: to be equal when their text is, or also to compare as it does. */
export type Need = "distinct" | "sorted";

/** A node of the plan, for an engine to compute. */
export interface Operator {
  readonly kind: "operator";
  readonly node: Exclude<Plan, ScanNode>;
  /** For each input, the pipeline whose result it is, or `undefined` for the rows that flow here. */
  readonly inputs: readonly (number | undefined)[];
}

/** An operator, or what is done to rows for the sake of `node`. */
export type Step =
  | Operator
  | { readonly node: Plan }
    & (
      | {
        readonly kind: "read";
        readonly encodings: readonly (readonly [name: string, as: string])[];
      }
      | { readonly kind: "decode"; readonly on: "device"; readonly hostWork?: readonly string[] }
      | { readonly kind: "decode"; readonly on: "host"; readonly reason?: string }
      | { readonly kind: "encode"; readonly keys: readonly (readonly [name: string, as: Need])[] }
      | {
        readonly kind: "partition";
        readonly keys: readonly string[];
        /** What has to outgrow a batch for it to be done. */
        readonly when: "input" | "right" | "result";
      }
      | { readonly kind: "cut" | "load" | "gather" | "upload" | "merge" | "restore" | "download" }
    );

/** Steps that rows flow through without being stored. Only the last operator may need all its input. */
export interface Pipeline<Kind extends Step = Step> {
  /** A scan, or the number of an earlier pipeline. */
  readonly source: ScanNode | number;
  readonly steps: readonly Kind[];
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

/** The operators alone, which is all that an engine needs for rows that it has in memory. */
export function pipelinesOf(plan: Plan): readonly Pipeline<Operator>[] {
  const { nodes, shared } = graphOf(plan), pipelines: Pipeline<Operator>[] = [];
  // For each node, the pipeline that it has ended, or the one that it leaves open.
  const ends = new Map<Plan, number | Pipeline<Operator> & { steps: Operator[] }>();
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
      const pipeline = typeof end === "number" ? { source: end, steps: [] as Operator[] } : end;
      pipeline.steps.push({ kind: "operator", node, inputs });
      ends.set(node, pipeline);
    }
    if (breaks(node) || shared.has(node) || node === plan) close(node);
  }
  return pipelines;
}

/** The columns that a step groups or orders by, and what it needs of those that are text. */
export function keyNeedsOf(node: Plan): [name: string, need: Need][] {
  const inOrder = node.kind === "topK" || node.kind === "aggregate" && node.ordered;
  const keys = "keys" in node ? node.keys : [], by = "by" in node ? node.by : [];
  return [
    ...keys.map((name): [string, Need] => [name, inOrder ? "sorted" : "distinct"]),
    ...by.map(({ name }): [string, Need] => [name, "sorted"]),
  ];
}
