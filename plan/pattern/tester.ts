import { alphabetOf } from "./alphabet.ts";
import { Budget } from "./limits.ts";
import { KIND, MATCH, type Nfa } from "./nfa.ts";
import { States } from "./states.ts";
import { type Step, stepsOf } from "./steps.ts";
import { DONE, FAILED, FIRST_CLASS, type Tester } from "./tables.ts";

/** Sends to `FAILED` whatever cannot reach `DONE`, so that `/^a/` stops at the first character. */
function failEarly(cells: readonly number[], width: number): number[] {
  const sources = Array.from({ length: cells.length / width }, (): number[] => []);
  cells.forEach((next, cell) => sources[next].push(Math.floor(cell / width)));
  const hopeful = new Set([DONE]);
  for (const state of hopeful) for (const source of sources[state]) hopeful.add(source);
  return cells.map((next) => hopeful.has(next) ? next : FAILED);
}

/** The subset construction. A match may start anywhere, so every state holds the start. */
export function testerOf(nfa: Nfa): Tester {
  const budget = new Budget(), stepsFrom = stepsOf(nfa, budget);
  const { classes, trie } = alphabetOf(nfa, budget), width = FIRST_CLASS + classes.length;
  const states = new States(width, 2), start = states.number([], KIND.edge);
  const cells = states.table(({ nodes, kind: before }, state) => {
    const known: (Step[] | null)[] = [];
    /** `null` if the text so far holds a match. */
    const stepsBefore = (after: number): Step[] | null => {
      if (known[after] !== undefined) return known[after];
      const steps = [nfa.start, ...nodes].flatMap((node) => stepsFrom(node, before, after));
      const matched = steps.some(({ node }) => node === MATCH);
      return known[after] = matched ? null : steps.sort((a, b) => a.next - b.next);
    };
    const row = [state, stepsBefore(KIND.edge) ? FAILED : DONE];
    for (const { kind, sets } of classes) {
      const steps = stepsBefore(kind), reached: number[] = [];
      budget.spend(8 + (steps?.length ?? 0));
      for (const { set, next } of steps ?? []) {
        if (sets[set] && next !== reached.at(-1)) reached.push(next);
      }
      row.push(steps ? states.number(reached, kind) : DONE);
    }
    return row;
  });
  return {
    kind: "tester",
    words: new Uint32Array(trie.concat(failEarly(cells, width))),
    scan: { at: trie.length, width, states: states.count, start },
  };
}
