import type { Plan } from "../plan.ts";
import { describeByAggregates } from "../verbs/describe.ts";
import { shareExpressions } from "./share_expressions.ts";
import { hasStep, rewritePlan } from "./walk.ts";

/**
 * Spells out each `describe` as aggregates, for an engine that has no step of its own for it.
 *
 * ```text
 * describe              project name, type = value.field("type"), …
 *   scan x, y     =>      unpivot x, y into name, value
 *                           project x = struct(…), y = struct(…)
 *                             aggregate x.count(), x.mean(), …, y.max()
 *                               scan x, y
 * ```
 *
 * It is always legal, and the input is still read once.
 */
export function expandDescribe(plan: Plan): Plan {
  if (!hasStep(plan, "describe")) return plan;
  return shareExpressions(
    rewritePlan(plan, (node) => node.kind === "describe" ? describeByAggregates(node.input) : node),
  );
}
