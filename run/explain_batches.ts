import type { ExplainOptions, HostOnly } from "../plan/engine.ts";
import { inputsOf, type Plan, type ScanNode } from "../plan/plan.ts";
import { printStep } from "../plan/print_plan.ts";
import { graphOf, readsOtherRows, rewritePlan } from "../plan/rules/walk.ts";
import { namesOf } from "../plan/verbs/schema.ts";
import { isDevice } from "./budget.ts";
import { BatchList } from "./gather.ts";
import { scansToLoad } from "./load.ts";
import { batchesOn } from "./query.ts";
import type { Scheduler } from "./scheduler.ts";
import { scanSize } from "./sizes.ts";
import { passesBatches } from "./steps/mod.ts";
import { merges } from "./steps/partial_aggregates.ts";

const LONGEST_STEP = 100;
const PARTITIONED = "partitioned through host memory and temporary files";

/** What each step does with batches, then how the engine runs the first of them. */
export async function explainBatches(
  scheduler: Scheduler,
  plan: Plan,
  options: ExplainOptions,
): Promise<string[]> {
  const { engine, budget } = scheduler, lines = ["The query streams:"];
  const loaded = scansToLoad(scheduler, plan), batched = new Set<Plan>();
  const samples = new Map<Plan, Plan>();
  using held = new DisposableStack();
  for (const node of graphOf(plan).nodes) {
    let how: string;
    if (node.kind !== "scan") {
      if (!inputsOf(node).some((input) => batched.has(input))) continue;
      how = methodOf(node);
    } else if (node.source.kind === "stream" || scanSize(node) > budget.slice) {
      how = await readingOf(scheduler, node);
      if (loaded.has(node)) how += "; they should all fit, so later steps run once";
      const first = held.use(new BatchList(node.schema));
      for await (const piece of scheduler.pieces(node)) {
        await first.keep(scheduler, [piece]);
        break;
      }
      samples.set(node, first.plan);
    } else continue;
    if (!loaded.has(node)) batched.add(node);
    const step = printStep(node);
    lines.push(
      `  ${step.length > LONGEST_STEP ? `${step.slice(0, LONGEST_STEP)}…` : step}: ${how}`,
    );
  }

  const account = await engine.explain(rewritePlan(plan, (of) => samples.get(of) ?? of), options);
  lines.push("Over the first batch:", ...account.map((line) => `  ${line}`));
  if (!options.analyze) return lines;
  held.dispose();
  const start = performance.now();
  let rows = 0;
  for await (const batch of batchesOn(engine, plan)) rows += batch.rowCount;
  const time = (performance.now() - start).toFixed(2);
  return [...lines, `The whole query gave ${rows} rows in ${time} ms`];
}

async function readingOf({ engine }: Scheduler, { source, schema }: ScanNode): Promise<string> {
  if (source.kind !== "stream") return "sent in batches, to fit the GPU's memory";
  if (!isDevice(engine)) return "read in batches";
  const encoded = await source.stream.encoded?.({ columns: namesOf(schema), filters: [] });
  if (encoded === undefined) return "read in batches, decoded on the host";
  if (encoded.format === undefined) {
    return `read in batches, decoded on the host because ${(encoded as HostOnly).reason}`;
  }
  return ["read in batches, decoded on the GPU", ...encoded.hostWork ?? []].join("; the host ");
}

function methodOf(node: Plan): string {
  if (readsOtherRows(node)) return "its wgsl() function reads whole columns, so all rows must fit";
  if (node.kind === "join" && passesBatches(node)) {
    return `batch by batch if the right frame fits, and otherwise ${PARTITIONED}`;
  }
  if (passesBatches(node)) return "batch by batch";
  const folds = node.kind === "aggregate"
    ? node.columns.every(merges)
    : node.kind === "topK" || node.kind === "distinct";
  return folds
    ? `batch by batch, and partial results merge exactly; if they do not fit, ${PARTITIONED}`
    : `at once if its input fits, and otherwise ${PARTITIONED}`;
}
