import { rehashed } from "../../columns/text/interner.ts";
import { type Texts, TextsBuilder } from "../../columns/text/texts.ts";
import { release } from "./memory.ts";

const HEADER_WORDS = 2;
const LARGE_WORDS = 1 << 14;
const CACHED_ENTRIES = 1024;

export const QUEUE_LENGTH = 128;
/** Texts that wait for a code: the start, the end and the place for the code of each. */
export const queue: Int32Array = new Int32Array(3 * QUEUE_LENGTH);
const hashes = new Int32Array(QUEUE_LENGTH + 1);

/** Gives each distinct run of bytes a code, in order of first appearance, without decoding it. */
export class TextTable {
  count = 0;
  /** How many texts have been given codes, and how many entries {@link takeTexts} has given. */
  seen = 0;
  taken = 0;
  /** For each entry: its code, its length in bytes, then its bytes, with zeros to a whole word. */
  #words = new Int32Array(16);
  #used = 0;
  /** Pairs of a hash and one more than its entry's place in `#words`. */
  #slots: Int32Array = new Int32Array(16);
  #takenWords = 0;
  // A file cannot be made to collide under a seed that it does not know.
  readonly #seed = Math.random() * 2 ** 32 | 0;

  get byteLength(): number {
    return this.#used * 4;
  }

  /**
   * Gives codes to the first `count` texts of {@link queue}. `view` must reach four bytes past the
   * end of each.
   */
  encode(view: DataView, count: number, codes: Int32Array): void {
    const seed = this.#seed;
    this.seen += count;
    for (let i = 0; i < count; i++) hashes[i] = hashOf(view, queue[3 * i], queue[3 * i + 1], seed);
    if (this.count > CACHED_ENTRIES) this.#warm(count);
    let slots = this.#slots, words = this.#words, mask = slots.length - 2;
    for (let i = 0; i < count; i++) {
      const start = queue[3 * i], length = queue[3 * i + 1] - start | 0, hash = hashes[i];
      let slot = hash << 1 & mask, entry;
      while ((entry = slots[slot + 1]) !== 0) {
        if (slots[slot] === hash && holds(words, entry, view, start, length)) break;
        slot = slot + 2 & mask;
      }
      if (entry === 0) {
        entry = this.#add(view, start, length, hash, slot);
        slots = this.#slots;
        words = this.#words;
        mask = slots.length - 2;
      }
      codes[queue[3 * i + 2]] = words[entry - 1];
    }
  }

  /** Touches what the lookups will need. With no branch between them, cache misses overlap. */
  #warm(count: number): void {
    const slots = this.#slots, words = this.#words, mask = slots.length - 2;
    let sum = 0;
    for (let i = 0; i < count; i++) sum |= slots[(hashes[i] << 1 & mask) + 1];
    for (let i = 0; i < count; i++) sum |= words[slots[(hashes[i] << 1 & mask) + 1]];
    hashes[QUEUE_LENGTH] = sum;
  }

  #add(view: DataView, start: number, length: number, hash: number, slot: number): number {
    const at = this.#used, whole = length >> 2;
    this.#used += entryWords(length);
    if (this.#used > this.#words.length) {
      const old = this.#words;
      this.#words = new Int32Array(Math.ceil(this.#used * 1.5));
      this.#words.set(old);
      if (old.length > LARGE_WORDS) release(old);
    }
    const words = this.#words;
    words[at] = this.count;
    words[at + 1] = length;
    for (let i = 0; i < whole; i++) words[at + 2 + i] = view.getInt32(start + i * 4, true);
    words[at + 2 + whole] = lastWord(view, start + whole * 4, length);
    this.#slots[slot] = hash;
    this.#slots[slot + 1] = at + 1;
    // A small table is kept emptier, since there a second probe costs more than a cache miss.
    const spacing = this.count < CACHED_ENTRIES ? 8 : 4;
    if (++this.count * spacing > this.#slots.length) this.#spread();
    return at + 1;
  }

  #spread(): void {
    const old = this.#slots;
    this.#slots = rehashed(old, 2 * old.length);
    if (old.length > LARGE_WORDS) release(old);
  }

  /** Frees the table, which cannot be used again. */
  release(): void {
    release(this.#words);
    release(this.#slots);
  }

  /** A copy of the texts added since the last call. */
  takeTexts(): Texts {
    const words = this.#words, source = new DataView(words.buffer);
    const builder = new TextsBuilder(this.count - this.taken, 4 * (this.#used - this.#takenWords));
    for (let at = this.#takenWords; at < this.#used; at += entryWords(words[at + 1])) {
      const start = 4 * (at + HEADER_WORDS);
      builder.add(source, start, start + words[at + 1]);
    }
    this.taken = this.count;
    this.#takenWords = this.#used;
    return builder.snapshot(true);
  }
}

/** The bytes after the last whole word of a text of `length`. */
function lastWord(view: DataView, at: number, length: number): number {
  return view.getInt32(at, true) & ~(-1 << (length << 3));
}

function hashOf(view: DataView, start: number, end: number, seed: number): number {
  const length = end - start | 0, last = start + (length & ~3) | 0;
  let hash = seed ^ length;
  for (let at = start; at < last; at = at + 4 | 0) {
    hash = Math.imul(hash ^ view.getInt32(at, true), 0x9e3779b1 | 0);
    hash ^= hash >>> 15;
  }
  hash = Math.imul(hash ^ lastWord(view, last, length), 0x85ebca6b | 0);
  hash = Math.imul(hash ^ hash >>> 15, 0x9e3779b1 | 0);
  return hash ^ hash >>> 16;
}

function holds(
  words: Int32Array,
  entry: number,
  view: DataView,
  start: number,
  length: number,
): boolean {
  if (words[entry++] !== length) return false;
  const last = start + (length & ~3) | 0;
  for (let at = start; at < last; at = at + 4 | 0) {
    if (words[entry++] !== view.getInt32(at, true)) return false;
  }
  return words[entry] === lastWord(view, last, length);
}

function entryWords(length: number): number {
  return HEADER_WORDS + (length >> 2) + 1;
}
