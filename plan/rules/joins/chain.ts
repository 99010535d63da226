import { isFloat } from "../../../columns/types.ts";
import { columnExpr } from "../../expr.ts";
import type { JoinNode, Plan } from "../../plan.ts";
import { projectNode } from "../../verbs/nodes.ts";
import { namer } from "../../verbs/schema.ts";
import { type Condition, conditionsOf, renamed } from "../conditions.ts";
import { copiesOf } from "../walk.ts";
import { type FactsOf, isUniqueBy } from "./facts.ts";

/** A semi or an anti join, which can be applied wherever its left keys are. */
export interface Test extends Pick<JoinNode, "how" | "leftKeys" | "rightKeys" | "right"> {}

/** Movable joins, taken apart. No two tables have a name in common. */
export interface Chain {
  readonly tables: Plan[];
  /** Whether the rows must come in the order of the first table, whose rows each give one at most. */
  readonly ordered: boolean;
  /** Sets of columns that must all be equal, each from another table. */
  readonly equal: string[][];
  readonly conditions: Condition[];
  readonly tests: Test[];
  /** The column that gives each of the result's. */
  readonly outputs: ReadonlyMap<string, string>;
}

/** Whether a join may change places with others: nothing sees its order, or it repeats no left row. */
export function isMovable(node: Plan, factsOf: FactsOf): node is JoinNode {
  if (node.kind !== "join" || node.relationship !== undefined) return false;
  if (node.how !== "inner") return node.how === "semi" || node.how === "anti";
  return node.ordered === false || isUniqueBy(factsOf(node.right), node.rightKeys);
}

/** Whether `node` is a movable join, under steps that only rename its columns or filter safely. */
function leadsToJoin(node: Plan, shared: ReadonlySet<Plan>, factsOf: FactsOf): boolean {
  for (; !shared.has(node); node = node.input) {
    if (node.kind === "project") {
      if (node.columns.some(({ expr }) => expr.kind !== "column")) return false;
    } else if (node.kind !== "filter" || conditionsOf(node) === undefined) {
      return isMovable(node, factsOf);
    }
  }
  return false;
}

/**
 * The chain that ends in `root`, over what `rewrite` makes of its inputs. There is none if a table
 * has two keys that are equal to each other, or if a key is a float, whose equals may differ in sign.
 */
export function chainOf(
  root: JoinNode,
  shared: ReadonlySet<Plan>,
  factsOf: FactsOf,
  rewrite: (input: Plan) => Plan,
): Chain | undefined {
  const tables: Plan[] = [], conditions: Condition[] = [], tests: Test[] = [];
  const fresh = namer(() => false), owners = new Map<string, Plan>();
  let equal: string[][] = [], hasFloat = false;

  const addTable = (given: Plan): Map<string, string> => {
    const names = new Map(given.schema.map(({ name }) => [name, fresh(name)]));
    const columns = given.schema.map(({ name, type }) => (
      { name: names.get(name)!, expr: columnExpr(name, type) }
    ));
    const table = projectNode(rewrite(given), columns);
    tables.push(table);
    for (const name of names.values()) owners.set(name, table);
    return names;
  };
  const visit = (
    node: Plan,
    isInside = leadsToJoin(node, shared, factsOf),
  ): Map<string, string> => {
    if (!isInside) return addTable(node);
    if (node.kind === "project") {
      const names = visit(node.input, true);
      return new Map(Array.from(copiesOf(node), ([name, from]) => [name, names.get(from)!]));
    }
    if (node.kind === "filter") {
      const names = visit(node.input, true);
      conditions.push(...conditionsOf(node)!.map((condition) => renamed(condition, names)));
      return names;
    }
    const { how, left, right, rightKeys, leftKeys: keys } = node as JoinNode;
    const names = visit(left), leftKeys = keys.map((key) => names.get(key)!);
    if (how !== "inner") {
      tests.push({ how, leftKeys, rightKeys, right: rewrite(right) });
      return names;
    }
    hasFloat ||= left.schema.some(({ name, type }) => isFloat(type) && keys.includes(name));
    const others = visit(right);
    leftKeys.forEach((key, i) => {
      const pair = [key, others.get(rightKeys[i])!];
      const met = equal.filter((set) => pair.some((name) => set.includes(name)));
      equal = [...equal.filter((set) => !met.includes(set)), [...new Set(pair.concat(...met))]];
    });
    return new Map([...names, ...others]);
  };

  const outputs = visit(root, true);
  const isPlain = equal.every((set) =>
    new Set(set.map((name) => owners.get(name))).size === set.length
  );
  const ordered = root.ordered !== false;
  return isPlain && !hasFloat ? { tables, ordered, equal, conditions, tests, outputs } : undefined;
}
