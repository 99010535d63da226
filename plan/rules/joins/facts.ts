import type { ColumnStatistics } from "../../engine.ts";
import { inputsOf, type JoinNode, type Plan, type ProjectNode, type ScanNode } from "../../plan.ts";
import { copiesOf } from "../walk.ts";
import { selectivityOf } from "./selectivity.ts";
import { statisticsOf } from "./statistics.ts";

/** The statistics of the column from which some values come, and how many rows that has. */
export interface Origin extends ColumnStatistics {
  readonly rows: number;
}

/** What is known of a step's result before it runs. Counts are estimates; the rest is certain. */
export interface Facts {
  readonly rows: number;
  /** The rows of the largest scan that flows into it with no grouping between. */
  readonly scanned: number;
  readonly origins: ReadonlyMap<string, Origin>;
  /** Sets of columns in which no two rows are equal. */
  readonly keys: readonly (readonly string[])[];
  /** For some columns, others in which two rows are equal whenever they are equal in that one. */
  readonly determined: ReadonlyMap<string, readonly string[]>;
}

export type FactsOf = (plan: Plan) => Facts;

type Keys = Pick<JoinNode, "leftKeys" | "rightKeys">;

const MOST_KEYS = 8;
const UNKNOWN = { origins: new Map(), keys: [], determined: new Map() } as const;

/** Whether no two rows are equal in all of `names`. */
export function isUniqueBy({ keys }: Facts, names: readonly string[]): boolean {
  return keys.some((key) => key.every((name) => names.includes(name)));
}

/** How many values the columns `names` can take together, before any filter. */
export function domainOf({ origins, rows, scanned }: Facts, names: readonly string[]): number {
  // Keys of two small tables pair up in a larger one that joins them.
  let product = 1, most = scanned;
  for (const name of names) {
    const origin = origins.get(name);
    product *= origin?.distinct ?? rows;
    most = Math.max(most, origin?.rows ?? rows);
  }
  return Math.max(1, Math.min(product, most));
}

/** An estimate of the rows of a join of `left` and `right`. */
export function joinedRows(left: Facts, right: Facts, how: JoinNode["how"], on: Keys): number {
  const [a, b] = [domainOf(left, on.leftKeys), domainOf(right, on.rightKeys)];
  // The other side's keys are taken to be among those of a unique side, or of the one with fewer.
  const fewer = Math.min(a, b);
  const domain = isUniqueBy(right, on.rightKeys) ? b : isUniqueBy(left, on.leftKeys) ? a : fewer;
  const matches = right.rows / domain;
  if (how === "semi") return left.rows * Math.min(1, matches);
  if (how === "anti") return left.rows * Math.max(0.2, 1 - matches);
  const kept = [
    how === "inner" ? 0 : left.rows,
    how === "right" || how === "full" ? right.rows : 0,
  ];
  return Math.max(left.rows * matches, ...kept);
}

/** Gives the facts of any node, each worked out once. */
export function factFinder(): FactsOf {
  const found = new Map<Plan, Facts>();
  return function factsOf(plan: Plan): Facts {
    let facts = found.get(plan);
    if (facts === undefined) found.set(plan, facts = derive(plan, inputsOf(plan).map(factsOf)));
    return facts;
  };
}

function derive(node: Plan, inputs: Facts[]): Facts {
  const [input] = inputs;
  switch (node.kind) {
    case "scan":
      return ofScan(node);
    case "filter":
      return { ...input, rows: input.rows * selectivityOf(node.predicate, input.origins) };
    case "project":
      return ofProjection(node, input);
    case "join":
      return ofJoin(node, input, inputs[1]);
    case "aggregate": {
      const rows = Math.min(input.rows, domainOf(input, node.keys));
      const origins = new Map([...input.origins].filter(([name]) => node.keys.includes(name)));
      return { rows, scanned: 0, origins, keys: [node.keys], determined: UNKNOWN.determined };
    }
    case "distinct": {
      const rows = Math.min(input.rows, domainOf(input, node.keys));
      return { ...input, rows, keys: [node.keys, ...input.keys].slice(0, MOST_KEYS) };
    }
    case "topK":
      return { ...input, rows: Math.min(input.rows, node.count * domainOf(input, node.keys)) };
    case "slice":
      return { ...input, rows: Math.min(input.rows, Math.abs(node.end - node.start)) };
    case "sort":
    case "window":
      return input;
    default: {
      const rows = inputs.reduce((sum, facts) => sum + facts.rows, 0);
      const scanned = inputs.reduce((sum, facts) => sum + facts.scanned, 0);
      return { ...UNKNOWN, rows: node.kind === "describe" ? 1 : rows, scanned };
    }
  }
}

function ofScan(node: ScanNode): Facts {
  const { source } = node, origins = new Map<string, Origin>(), keys: string[][] = [];
  const rows = "table" in source
    ? source.table.rowCount
    : source.kind === "stream"
    ? source.stream.estimatedRows
    : 0;
  for (const { name } of node.schema) {
    const statistics = statisticsOf(node, name);
    if (statistics?.unique && keys.length < MOST_KEYS) keys.push([name]);
    const distinct = Math.max(1, statistics?.unique ? rows : statistics?.distinct ?? rows);
    origins.set(name, { ...statistics, distinct, rows });
  }
  return { rows, scanned: rows, origins, keys, determined: UNKNOWN.determined };
}

function ofProjection(node: ProjectNode, input: Facts): Facts {
  const origins = new Map<string, Origin>(), names = new Map<string, string>();
  for (const [name, from] of copiesOf(node, true)) {
    names.set(from, name);
    if (input.origins.has(from)) origins.set(name, input.origins.get(from)!);
  }
  const renamed = (list: readonly string[]): string[] =>
    list.filter((name) => names.has(name)).map((name) => names.get(name)!);
  const keys = input.keys.filter((key) => key.every((name) => names.has(name))).map(renamed);
  const determined = new Map<string, string[]>();
  for (const [name, others] of input.determined) {
    if (names.has(name)) determined.set(names.get(name)!, renamed(others));
  }
  return { rows: input.rows, scanned: input.scanned, origins, keys, determined };
}

function ofJoin(node: JoinNode, left: Facts, right: Facts): Facts {
  const { how, leftKeys, rightKeys } = node, rows = joinedRows(left, right, how, node);
  if (how === "semi" || how === "anti") return { ...left, rows };
  const scanned = Math.max(left.scanned, right.scanned);
  const origins = new Map([...left.origins, ...right.origins]);
  if (how === "right" || how === "full") return { ...UNKNOWN, rows, scanned, origins };

  const keys: (readonly string[])[] = [], determined = new Map<string, readonly string[]>();
  const addSide = (own: Facts, plan: Plan, on: readonly string[], other?: Plan): void => {
    const names = (of: Plan): string[] => of.schema.map(({ name }) => name);
    const sets = new Map(own.determined);
    if (other && on.length === 1 && !sets.has(on[0])) sets.set(on[0], on);
    for (const key of own.keys) if (key.length === 1) sets.set(key[0], names(plan));
    for (const [name, set] of sets) {
      const reaches = other && on.every((key) => set.includes(key));
      determined.set(name, reaches ? set.concat(names(other)) : set);
    }
    if (other) keys.push(...own.keys);
  };
  addSide(left, node.left, leftKeys, isUniqueBy(right, rightKeys) ? node.right : undefined);
  if (how === "inner") {
    addSide(right, node.right, rightKeys, isUniqueBy(left, leftKeys) ? node.left : undefined);
    // Each of a pair of keys stands for the other.
    leftKeys.forEach((a, i) => {
      const b = rightKeys[i], both = [a, b, ...determined.get(a) ?? [], ...determined.get(b) ?? []];
      const set = [...new Set(both)];
      determined.set(a, set).set(b, set);
      if (keys.some((key) => key.length === 1 && (key[0] === a || key[0] === b))) {
        keys.unshift([a], [b]);
      }
      if (right.origins.get(b)?.unique) origins.set(a, right.origins.get(b)!);
      else if (left.origins.get(a)?.unique) origins.set(b, left.origins.get(a)!);
    });
  }
  return { rows, scanned, origins, keys: keys.slice(0, MOST_KEYS), determined };
}
