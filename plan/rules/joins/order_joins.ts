import { columnExpr, type Expr } from "../../expr.ts";
import { inputsOf, type JoinNode, type Plan, withInputs } from "../../plan.ts";
import { balanced, test } from "../../typing/build.ts";
import { filterNode, projectNode } from "../../verbs/nodes.ts";
import { indexOf } from "../../verbs/schema.ts";
import { filtered } from "../conditions.ts";
import { graphOf } from "../walk.ts";
import { type Chain, chainOf, isMovable, type Test } from "./chain.ts";
import { type FactsOf, isUniqueBy, joinedRows } from "./facts.ts";

type Join = Pick<JoinNode, "left" | "right" | "how" | "leftKeys" | "rightKeys" | "ordered">;

/** Ordering takes time in the cube of a chain's length, so a plan of more joins stays as written. */
const MOST_JOINS = 40;
/** How much more a row costs where keys may repeat on both sides. */
const REPEATS_COST = 2;

/**
 * Orders each chain of movable joins: the join with the smallest estimated result comes first, over
 * and over. The side with the larger scan goes on the left, which is the one that streams, but where
 * the order of rows shows, the first table stays there. A grouping is joined last, so that
 * `skipGroups` has the fewest keys to keep.
 *
 * ```text
 * join on buyer = id                     join on sale = id
 *   join on sale = id                      scan items
 *     scan items                  =>       join on buyer = id
 *     scan sales                             scan sales
 *   filter town.eq("Ely")                    filter town.eq("Ely")
 *     scan buyers                              scan buyers
 * ```
 */
export function orderJoins(plan: Plan, factsOf: FactsOf): Plan {
  const { nodes, shared } = graphOf(plan), done = new Map<Plan, Plan>();
  if (nodes.filter((node) => isMovable(node, factsOf)).length > MOST_JOINS) return plan;
  return function visit(node: Plan): Plan {
    if (done.has(node)) return done.get(node)!;
    const chain = isMovable(node, factsOf) ? chainOf(node, shared, factsOf, visit) : undefined;
    const result = chain === undefined ? withInputs(node, inputsOf(node).map(visit)) : projectNode(
      assemble(chain, factsOf),
      node.schema.map(({ name, type }) => ({
        name,
        expr: columnExpr(chain.outputs.get(name)!, type),
      })),
    );
    done.set(node, result);
    return result;
  }(plan);
}

function isGrouping(part: Plan): boolean {
  while (part.kind === "project" || part.kind === "filter") part = part.input;
  return part.kind === "aggregate";
}

function assemble({ tables, ordered, equal, conditions, tests }: Chain, factsOf: FactsOf): Plan {
  const withConditions = (part: Plan): Plan => {
    const names = indexOf(part.schema);
    const ready = conditions.filter(({ reads }) => reads.every((name) => names.has(name)));
    conditions = conditions.filter((condition) => !ready.includes(condition));
    return filtered(part, ready);
  };
  const memberOf = (part: Plan, set: readonly string[]): string | undefined =>
    set.find((name) => indexOf(part.schema).has(name));
  const setOf = (name: string): string[] => equal.find((set) => set.includes(name)) ?? [name];

  // A join takes the place of its left side, so the first table is always in the first part.
  let parts = tables.map(withConditions);
  while (parts.length > 1 || tests.length > 0) {
    let best: { join: Join; test?: Test; rank: number; cost: number } | undefined;
    const consider = (join: Join, test?: Test): void => {
      const left = factsOf(join.left), right = factsOf(join.right);
      const rows = joinedRows(left, right, join.how, join);
      const rank = Number(!test && (isGrouping(join.left) || isGrouping(join.right)));
      const isLookUp = test || isUniqueBy(left, join.leftKeys) || isUniqueBy(right, join.rightKeys);
      const cost = isLookUp ? rows : REPEATS_COST * rows;
      if (best === undefined || (rank - best.rank || cost - best.cost) < 0) {
        best = { join, test, rank, cost };
      }
    };
    parts.forEach((a, i) => {
      const keepsOrder = ordered && i === 0;
      for (const test of tests) {
        const leftKeys = test.leftKeys.map((key) => memberOf(a, setOf(key)));
        if (leftKeys.every((key) => key !== undefined)) {
          consider({ ...test, left: a, leftKeys, ordered: keepsOrder }, test);
        }
      }
      for (const b of parts.slice(i + 1)) {
        const sets = equal.filter((set) =>
          [a, b].every((part) => memberOf(part, set) !== undefined)
        );
        if (sets.length === 0) continue;
        const swaps = !keepsOrder && factsOf(b).scanned > factsOf(a).scanned;
        const [left, right] = swaps ? [b, a] : [a, b];
        const [leftKeys, rightKeys] = [left, right].map((part) =>
          sets.map((set) => memberOf(part, set)!)
        );
        consider({ left, right, how: "inner", leftKeys, rightKeys, ordered: keepsOrder });
      }
    });
    const { join, test } = best!, next = withConditions(joinNode(join, factsOf));
    parts = parts.flatMap((part) =>
      part === join.left ? next : part === join.right && !test ? [] : part
    );
    tests = tests.filter((other) => other !== test);
  }
  return parts[0];
}

/** Where one key alone is unique, the join looks that up, and a filter compares the others. */
function joinNode(join: Join, factsOf: FactsOf): Plan {
  const { left, right, how, leftKeys, rightKeys } = join;
  const schema = how === "inner" ? left.schema.concat(right.schema) : left.schema;
  const node: JoinNode = Object.freeze({ kind: "join", schema, ...join });
  const alone = rightKeys.findIndex((key) => isUniqueBy(factsOf(right), [key]));
  if (how !== "inner" || rightKeys.length === 1 || alone < 0) return node;
  const column = (name: string): Expr => columnExpr(name, indexOf(schema).get(name)!.type);
  const others = leftKeys.flatMap((key, i) =>
    i === alone ? [] : test("eq", column(key), column(rightKeys[i]))
  );
  return filterNode(
    Object.freeze({ ...node, leftKeys: [leftKeys[alone]], rightKeys: [rightKeys[alone]] }),
    balanced(others, (a, b) => test("and", a, b)),
  );
}
