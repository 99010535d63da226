import { inputsOf, type Plan, withInputs } from "../plan.ts";
import { sharer } from "./share_expressions.ts";
import { foldGraph, graphOf, mapExpressions } from "./walk.ts";

/**
 * Makes equal steps over the same inputs one node, which an engine then computes once.
 *
 * ```text
 * join                        join
 *   aggregate … per k           [1] aggregate … per k
 *     [1] scan k, x      =>       scan k, x
 *   aggregate … per k           project …
 *     same as [1]                 same as [1]
 * ```
 *
 * It runs after filters have moved, since none moves into a node with several readers. Steps over a
 * file stay apart: a result that is shared must be held whole, where each copy can stream.
 */
export function shareSteps(plan: Plan): Plan {
  const graph = graphOf(plan);
  const hasStream = (node: Plan): boolean => node.kind === "scan" && node.source.kind === "stream";
  if (graph.shared.size === 0 || graph.nodes.some(hasStream)) return plan;
  const readers = new Map<Plan, Plan[]>(), share = sharer();
  return foldGraph<Plan>(graph, (original, resultOf) => {
    const node = withInputs(original, inputsOf(original).map(resultOf)), [input] = inputsOf(node);
    const others = readers.get(input) ?? [];
    const same = others.find((other) =>
      other.kind === node.kind && isSame(mapExpressions(other, share), mapExpressions(node, share))
    );
    if (same === undefined && input !== undefined) readers.set(input, [...others, node]);
    return same ?? node;
  });
}

/** Compares settings part by part. Inputs, expressions and types are equal only to themselves. */
function isSame(a: unknown, b: unknown, isStep = true): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return false;
  if (!isStep && "kind" in a || Object.keys(a).length !== Object.keys(b).length) return false;
  return Object.entries(a).every(([name, part]) =>
    name !== "type"
      ? isSame(part, b[name as keyof object], false)
      : part === b[name as keyof object]
  );
}
