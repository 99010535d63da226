import type { Engine, ExplainOptions } from "../../plan/engine.ts";
import { inputsOf, type Plan, type ScanNode, withInputs } from "../../plan/plan.ts";
import { graphOf } from "../../plan/rules/walk.ts";
import { batchBytesFor } from "./budget.ts";
import { foldOf } from "./folds.ts";
import { Reader } from "./reader.ts";
import { GATHER_LIMIT, RIGHT_SIDE, stepName } from "./refusals.ts";
import { isBatchedScan, type Role, roleOf } from "./roles.ts";
import { StreamRun } from "./run.ts";
import { scanOf } from "./tables.ts";

/** What each step does with batches, then how the engine runs a first batch. */
export async function explainStreaming(
  plan: Plan,
  engine: Engine,
  options: ExplainOptions,
): Promise<string[]> {
  const batchBytes = batchBytesFor(engine), lines = ["The query streams:"];
  const batched = new Set<Plan>(), fromFiles = new Set<Plan>();
  // The plan of each step for the first batch, unless it waits for a fold or a gather.
  const samples = new Map<Plan, Plan | undefined>(), stages: (Plan | undefined)[] = [];
  for (const node of graphOf(plan).nodes) {
    const inputs = inputsOf(node), flags = inputs.map((input) => batched.has(input));
    const sampled = inputs.map((input) => samples.get(input));
    if (sampled.every((input) => input !== undefined)) samples.set(node, withInputs(node, sampled));
    if (node.kind === "scan" && isBatchedScan(node, batchBytes)) {
      const file = node.source.kind === "stream";
      const how = file ? "read in batches" : "sent in batches, to fit the GPU's memory";
      lines.push(`  ${stepName(node)}: ${how}`);
      batched.add(node);
      if (file) fromFiles.add(node);
      samples.set(node, await firstBatch(node, batchBytes));
    }
    if (!flags.includes(true)) continue;
    const role = roleOf(node, flags), limited = inputs.some((input) => fromFiles.has(input));
    lines.push(`  ${stepName(node)}: ${describe(node, role, limited)}`);
    if (role.kind === "passes") {
      batched.add(node);
      if (limited) fromFiles.add(node);
      continue;
    }
    samples.delete(node);
    if (role.kind === "folds") stages.push(sampled[0] && foldOf(node).partial(sampled[0]));
    else stages.push(...sampled.filter((_, i) => flags[i]));
  }
  if (batched.has(plan)) stages.push(samples.get(plan));

  for (const stage of stages) {
    if (stage === undefined) continue;
    const account = await engine.explain(stage, options);
    lines.push(`The first batch of ${stepName(stage)}:`, ...account.map((line) => `  ${line}`));
  }
  if (options.analyze) lines.push(await timeRun(plan, new StreamRun(engine, batchBytes, {})));
  return lines;
}

function describe(node: Plan, role: Role, fromFile: boolean): string {
  if (role.kind === "folds") return "batch by batch; the host merges the partial results exactly";
  if (role.kind === "passes") {
    return node.kind === "join" ? `batch by batch; ${RIGHT_SIDE}` : "batch by batch";
  }
  const limit = fromFile ? `, up to ${GATHER_LIMIT}; call collect() before it to hold more` : "";
  return `cannot stream, as ${role.reason}. Its input is gathered first${limit}`;
}

async function firstBatch(scan: ScanNode, batchBytes: number): Promise<Plan | undefined> {
  for await (const batch of new Reader(batchBytes, {}).read(scan, { filters: [], rows: 0 })) {
    return scanOf(batch, scan.schema);
  }
}

async function timeRun(plan: Plan, run: StreamRun): Promise<string> {
  const start = performance.now();
  let rows = 0;
  for await (const batch of run.batches(plan)) rows += batch.rowCount;
  return `The whole query gave ${rows} rows in ${(performance.now() - start).toFixed(2)} ms`;
}
