import type { Plan } from "../plan/plan.ts";
import { DataFrame } from "./data_frame.ts";
import { collectPlan, holdPlan } from "./execute.ts";
import { GpuFrame } from "./gpu_frame.ts";
import type { CollectOptions } from "./options.ts";

// The methods of a frame that run its query. They load with the first of them to be called.

export async function collect(plan: Plan, options?: CollectOptions): Promise<DataFrame> {
  return new DataFrame(await collectPlan(plan, options));
}

export async function toGpu(plan: Plan, options?: CollectOptions): Promise<GpuFrame> {
  return new GpuFrame(await holdPlan(plan, options), plan.schema);
}

export { explain } from "./execute.ts";

export async function linearModel(
  plan: Plan,
  keys: readonly string[],
  options: unknown,
): Promise<DataFrame> {
  return new DataFrame(await (await import("./linear_model.ts")).fitModels(plan, keys, options));
}

export async function pivotWider(plan: Plan, options: unknown): Promise<DataFrame> {
  return new DataFrame(await (await import("./spread_cells.ts")).widen(plan, options));
}
