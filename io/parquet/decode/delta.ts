import type { Cursor } from "./cursor.ts";
import { unpack, wordAt } from "./runs.ts";

/**
 * Fills `out` from DELTA_BINARY_PACKED, with one or two words for each value, and moves past all of
 * it. Sums wrap, so DuckDB's 33-bit differences between 32-bit values are right by their low words.
 */
export function readDeltas(cursor: Cursor, words: 1 | 2, out: Int32Array): void {
  const blockSize = cursor.varint(), parts = cursor.varint(), stated = cursor.varint();
  const count = out.length / words, partSize = blockSize / parts;
  if (!(partSize > 0 && partSize % 8 === 0) || stated !== count) {
    throw new SyntaxError("a page's differences have a wrong header");
  }
  const first = signed(cursor), lows = new Int32Array(Math.min(partSize, count));
  if (count > 0) out.set(first.slice(0, words));
  for (let row = 1; row < count;) {
    const [low, high] = signed(cursor), widths = cursor.take(parts);
    for (let part = 0; part < parts && row < count; part++) {
      const width = widths[part], length = Math.min(partSize, count - row);
      if (width > 64) throw new SyntaxError(`a page has differences of ${width} bits`);
      const start = cursor.skip(Math.ceil(length * width / 8));
      cursor.at = Math.min(start + partSize / 8 * width, cursor.bytes.length);
      unpack(cursor, start, width, lows, 0, length);
      if (words === 1) addNarrow(out, row, lows, length, low);
      else addWide(out, row, lows, length, low, high);
      if (words === 2 && width > 32) addHighWords(out, row, cursor.bytes, start, width, length);
      row += length;
    }
  }
}

function addNarrow(
  out: Int32Array,
  row: number,
  steps: Int32Array,
  length: number,
  least: number,
): void {
  for (let i = 0, value = out[row - 1]; i < length; i++) {
    out[row + i] = value = value + least + steps[i] | 0;
  }
}

function addWide(
  out: Int32Array,
  row: number,
  steps: Int32Array,
  length: number,
  leastLow: number,
  leastHigh: number,
): void {
  let low = out[2 * row - 2], high = out[2 * row - 1];
  for (let i = 0; i < length; i++) {
    const sum = (low >>> 0) + (leastLow >>> 0) + (steps[i] >>> 0);
    out[2 * (row + i)] = low = sum | 0;
    out[2 * (row + i) + 1] = high = high + leastHigh + (sum / 2 ** 32 | 0) | 0;
  }
}

function addHighWords(
  out: Int32Array,
  row: number,
  bytes: Uint8Array,
  start: number,
  width: number,
  length: number,
): void {
  for (let i = 0, sum = 0, bit = 32; i < length; i++, bit += width) {
    sum = sum + (wordAt(bytes, start + Math.floor(bit / 8), bit % 8) & -1 >>> 64 - width) | 0;
    out[2 * (row + i) + 1] += sum;
  }
}

/** A zigzag varint of 64 bits, as words. */
function signed(cursor: Cursor): [low: number, high: number] {
  let low = 0, high = 0;
  for (let shift = 0, byte = 128; byte >= 128; shift += 7) {
    if (shift > 63) throw new SyntaxError("a number is too long");
    const bits = (byte = cursor.byte()) & 127;
    if (shift < 32) low |= bits << shift;
    if (shift >= 28) high |= shift === 28 ? bits >>> 4 : bits << shift - 32;
  }
  const sign = -(low & 1);
  return [(low >>> 1 | high << 31) ^ sign, high >>> 1 ^ sign];
}
