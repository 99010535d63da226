import type { AggregateExpr } from "../../plan/expr.ts";
import type { JoinNode, Plan } from "../../plan/plan.ts";
import { readsOtherRows } from "../../plan/rules/walk.ts";
import { hostBytes } from "./budget.ts";

/** What a step does when one of its inputs arrives in batches. */
export type Role =
  /** It turns each batch into a batch. */
  | { readonly kind: "passes" }
  /** It folds the batches into one result, and keeps little more than that. */
  | { readonly kind: "folds" }
  /** It needs all of its input at once. */
  | { readonly kind: "gathers"; readonly reason: string };

const PASSES: Role = { kind: "passes" }, FOLDS: Role = { kind: "folds" };

function gathers(reason: string): Role {
  return { kind: "gathers", reason };
}

/** The role of `node`, given which of its inputs arrive in batches. At least one does. */
export function roleOf(node: Plan, batched: readonly boolean[]): Role {
  if (readsOtherRows(node)) return gathers("its wgsl() function reads whole columns");
  switch (node.kind) {
    case "scan":
    case "filter":
    case "project":
    case "concat":
    case "unpivot":
      return PASSES;
    case "distinct":
    case "topK":
      return FOLDS;
    case "aggregate":
      return aggregateRole(node.columns.map(({ expr }) => expr));
    case "slice":
      if (node.start >= 0 && node.end >= 0) return PASSES;
      return node.start < 0 && (node.end < 0 || node.end === Infinity)
        ? FOLDS
        : gathers("it counts from both ends");
    case "join":
      return joinRole(node, batched[0]);
    case "sort":
      return gathers("the first row of a sort may be the last one read");
    case "describe":
      return gathers("quartiles and distinct counts need every value");
    case "window":
      return gathers("a window, or an aggregate in derive or filter, reads whole groups");
  }
}

function aggregateRole(exprs: readonly AggregateExpr[]): Role {
  if (exprs.some(({ op }) => op === "quantile")) {
    return gathers("a median or quantile needs every value");
  }
  if (exprs.some(({ op }) => op === "countDistinct")) {
    return gathers("countDistinct needs every value");
  }
  return FOLDS;
}

function joinRole({ relationship }: JoinNode, leftIsBatched: boolean): Role {
  if (!leftIsBatched) return gathers("only the left frame of a join streams");
  return relationship === "one-to-one" ? gathers("one-to-one compares all the left keys") : PASSES;
}

/** Whether `node` is a scan whose rows come in batches. */
export function isBatchedScan(node: Plan, batchBytes: number): boolean {
  return node.kind === "scan" && (node.source.kind === "stream" || hostBytes(node) > batchBytes);
}

/** Whether right rows that match nothing can be dropped before a join, and change nothing. */
export function narrowsRight({ how, relationship }: JoinNode): boolean {
  return how !== "right" && how !== "full" && relationship === undefined;
}
