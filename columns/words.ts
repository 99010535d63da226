import type { FixedArray } from "./column_data.ts";

// 64-bit values as pairs of 32-bit words, low word first, so that loops allocate no bigint.

const WORD = 2 ** 32;

/** The storage of an array of 4- or 8-byte values, as words. */
export function wordsOf(values: FixedArray): Int32Array {
  return new Int32Array(values.buffer, values.byteOffset, values.byteLength / 4);
}

/** The storage of an array, as bytes. */
export function bytesOf(values: ArrayBufferView): Uint8Array {
  return new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
}

/** The signed 64-bit value at `row`. It is exact if, and only if, the result is a safe integer. */
export function integerAt(words: Int32Array, row: number): number {
  return words[2 * row + 1] * WORD + (words[2 * row] >>> 0);
}

/** Stores a safe integer as the 64-bit value at `row`. */
export function setInteger(words: Int32Array, row: number, value: number): void {
  words[2 * row] = value;
  words[2 * row + 1] = Math.floor(value / WORD);
}
