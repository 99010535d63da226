import type { Budget } from "./limits.ts";
import { MATCH, type Nfa, type Tag } from "./nfa.ts";

/** The tags passed on a way, the latest first. */
export interface Trail {
  readonly tag: Tag;
  readonly earlier?: Trail;
}

/** A way that reads nothing, to a node that reads a character or to `MATCH`. */
export interface Step {
  readonly node: number;
  /** What that node reads, and where it leads. */
  readonly set: number;
  readonly next: number;
  readonly trail?: Trail;
}

/** The steps from a node, between characters of two kinds, in the order that they are tried. */
export type StepsFrom = (node: number, before: number, after: number) => readonly Step[];

/**
 * A round of a repeat that reads nothing fails. Once a way has entered a round, it can leave no
 * round before it reads, so one bit tells all that matters of its past.
 */
function explore(nfa: Nfa, from: number, before: number, after: number, budget: Budget): Step[] {
  const steps: Step[] = [], seen = new Set<number>();
  const stack: [node: number, entered: number, trail?: Trail][] = [[from, 0]];
  while (stack.length > 0) {
    const [at, entered, trail] = stack.pop()!, node = nfa.nodes[at];
    const key = 2 * at + (node.is === "character" ? 0 : entered);
    if (seen.has(key)) continue;
    seen.add(key);
    budget.spend(8);
    switch (node.is) {
      case "match":
        return [...steps, { node: MATCH, set: -1, next: MATCH, trail }];
      case "character":
        steps.push({ node: at, set: node.set, next: node.next, trail });
        break;
      case "choice":
        for (const way of node.ways.toReversed()) stack.push([way, entered, trail]);
        break;
      case "tag":
        stack.push([node.next, entered, { tag: node.tag, earlier: trail }]);
        break;
      case "enter":
        stack.push([node.next, 1, trail]);
        break;
      case "leave":
        if (!entered) stack.push([node.next, 0, trail]);
        break;
      case "assertion":
        if (node.holds(before, after)) stack.push([node.next, entered, trail]);
    }
  }
  return steps;
}

export function stepsOf(nfa: Nfa, budget: Budget): StepsFrom {
  const known = new Map<number, Step[]>();
  return (node, before, after) => {
    const key = node << 8 | before << 4 | after;
    let steps = known.get(key);
    if (steps === undefined) known.set(key, steps = explore(nfa, node, before, after, budget));
    budget.spend(steps.length + 1);
    return steps;
  };
}
