/** Compiles patterns to the automata of `tables.ts`, whose answers are JavaScript's. */

import { finderOf } from "./finder.ts";
import { NoAutomaton } from "./limits.ts";
import type { Nfa } from "./nfa.ts";
import type { Finder, Tester } from "./tables.ts";
import { testerOf } from "./tester.ts";

/** Why a pattern has no automaton, as in "it holds a back-reference". */
export interface Refusal {
  readonly kind: "refusal";
  readonly reason: string;
}

const MOST_KEPT = 64;

function orRefusal<T>(build: () => T): T | Refusal {
  try {
    return build();
  } catch (error) {
    if (error instanceof NoAutomaton) return { kind: "refusal", reason: error.message };
    throw error;
  }
}

function cached<T>(cache: Map<string, T>, key: string, make: () => T): T {
  if (!cache.has(key)) {
    if (cache.size === MOST_KEPT) cache.delete(cache.keys().next().value!);
    cache.set(key, make());
  }
  return cache.get(key)!;
}

/** A parsed pattern, which builds each of its automata once. */
export class Pattern {
  readonly #nfa: Nfa | Refusal;
  readonly #finders = new Map<string, Finder | Refusal>();
  #tester?: Tester | Finder | Refusal;

  constructor(build: () => Nfa) {
    this.#nfa = orRefusal(build);
  }

  /** The name of each group, from group 0 on. */
  get names(): readonly (string | null)[] {
    return "reason" in this.#nfa ? [] : this.#nfa.names;
  }

  /** What tells whether there is a match. `/a.{0,40}b/` has a small finder but no small tester. */
  tester(): Tester | Finder | Refusal {
    this.#tester ??= this.#build(testerOf);
    return this.#tester.kind === "refusal" ? this.finder([0], "first") : this.#tester;
  }

  finder(groups: readonly number[], matches: "first" | "every"): Finder | Refusal {
    return cached(this.#finders, `${matches} ${groups}`, () => {
      return this.#build((nfa) => finderOf(nfa, groups, matches === "every"));
    });
  }

  #build<T>(build: (nfa: Nfa) => T): T | Refusal {
    const nfa = this.#nfa;
    return "reason" in nfa ? nfa : orRefusal(() => build(nfa));
  }
}

const patterns = new Map<string, Pattern>();

export async function compilePattern(pattern: RegExp): Promise<Pattern> {
  const { nfaOfPattern } = await import("./syntax.ts");
  return cached(patterns, String(pattern), () => new Pattern(() => nfaOfPattern(pattern)));
}
