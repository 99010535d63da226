const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Gives each distinct run of UTF-8 bytes a code, and decodes it only the first time. */
export class Utf8Dictionary {
  readonly dictionary: string[] = [];
  /** Pairs of a hash and a code plus one, by open addressing; at most half are in use. */
  #slots = new Int32Array(64);
  /** The bytes of entry `code` lie from `#starts[code]` to `#starts[code + 1]`. */
  #starts = new Float64Array(32);
  #bytes = new Uint8Array(256);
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
      const code = slots[slot + 1] - 1;
      if (slots[slot] === hash && this.#holds(code, source, from, to)) return code;
    }
    const code = this.#append(source.subarray(from, to));
    slots[slot] = hash;
    slots[slot + 1] = code + 1;
    if (4 * (code + 1) > slots.length) this.#spread();
    return code;
  }

  #holds(code: number, source: Uint8Array, from: number, to: number): boolean {
    const bytes = this.#bytes;
    let at = this.#starts[code];
    if (this.#starts[code + 1] - at !== to - from) return false;
    for (let i = from; i < to; i++) if (source[i] !== bytes[at++]) return false;
    return true;
  }

  #append(text: Uint8Array): number {
    const code = this.dictionary.push(decoder.decode(text)) - 1;
    const start = this.#starts[code], end = start + text.length;
    if (end > this.#bytes.length) {
      this.#bytes = new Uint8Array(this.#bytes.buffer.transfer(2 * end));
    }
    if (code + 2 > this.#starts.length) {
      this.#starts = new Float64Array(this.#starts.buffer.transfer(2 * this.#starts.byteLength));
    }
    this.#bytes.set(text, start);
    this.#starts[code + 1] = end;
    return code;
  }

  #spread(): void {
    const old = this.#slots, slots = this.#slots = new Int32Array(2 * old.length);
    const mask = slots.length - 2;
    for (let i = 0; i < old.length; i += 2) {
      if (old[i + 1] === 0) continue;
      let slot = old[i] << 1 & mask;
      while (slots[slot + 1] !== 0) slot = slot + 2 & mask;
      slots[slot] = old[i];
      slots[slot + 1] = old[i + 1];
    }
  }
}
