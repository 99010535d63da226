import { type Rule, stagesOf } from "./optimise.ts";
import type { Plan } from "./plan.ts";
import { foldConstants } from "./rules/fold_constants.ts";
import { pushFilters } from "./rules/push_filters.ts";
import { pushSlices } from "./rules/push_slices.ts";
import { selectTopRows } from "./rules/select_top_rows.ts";
import { shareSteps } from "./rules/share_steps.ts";

/** The rules, in the order in which they run, each once. Each keeps the plan's columns and rows. */
export const RULES: readonly Rule[] = stagesOf({
  foldConstants,
  pushFilters,
  pushSlices,
  selectTopRows,
  shareSteps,
}).flat();

/** A cheaper plan with the same result, for a caller that cannot wait for rules to load. */
export function optimise(plan: Plan): Plan {
  return RULES.reduce((current, rule) => rule(current), plan);
}
