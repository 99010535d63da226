import { inputsOf, type Plan } from "../../plan/plan.ts";
import { printStep } from "../../plan/print_plan.ts";
import { expandDescribe } from "../../plan/rules/expand_describe.ts";
import { graphOf } from "../../plan/rules/walk.ts";
import { applyFilters, blocksOfRows, type Rows } from "../primitives/rows.ts";
import type { Job } from "../runtime/job.ts";
import { type Need, withKeys } from "../text/keys.ts";
import { aggregate, distinct } from "./aggregate.ts";
import { bind } from "./bind.ts";
import { join } from "./join.ts";
import { concat, unpivot } from "./reshape.ts";
import { type Residents, scan } from "./scan.ts";
import { sort, topK } from "./sort.ts";
import { textLeaders } from "./text_leaders.ts";
import { window } from "./window.ts";

type StepKind = Exclude<Plan["kind"], "scan" | "describe">;

type Step<Kind> = (
  job: Job,
  node: Extract<Plan, { kind: Kind }>,
  ...inputs: Rows[]
) => Promise<Rows>;

/** A filter or a projection runs no pass of its own: a later step's pass computes it. */
const STEPS: { [Kind in StepKind]: Step<Kind> } = {
  filter: async (job, { predicate }, input) => {
    const { rows, exprs } = await bind(job, input, [predicate]);
    return { ...rows, filters: [...rows.filters, ...exprs] };
  },
  project: async (job, { columns }, input) => {
    const { rows, exprs } = await bind(job, input, columns.map(({ expr }) => expr));
    return { ...rows, columns: new Map(columns.map(({ name }, i) => [name, exprs[i]])) };
  },
  slice: (job, { start, end }, input) => applyFilters(job, input, start, end),
  aggregate,
  distinct,
  window,
  sort,
  topK,
  join,
  concat,
  unpivot,
};

/** The columns that a step groups or orders by, and what it needs of those that are text. */
function keysOf(node: Plan): [name: string, need: Need][] {
  const inOrder = node.kind === "topK" || node.kind === "aggregate" && node.ordered;
  const keys = "keys" in node ? node.keys : [], by = "by" in node ? node.by : [];
  return [
    ...keys.map((name): [string, Need] => [name, inOrder ? "sorted" : "distinct"]),
    ...by.map(({ name }): [string, Need] => [name, "sorted"]),
  ];
}

/** Records the passes of `plan`, but for what the returned rows leave to compute. */
export function lower(job: Job, given: Plan, residents: Residents, stays: boolean): Promise<Rows> {
  const plan = expandDescribe(given), { shared } = graphOf(plan), done = new Map<Plan, Rows>();
  const visit = async (node: Plan): Promise<Rows> => {
    if (done.has(node)) return done.get(node)!;
    const mark = job.mark(), inputs: Rows[] = [];
    for (const input of inputsOf(node)) inputs.push(await visit(input));
    job.note(() => `step: ${printStep(node)}`);
    if (node.kind === "topK") inputs[0] = await textLeaders(job, node, inputs[0]);
    if (inputs.length === 1) inputs[0] = await withKeys(job, inputs[0], keysOf(node));
    const rows = node.kind === "scan"
      ? await scan(job, node, residents, stays)
      : await (STEPS[node.kind as StepKind] as Step<Plan["kind"]>)(job, node, ...inputs);
    if (shared.has(node)) {
      job.pin(blocksOfRows(rows));
      done.set(node, rows);
    }
    if (job.mark() > mark) job.freeSince(mark, blocksOfRows(rows));
    return rows;
  };
  return visit(plan);
}
