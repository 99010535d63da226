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

  /** Adds each present value to the group that `ids` gives its row. */
  addAll(ids: Int32Array, values: Float64Array, present: Uint8Array | null): void {
    for (let i = 0; i < values.length; i++) {
      if (present === null || present[i] === 1) this.add(ids[i], values[i]);
    }
  }

  add(group: number, value: number): void {
    const { pairs } = this, high = pairs[2 * group];
    const sum = high + value, error = roundingError(high, value, sum);
    if (error !== 0) {
      const low = pairs[2 * group + 1], errors = low + error;
      const lost = roundingError(low, error, errors);
      if (lost !== lost) return this.#setAside(group, value);
      if (lost !== 0) this.#setAside(group, lost);
      pairs[2 * group + 1] = errors;
    }
    pairs[2 * group] = sum;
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
