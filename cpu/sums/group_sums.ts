import { addExact, type Exact, EXACT_ZERO, exactOf } from "../../plan/semantics/exact.ts";
import { finishMoments, type MomentOp } from "../../plan/semantics/moments.ts";
import type { Ids } from "../keys/groups.ts";
import { isExactSum, roundingError, RunningSum } from "./running_sum.ts";

// Groups are finished one at a time, so they can all borrow the same one.
const scratch = new RunningSum();

/** Lists of doubles, one for each group. A position counts from 1, and 0 ends a list. */
interface Lists {
  heads: Int32Array;
  links: Int32Array;
  values: Float64Array;
  used: number;
}

export interface SumsState {
  readonly pairs: Float64Array;
  readonly aside: Lists | null;
  readonly exact: readonly (Exact | undefined)[] | null;
}

/**
 * An exact sum for each group. Two doubles hold nearly every sum of real data, and adding them
 * rounds it correctly. What would not fit is set aside in a list for its group.
 */
export class GroupSums {
  /** For each group, its rounded running sum and the sum of the rounding errors. */
  pairs: Float64Array;
  #aside: Lists | null = null;
  /** Terms that no double can hold. */
  #exact: (Exact | undefined)[] | null = null;

  /** Whether `add` has been called. */
  added = false;

  constructor(public count: number, pairs: Float64Array = new Float64Array(2 * count)) {
    this.pairs = pairs;
  }

  /** Adds groups, up to `count` in all. */
  extend(count: number): void {
    this.count = count;
    if (this.#exact !== null) this.#exact.length = count;
    if (2 * count <= this.pairs.length) return;
    const room = Math.ceil(1.25 * count);
    this.pairs = copied(this.pairs, new Float64Array(2 * room));
    if (this.#aside !== null) this.#aside.heads = copied(this.#aside.heads, new Int32Array(room));
  }

  /** Adds each value to the group that `ids` gives its row. `whole` sums only ever take integers. */
  addAll(ids: Ids, values: Float64Array, whole = false): void {
    const loop = this.count === 1 ? addToOnePair : whole ? addWholes : addToPairs;
    for (let i = 0; (i = loop(this.pairs, ids, values, i)) < values.length; i++) {
      this.add(ids[i], values[i]);
    }
  }

  /** Plain data, for `merge` on another thread. */
  state(): SumsState {
    return { pairs: this.pairs, aside: this.#aside, exact: this.#exact };
  }

  /** Adds other sums: to each group its namesake, or the one that `sources` gives it. */
  merge({ pairs, aside, exact }: SumsState, sources?: Int32Array): void {
    for (let group = 0; group < this.count; group++) {
      const source = sources ? sources[group] : group, rest = exact?.[source];
      if (pairs[2 * source] !== 0) this.add(group, pairs[2 * source]);
      if (pairs[2 * source + 1] !== 0) this.add(group, pairs[2 * source + 1]);
      for (let at = aside?.heads[source] ?? 0; at !== 0; at = aside!.links[at]) {
        this.add(group, aside!.values[at]);
      }
      if (rest) this.addExact(group, rest);
    }
  }

  add(group: number, value: number): void {
    this.added = true;
    if (!addToPair(this.pairs, 2 * group, value)) this.#overflow(group, value);
  }

  addExact(group: number, value: Exact): void {
    if (value.mantissa === 0n) return;
    this.#exact ??= new Array(this.count);
    this.#exact[group] = addExact(this.#exact[group] ?? EXACT_ZERO, value);
  }

  /** Adds a value that the group's pair cannot wholly take. */
  #overflow(group: number, value: number): void {
    const { pairs } = this, high = pairs[2 * group], low = pairs[2 * group + 1];
    const error = roundingError(high, value, high + value);
    const lost = roundingError(low, error, low + error);
    if (lost === lost) {
      pairs[2 * group] = high + value;
      pairs[2 * group + 1] = low + error;
    }
    const aside = this.#aside ??= emptyLists(pairs.length / 2);
    if (aside.used + 1 === aside.links.length && aside.used > 8 * this.count) this.#shorten(aside);
    push(this.#aside, group, lost === lost ? lost : value);
  }

  /** Puts the few doubles that hold its sum in place of each list, which bounds their memory. */
  #shorten(old: Lists): void {
    const lists = this.#aside = emptyLists(old.heads.length), sum = new RunningSum();
    for (let group = 0; group < this.count; group++) {
      sumList(old, group, sum);
      for (let i = 0; i < sum.partCount; i++) push(lists, group, sum.parts[i]);
      if (sum.special() !== 0) push(lists, group, sum.special());
      this.addExact(group, sum.rest);
    }
    makeRoom(lists, Math.max(old.links.length, 2 * lists.used + 2));
  }

  /** Whether the group's two entries in `pairs` are all of its sum. */
  isPair(group: number): boolean {
    return !this.#aside?.heads[group] && this.#exact?.[group] === undefined;
  }

  /** The whole of a group's sum. It is valid until `total` is next called on any `GroupSums`. */
  total(group: number): RunningSum {
    sumList(this.#aside, group, scratch);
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

/** One of the variance family over a group of `count` rows, at least two, from its `MOMENTS`. */
export function spreadOf(
  op: MomentOp,
  count: number,
  sums: readonly GroupSums[],
  group: number,
): number {
  const exact = sums.map((sum) => sum.exact(group));
  return exact.every((sum) => sum !== undefined) ? finishMoments(op, count, exact) : NaN;
}

/** Adds `value` to the pair at `at` if the pair then still holds its sum exactly. */
function addToPair(pairs: Float64Array, at: number, value: number): boolean {
  const high = pairs[at], low = pairs[at + 1];
  const sum = high + value, error = roundingError(high, value, sum), errors = low + error;
  if (!isExactSum(low, error, errors)) return false;
  pairs[at] = sum;
  pairs[at + 1] = errors;
  return true;
}

/** Adds values from `from` on, up to the first that its pair cannot take. It gives that position. */
function addToPairs(pairs: Float64Array, ids: Ids, values: Float64Array, from: number): number {
  while (from < values.length && addToPair(pairs, 2 * ids[from], values[from])) from++;
  return from;
}

/** As {@link addToPairs} for one group, whose pair stays in registers. */
function addToOnePair(pairs: Float64Array, _ids: Ids, values: Float64Array, from: number): number {
  let high = pairs[0], low = pairs[1];
  for (; from < values.length; from++) {
    const value = values[from], sum = high + value, error = roundingError(high, value, sum);
    if (!isExactSum(low, error, low + error)) break;
    high = sum;
    low += error;
  }
  pairs[0] = high;
  pairs[1] = low;
  return from;
}

/** As {@link addToPairs} for integers, whose sum is exact while it is safe. */
function addWholes(pairs: Float64Array, ids: Ids, values: Float64Array, from: number): number {
  for (; from < values.length; from++) {
    const at = 2 * ids[from], sum = pairs[at] + values[from];
    if (!(Math.abs(sum) <= Number.MAX_SAFE_INTEGER)) break;
    pairs[at] = sum;
  }
  return from;
}

function copied<T extends Int32Array | Float64Array>(from: T, to: T): T {
  to.set(from.subarray(0, to.length));
  return to;
}

function emptyLists(count: number): Lists {
  const heads = new Int32Array(count);
  return { heads, links: new Int32Array(4096), values: new Float64Array(4096), used: 0 };
}

function makeRoom(lists: Lists, room: number): void {
  lists.links = copied(lists.links, new Int32Array(room));
  lists.values = copied(lists.values, new Float64Array(room));
}

function push(lists: Lists, group: number, value: number): void {
  const at = ++lists.used;
  if (at === lists.links.length) makeRoom(lists, 2 * at);
  lists.links[at] = lists.heads[group];
  lists.values[at] = value;
  lists.heads[group] = at;
}

function sumList(lists: Lists | null, group: number, sum: RunningSum): void {
  sum.clear();
  if (lists === null) return;
  for (let at = lists.heads[group]; at !== 0; at = lists.links[at]) sum.add(lists.values[at]);
}
