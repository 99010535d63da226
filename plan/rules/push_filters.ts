import { isFloat } from "../../columns/types.ts";
import { inputsOf, type JoinNode, type Plan, type Schema, withInputs } from "../plan.ts";
import { indexOf } from "../verbs/schema.ts";
import {
  type Condition,
  conditionsOf,
  filtered,
  impliedBy,
  MAX_CONDITIONS,
  renamed,
} from "./conditions.ts";
import { copiesOf, foldGraph, graphOf, readsOtherRows } from "./walk.ts";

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
 * A condition on a join's keys goes to both sides. An `or` that reads both sides stays above, and
 * each side is given what it implies there.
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
    case "pair":
      return stop;
    case "sort":
    case "concat":
      return { above: [], below: inputsOf(node).map(() => conditions) };
    case "project": {
      const copies = copiesOf(node);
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
    case "explode":
      return routeByColumns(conditions, [{ has: (name) => name !== node.name }]);
    case "unpivot": {
      const kept = namesOf(node.schema);
      kept.delete(node.namesTo);
      kept.delete(node.valuesTo);
      return routeByColumns(conditions, [kept]);
    }
    case "join":
      return routeJoin(node, conditions);
  }
}

function routeJoin(join: JoinNode, conditions: readonly Condition[]): Route {
  const sides = openSides(join), { above, below } = routeByColumns(conditions, sides);
  // A join shows its keys under their left names, so conditions on them arrive on that side.
  const twins = new Map<string, string>();
  if (join.how !== "right" && join.how !== "full" && join.relationship === undefined) {
    join.leftKeys.forEach((key, i) => {
      if (!isFloat(indexOf(join.left.schema).get(key)!.type)) twins.set(key, join.rightKeys[i]);
    });
  }
  const onKeys = below[0].filter(({ reads }) => reads.every((name) => twins.has(name)));
  const copied = [[], onKeys.map((condition) => renamed(condition, twins))];
  return {
    above,
    below: sides.map((names, i) => {
      const implied = names ? above.flatMap((condition) => impliedBy(condition, names)) : [];
      return [...below[i], ...copied[i], ...implied].slice(
        0,
        Math.max(below[i].length, MAX_CONDITIONS),
      );
    }),
  };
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
