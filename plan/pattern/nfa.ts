import { checkSize, MOST_NODES } from "./limits.ts";
import type { Range } from "./ranges.ts";

/** What assertions can tell of the character beside them, as bits. `edge` is no character. */
export const KIND = { edge: 1, lineEnd: 2, word: 4, foldedWord: 8 } as const;

/** Sets or forgets one end of a group. */
export interface Tag {
  readonly group: number;
  readonly does: "open" | "close" | "clear";
}

export type Node =
  | { readonly is: "match" }
  | { readonly is: "character"; readonly set: number; readonly next: number }
  /** The ways on, the preferred first. */
  | { readonly is: "choice"; readonly ways: number[] }
  | { readonly is: "tag"; readonly tag: Tag; readonly next: number }
  /** The ends of an optional round of a repeat, which fails if it reads nothing. */
  | { readonly is: "enter" | "leave"; readonly next: number }
  | {
    readonly is: "assertion";
    readonly holds: (before: number, after: number) => boolean;
    readonly next: number;
  };

export const MATCH = 0;

/** A nondeterministic automaton over code points. It is built from its end, which is `MATCH`. */
export class Nfa {
  readonly nodes: Node[] = [{ is: "match" }];
  readonly sets: (readonly Range[])[] = [];
  /** The name of each group, from group 0 on. */
  readonly names: (string | null)[] = [null];
  start: number = MATCH;
  /** The kinds that assertions ask about. */
  kinds: number = KIND.edge;
  readonly #numbers = new Map<string, number>();

  add(node: Node): number {
    checkSize(this.nodes.length, MOST_NODES, "steps with its repeats written out");
    return this.nodes.push(node) - 1;
  }

  /** The number of a set. Equal sets share one. */
  set(ranges: readonly Range[]): number {
    const key = ranges.join();
    if (!this.#numbers.has(key)) this.#numbers.set(key, this.sets.push(ranges) - 1);
    return this.#numbers.get(key)!;
  }

  sequence(sets: readonly number[], next: number): number {
    return sets.reduceRight((next, set) => this.add({ is: "character", set, next }), next);
  }

  group(group: number, body: (next: number) => number, next: number): number {
    const close = this.add({ is: "tag", tag: { group, does: "close" }, next });
    return this.add({ is: "tag", tag: { group, does: "open" }, next: body(close) });
  }
}
