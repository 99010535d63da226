import type { Cursor } from "./cursor.ts";

/** So many values keep the position of a bit within 31 bits. */
const STRETCH = 2 ** 20;

/** Reads `count` values of `width` bits each, low bits first, and only the low 32 bits of each. */
export function unpack(
  { bytes, view }: Cursor,
  start: number,
  width: number,
  out: Int32Array,
  at: number,
  count: number,
): void {
  const mask = width >= 32 ? -1 : (1 << width) - 1;
  for (; count > 0; count -= STRETCH, start += STRETCH / 8 * width) {
    const end = at + Math.min(count, STRETCH);
    let bit = 0;
    if (width <= 25) {
      // One word holds such a value wherever it starts, but must not pass the end of the page.
      const inWords = Math.min(end, at + Math.floor(8 * (bytes.length - start - 4) / (width || 1)));
      for (; at < inWords; at++, bit += width) {
        out[at] = view.getInt32(start + (bit >>> 3), true) >>> (bit & 7) & mask;
      }
    }
    for (; at < end; at++, bit += width) {
      out[at] = wordAt(bytes, start + (bit >>> 3), bit & 7) & mask;
    }
  }
}

/** The 32 bits from bit `shift` of byte `at`. Those past the end are 0. */
export function wordAt(bytes: Uint8Array, at: number, shift: number): number {
  const byte = (i: number): number => i < bytes.length ? bytes[i] : 0;
  const word = byte(at) | byte(at + 1) << 8 | byte(at + 2) << 16 | byte(at + 3) << 24;
  return shift === 0 ? word : word >>> shift | byte(at + 4) << 32 - shift;
}

/** Fills `out` from Parquet's mix of repeated and bit-packed runs. */
export function readRuns(cursor: Cursor, width: number, out: Int32Array): void {
  if (width > 32) throw new SyntaxError(`a page has values of ${width} bits`);
  for (let at = 0; at < out.length;) {
    const header = cursor.varint(), length = Math.floor(header / 2);
    if (header % 2 === 0) {
      const count = Math.min(length, out.length - at);
      out.fill(repeatedValue(cursor, width), at, at += count);
    } else {
      // Some writers leave out the padding of the last run.
      const count = Math.min(8 * length, out.length - at);
      unpack(cursor, cursor.skip(Math.ceil(count * width / 8)), width, out, at, count);
      at += count;
    }
  }
}

/** Whether the runs begin with `count` times `value`, as the levels of most pages do. */
export function repeats(cursor: Cursor, width: number, value: number, count: number): boolean {
  for (let seen = 0; seen < count;) {
    const header = cursor.varint(), length = Math.floor(header / 2);
    if (header % 2 === 0) {
      if (repeatedValue(cursor, width) !== value) return false;
      seen += length;
    } else {
      // Polars packs its levels even when none is missing.
      if (width !== 1) return false;
      const bits = Math.min(8 * length, count - seen), packed = cursor.take(Math.ceil(bits / 8));
      for (let i = 0; i < bits >>> 3; i++) if (packed[i] !== 255) return false;
      if (bits % 8 > 0 && (~packed[bits >>> 3] & (1 << bits % 8) - 1) !== 0) return false;
      seen += bits;
    }
  }
  return true;
}

function repeatedValue(cursor: Cursor, width: number): number {
  let value = 0;
  for (let shift = 0; shift < width; shift += 8) value |= cursor.byte() << shift;
  return value;
}
