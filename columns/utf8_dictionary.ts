import { rehashed } from "./hash_slots.ts";

const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Gives each distinct run of UTF-8 bytes a code, and decodes it only the first time. */
export class Utf8Dictionary {
  readonly dictionary: string[] = [];
  /** Pairs of a hash and a position in `#entries`, by open addressing; at most half are in use. */
  #slots: Int32Array = new Int32Array(16);
  /** From position 1, each entry's code, length and bytes, side by side to save a cache miss. */
  #entries = new Int32Array(16);
  #bytes = new Uint8Array(this.#entries.buffer);
  #end = 1;
  // Unknown to whoever made the data, so that no file collides on purpose.
  readonly #seed = Math.random() * 2 ** 32 | 0;

  /** The code of `source[from, to)`. Throws a `TypeError` if that is not UTF-8. */
  codeOf(source: Uint8Array, from: number, to: number): number {
    let hash = this.#seed;
    for (let i = from; i < to; i++) hash = Math.imul(hash ^ source[i], 0x01000193);
    hash = Math.imul(hash ^ hash >>> 15, 0x85ebca6b);
    hash ^= hash >>> 13;

    const slots = this.#slots, mask = slots.length - 2;
    let slot = hash << 1 & mask;
    for (; slots[slot + 1] !== 0; slot = slot + 2 & mask) {
      const entry = slots[slot + 1];
      if (slots[slot] === hash && this.#holds(entry, source, from, to)) return this.#entries[entry];
    }
    slots[slot + 1] = this.#append(source.subarray(from, to));
    slots[slot] = hash;
    if (4 * this.dictionary.length > slots.length) this.#slots = rehashed(slots, 2 * slots.length);
    return this.dictionary.length - 1;
  }

  #holds(entry: number, source: Uint8Array, from: number, to: number): boolean {
    if (this.#entries[entry + 1] !== to - from) return false;
    const bytes = this.#bytes;
    for (let i = from, at = 4 * entry + 8; i < to; i++) if (source[i] !== bytes[at++]) return false;
    return true;
  }

  #append(text: Uint8Array): number {
    const code = this.dictionary.push(decoder.decode(text)) - 1, entry = this.#end;
    this.#end += 2 + Math.ceil(text.length / 4);
    if (this.#end > this.#entries.length) {
      this.#entries = new Int32Array(this.#entries.buffer.transfer(8 * this.#end));
      this.#bytes = new Uint8Array(this.#entries.buffer);
    }
    this.#entries[entry] = code;
    this.#entries[entry + 1] = text.length;
    this.#bytes.set(text, 4 * entry + 8);
    return entry;
  }
}
