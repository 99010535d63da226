import type { Plan } from "../plan/plan.ts";
import { checkOptions } from "../plan/typing/arguments.ts";
import { literalOf } from "../plan/typing/literals.ts";
import { cellsOf } from "../plan/verbs/pivot.ts";
import { DataFrame } from "./data_frame.ts";
import { collectPlan, holdPlan } from "./execute.ts";
import { RUN_OPTIONS } from "./file_options.ts";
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

export async function pivotWider(plan: Plan, options: unknown): Promise<DataFrame> {
  const action = "use pivotWider";
  const known = ["namesFrom", "valuesFrom", "fill", ...RUN_OPTIONS] as const;
  const { namesFrom, valuesFrom, fill = null, ...rest } = checkOptions(action, options, known);
  const cells = cellsOf(plan, namesFrom, valuesFrom, literalOf(action, fill));
  const table = await collectPlan(cells.plan, rest as CollectOptions);
  return new DataFrame((await import("./spread_cells.ts")).spreadCells(cells, table));
}
