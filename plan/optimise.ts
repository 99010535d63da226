import { lazy } from "../platform/lazy.ts";
import { type Expr, nodesOf } from "./expr.ts";
import { expressionsOf, type Plan } from "./plan.ts";
import { pruneColumns } from "./rules/prune_columns.ts";
import { releaseOrder } from "./rules/release_order.ts";
import { shareExpressions } from "./rules/share_expressions.ts";
import { graphOf } from "./rules/walk.ts";

export type Rule = (plan: Plan) => Plan;

/** The rules that load only for a plan that has something for them. */
type OptionalRules = Partial<
  Record<"foldConstants" | "pushFilters" | "pushSlices" | "selectTopRows" | "shareSteps", Rule>
>;

const folding = lazy(() => import("./rules/fold_constants.ts"));
const filters = lazy(() => import("./rules/push_filters.ts"));
const slices = lazy(() => import("./rules/push_slices.ts"));
const topRows = lazy(() => import("./rules/select_top_rows.ts"));
const steps = lazy(() => import("./rules/share_steps.ts"));
const joins = lazy(() => import("./rules/joins/mod.ts"));

/** The rules in the order in which they run: those that fold, that arrange and that share. */
export function stagesOf(rules: OptionalRules): Rule[][] {
  return [
    [rules.foldConstants],
    [rules.pushFilters, rules.pushSlices, rules.selectTopRows, releaseOrder, pruneColumns],
    [rules.shareSteps, shareExpressions],
  ].map((stage) => stage.filter((rule) => rule !== undefined));
}

function apply(rules: readonly Rule[], plan: Plan): Plan {
  return rules.reduce((current, rule) => rule(current), plan);
}

function isLiteral(expr: Expr): boolean {
  return expr.kind === "literal";
}

/** Whether `foldConstants` could find a place to start in `node`. */
function hasConstants(node: Plan): boolean {
  if (node.kind === "filter" && isLiteral(node.predicate)) return true;
  return nodesOf(expressionsOf(node)).values().some((expr) => {
    if (expr.kind === "case") return expr.branches.some(({ test }) => isLiteral(test));
    if (expr.kind !== "call") return false;
    const isLogic = expr.op === "and" || expr.op === "or";
    return isLogic ? expr.args.some(isLiteral) : expr.args.every(isLiteral);
  });
}

/**
 * A cheaper plan with the same result, whose joins are planned by statistics. A cluster does that
 * for itself. Equal expressions within a node are the same object.
 */
export async function optimiseLocally(plan: Plan): Promise<Plan> {
  const { nodes, shared } = graphOf(plan), kinds = new Set(nodes.map(({ kind }) => kind));
  // Planning joins makes filters and shared steps of its own.
  const hasJoin = kinds.has("join");
  const [joinRules, ...loaded] = await Promise.all([
    hasJoin ? joins() : undefined,
    nodes.some(hasConstants) && folding(),
    (hasJoin || kinds.has("filter")) && filters(),
    kinds.has("slice") && slices(),
    kinds.has("slice") && topRows(),
    (hasJoin || shared.size > 0) && steps(),
  ]);
  const [fold, arranging, sharing] = stagesOf(Object.assign({}, ...loaded));
  const folded = apply(fold, plan), arrange: Rule = (current) => apply(arranging, current);
  return apply(sharing, joinRules ? await joinRules.planJoins(folded, arrange) : arrange(folded));
}
