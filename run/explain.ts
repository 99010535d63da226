import type { DeviceEngine, Engine, ExplainOptions } from "../plan/engine.ts";
import type { UserExpr } from "../plan/expr.ts";
import { optimiseLocally } from "../plan/optimise.ts";
import type { Plan } from "../plan/plan.ts";
import { printExpr } from "../plan/print_expr.ts";
import { printPlan, printStep } from "../plan/print_plan.ts";
import { toStorage } from "../plan/storage.ts";
import { chooseEngine, foreignScans, userCalls, withinReach } from "./choose_engine.ts";
import { clusterOf, type EngineRequest, sparkSplit } from "./mod.ts";
import { schedulerFor } from "./query.ts";

function section(title: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : [`${title}:`, ...lines.map((line) => `  ${line}`)];
}

function nameOf(engine: Engine): string {
  if (engine.kind === "cpu") return "the CPU";
  const { adapter, profile } = (engine as DeviceEngine).info;
  return `the GPU (${adapter}, ${profile} profile)`;
}

function pathOf(call: UserExpr): string {
  const { copyable, params } = call.fn;
  const why = params.some(({ whole }) => whole) ? "as proclaimed" : "since it takes values only";
  return copyable
    ? `${printExpr(call)} is copyable, ${why}: it is fused, and fed by wide loads`
    : `${printExpr(call)} is not copyable, since it reads whole columns: its input is ` +
      `materialised, it never streams, and no filter moves across it`;
}

/** The optimised plan, where its steps run and why, and the engine's own account of them. */
export async function explain(
  given: Plan,
  request: EngineRequest,
  options: ExplainOptions,
): Promise<string> {
  const { cluster, choice } = await clusterOf(given, request);
  if (cluster) return (await (await sparkSplit()).explainSplit(given, cluster)).join("\n");

  const plan = await optimiseLocally(toStorage(given));
  const { engine, reason } = await chooseEngine(plan, choice);
  const reachable = await withinReach(plan, engine), scheduler = schedulerFor(reachable, engine);
  const steps = scheduler.budget.fits(reachable)
    ? await engine.explain(reachable, options)
    : await (await import("./explain_batches.ts")).explainBatches(scheduler, reachable, options);
  return [
    ...section("Optimised plan", printPlan(plan).split("\n")),
    ...section("Downloaded from its GPU first", foreignScans(plan, engine).map(printStep)),
    ...section("User functions", userCalls(plan).map(pathOf)),
    `Runs on ${nameOf(engine)}, because ${reason}${steps.length === 0 ? "" : ":"}`,
    ...steps.map((line) => `  ${line}`),
  ].join("\n");
}
