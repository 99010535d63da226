import { type Expr, type LiteralExpr, rewriter } from "../../expr.ts";
import type { Plan } from "../../plan.ts";
import { ShapeCache, shapeOf } from "../../shape.ts";
import { pruneColumns } from "../prune_columns.ts";
import { mapExpressions, rewritePlan } from "../walk.ts";
import { factFinder } from "./facts.ts";
import { orderJoins } from "./order_joins.ts";
import { skipGroups } from "./skip_groups.ts";
import { learnStatistics } from "./statistics.ts";
import { useKeys } from "./use_keys.ts";

const planned = new ShapeCache<{ plan: Plan; constants: readonly LiteralExpr[] }>();

/**
 * Applies `arrange`, and then the rules that need statistics, which a device may have to be asked for.
 * Planning joins takes longer than a GPU takes to run them, so a plan over resident columns serves
 * later queries of its shape. No rule here may depend on a constant's value for more than an estimate.
 */
export async function planJoins(given: Plan, arrange: (plan: Plan) => Plan): Promise<Plan> {
  const shape = shapeOf(given), known = shape && planned.get(shape);
  if (known) {
    const changes = known.constants.map((old, i) => [old, shape.constants[i]] as const)
      .filter(([old, now]) => !Object.is(old.value, now.value));
    if (changes.length === 0) return known.plan;
    const changed = new Map<Expr, Expr>(changes),
      update = rewriter((expr) => changed.get(expr) ?? expr);
    return rewritePlan(known.plan, (node) => mapExpressions(node, update));
  }
  const arranged = arrange(given), factsOf = factFinder();
  await learnStatistics(arranged);
  const plan = pruneColumns(useKeys(skipGroups(orderJoins(arranged, factsOf), factsOf), factsOf));
  if (shape) planned.set(shape, { plan, constants: shape.constants });
  return plan;
}
