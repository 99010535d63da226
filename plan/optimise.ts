import type { Plan } from "./plan.ts";
import { foldConstants } from "./rules/fold_constants.ts";
import { pruneColumns } from "./rules/prune_columns.ts";
import { pushFilters } from "./rules/push_filters.ts";
import { pushSlices } from "./rules/push_slices.ts";
import { selectTopRows } from "./rules/select_top_rows.ts";
import { shareExpressions } from "./rules/share_expressions.ts";

/** The rules, in the order in which they run, each once. Each keeps the plan's columns and rows. */
export const RULES: readonly ((plan: Plan) => Plan)[] = [
  foldConstants,
  pushFilters,
  pushSlices,
  selectTopRows,
  pruneColumns,
  shareExpressions,
];

/** A cheaper plan with the same result. Equal expressions within a node are the same object. */
export function optimise(plan: Plan): Plan {
  return RULES.reduce((current, rule) => rule(current), plan);
}
