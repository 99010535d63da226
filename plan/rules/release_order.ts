import { type Expr, followsRowOrder, nodesOf } from "../expr.ts";
import { expressionsOf, inputsOf, type Plan, withInputs } from "../plan.ts";
import { copiesOf, foldGraph, graphOf } from "./walk.ts";

/**
 * How much of a step's row order its readers see: none, or only the order among rows that are equal
 * in these columns. With no columns, that is all of it.
 */
type Need = readonly string[] | null;

const ALL: Need = [];

/**
 * Frees each step from an order that nothing after it can see.
 *
 * ```text
 * sort by n, k                          sort by n, k
 *   aggregate n = count() per k    =>     aggregate n = count() per k, unordered
 *     sort by x                             join inner on k = j, unordered
 *       join inner on k = j
 * ```
 *
 * Sorts are stable, so one needs the order of its ties, unless it sorts by every key of a grouping.
 * A slice, a `distinct`, most windows, `first`, `last`, `list` and a user function see all of the order.
 */
export function releaseOrder(plan: Plan): Plan {
  const graph = graphOf(plan);
  if (graph.nodes.filter(arranges).length < 2) return plan;
  const needs = new Map<Plan, Need>([[plan, ALL]]);
  for (const node of graph.nodes.toReversed()) {
    const asked = needsOf(node, needs.get(node)!);
    inputsOf(node).forEach((input, i) => {
      const other = needs.get(input), own = asked[i];
      needs.set(input, other && own ? own.filter((name) => other.includes(name)) : other ?? own);
    });
  }

  return foldGraph<Plan>(graph, (original, resultOf) => {
    const node = withInputs(original, inputsOf(original).map(resultOf)), need = needs.get(original);
    if (node.kind === "sort" && need === null) return node.input;
    const isFree = node.kind === "aggregate"
      ? need === null || node.keys.every((key) => need!.includes(key))
      : node.kind === "join" && need === null;
    return isFree ? Object.freeze({ ...node, ordered: false }) : node;
  });
}

function arranges({ kind }: Plan): boolean {
  return kind === "aggregate" || kind === "join" || kind === "sort" || kind === "topK" ||
    kind === "describe";
}

function seesOrder(expr: Expr): boolean {
  if (expr.kind === "window") return expr.op !== "rank" && expr.op !== "denseRank";
  return expr.kind === "user" || expr.kind === "aggregate" && followsRowOrder(expr);
}

/** What `node` needs of each input's order, to meet `need`. */
function needsOf(node: Plan, need: Need): Need[] {
  if (node.kind === "pair") return [null, ALL];
  for (const expr of nodesOf(expressionsOf(node))) if (seesOrder(expr)) return [ALL];
  const within = ({ schema }: Plan): Need =>
    need && need.filter((name) => schema.some((field) => field.name === name));
  switch (node.kind) {
    case "aggregate":
    case "describe":
      return [null];
    case "project": {
      const copies = copiesOf(node);
      return [need && need.flatMap((name) => copies.get(name) ?? [])];
    }
    case "filter":
    case "window":
      return [within(node.input)];
    case "sort":
      return [need && [...need, ...node.by.map(({ name }) => name)]];
    case "topK":
      return [[...node.keys, ...node.by.map(({ name }) => name)]];
    case "concat":
      return node.inputs.map(() => need);
    case "explode":
    case "unpivot":
      return [need && ALL];
    case "join":
      if (node.how === "semi" || node.how === "anti") return [need, null];
      if (node.how === "right" || node.how === "full") return [need && ALL, need && ALL];
      return [within(node.left), need && node.rightKeys];
    default:
      return [ALL];
  }
}
