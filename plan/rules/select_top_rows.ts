import { inputsOf, type Plan, withInputs } from "../plan.ts";
import { foldGraph, graphOf, hasStep } from "./walk.ts";

/**
 * Finds the first rows of a sort without sorting the rest.
 *
 * ```text
 * slice 2 to 5           slice 2 to 5
 *   sort by x      =>      topK 5 by x
 * ```
 *
 * The slice goes if it starts at 0. A slice that counts from the end or runs to it needs the whole
 * order, and so does another reader of the sort.
 */
export function selectTopRows(plan: Plan): Plan {
  if (!hasStep(plan, "slice")) return plan;
  const graph = graphOf(plan);
  return foldGraph<Plan>(graph, (original, resultOf) => {
    const node = withInputs(original, inputsOf(original).map(resultOf));
    if (node.kind !== "slice" || node.input.kind !== "sort") return node;
    const { start, end } = node;
    if (start < 0 || end < 0 || end === Infinity) return node;
    if (graph.shared.has(inputsOf(original)[0])) return node;

    const { schema, input, by } = node.input;
    const top: Plan = Object.freeze({ kind: "topK", schema, input, keys: [], by, count: end });
    return start === 0 ? top : withInputs(node, [top]);
  });
}
