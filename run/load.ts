import { CapacityError } from "../plan/engine.ts";
import type { Expr } from "../plan/expr.ts";
import { inputsOf, type Plan, withInputs } from "../plan/plan.ts";
import { graphOf } from "../plan/rules/walk.ts";
import { gather } from "./gather.ts";
import { narrowFiles } from "./narrow_files.ts";
import type { Scheduler } from "./scheduler.ts";
import { scanSize } from "./sizes.ts";
import { Store } from "./spill/store.ts";
import { passesBatches } from "./steps/mod.ts";

/**
 * The scans of files that are worth reading into the engine's memory before anything runs. The
 * engine then sees the whole query, and no partial results need merging.
 */
export function scansToLoad({ budget }: Scheduler, plan: Plan): Set<Plan> {
  const { nodes } = graphOf(plan), chosen = new Set<Plan>();
  // Rows that only pass through gain nothing, and `head` may never want them.
  const passing = new Set([plan]);
  for (const node of nodes.toReversed()) {
    if (!passesBatches(node) || !passing.has(node) && node.kind !== "slice") continue;
    for (const input of node.kind === "join" ? [node.left] : inputsOf(node)) passing.add(input);
  }
  // A file's rows are only estimated, so half the room is kept for more.
  let room = budget.load / 2;
  const scans = nodes.filter((node) => node.kind === "scan")
    .filter((scan) => scan.source.kind === "stream" && !passing.has(scan));
  for (const scan of scans.sort((a, b) => scanSize(a) - scanSize(b))) {
    if ((room -= scanSize(scan)) >= 0) chosen.add(scan);
  }
  return chosen;
}

/**
 * `plan` with the scans that fit read into memory, and with costly steps that it uses twice run
 * once. `cleanUp` gains what frees them.
 */
export async function load(
  scheduler: Scheduler,
  given: Plan,
  cleanUp: AsyncDisposableStack,
): Promise<Plan> {
  const plan = await narrowFiles(scheduler, given);
  const { nodes, shared } = graphOf(plan), loaded = new Map<Plan, Plan>();
  try {
    await using held = new AsyncDisposableStack();
    for (const scan of scansToLoad(scheduler, plan)) {
      const filters: Expr[] = [];
      let tested = scan;
      for (const node of nodes) {
        if (node.kind !== "filter" || node.input !== tested || shared.has(tested)) continue;
        filters.push((tested = node).predicate);
      }
      const gathered = gather(scheduler, scan, scheduler.budget.load, { filters });
      held.defer(async () => void await gathered.return(undefined));
      const { value } = await gathered.next();
      if (value.whole) loaded.set(scan, value.plan);
      else await gathered.return(undefined);
    }
    cleanUp.use(held.move());
  } catch (error) {
    // The device is smaller than was hoped, and the files can be read again in batches.
    if (!(error instanceof CapacityError)) throw error;
    loaded.clear();
  }

  const store = cleanUp.use(new Store(scheduler));
  for (const original of nodes) {
    if (loaded.has(original)) continue;
    let node = withInputs(original, inputsOf(original).map((input) => loaded.get(input)!));
    if (shared.has(original) && !scheduler.budget.fits(node) && isCostly(node)) {
      node = (await store.spool(scheduler.pieces(node), node.schema)).scan();
    }
    loaded.set(original, node);
  }
  return loaded.get(plan)!;
}

function isCostly(plan: Plan): boolean {
  return graphOf(plan).nodes.some((node) => node.kind === "join" || !passesBatches(node));
}
