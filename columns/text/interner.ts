import { hot } from "../hot.ts";
import { prefetch, textCount, type Texts, TextsBuilder } from "./texts.ts";
import { sameBytes, viewOf, writeText } from "./utf8.ts";

// Unknown to whoever made the data, so that no file collides on purpose.
const SEED = Math.random() * 2 ** 32 | 0;

/** A hash of `source[from, to)`, which differs from one process to the next. */
export function hashBytes(source: DataView, from: number, to: number, seed: number = SEED): number {
  let hash = Math.imul(seed ^ to - from, 0xc2b2ae35 | 0), last = 0;
  if (to - from >= 4) {
    // Two chains of multiplications run side by side.
    let at = from, other = seed;
    for (; at < to - 8; at += 8) {
      hash = Math.imul(hash ^ source.getInt32(at, true), 0x9e3779b1 | 0);
      other = Math.imul(other ^ source.getInt32(at + 4, true), 0x85ebca6b | 0);
      hash ^= hash >>> 15;
      other ^= other >>> 13;
    }
    if (at < to - 4) other = Math.imul(other ^ source.getInt32(at, true), 0x85ebca6b | 0);
    hash = Math.imul(hash ^ other ^ other >>> 16, 0x9e3779b1 | 0);
    hash ^= hash >>> 15;
    last = source.getInt32(to - 4, true);
  } else {
    for (let at = from; at < to; at++) last = last << 8 | source.getUint8(at);
  }
  hash = Math.imul(hash ^ last, 0x85ebca6b | 0);
  hash = Math.imul(hash ^ hash >>> 15, 0x9e3779b1 | 0);
  return hash ^ hash >>> 16;
}

/** Hashing this many texts before looking them up lets the look-ups wait for memory together. */
const RUN = 256;
const hashes = new Int32Array(RUN), likely = new Int32Array(RUN);

/** Lists the codes whose slots are the first tried for `count` of the `hashes`, and says how many. */
const likelyCodes = hot((slots: Int32Array, count: number): number => {
  let found = 0;
  for (let i = 0, mask = slots.length - 2; i < count; i++) {
    const slot = hashes[i] << 1 & mask;
    likely[found] = slots[slot + 1] - 1;
    found += +(slots[slot] === hashes[i]);
  }
  return found;
});

const lineages = new WeakMap<Texts, object>();

/** The same object for all snapshots of one growing dictionary, whose codes agree. */
export function lineageOf(texts: Texts): object {
  return lineages.get(texts) ?? texts;
}

/** Gives each distinct run of bytes a code, in order of first appearance. */
export class Interner {
  readonly #builder = new TextsBuilder();
  readonly #lineage = {};
  /** Pairs of a hash and a code plus one, by open addressing; at most half are in use. */
  #slots: Int32Array = new Int32Array(32);
  #snapshot: Texts | undefined;

  get count(): number {
    return this.#builder.count;
  }

  /** The code of `source[from, to)`. */
  codeOf(source: DataView, from: number, to: number, hash = hashBytes(source, from, to)): number {
    const builder = this.#builder, slots = this.#slots, mask = slots.length - 2;
    let slot = hash << 1 & mask;
    for (; slots[slot + 1] !== 0; slot = slot + 2 & mask) {
      if (slots[slot] !== hash) continue;
      const code = slots[slot + 1] - 1, start = builder.offsets[code];
      if (builder.offsets[code + 1] - start !== to - from) continue;
      if (sameBytes(source, from, builder.view, start, to - from)) return code;
    }
    builder.add(source, from, to);
    slots[slot] = hash;
    slots[slot + 1] = builder.count;
    if (4 * builder.count > slots.length) this.#slots = rehashed(slots, 2 * slots.length);
    return builder.count - 1;
  }

  /** Puts the code of each of the `entries` of `texts` in its place. */
  encode({ bytes, offsets }: Texts, entries: Int32Array): Int32Array {
    const view = viewOf(bytes);
    for (let first = 0; first < entries.length; first += RUN) {
      const run = entries.subarray(first, first + RUN);
      for (let i = 0; i < run.length; i++) {
        hashes[i] = hashBytes(view, offsets[run[i]], offsets[run[i] + 1]);
      }
      const found = likelyCodes(this.#slots, run.length);
      prefetch(this.#builder, likely, 0, found);
      for (let i = 0; i < run.length; i++) {
        run[i] = this.codeOf(view, offsets[run[i]], offsets[run[i] + 1], hashes[i]);
      }
    }
    return entries;
  }

  /** The code of every entry of `texts`. */
  codesOf(texts: Texts): Int32Array {
    return this.encode(texts, new Int32Array(textCount(texts)).map((_, entry) => entry));
  }

  codeOfString(text: string): number {
    // It is spelt where it would go, and stays there only if it is new.
    const builder = this.#builder;
    const end = writeText(text, builder.reserve(3 * text.length), builder.end);
    return this.codeOf(builder.view, builder.end, end);
  }

  /** The dictionary so far, with no copy. It is the same object until a text is added. */
  snapshot(): Texts {
    if (this.#snapshot && textCount(this.#snapshot) === this.count) return this.#snapshot;
    lineages.set(this.#snapshot = this.#builder.snapshot(true), this.#lineage);
    return this.#snapshot;
  }

  /** The dictionary, with little room to spare. */
  finish(): Texts {
    return this.#builder.finish(true);
  }
}

/**
 * An open-addressed table moved into one of `length`, a power of two. A slot is a hash and a value,
 * which is 0 if the slot is empty. A search starts at `hash << 1`, wrapped, and goes up.
 */
export function rehashed(old: Int32Array, length: number): Int32Array {
  const table = new Int32Array(length).fill(0), mask = table.length - 2;
  for (let from = 0; from < old.length; from += 2) {
    if (old[from + 1] === 0) continue;
    let at = old[from] << 1 & mask;
    while (table[at + 1] !== 0) at = at + 2 & mask;
    table[at] = old[from];
    table[at + 1] = old[from + 1];
  }
  return table;
}
