// A walk needs to know whether a step leads to a match only where it has another to fall back on.
// `/^.{12}(\d+)/` has none in its first 12 steps, which would otherwise cost 2^12 states.

import type { Alphabet } from "./alphabet.ts";
import type { Budget } from "./limits.ts";
import { KIND, MATCH, type Nfa } from "./nfa.ts";
import type { Step, StepsFrom } from "./steps.ts";

/**
 * The nodes that a step with a rival reads by, and all that follow them. `undefined` unless the
 * pattern is anchored, since a later start is a rival to every step.
 */
export function contestedNodes(
  nfa: Nfa,
  { classes }: Alphabet,
  stepsFrom: StepsFrom,
  budget: Budget,
): Set<number> | undefined {
  const kinds = [...new Set(classes.map(({ kind }) => kind))];
  const listsFrom = (node: number, befores: readonly number[]): (readonly Step[])[] =>
    befores.flatMap((before) =>
      [...kinds, KIND.edge].map((after) => stepsFrom(node, before, after))
    );
  if (listsFrom(nfa.start, kinds).some((steps) => steps.length > 0)) return undefined;

  const lists = new Map([[MATCH, listsFrom(nfa.start, [KIND.edge])]]);
  nfa.nodes.forEach((node, at) => {
    if (node.is === "character") lists.set(at, listsFrom(node.next, kinds));
  });
  const contested = new Set<number>();
  for (const steps of [...lists.values()].flat()) {
    budget.spend(steps.length * classes.length);
    for (const { sets } of classes) {
      const rivals = steps.filter(({ node, set }) => node === MATCH || sets[set]);
      for (const { node } of rivals.slice(0, -1)) contested.add(node);
    }
  }
  for (const at of contested) {
    for (const { node } of lists.get(at)!.flat()) if (node !== MATCH) contested.add(node);
  }
  return contested;
}
