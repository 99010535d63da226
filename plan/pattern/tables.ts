/**
 * Automata as the GPU reads them: one array of words that starts with a trie of UTF-8.
 *
 * Word `b` is the class of a character that starts with byte `b`, or `BRANCH` plus the place of 64
 * words, among which the low bits of the next byte choose in the same way. A continuation byte has
 * the class `INSIDE`, which leaves every state as it is.
 */

export const BRANCH = 0x80000000;
export const INSIDE = 0;
/** The class that a tester reads after the last character. */
export const END = 1;
export const FIRST_CLASS = 2;

/** A deterministic automaton, whose next state is word `at + state * width + input`. */
export interface Table {
  readonly at: number;
  readonly width: number;
  readonly states: number;
  readonly start: number;
}

/** The states that a tester or a walk never leaves. */
export const FAILED = 0, DONE = 1;

/** Tells whether text holds a match: `scan` reads classes from left to right, and ends in `DONE`. */
export interface Tester {
  readonly kind: "tester";
  readonly words: Uint32Array;
  readonly scan: Table;
}

/**
 * Finds matches and their groups in two passes. `scan` reads classes from right to left, and its
 * state before a character tells which steps of the pattern can still lead to a match from there.
 * `walk` reads those states from left to right, one for each character and then `scan.start`, and
 * takes the step that JavaScript would settle on, so it never backtracks. A walk for the first
 * match ends in `DONE`, or may end in `FAILED` if there is none.
 *
 * A word of `walk` is the next state plus `ACTION` times the place of an action, or of none if 0.
 * Counted from `actions`, that place holds the number of orders, and the orders follow it. An order
 * is `MATCHED`, or twice a slot plus 1 to set it to this position or 0 to unset it. Slots `2 * i` and
 * `2 * i + 1` are the start and end of `groups[i]`. A match begins by unsetting every end, and a
 * group took part if its end is set at `MATCHED`.
 */
export interface Finder {
  readonly kind: "finder";
  readonly words: Uint32Array;
  readonly scan: Table;
  readonly walk: Table;
  readonly actions: number;
  readonly mostOrders: number;
  readonly groups: readonly number[];
}

export const ACTION: number = 2 ** 13;
export const MATCHED = 0xffffffff;
