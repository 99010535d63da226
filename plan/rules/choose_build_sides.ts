import { type Plan, sliceRange, type Source } from "../plan.ts";
import { hasStep, rewritePlan } from "./walk.ts";

// Guesses, for want of statistics: the share of rows that a test keeps, and groups per row.
const KEPT = 0.5, GROUPS = 0.1;

/**
 * Marks the side of each join that is expected to have fewer rows as the one to index.
 *
 * ```text
 * join inner on k = j, build right          join inner on k = j, build left
 *   scan k (10 rows)                  =>      scan k (10 rows)
 *   scan j (1,000 rows)                       scan j (1,000 rows)
 * ```
 *
 * It is always legal, as the result does not depend on it. A tie goes to the right side, whose
 * matches are then found in the result's order.
 */
export function chooseBuildSides(plan: Plan): Plan {
  if (!hasStep(plan, "join")) return plan;
  const estimates = new Map<Plan, number>();
  const rowsOf = (node: Plan): number => estimates.get(node)!;
  return rewritePlan(plan, (node) => {
    if (node.kind === "join") {
      const build = rowsOf(node.left) < rowsOf(node.right) ? "left" : "right";
      if (build !== node.build) node = Object.freeze({ ...node, build });
    }
    estimates.set(node, estimate(node, rowsOf));
    return node;
  });
}

function estimate(node: Plan, rowsOf: (input: Plan) => number): number {
  switch (node.kind) {
    case "scan":
      return sourceRows(node.source);
    case "project":
    case "window":
    case "sort":
      return rowsOf(node.input);
    case "filter":
    case "distinct":
      return rowsOf(node.input) * KEPT;
    case "aggregate":
      return node.keys.length === 0 ? 1 : rowsOf(node.input) * GROUPS;
    case "topK": {
      const rows = rowsOf(node.input);
      return Math.min(rows, node.count * (node.keys.length === 0 ? 1 : rows * GROUPS));
    }
    case "slice": {
      const [from, to] = sliceRange(rowsOf(node.input), node.start, node.end);
      return to - from;
    }
    case "unpivot":
      return rowsOf(node.input) * node.names.length;
    case "concat":
      return node.inputs.reduce((rows, input) => rows + rowsOf(input), 0);
    case "join":
      return node.how === "semi" || node.how === "anti"
        ? rowsOf(node.left) * KEPT
        : Math.max(rowsOf(node.left), rowsOf(node.right));
  }
}

function sourceRows(source: Source): number {
  if (source.kind === "remote") return Number.MAX_SAFE_INTEGER;
  return source.kind === "stream" ? source.stream.estimatedRows : source.table.rowCount;
}
