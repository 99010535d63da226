import { addExact, type Exact, EXACT_ZERO, exactOf } from "../../plan/meaning/exact.ts";
import { roundingError, RunningSum } from "./running_sum.ts";

// Groups are finished one at a time, so they can all borrow the same one.
const scratch = new RunningSum();

/**
 * An exact sum for each group. Two doubles hold nearly every sum of real data, and adding them
 * rounds it correctly. What would not fit is set aside in a list for its group.
 */
export class GroupSums {
  /** For each group, its rounded running sum and the sum of the rounding errors. */
  readonly pairs: Float64Array;
  /** For each group, 1 more than the position of what it last set aside; 0 for nothing. */
  #heads: Int32Array | null = null;
  #links = new Int32Array(0);
  #aside = new Float64Array(0);
  #asideCount = 0;
  /** Terms that no double can hold. */
  #exact: (Exact | undefined)[] | null = null;

  constructor(readonly count: number) {
    this.pairs = new Float64Array(2 * count);
  }

  /** Adds each value to the group that `ids` gives its row. */
  addAll(ids: Int32Array, values: Float64Array): void {
    const { pairs } = this;
    for (let i = 0; i < values.length; i++) {
      if (!addToPair(pairs, 2 * ids[i], values[i])) this.#overflow(ids[i], values[i]);
    }
  }

  add(group: number, value: number): void {
    if (!addToPair(this.pairs, 2 * group, value)) this.#overflow(group, value);
  }

  /** Adds a value that the group's pair cannot wholly take. */
  #overflow(group: number, value: number): void {
    const { pairs } = this, high = pairs[2 * group], low = pairs[2 * group + 1];
    const error = roundingError(high, value, high + value);
    const lost = roundingError(low, error, low + error);
    if (lost !== lost) return this.#setAside(group, value);
    pairs[2 * group] = high + value;
    pairs[2 * group + 1] = low + error;
    this.#setAside(group, lost);
  }

  addExact(group: number, value: Exact): void {
    this.#exact ??= new Array(this.count);
    this.#exact[group] = addExact(this.#exact[group] ?? EXACT_ZERO, value);
  }

  #setAside(group: number, value: number): void {
    const heads = this.#heads ??= new Int32Array(this.count), at = this.#asideCount++;
    if (at === this.#aside.length) {
      const links = new Int32Array(2 * at + 64), aside = new Float64Array(2 * at + 64);
      links.set(this.#links);
      aside.set(this.#aside);
      this.#links = links;
      this.#aside = aside;
    }
    this.#links[at] = heads[group];
    this.#aside[at] = value;
    heads[group] = at + 1;
  }

  /** Whether the group's two entries in `pairs` are all of its sum. */
  isPair(group: number): boolean {
    return (this.#heads === null || this.#heads[group] === 0) && this.#exact?.[group] === undefined;
  }

  /** The whole of a group's sum. It is valid until the next call on any `GroupSums`. */
  total(group: number): RunningSum {
    scratch.clear();
    for (let at = this.#heads?.[group] ?? 0; at !== 0; at = this.#links[at - 1]) {
      scratch.add(this.#aside[at - 1]);
    }
    scratch.add(this.pairs[2 * group + 1]);
    scratch.add(this.pairs[2 * group]);
    const exact = this.#exact?.[group];
    if (exact !== undefined) scratch.addExact(exact);
    return scratch;
  }

  rounded(group: number): number {
    if (!this.isPair(group)) return this.total(group).rounded();
    return this.pairs[2 * group] + this.pairs[2 * group + 1];
  }

  /** The group's sum, or `undefined` if one of its values was not finite. */
  exact(group: number): Exact | undefined {
    if (this.isPair(group) && this.pairs[2 * group + 1] === 0) {
      return exactOf(this.pairs[2 * group]);
    }
    const total = this.total(group);
    return total.special() === 0 ? total.exact() : undefined;
  }
}

/** Adds `value` to the pair at `at` if the pair then still holds its sum exactly. */
function addToPair(pairs: Float64Array, at: number, value: number): boolean {
  const high = pairs[at], low = pairs[at + 1];
  const sum = high + value, error = roundingError(high, value, sum), errors = low + error;
  if (roundingError(low, error, errors) !== 0) return false;
  pairs[at] = sum;
  pairs[at + 1] = errors;
  return true;
}
