/** Steps of a pattern with its counted repeats written out. */
export const MOST_NODES = 20_000;
export const MOST_NESTING = 200;
export const MOST_STATES = 4096;
/** Cells of one transition table. */
export const MOST_CELLS: number = 2 ** 21;
/** Groups whose text is read. */
export const MOST_GROUPS = 100;
/** Bounds the time to compile a pattern, or to give up, to a fraction of a second. */
const MOST_WORK = 2 ** 24;

/** Thrown for a pattern that no automaton within the limits can run. The message says why. */
export class NoAutomaton extends Error {}

export function checkSize(size: number, most: number, what: string): void {
  if (size > most) throw new NoAutomaton(`it needs more than ${most} ${what}`);
}

/** Counts the steps of compiling. */
export class Budget {
  #spent = 0;

  spend(steps: number): void {
    checkSize(this.#spent += steps, MOST_WORK, "steps to compile");
  }
}
