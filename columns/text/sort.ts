import { textCount, type Texts } from "./texts.ts";
import { compareBytes, viewOf } from "./utf8.ts";

/** Entries in the order of their bytes. Equal ones keep their order. */
export interface TextOrder {
  readonly order: Int32Array;
  /** 1 at each position of `order` whose text equals the one before it. */
  readonly ties: Uint8Array;
}

/** A key has this many bytes of text, and then a count of the bytes left, up to one more. */
const KEY_BYTES = 7;
const FEW_TO_COMPARE = 4, FEW_TO_INSERT = 32;
/** A common prefix is passed over this far at a time, which waits for each text's memory less often. */
const LONGEST_SKIP = 256;

/**
 * Sorts `entries` (all, by default), in place, by a radix sort from the first byte. The time is linear
 * in the bytes that it takes to tell them apart.
 */
export function sortTexts(texts: Texts, entries?: Int32Array): TextOrder {
  const order = entries ?? new Int32Array(textCount(texts)).map((_, entry) => entry);
  const sorter = new Sorter(texts, order);
  sorter.run();
  return { order, ties: sorter.ties };
}

/** For each entry, how many distinct texts sort before it. */
export function rankTexts(texts: Texts): Int32Array {
  const { order, ties } = sortTexts(texts), ranks = new Int32Array(order.length);
  for (let i = 0, rank = -1; i < order.length; i++) ranks[order[i]] = rank += 1 - ties[i];
  return ranks;
}

class Sorter {
  readonly ties: Uint8Array;
  readonly #view: DataView;
  /** For each position, the two words of its key and its entry. */
  readonly #items: Int32Array;
  readonly #spare: Int32Array;
  readonly #counts = new Int32Array(257);
  /** Ranges yet to sort, as start, end and depth. A negative depth `~d` has its keys loaded. */
  readonly #pending: number[] = [];

  constructor(readonly texts: Texts, readonly order: Int32Array) {
    this.ties = new Uint8Array(order.length);
    this.#view = viewOf(texts.bytes);
    this.#items = new Int32Array(3 * order.length);
    this.#spare = new Int32Array(3 * order.length);
  }

  run(): void {
    const { order } = this, items = this.#items, pending = this.#pending;
    for (let i = 0; i < order.length; i++) items[3 * i + 2] = order[i];
    pending.push(0, order.length, 0);
    while (pending.length > 0) {
      let depth = pending.pop()!;
      const end = pending.pop()!, start = pending.pop()!;
      if (depth < 0) depth = -1 - depth;
      else if (end - start > FEW_TO_COMPARE) this.#load(start, end, depth);
      else {
        this.#compare(start, end, depth);
        continue;
      }
      if (end - start <= FEW_TO_INSERT) this.#insert(start, end, depth);
      else this.#split(start, end, depth);
    }
    for (let i = 0; i < order.length; i++) order[i] = items[3 * i + 2];
  }

  #load(start: number, end: number, depth: number): void {
    const items = this.#items, view = this.#view, { offsets } = this.texts;
    for (let i = 3 * start; i < 3 * end; i += 3) {
      const entry = items[i + 2], at = offsets[entry] + depth, left = offsets[entry + 1] - at;
      if (left > KEY_BYTES) {
        items[i] = view.getInt32(at);
        items[i + 1] = view.getInt32(at + 4) & ~255 | KEY_BYTES + 1;
      } else {
        items[i] = 0;
        items[i + 1] = left;
        for (let j = 0; j < left; j++) {
          items[i + (j >> 2)] |= view.getUint8(at + j) << 24 - 8 * (j & 3);
        }
      }
    }
  }

  /** Deals a range into buckets by the first eight bits in which its keys differ. */
  #split(start: number, end: number, depth: number): void {
    const items = this.#items, spare = this.#spare, counts = this.#counts;
    const first = 3 * start, last = 3 * end;
    let high = 0, low = 0;
    for (let i = first; i < last; i += 3) {
      high |= items[i] ^ items[first];
      low |= items[i + 1] ^ items[first + 1];
    }
    if ((high | low) === 0) {
      const goesOn = (items[first + 1] & 255) > KEY_BYTES;
      const skipped = goesOn ? this.#shared(start, end, depth + KEY_BYTES) : 0;
      return this.#deepen(start, end, depth + skipped);
    }
    const word = high === 0 ? 1 : 0, shift = Math.max(0, 24 - Math.clz32(high || low));
    counts.fill(0);
    for (let i = first; i < last; i += 3) counts[(items[i + word] >>> shift & 255) + 1]++;
    counts[0] = start;
    for (let bucket = 0; bucket < 256; bucket++) {
      const from = counts[bucket], to = counts[bucket + 1] += from;
      if (to - from > 1) this.#pending.push(from, to, -1 - depth);
    }
    for (let i = first; i < last; i += 3) {
      const to = 3 * counts[items[i + word] >>> shift & 255]++;
      spare[to] = items[i];
      spare[to + 1] = items[i + 1];
      spare[to + 2] = items[i + 2];
    }
    items.set(spare.subarray(first, last), first);
  }

  #insert(start: number, end: number, depth: number): void {
    const items = this.#items;
    for (let i = 3 * start + 3; i < 3 * end; i += 3) {
      const high = items[i], low = items[i + 1], entry = items[i + 2];
      let j = i;
      for (; j > 3 * start; j -= 3) {
        const other = items[j - 3];
        if (other === high ? items[j - 2] >>> 0 <= low >>> 0 : other >>> 0 < high >>> 0) break;
        items[j] = other;
        items[j + 1] = items[j - 2];
        items[j + 2] = items[j - 1];
      }
      items[j] = high;
      items[j + 1] = low;
      items[j + 2] = entry;
    }
    for (let from = start, to = start + 1; from < end; from = to++) {
      while (
        to < end && items[3 * to] === items[3 * from] && items[3 * to + 1] === items[3 * from + 1]
      ) to++;
      if (to - from > 1) this.#deepen(from, to, depth);
    }
  }

  /** Goes on with a range whose keys are all equal. */
  #deepen(start: number, end: number, depth: number): void {
    if ((this.#items[3 * start + 1] & 255) <= KEY_BYTES) this.ties.fill(1, start + 1, end);
    else this.#pending.push(start, end, depth + KEY_BYTES);
  }

  /** How many bytes after `depth` a range has in common, up to a limit and rounded down to words. */
  #shared(start: number, end: number, depth: number): number {
    const items = this.#items, view = this.#view, { offsets } = this.texts;
    const first = offsets[items[3 * start + 2]] + depth;
    let shared = LONGEST_SKIP;
    for (let i = start; i < end && shared > 0; i++) {
      const entry = items[3 * i + 2], from = offsets[entry] + depth;
      const most = Math.min(shared, offsets[entry + 1] - from) & ~3;
      for (shared = 0; shared < most; shared += 4) {
        if (view.getInt32(from + shared, true) !== view.getInt32(first + shared, true)) break;
      }
    }
    return shared;
  }

  /** An insertion sort by all the bytes after `depth`. */
  #compare(start: number, end: number, depth: number): void {
    const items = this.#items, view = this.#view, { ties, texts: { offsets } } = this;
    for (let i = start + 1; i < end; i++) {
      const entry = items[3 * i + 2], from = offsets[entry] + depth, to = offsets[entry + 1];
      let j = i, sign = 1;
      for (; j > start; j--) {
        const other = items[3 * j - 1];
        sign = compareBytes(view, offsets[other] + depth, offsets[other + 1], view, from, to);
        if (sign <= 0) break;
        items[3 * j + 2] = other;
        ties[j] = ties[j - 1];
      }
      items[3 * j + 2] = entry;
      ties[j] = +(sign === 0);
    }
  }
}
