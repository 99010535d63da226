import { keyNeedsOf, type Operator, type Pipeline, pipelinesOf } from "../../plan/physical.ts";
import type { Plan } from "../../plan/plan.ts";
import { printStep } from "../../plan/print_plan.ts";
import { applyFilters, blocksOfRows, type Rows, withOneFilter } from "../primitives/rows.ts";
import type { Job } from "../runtime/job.ts";
import type { Block } from "../runtime/memory.ts";
import { withKeys } from "../text/keys.ts";
import { aggregate, distinct } from "./aggregate.ts";
import { bind } from "./bind.ts";
import { describe } from "./describe.ts";
import { join } from "./join.ts";
import { concat, unpivot } from "./reshape.ts";
import { type Residents, scan } from "./scan.ts";
import { withShortText } from "./short_text.ts";
import { sort, topK } from "./sort.ts";
import { textLeaders } from "./text_leaders.ts";
import { window } from "./window.ts";

type StepKind = Exclude<Plan["kind"], "scan">;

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
  pair: async (...args) => (await import("./pair.ts")).pair(...args),
  concat,
  unpivot,
  explode: async (job, node, input) =>
    (await import("../lists/explode.ts")).explode(job, node, input),
  describe,
};

/** The earlier pipelines whose results `pipeline` reads, once for each reading. */
function readsOf({ source, steps }: Pipeline<Operator>): number[] {
  return [source, ...steps.flatMap(({ inputs }) => inputs)].filter((of) => typeof of === "number");
}

/** Records the passes of `plan`, but for what the returned rows leave to compute. */
export async function lower(
  job: Job,
  plan: Plan,
  residents: Residents,
  stays: boolean,
): Promise<Rows> {
  const pipelines = pipelinesOf(plan), start = job.mark();
  const readers = new Uint32Array(pipelines.length);
  for (const number of pipelines.flatMap(readsOf)) readers[number]++;
  const waiting = new Map<number, { rows: Rows; blocks: Block[] }>();
  const take = (number: number): Rows => {
    const { rows } = waiting.get(number)!;
    if (--readers[number] === 0) waiting.delete(number);
    return rows;
  };

  let rows!: Rows;
  for (const [number, { source, steps }] of pipelines.entries()) {
    job.note(() => `pipeline ${number + 1}`);
    rows = typeof source === "number" ? take(source) : await scan(job, source, residents, stays);
    for (const { node: given, inputs: others } of steps) {
      const mark = job.mark();
      job.note(() => `step: ${printStep(given)}`);
      const [node, input] = await withShortText(job, given, rows);
      rows = input;
      if (node.kind === "topK") rows = await textLeaders(job, node, rows);
      if ("keys" in node || "by" in node) rows = await withKeys(job, rows, keyNeedsOf(node));
      const inputs = others.map((other) => other === undefined ? rows : take(other));
      rows = await (STEPS[node.kind] as Step<Plan["kind"]>)(job, node, ...inputs);
      if (node !== given) {
        const { columns } = rows;
        rows = {
          ...rows,
          columns: new Map(given.schema.map(({ name }) => [name, columns.get(name)!])),
        };
      }
      if (job.mark() === mark) continue;
      job.freeSince(
        start,
        blocksOfRows(rows).concat(...Array.from(waiting.values(), (it) => it.blocks)),
      );
    }
    if (readers[number] > 1) rows = withOneFilter(job, rows);
    if (readers[number] > 0) waiting.set(number, { rows, blocks: blocksOfRows(rows) });
  }
  return rows;
}
