import { type Plan, withInputs } from "../../plan/plan.ts";
import { readsOtherRows } from "../../plan/rules/walk.ts";
import { gather, mapPieces } from "../gather.ts";
import { readScan } from "../reader.ts";
import type { Demand, Scheduler } from "../scheduler.ts";

/** Whether `node` turns each batch of its input, or of its left one, into a batch. */
export function passesBatches(node: Plan): boolean {
  if (node.kind === "slice") return node.start >= 0 && node.end >= 0;
  if (node.kind === "join") return node.relationship !== "one-to-one";
  return ["scan", "filter", "project", "concat", "unpivot", "explode"].includes(node.kind) &&
    !readsOtherRows(node);
}

/** The rows of a step that does not fit as one piece. The code for most loads on first use. */
export async function* piecesOf(
  scheduler: Scheduler,
  node: Plan,
  demand: Demand,
): AsyncGenerator<Plan> {
  if ("input" in node && readsOtherRows(node)) {
    for await (const { plan } of gather(scheduler, node.input, Infinity)) {
      yield withInputs(node, [plan]);
    }
    return;
  }
  switch (node.kind) {
    case "scan":
      return yield* readScan(scheduler, node, demand);
    case "concat":
      for (const input of node.inputs) yield* scheduler.pieces(input, demand);
      return;
    case "filter":
    case "project":
    case "explode":
    case "unpivot": {
      const filters = node.kind === "filter" ? [node.predicate, ...demand.filters ?? []] : [];
      const input = scheduler.pieces(node.input, { ...demand, filters });
      return yield* mapPieces(input, (piece) => withInputs(node, [piece]));
    }
    case "slice":
      return yield* (await import("./rows.ts")).slice(scheduler, node);
    case "sort":
      return yield* (await import("./rows.ts")).sort(scheduler, node);
    case "topK":
      return yield* (await import("./rows.ts")).topK(scheduler, node);
    case "distinct":
      return yield* (await import("./rows.ts")).distinct(scheduler, node, demand);
    case "aggregate":
      return yield* (await import("./aggregate.ts")).aggregate(scheduler, node);
    case "describe":
      return yield* (await import("./aggregate.ts")).describe(scheduler, node);
    case "window":
      return yield* (await import("./window.ts")).window(scheduler, node, demand);
    case "join":
      return yield* (await import("./join.ts")).join(scheduler, node, demand);
    case "pair":
      return yield* (await import("./pair.ts")).pair(scheduler, node);
    default:
      return node satisfies never;
  }
}
