import { inputsOf, type JoinNode, type Plan, withInputs } from "../../plan.ts";
import { copiesOf, foldGraph, graphOf, readsOtherRows } from "../walk.ts";
import { domainOf, type FactsOf } from "./facts.ts";

/** The rewrite is made where it is expected to leave at most this share of the groups. */
const MOST_KEPT = 0.25;

/**
 * Lets the few keys of one side of a join filter the input of a grouping on the other.
 *
 * ```text
 * join inner on id = part              join inner on id = part
 *   filter size.eq(15)                   [1] filter size.eq(15)
 *   aggregate … per part        =>       aggregate … per part
 *     scan items                           join semi on part = id
 *                                            scan items
 *                                            same as [1]
 * ```
 *
 * Whole groups go, and only those that the join would drop. The small side is then read twice, so it
 * must not come from a file, and the grouping must have no other reader.
 */
export function skipGroups(plan: Plan, factsOf: FactsOf): Plan {
  const graph = graphOf(plan), shared = new Set<Plan>();

  /** `side` with the rows of a grouping within it tested against `keys` of `other`. */
  const reduce = (
    side: Plan,
    names: readonly string[],
    other: Plan,
    keys: readonly string[],
  ): Plan => {
    if (shared.has(side) || readsOtherRows(side) || names.length === 0) return side;
    const below = (input: Plan, inner: (name: string) => string | undefined): Plan => {
      const kept = names.flatMap((name, i) => inner(name) === undefined ? [] : i);
      const [own, others] = [kept.map((i) => inner(names[i])!), kept.map((i) => keys[i])];
      return side.kind === "aggregate"
        ? semiJoin(input, own, other, others)
        : reduce(input, own, other, others);
    };
    if (side.kind === "filter") return withInputs(side, [below(side.input, (name) => name)]);
    if (side.kind === "project") {
      const copies = copiesOf(side);
      return withInputs(side, [below(side.input, (name) => copies.get(name))]);
    }
    if (side.kind !== "aggregate") return side;
    const grouped = (name: string): string | undefined =>
      side.keys.includes(name) ? name : undefined;
    return withInputs(side, [below(side.input, grouped)]);
  };

  const semiJoin = (left: Plan, leftKeys: string[], right: Plan, rightKeys: string[]): Plan => {
    const isFew = factsOf(right).rows <= MOST_KEPT * domainOf(factsOf(left), leftKeys);
    if (leftKeys.length === 0 || !isFew || graphOf(right).nodes.some(isStream)) return left;
    const sides = { left, right, leftKeys, rightKeys };
    return Object.freeze<JoinNode>({ kind: "join", schema: left.schema, how: "semi", ...sides });
  };

  return foldGraph<Plan>(graph, (original, resultOf) => {
    let node = withInputs(original, inputsOf(original).map(resultOf));
    if (node.kind === "join" && !["right", "full"].includes(node.how) && !node.relationship) {
      const { left, right, leftKeys, rightKeys, how } = node;
      const reduced = reduce(right, rightKeys, left, leftKeys);
      const mayLoseLeft = reduced === right && (how === "inner" || how === "semi");
      node = withInputs(node, [
        mayLoseLeft ? reduce(left, leftKeys, right, rightKeys) : left,
        reduced,
      ]);
    }
    if (graph.shared.has(original)) shared.add(node);
    return node;
  });
}

function isStream(node: Plan): boolean {
  return node.kind === "scan" && node.source.kind === "stream";
}
