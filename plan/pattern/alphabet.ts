// Characters that a pattern cannot tell apart form a class, and automata step by class. So `\p{L}`
// costs one state, not the hundreds that its UTF-8 forms would.

import { FOLDED_WORD, LINE_ENDS, WORD } from "./character_sets.ts";
import type { Budget } from "./limits.ts";
import { KIND, type Nfa } from "./nfa.ts";
import { LAST_CODE_POINT, type Range } from "./ranges.ts";
import { BRANCH, FIRST_CLASS, INSIDE } from "./tables.ts";

export interface CharacterClass {
  readonly kind: number;
  /** For each set of the automaton, 1 if the class is in it. */
  readonly sets: Uint8Array;
}

export interface Alphabet {
  /** From `FIRST_CLASS` on. */
  readonly classes: readonly CharacterClass[];
  /** Leads from a character's bytes to its class, as `tables.ts` describes. */
  readonly trie: readonly number[];
}

const KIND_SETS = [
  [KIND.lineEnd, LINE_ENDS],
  [KIND.word, WORD],
  [KIND.foldedWord, FOLDED_WORD],
] as const;

/** `starts` are the first code points of runs, and `classes` the class of each run. */
function trieOf(starts: readonly number[], classes: readonly number[]): number[] {
  const trie = new Array<number>(256).fill(INSIDE), known = new Map<string, number>();
  let run = 0;
  const entry = (first: number, count: number): number => {
    if (starts[run] > first) run = 0;
    while (starts[run + 1] <= first) run++;
    if (!(starts[run + 1] < first + count)) return classes[run];
    const step = count / 64, node: number[] = [];
    for (let i = 0; i < 64; i++) node.push(entry(first + i * step, step));
    const key = node.join();
    if (!known.has(key)) known.set(key, BRANCH + trie.push(...node) - 64);
    return known.get(key)!;
  };
  for (let byte = 0; byte < 0x80; byte++) trie[byte] = entry(byte, 1);
  for (let byte = 0xc2; byte <= 0xf4; byte++) {
    const more = byte < 0xe0 ? 1 : byte < 0xf0 ? 2 : 3, count = 64 ** more;
    trie[byte] = entry((byte & 0x3f >> more) * count, count);
  }
  return trie;
}

export function alphabetOf(nfa: Nfa, budget: Budget): Alphabet {
  const kinds = KIND_SETS.filter(([kind]) => nfa.kinds & kind);
  const sets: (readonly Range[])[] = [...nfa.sets, ...kinds.map(([, ranges]) => ranges)];
  const edges = new Set([0]);
  for (const ranges of sets) for (const [from, to] of ranges) edges.add(from).add(to + 1);
  edges.delete(LAST_CODE_POINT + 1);
  const cuts = [...edges].sort((a, b) => a - b), places = new Map(cuts.map((cut, i) => [cut, i]));
  budget.spend(cuts.length * sets.length);
  const members = cuts.map((): number[] => []);
  sets.forEach((ranges, set) => {
    for (const [from, to] of ranges) {
      for (let i = places.get(from)!; cuts[i] <= to; i++) members[i].push(set);
    }
  });

  const classes: CharacterClass[] = [], known = new Map<string, number>();
  const numbers = members.map((holders) => {
    const key = holders.join();
    if (!known.has(key)) {
      const within = new Uint8Array(sets.length);
      for (const set of holders) within[set] = 1;
      const kind = kinds.reduce((bits, [bit], i) => bits | bit * within[nfa.sets.length + i], 0);
      known.set(key, FIRST_CLASS + classes.push({ kind, sets: within }) - 1);
    }
    return known.get(key)!;
  });
  return { classes, trie: trieOf(cuts, numbers) };
}
