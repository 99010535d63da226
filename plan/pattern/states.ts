import { checkSize, MOST_CELLS, MOST_STATES } from "./limits.ts";

/** Some nodes of the NFA, and the kind of the character last read. */
export interface State {
  readonly nodes: readonly number[];
  readonly kind: number;
}

/** Numbers the states of a deterministic automaton as they are found. */
export class States {
  readonly #found: State[] = [];
  readonly #numbers = new Map<string, number>();

  /** The first `final` states lead only to themselves. */
  constructor(readonly width: number, readonly final: number) {}

  get count(): number {
    return this.final + this.#found.length;
  }

  at(state: number): State {
    return this.#found[state - this.final];
  }

  /** Equal sets must list their nodes in the same order. */
  number(nodes: readonly number[], kind: number): number {
    const key = String.fromCharCode(kind, ...nodes);
    let number = this.#numbers.get(key);
    if (number === undefined) {
      this.#numbers.set(key, number = this.count);
      this.#found.push({ nodes, kind });
      checkSize(this.count, MOST_STATES, "states");
      checkSize(this.count * this.width, MOST_CELLS, "transitions");
    }
    return number;
  }

  /** The rows of all states, those that `rowOf` finds included. */
  table(rowOf: (state: State, number: number) => number[]): number[] {
    const rows: number[][] = [];
    for (let state = 0; state < this.count; state++) {
      const ends = state < this.final;
      rows.push(ends ? new Array(this.width).fill(state) : rowOf(this.at(state), state));
    }
    return ([] as number[]).concat(...rows);
  }
}
