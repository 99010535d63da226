import { lazy } from "../platform/lazy.ts";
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

const joinRules = lazy(() => import("./rules/joins/mod.ts"));

type Rule = (plan: Plan) => Plan;

const ARRANGING: readonly Rule[] = [
  pushFilters,
  pushSlices,
  selectTopRows,
  releaseOrder,
  pruneColumns,
];
const SHARING: readonly Rule[] = [shareSteps, shareExpressions];

/** The rules, in the order in which they run, each once. Each keeps the plan's columns and rows. */
export const RULES: readonly Rule[] = [foldConstants, ...ARRANGING, ...SHARING];

function apply(rules: readonly Rule[], plan: Plan): Plan {
  return rules.reduce((current, rule) => rule(current), plan);
}

/** A cheaper plan with the same result. Equal expressions within a node are the same object. */
export function optimise(plan: Plan): Plan {
  return apply(RULES, plan);
}

/** As {@link optimise}, and with joins planned by statistics. A cluster does that for itself. */
export async function optimiseLocally(plan: Plan): Promise<Plan> {
  if (!hasStep(plan, "join")) return optimise(plan);
  const { planJoins } = await joinRules();
  return apply(SHARING, await planJoins(foldConstants(plan), (folded) => apply(ARRANGING, folded)));
}
