import { columnsOf, followsRowOrder } from "../plan/expr.ts";
import { expressionsOf, inputsOf, type Plan } from "../plan/plan.ts";

/** How much the order of a step's rows matters to the result, from least to most. */
export const ORDER = {
  /** Not at all. */
  any: 0,
  /** It shows where the order is free, so it must only be the same on every run. */
  repeatable: 1,
  exact: 2,
} as const;

/** What the readers of a step ask of it. */
export interface Demand {
  readonly columns: Set<string>;
  order: number;
  readers: number;
}

/** `nodes` has inputs before their readers, and the result last. */
export function demandsOf(nodes: readonly Plan[]): Map<Plan, Demand> {
  const root = nodes.at(-1)!;
  const demands = new Map<Plan, Demand>(
    nodes.map((node) => [node, { columns: new Set(), order: ORDER.any, readers: 0 }]),
  );
  demands.set(root, { columns: new Set(namesOf(root)), order: ORDER.exact, readers: 1 });
  for (const node of nodes.toReversed()) {
    const own = demands.get(node)!, read = columnsRead(node, own.columns);
    inputsOf(node).forEach((input, i) => {
      const demand = demands.get(input)!;
      for (const name of namesOf(input)) if (read.has(name)) demand.columns.add(name);
      demand.order = Math.max(demand.order, orderAsked(node, own.order, i));
      demand.readers++;
    });
  }
  return demands;
}

export function namesOf({ schema }: Plan): string[] {
  return schema.map(({ name }) => name);
}

function columnsRead(node: Plan, wanted: ReadonlySet<string>): Set<string> {
  const keys = "keys" in node ? node.keys : [],
    computes = node.kind === "project" || node.kind === "aggregate";
  const exprs = node.kind === "project"
    ? node.columns.filter(({ name }) => wanted.has(name)).map(({ expr }) => expr)
    : expressionsOf(node);
  return new Set([
    ...computes ? [] : wanted,
    ...keys,
    ...columnsOf(exprs),
    ..."by" in node ? node.by.map(({ name }) => name) : [],
    ...node.kind === "join" ? [...node.leftKeys, ...node.rightKeys] : [],
    ...node.kind === "explode" ? [node.name] : [],
    ...node.kind === "pair" ? [node.start, node.end] : [],
    ...node.kind === "describe" || node.kind === "unpivot" ? namesOf(node.input) : [],
  ]);
}

function orderAsked(node: Plan, own: number, input: number): number {
  switch (node.kind) {
    case "filter":
    case "project":
    case "concat":
    case "explode":
    case "unpivot":
      return own;
    case "join":
      return input === 1 && (node.how === "semi" || node.how === "anti") ? ORDER.any : own;
    case "describe":
      return ORDER.any;
    case "distinct":
      return node.keys.length === node.schema.length &&
          node.schema.every(({ type }) => type !== "f64" && type !== "f32")
        ? own
        : ORDER.exact;
    case "aggregate":
      if (node.columns.some(({ expr }) => followsRowOrder(expr))) {
        return ORDER.exact;
      }
      return node.ordered || node.keys.length === 0 ? ORDER.any : Math.min(own, ORDER.repeatable);
    default:
      return ORDER.exact;
  }
}
