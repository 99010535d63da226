import { inputsOf, type Plan } from "./plan.ts";

// Expressions and plans are walked by recursion, so these limits keep every walk within the stack.

/** The most operations between an expression's result and a column that it reads. */
export const MAX_EXPRESSION_DEPTH = 1500;

/** The most steps between a query's result and a source. A verb takes one step, or a few. */
const MAX_PLAN_DEPTH = 1000;

/** The most cells that `pivotWider` and `fromRows` make. Both can square their input. */
export const MAX_SPARSE_CELLS = 500_000_000;

/** The most columns that `pivotWider` makes. */
export const MAX_PIVOT_COLUMNS = 100_000;

const depths = new WeakMap<Plan, number>();

function depthOf(plan: Plan): number {
  let depth = depths.get(plan);
  if (depth === undefined) {
    depth = 1 + inputsOf(plan).reduce((most, input) => Math.max(most, depthOf(input)), 0);
    depths.set(plan, depth);
  }
  return depth;
}

export function checkPlanDepth(plan: Plan): void {
  if (depthOf(plan) <= MAX_PLAN_DEPTH) return;
  throw new RangeError(
    `Cannot extend the query: it would be more than ${MAX_PLAN_DEPTH} steps deep. ` +
      `Call collect() or toGpu() part of the way, or do more in each verb`,
  );
}
