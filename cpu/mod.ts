import type { Table } from "../columns/column_data.ts";
import type { Engine } from "../plan/engine.ts";
import { nodesOf } from "../plan/expr.ts";
import type { Op } from "../plan/operators.ts";
import { expressionsOf, inputsOf, type Plan } from "../plan/plan.ts";
import { graphOf } from "../plan/rules/walk.ts";
import { demandsOf, namesOf } from "./demands.ts";
import { type Pipeline, pipelineOf } from "./pipeline/pipeline.ts";
import { runStep, tableOf } from "./run_step.ts";
import { Team, type TeamOptions } from "./threads/team.ts";

/** A longer pipeline is cut, which keeps its calls within the stack. */
const MOST_STAGES = 32;

/** An engine that runs plans over host tables, on this thread and on workers. */
export function cpuEngineWith(settings: TeamOptions): Engine {
  return {
    kind: "cpu",
    collect: (plan, options) => run(plan, { ...settings, ...options }),
    explain: (plan) => Promise.try(() => refuseShaders(graphOf(plan).nodes)).then(() => []),
  };
}

export const cpuEngine: Engine = cpuEngineWith({});

async function run(plan: Plan, options: TeamOptions): Promise<Table> {
  const { nodes } = graphOf(plan), { signal } = options;
  using team = new Team(options);
  refuseShaders(nodes);
  const demands = demandsOf(nodes), results = new Map<Plan, Pipeline>();
  signal?.throwIfAborted();
  for (const node of nodes) {
    const inputs = inputsOf(node), demand = demands.get(node)!;
    const pipelines = inputs.map((of) => results.get(of)!);
    let result = await runStep(team, await prepared(node, pipelines, team), pipelines, demand);
    if (demand.readers > 1 || result.stages.length >= MOST_STAGES) {
      result = pipelineOf(await tableOf(team, result, demand.columns));
    }
    results.set(node, result);
    for (const input of inputs) if (--demands.get(input)!.readers === 0) results.delete(input);
    if (signal !== undefined) await team.yieldToTimers();
    signal?.throwIfAborted();
  }
  return await tableOf(team, results.get(plan)!, namesOf(plan));
}

/** The rows that this process has searched, which a scan brings in many small batches. */
let searched = 0;

/** Compiling a pattern, or a search, pays only over many rows. */
async function prepared(node: Plan, [input]: readonly Pipeline[], team: Team): Promise<Plan> {
  const rows = input?.rowCount ?? 0;
  const calls = (op: Op): boolean =>
    [...nodesOf(expressionsOf(node))].some((expr) => expr.kind === "call" && expr.op === op);
  if (searched <= team.morselRows && calls("contains") && (searched += rows) > team.morselRows) {
    await import("./text/simd_search.ts");
  }
  if (rows <= team.morselRows || !calls("matches")) return node;
  return await (await import("./text/automata.ts")).withAutomata(node);
}

function refuseShaders(nodes: readonly Plan[]): void {
  for (const expr of nodesOf(nodes.flatMap(expressionsOf))) {
    if (expr.kind !== "user") continue;
    throw new TypeError(
      `Cannot run a wgsl() function on the CPU: WGSL runs on a GPU alone. Use engine "gpu" or "auto"`,
    );
  }
}
