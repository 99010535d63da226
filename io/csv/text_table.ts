const HEADER_WORDS = 2;
const DECODED_WORDS = 1 << 14;

/** Decodes text that is kept. */
export const strict: TextDecoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Gives each distinct run of bytes a code, in order of first appearance, without decoding it. */
export class TextTable {
  count = 0;
  /** For each entry: its code, its length in bytes, then its bytes, with zeros to a whole word. */
  #words = new Int32Array(16);
  #used = 0;
  /** Pairs of a hash and one more than its entry's place in `#words`. */
  #slots = new Int32Array(16);
  #taken = 0;
  // A file cannot be made to collide under a seed that it does not know.
  readonly #seed = Math.random() * 2 ** 32 | 0;

  get byteLength(): number {
    return this.#used * 4;
  }

  /** `view` must reach four bytes past `end`. */
  codeOf(view: DataView, start: number, end: number): number {
    const length = end - start, whole = length >> 2;
    const tail = view.getInt32(start + whole * 4, true) & (1 << (length & 3) * 8) - 1;
    let hash = this.#seed ^ length;
    for (let i = 0; i < whole; i++) {
      hash = Math.imul(hash ^ view.getInt32(start + i * 4, true), 0x9e3779b1 | 0);
      hash ^= hash >>> 15;
    }
    hash = Math.imul(hash ^ tail, 0x85ebca6b | 0);
    hash = Math.imul(hash ^ hash >>> 15, 0x9e3779b1 | 0);
    hash ^= hash >>> 16;

    const slots = this.#slots, words = this.#words, mask = slots.length - 2;
    for (let slot = hash & mask;; slot = slot + 2 & mask) {
      const entry = slots[slot + 1];
      if (entry === 0) return this.#add(view, start, length, tail, hash, slot);
      if (slots[slot] !== hash || words[entry] !== length) continue;
      let i = 0;
      while (i < whole && words[entry + 1 + i] === view.getInt32(start + i * 4, true)) i++;
      if (i === whole && words[entry + 1 + i] === tail) return words[entry - 1];
    }
  }

  #add(
    view: DataView,
    start: number,
    length: number,
    tail: number,
    hash: number,
    slot: number,
  ): number {
    const at = this.#used, whole = length >> 2;
    this.#used += entryWords(length);
    if (this.#used > this.#words.length) {
      const { buffer } = this.#words;
      this.#words = new Int32Array(buffer.transfer(Math.ceil(this.#used * 1.5) * 4));
    }
    const words = this.#words;
    words[at] = this.count;
    words[at + 1] = length;
    for (let i = 0; i < whole; i++) words[at + 2 + i] = view.getInt32(start + i * 4, true);
    words[at + 2 + whole] = tail;
    this.#slots[slot] = hash;
    this.#slots[slot + 1] = at + 1;
    // A small table is kept emptier, since there a second probe costs more than a cache miss.
    if (++this.count * (this.count < 1024 ? 16 : 4) > this.#slots.length) this.#spread();
    return this.count - 1;
  }

  #spread(): void {
    const old = this.#slots, slots = new Int32Array(old.length * 2), mask = slots.length - 2;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = old[from] & mask;
      while (slots[slot + 1] !== 0) slot = slot + 2 & mask;
      slots[slot] = old[from];
      slots[slot + 1] = old[from + 1];
    }
    this.#slots = slots;
  }

  /** A copy of the entries added since the last call. */
  takeEntries(): Int32Array {
    return this.#words.slice(this.#taken, this.#taken = this.#used);
  }

  /** Adds another table's `entries`, and sets `recoding` from their codes there to those here. */
  absorb(entries: Int32Array, recoding: Int32Array): void {
    const view = new DataView(entries.buffer);
    for (let at = 0; at < entries.length; at += entryWords(entries[at + 1])) {
      const start = (at + HEADER_WORDS) * 4;
      recoding[entries[at]] = this.codeOf(view, start, start + entries[at + 1]);
    }
  }

  decode(): string[] {
    return decodeEntries(this.#words.subarray(0, this.#used));
  }
}

function entryWords(length: number): number {
  return HEADER_WORDS + (length >> 2) + 1;
}

/** The text of each entry. Throws a `TypeError` if one is not UTF-8. */
export function decodeEntries(entries: Int32Array): string[] {
  const texts: string[] = [];
  for (let from = 0, to = 0; from < entries.length; from = to) {
    while (to < entries.length && to - from < DECODED_WORDS) to += entryWords(entries[to + 1]);
    // One call decodes a run of ASCII entries, once their headers are blanked.
    const run = entries.slice(from, to), bytes = new Uint8Array(run.buffer);
    for (let at = 0; at < run.length; at += entryWords(entries[from + at + 1])) {
      run[at] = run[at + 1] = 0;
    }
    let bits = 0;
    for (let at = 0; at < run.length; at++) bits |= run[at];
    const ascii = (bits & 0x80808080) === 0 ? strict.decode(bytes) : undefined;
    for (let at = 0; at < run.length; at += entryWords(entries[from + at + 1])) {
      const start = (at + HEADER_WORDS) * 4, end = start + entries[from + at + 1];
      texts.push(ascii?.slice(start, end) ?? strict.decode(bytes.subarray(start, end)));
    }
  }
  return texts;
}
