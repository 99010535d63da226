import type { DeviceEngine, Engine, ExplainOptions } from "../plan/engine.ts";
import type { UserExpr } from "../plan/expr.ts";
import { optimiseLocally } from "../plan/optimise.ts";
import type { Plan } from "../plan/plan.ts";
import { printExpr } from "../plan/print_expr.ts";
import { printPhysical } from "../plan/print_physical.ts";
import { printPlan, printStep } from "../plan/print_plan.ts";
import { rewritePlan } from "../plan/rules/walk.ts";
import { toStorage } from "../plan/storage.ts";
import { Analysis } from "./analysis.ts";
import { isDevice } from "./budget.ts";
import { chooseEngine, foreignScans, userCalls, withinReach } from "./choose_engine.ts";
import { BatchList } from "./gather.ts";
import { clusterOf, type EngineRequest, sparkSplit } from "./mod.ts";
import { physicalPlanOf } from "./physical_plan.ts";
import { batchesOn, schedulerFor } from "./query.ts";
import type { Scheduler } from "./scheduler.ts";
import { scanSize, scansOf } from "./sizes.ts";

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

async function runToEnd(engine: Engine, observer: Analysis): Promise<string> {
  const start = performance.now();
  let rows = 0;
  for await (const batch of batchesOn(engine, observer.plan, { observer })) rows += batch.rowCount;
  const time = (performance.now() - start).toFixed(2);
  return [...observer.hostWork, `Step by step, the query gave ${rows} rows in ${time} ms`].join(
    "\n",
  );
}

/** What the engine has to add. To show its passes it runs the plan, over one batch of each large scan. */
async function accountOf(
  scheduler: Scheduler,
  plan: Plan,
  show: ExplainOptions,
): Promise<string[]> {
  const { engine, budget } = scheduler, firsts = new Map<Plan, Plan>();
  if (!isDevice(engine) || !show.analyze && !show.wgsl || budget.fits(plan)) {
    return await engine.explain(plan, show);
  }
  using held = new DisposableStack();
  for (const scan of scansOf(plan)) {
    if (scan.source.kind !== "stream" && scanSize(scan) <= budget.slice) continue;
    const first = held.use(new BatchList(scan.schema));
    for await (const piece of scheduler.pieces(scan)) {
      await first.keep(scheduler, [piece]);
      break;
    }
    firsts.set(scan, first.plan);
  }
  const sample = rewritePlan(plan, (node) => firsts.get(node) ?? node);
  return section("Over the first batch", await engine.explain(sample, show));
}

/** The optimised plan, where it runs and why, its physical plan, and the engine's own account. */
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
  const physical = await physicalPlanOf(scheduler, reachable);
  const analysis = options.analyze ? new Analysis(reachable) : undefined;
  const total = analysis ? [await runToEnd(engine, analysis)] : [];
  const account = await accountOf(scheduler, reachable, options);
  const steps = [...printPhysical(physical, analysis), ...total, ...account];
  return [
    ...section("Optimised plan", printPlan(plan).split("\n")),
    ...section("Downloaded from its GPU first", foreignScans(plan, engine).map(printStep)),
    ...section("User functions", userCalls(plan).map(pathOf)),
    `Runs on ${nameOf(engine)}, because ${reason}:`,
    ...steps.map((line) => `  ${line}`),
  ].join("\n");
}
