import { isInteger } from "../../columns/types.ts";
import { type Expr, nodesOf } from "../expr.ts";
import { expressionsOf, inputsOf, type Plan, type ProjectNode, withInputs } from "../plan.ts";

/** The distinct nodes of a plan. */
export interface PlanGraph {
  /** Each node after its inputs, so the root is last. */
  readonly nodes: readonly Plan[];
  /** The nodes that are read more than once. A rule must not change them for one reader. */
  readonly shared: ReadonlySet<Plan>;
}

const NONE: ReadonlySet<Plan> = new Set();

export function graphOf(root: Plan): PlanGraph {
  // Running a plan asks for its graph a dozen times, and most plans are a plain chain. A WeakMap of
  // graphs is no faster, since the collector then has more to do.
  const chain = [root];
  let node = root;
  while ("input" in node) chain.push(node = node.input);
  return node.kind === "scan" ? { nodes: chain.reverse(), shared: NONE } : traverse(root);
}

/** Whether any node of `plan` is of `kind`. */
export function hasStep(plan: Plan, kind: Plan["kind"]): boolean {
  return graphOf(plan).nodes.some((node) => node.kind === kind);
}

function traverse(root: Plan): PlanGraph {
  const nodes: Plan[] = [];
  const seen = new Set<Plan>(), shared = new Set<Plan>();
  const stack = [{ node: root, inputs: inputsOf(root), next: 0 }];
  while (stack.length > 0) {
    const top = stack[stack.length - 1];
    if (top.next === top.inputs.length) {
      nodes.push(top.node);
      stack.pop();
      continue;
    }
    const input = top.inputs[top.next++];
    if (seen.has(input)) {
      shared.add(input);
    } else {
      seen.add(input);
      stack.push({ node: input, inputs: inputsOf(input), next: 0 });
    }
  }
  return { nodes, shared };
}

/** Computes a value for each node from those of earlier nodes, and returns the root's. */
export function foldGraph<T>(
  graph: PlanGraph,
  compute: (node: Plan, resultOf: (earlier: Plan) => T) => T,
): T {
  const results = new Map<Plan, T>();
  const resultOf = (node: Plan): T => results.get(node)!;
  for (const node of graph.nodes) results.set(node, compute(node, resultOf));
  return resultOf(graph.nodes[graph.nodes.length - 1]);
}

/** Applies `rewrite` to each distinct node once, inputs first. */
export function rewritePlan(plan: Plan, rewrite: (node: Plan) => Plan): Plan {
  return foldGraph<Plan>(
    graphOf(plan),
    (node, resultOf) => rewrite(withInputs(node, inputsOf(node).map(resultOf))),
  );
}

/** `node` with each of its own expressions rewritten to one of the same type and kind of place. */
export function mapExpressions(node: Plan, rewrite: (expr: Expr) => Expr): Plan {
  if (node.kind === "filter") {
    const predicate = rewrite(node.predicate);
    return predicate === node.predicate ? node : Object.freeze({ ...node, predicate });
  }
  if (node.kind === "pair" && node.where) {
    const where = rewrite(node.where);
    return where === node.where ? node : Object.freeze({ ...node, where });
  }
  if (!("columns" in node)) return node;
  const columns = node.columns.map(({ name, expr }) => ({ name, expr: rewrite(expr) }));
  if (columns.every(({ expr }, i) => expr === node.columns[i].expr)) return node;
  return Object.freeze({ ...node, columns }) as Plan;
}

/** For each column that `node` only copies, its name in the input. With `widened`, integers may widen. */
export function copiesOf({ columns }: ProjectNode, widened = false): Map<string, string> {
  const copies = new Map<string, string>();
  for (const { name, expr } of columns) {
    const isCast = widened && expr.kind === "call" && expr.op === "cast" && expr.options.implicit;
    const from = isCast && isInteger(expr.type) && isInteger(expr.args[0].type)
      ? expr.args[0]
      : expr;
    if (from.kind === "column") copies.set(name, from.name);
  }
  return copies;
}

/** Whether `node` calls a user function whose values change when other rows are removed. */
export function readsOtherRows(node: Plan): boolean {
  for (const expr of nodesOf(expressionsOf(node))) {
    if (expr.kind === "user" && !expr.fn.copyable) return true;
  }
  return false;
}
