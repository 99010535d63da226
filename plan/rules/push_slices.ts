import { inputsOf, type Plan, type ProjectNode, withInputs } from "../plan.ts";
import { foldGraph, graphOf, hasStep, readsOtherRows } from "./walk.ts";

/**
 * Takes a slice before the projections under it, which then compute only the rows that are kept.
 *
 * ```text
 * slice 0 to 5                      project y = x.sqrt()
 *   project y = x.sqrt()     =>       slice 0 to 5
 *     sort by x                         sort by x
 * ```
 *
 * It does not pass a projection that has another reader, or a user function that reads other rows.
 */
export function pushSlices(plan: Plan): Plan {
  if (!hasStep(plan, "slice")) return plan;
  const graph = graphOf(plan);
  return foldGraph<Plan>(graph, (node, resultOf) => {
    if (node.kind !== "slice") return withInputs(node, inputsOf(node).map(resultOf));
    const passed: ProjectNode[] = [];
    let base = node.input;
    while (base.kind === "project" && !graph.shared.has(base) && !readsOtherRows(base)) {
      passed.push(base);
      base = base.input;
    }
    const slice: Plan = Object.freeze({ ...node, schema: base.schema, input: resultOf(base) });
    return passed.reduceRight<Plan>((input, project) => withInputs(project, [input]), slice);
  });
}
