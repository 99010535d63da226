import type { Table } from "../columns/column_data.ts";
import { describe } from "../cpu/steps/describe.ts";
import type { DescribeNode, Plan } from "../plan/plan.ts";
import { DataFrame } from "./data_frame.ts";

/** Describes a small frame without the optimiser and the engines, which take longer to load. */
export function firstLook(plan: Plan, input: Table): DataFrame {
  return new DataFrame(describe(plan as DescribeNode, input));
}
