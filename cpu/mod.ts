import type { Table } from "../columns/column_data.ts";
import type { Engine } from "../plan/engine.ts";
import { nodesOf } from "../plan/expr.ts";
import { expressionsOf, inputsOf, type Plan } from "../plan/plan.ts";
import { graphOf } from "../plan/rules/walk.ts";
import { runStep } from "./run_step.ts";

/** Work goes on for this long before timers, which may cancel it, get a turn. */
const TURN_MILLISECONDS = 20;
let lastTurn = 0;

/** Runs plans over host tables on the calling thread, one step at a time. */
export const cpuEngine: Engine = {
  kind: "cpu",
  collect: (plan, options) => run(plan, options?.signal),
  async explain(plan, options) {
    refuseShaders(graphOf(plan).nodes);
    const lines = ["Every step runs on the CPU, as loops over typed arrays."];
    if (!options?.analyze) return lines;
    const { printStep } = await import("../plan/print_plan.ts");
    await run(plan, undefined, (node, { rowCount }, milliseconds) => {
      lines.push(`  ${milliseconds.toFixed(2)} ms, ${rowCount} rows: ${printStep(node)}`);
    });
    return lines;
  },
};

async function run(
  plan: Plan,
  signal?: AbortSignal,
  report?: (node: Plan, result: Table, milliseconds: number) => void,
): Promise<Table> {
  const { nodes } = graphOf(plan);
  refuseShaders(nodes);
  const readers = new Map<Plan, Plan[]>(nodes.map((node) => [node, []]));
  for (const node of nodes) for (const input of inputsOf(node)) readers.get(input)!.push(node);

  const results = new Map<Plan, Table>();
  signal?.throwIfAborted();
  for (const node of nodes) {
    const start = performance.now(), inputs = inputsOf(node);
    const result = await runStep(node, inputs.map((of) => results.get(of)!), readers.get(node)!);
    report?.(node, result, performance.now() - start);
    results.set(node, result);
    for (const input of inputs) if (readers.get(input)!.at(-1) === node) results.delete(input);
    if (signal !== undefined) await heed(signal);
  }
  return results.get(plan)!;
}

async function heed(signal: AbortSignal): Promise<void> {
  if (performance.now() - lastTurn > TURN_MILLISECONDS) {
    await new Promise((resolve) => setTimeout(resolve));
    lastTurn = performance.now();
  }
  signal.throwIfAborted();
}

function refuseShaders(nodes: readonly Plan[]): void {
  for (const expr of nodesOf(nodes.flatMap(expressionsOf))) {
    if (expr.kind !== "user") continue;
    throw new TypeError(
      `Cannot run a wgsl() function on the CPU: WGSL runs on a GPU alone. Use engine "gpu" or "auto"`,
    );
  }
}
