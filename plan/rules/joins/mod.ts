import type { Plan } from "../../plan.ts";
import { pruneColumns } from "../prune_columns.ts";
import { factFinder } from "./facts.ts";
import { orderJoins } from "./order_joins.ts";
import { skipGroups } from "./skip_groups.ts";
import { learnStatistics } from "./statistics.ts";
import { useKeys } from "./use_keys.ts";

/** The rules that need statistics, which a device may have to be asked for. */
export async function planJoins(plan: Plan): Promise<Plan> {
  await learnStatistics(plan);
  const factsOf = factFinder();
  return pruneColumns(useKeys(skipGroups(orderJoins(plan, factsOf), factsOf), factsOf));
}
