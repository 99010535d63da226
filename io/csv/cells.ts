import type { Bitmap } from "../../columns/bitmap.ts";
import { lenient } from "./record.ts";
import type { Kernels } from "./simd/mod.ts";
import { type Dialect, QUOTE, type Records, type Sealed, SPACE } from "./split.ts";

/** The texts that stand for a missing value, as bytes. */
export class Markers {
  /** 1 for each byte that begins a field which needs a closer look. */
  readonly leads = new Uint8Array(256);
  /** Whether one could be taken for a number. */
  readonly numeric: boolean;
  readonly #texts: Uint8Array[];

  constructor(texts: readonly string[]) {
    this.numeric = texts.some((text) => /^-?\d/.test(text));
    this.#texts = texts.map((text) => new TextEncoder().encode(text));
    for (const text of this.#texts) if (text.length > 0) this.leads[text[0]] = 1;
    this.leads[QUOTE] = this.leads[SPACE] = 1;
  }

  has(bytes: Uint8Array, start: number, end: number): boolean {
    const texts = this.#texts, length = end - start;
    for (let i = 0; i < texts.length; i++) {
      const text = texts[i];
      if (text.length !== length) continue;
      let at = 0;
      while (at < length && text[at] === bytes[start + at]) at++;
      if (at === length) return true;
    }
    return false;
  }
}

export const PRESENT = 0, BARE_MARKER = 1, QUOTED_MARKER = 2;

/** One column of a block's fields. */
export class Cells {
  /** The bytes of the value that {@link narrow} last found. */
  start = 0;
  end = 0;
  #present: Uint8Array | undefined;

  constructor(
    readonly data: Sealed,
    readonly records: Records,
    readonly index: number,
    readonly stride: number,
    readonly markers: Markers,
    readonly dialect: Dialect,
    /** Present if the block is in their memory. */
    readonly kernels?: Kernels,
  ) {}

  /** Finds a field's value inside its spaces and quotes, and says whether it marks a missing one. */
  narrow(start: number, end: number): number {
    const { bytes } = this.data, { trim, quote } = this.dialect;
    while (trim && start < end && bytes[start] === SPACE) start++;
    const quoted = quote && start < end && bytes[start] === QUOTE;
    if (quoted) {
      start++;
      while (bytes[--end] !== QUOTE);
    } else {
      while (trim && end > start && bytes[end - 1] === SPACE) end--;
    }
    this.start = start;
    this.end = end;
    if (start < end && this.markers.leads[bytes[start]] === 0) return PRESENT;
    if (!this.markers.has(bytes, start, end)) return PRESENT;
    return quoted ? QUOTED_MARKER : BARE_MARKER;
  }

  /** Where the field of `row` begins. */
  startOf(row: number): number {
    return this.records.bounds[row * this.stride + this.index] + 1;
  }

  narrowTo(row: number): number {
    return this.narrow(this.startOf(row), this.records.bounds[row * this.stride + this.index + 1]);
  }

  textAt(row: number): string {
    this.narrowTo(row);
    return lenient.decode(this.data.bytes.subarray(this.start, this.end));
  }

  setMissing(row: number): void {
    this.#present ??= new Uint8Array(this.records.rows + 7 >> 3).fill(0xff);
    this.#present[row >> 3] &= ~(1 << (row & 7));
  }

  /** The rows not set missing since the last call. */
  takeValidity(): Bitmap | null {
    const bytes = this.#present;
    this.#present = undefined;
    return bytes ? { bytes, offset: 0 } : null;
  }
}
