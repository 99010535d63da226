import { columnExpr } from "../../expr.ts";
import { type AggregateNode, inputsOf, type Plan, withInputs } from "../../plan.ts";
import { aggregateExpr } from "../../typing/aggregates.ts";
import { aggregateNode, keepFields } from "../../verbs/nodes.ts";
import { indexOf } from "../../verbs/schema.ts";
import { foldGraph, graphOf } from "../walk.ts";
import { type Facts, type FactsOf, isUniqueBy } from "./facts.ts";

/**
 * Tells each join which of its sides repeats no key and how many rows to expect, and groups by no
 * key that others determine.
 *
 * ```text
 * aggregate … per id, name          project id, name, …
 *   join inner on buyer = id   =>     aggregate name = name.first(), … per id
 *                                       join inner on buyer = id, right unique
 * ```
 *
 * Where groups must come in order, a key goes only if one before it determines it.
 */
export function useKeys(plan: Plan, factsOf: FactsOf): Plan {
  return foldGraph<Plan>(graphOf(plan), (original, resultOf) => {
    const node = withInputs(original, inputsOf(original).map(resultOf));
    if (node.kind === "aggregate") return withFewerKeys(node, factsOf(inputsOf(original)[0]));
    if (node.kind !== "join") return node;
    const sized = Object.freeze({ ...node, expectedRows: Math.ceil(factsOf(original).rows) });
    if (node.how === "semi" || node.how === "anti") return sized;
    const [left, right] = inputsOf(original).map(factsOf);
    const unique = isUniqueBy(right, node.rightKeys)
      ? "right"
      : isUniqueBy(left, node.leftKeys) && "left";
    return unique ? Object.freeze({ ...sized, unique }) : sized;
  });
}

function withFewerKeys(node: AggregateNode, input: Facts): Plan {
  // Exact sums must stay in the top node.
  if (node.columns.some(({ expr }) => expr.op === "exactSum")) return node;
  let { keys } = node;
  for (const key of node.keys.toReversed()) {
    const others = node.ordered
      ? keys.slice(0, keys.indexOf(key))
      : keys.filter((other) => other !== key);
    const determines = (other: string): boolean =>
      isUniqueBy(input, [other]) || (input.determined.get(other)?.includes(key) ?? false);
    if (others.some(determines)) keys = keys.filter((other) => other !== key);
  }
  if (keys === node.keys) return node;
  const dropped = node.keys.filter((key) => !keys.includes(key)).map((name) => {
    const { type } = indexOf(node.schema).get(name)!;
    return {
      name,
      expr: aggregateExpr("first", type, [columnExpr(name, type)], { keepMissing: true }),
    };
  });
  const grouped = aggregateNode(node.input, keys, [...dropped, ...node.columns], node.ordered);
  return keepFields(grouped, node.schema);
}
