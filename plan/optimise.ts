import type { Plan } from "./plan.ts";
import { foldConstants } from "./rules/fold_constants.ts";
import { pruneColumns } from "./rules/prune_columns.ts";
import { pushFilters } from "./rules/push_filters.ts";
import { pushSlices } from "./rules/push_slices.ts";
import { releaseOrder } from "./rules/release_order.ts";
import { selectTopRows } from "./rules/select_top_rows.ts";
import { shareExpressions } from "./rules/share_expressions.ts";
import { shareSteps } from "./rules/share_steps.ts";
import { hasStep } from "./rules/walk.ts";

/** The rules, in the order in which they run, each once. Each keeps the plan's columns and rows. */
export const RULES: readonly ((plan: Plan) => Plan)[] = [
  foldConstants,
  pushFilters,
  pushSlices,
  selectTopRows,
  releaseOrder,
  shareSteps,
  pruneColumns,
  shareExpressions,
];

/** A cheaper plan with the same result. Equal expressions within a node are the same object. */
export function optimise(plan: Plan): Plan {
  return RULES.reduce((current, rule) => rule(current), plan);
}

/** As {@link optimise}, and with joins planned by statistics. A cluster does that for itself. */
export async function optimiseLocally(given: Plan): Promise<Plan> {
  const plan = optimise(given);
  if (!hasStep(plan, "join")) return plan;
  return shareExpressions(await (await import("./rules/joins/mod.ts")).planJoins(plan));
}
