import { isFloat } from "../../columns/types.ts";
import { inputsOf, type JoinNode, type Plan, type Schema, withInputs } from "../plan.ts";
import { type Condition, conditionsOf, filtered, MAX_CONDITIONS, renamed } from "./conditions.ts";
import { foldGraph, graphOf, readsOtherRows } from "./walk.ts";

/**
 * Moves each condition of a filter towards the scans, so that the steps between see fewer rows.
 *
 * ```text
 * filter a.gt(1).and(b.gt(2))        join inner on k = j
 *   join inner on k = j         =>     filter a.gt(1)
 *     scan k, a                          scan k, a
 *     scan j, b                        filter b.gt(2)
 *                                        scan j, b
 * ```
 *
 * A filter that can throw stays whole and in place, and none passes it: it must see exactly the
 * rows that reach it as written. So does one that calls WGSL, which not every engine below it
 * can run. No condition passes
 * - a slice, a `describe`, or a step with a user function that reads other rows;
 * - the projection that computes a column that it reads;
 * - a step on groups, unless it reads only keys, none a float (a key of -0 comes out as 0);
 * - into a side of a join that is padded with missing rows, or whose keys `relationship` checks;
 * - into a node that has another reader.
 */
export function pushFilters(plan: Plan): Plan {
  const graph = graphOf(plan);
  if (!graph.nodes.some((node) => node.kind === "filter" && node.input.kind !== "scan")) {
    return plan;
  }

  const arriving = new Map<Plan, readonly Condition[]>();
  const routes = new Map<Plan, Route>();
  for (const node of graph.nodes.toReversed()) {
    const route = routeOf(node, arriving.get(node) ?? []);
    routes.set(node, route);
    inputsOf(node).forEach((input, i) => {
      if (!graph.shared.has(input)) arriving.set(input, route.below[i] ?? []);
    });
  }

  return foldGraph<Plan>(graph, (node, resultOf) => {
    const { above, below, dissolved } = routes.get(node)!;
    const inputs = inputsOf(node).map((input, i) =>
      graph.shared.has(input) ? filtered(resultOf(input), below[i] ?? []) : resultOf(input)
    );
    return filtered(dissolved ? inputs[0] : withInputs(node, inputs), above);
  });
}

/** Where the conditions that reach a node go. */
interface Route {
  readonly above: readonly Condition[];
  /** For each input; it may end early. */
  readonly below: readonly (readonly Condition[])[];
  /** The node is a filter whose own conditions went below. */
  readonly dissolved?: true;
}

function routeOf(node: Plan, conditions: readonly Condition[]): Route {
  const stop: Route = { above: conditions, below: [] };
  if (node.kind === "filter") {
    const own = conditionsOf(node);
    if (own === undefined) return stop;
    return own.length + conditions.length > MAX_CONDITIONS
      ? { above: conditions, below: [own], dissolved: true }
      : { above: [], below: [own.concat(conditions)], dissolved: true };
  }
  if (conditions.length === 0 || readsOtherRows(node)) return stop;

  switch (node.kind) {
    case "scan":
    case "slice":
    case "describe":
      return stop;
    case "sort":
    case "concat":
      return { above: [], below: inputsOf(node).map(() => conditions) };
    case "project": {
      const copies = new Map<string, string>();
      for (const { name, expr } of node.columns) {
        if (expr.kind === "column") copies.set(name, expr.name);
      }
      const { above, below } = routeByColumns(conditions, [copies]);
      return { above, below: [below[0].map((condition) => renamed(condition, copies))] };
    }
    case "aggregate":
    case "window":
    case "topK":
    case "distinct": {
      // With no keys, an aggregate gives a row even for an empty input.
      if (node.keys.length === 0) return stop;
      const keys = new Set(node.keys);
      for (const { name, type } of node.input.schema) if (isFloat(type)) keys.delete(name);
      return routeByColumns(conditions, [keys]);
    }
    case "unpivot": {
      const kept = namesOf(node.schema);
      kept.delete(node.namesTo);
      kept.delete(node.valuesTo);
      return routeByColumns(conditions, [kept]);
    }
    case "join":
      return routeByColumns(conditions, openSides(node));
  }
}

/** The columns of each side of `join` that may lose rows, or `null` for one that may not. */
function openSides({ left, right, how, relationship }: JoinNode): (Set<string> | null)[] {
  const leftOpen = how !== "right" && how !== "full" && relationship !== "one-to-one";
  const rightOpen = (how === "inner" || how === "right") && relationship === undefined;
  return [leftOpen ? namesOf(left.schema) : null, rightOpen ? namesOf(right.schema) : null];
}

/** Sends each condition to the first input that offers every column that it reads. */
function routeByColumns(
  conditions: readonly Condition[],
  offers: readonly ({ has(name: string): boolean } | null)[],
): Route {
  const above: Condition[] = [];
  const below = offers.map((): Condition[] => []);
  for (const condition of conditions) {
    const input = offers.findIndex((offer) =>
      offer !== null && condition.reads.every((name) => offer.has(name))
    );
    (input < 0 ? above : below[input]).push(condition);
  }
  return { above, below };
}

function namesOf(schema: Schema): Set<string> {
  return new Set(schema.map((field) => field.name));
}
