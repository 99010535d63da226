import type { Cursor } from "./cursor.ts";

/** Reads `count` values of `width` bits each, low bits first, and only the low 32 bits of each. */
export function unpack(
  { bytes, view }: Cursor,
  start: number,
  width: number,
  out: Int32Array,
  at: number,
  count: number,
): void {
  if (width === 0) return void out.fill(0, at, at + count);
  // Eight values fill whole bytes. A word holds 25 bits from any bit, but must not pass the end.
  const room = width > 25 ? 0 : Math.floor((bytes.length - start - 4) / width);
  const groups = Math.max(0, Math.min(count >>> 3, room)),
    mask = width >= 32 ? -1 : (1 << width) - 1;
  if (width <= 8) unpackNarrow(view, start, width, out, at, at + 8 * groups);
  else unpackWide(view, start, width, out, at, at + 8 * groups);
  for (let i = 8 * groups; i < count; i++) {
    out[at + i] = wordAt(bytes, start + Math.floor(i * width / 8), i * width % 8) & mask;
  }
}

function unpackNarrow(
  view: DataView,
  start: number,
  width: number,
  out: Int32Array,
  at: number,
  end: number,
): void {
  const mask = (1 << width) - 1, twice = 2 * width, thrice = 3 * width;
  for (; at < end; at += 8, start += width) {
    const low = view.getInt32(start, true),
      high = view.getInt32(start + (width >> 1), true) >> 4 * (width & 1);
    out[at] = low & mask;
    out[at + 1] = low >> width & mask;
    out[at + 2] = low >> twice & mask;
    out[at + 3] = low >> thrice & mask;
    out[at + 4] = high & mask;
    out[at + 5] = high >> width & mask;
    out[at + 6] = high >> twice & mask;
    out[at + 7] = high >> thrice & mask;
  }
}

function unpackWide(
  view: DataView,
  start: number,
  width: number,
  out: Int32Array,
  at: number,
  end: number,
): void {
  for (const mask = (1 << width) - 1; at < end; start += width) {
    for (let bit = 0; bit < 8 * width; bit += width) {
      out[at++] = view.getInt32(start + (bit >> 3), true) >> (bit & 7) & mask;
    }
  }
}

/** The 32 bits from bit `shift` of byte `at`. Those past the end are 0. */
export function wordAt(bytes: Uint8Array, at: number, shift: number): number {
  let word = bytes[at] >> shift;
  for (let i = at + 1, bit = 8 - shift; i < bytes.length && bit < 32; i++, bit += 8) {
    word |= bytes[i] << bit;
  }
  return word;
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
