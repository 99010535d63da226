import type { LiteralExpr } from "./expr.ts";
import type { Plan } from "./plan.ts";
import { ShapeCache, shapeOf } from "./shape.ts";

const latest = new ShapeCache<{ plan: Plan; constants: readonly LiteralExpr[] }>();

/** `prepare(given)`, or what that gave when the same query last ran on the same resident columns. */
export async function prepareOnce(
  given: Plan,
  prepare: (plan: Plan) => Promise<Plan>,
): Promise<Plan> {
  const shape = shapeOf(given), known = shape && latest.get(shape);
  if (known?.constants.every(({ value }, i) => Object.is(value, shape!.constants[i].value))) {
    return known.plan;
  }
  const plan = await prepare(given);
  if (shape) latest.set(shape, { plan, constants: shape.constants });
  return plan;
}
