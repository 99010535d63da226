import { hot } from "./hot.ts";
/** An Arrow validity bitmap: row `i` is present when bit `offset + i` is set, low bit first. */
export interface Bitmap {
  readonly bytes: Uint8Array;
  readonly offset: number;
}

/** Whether `row` is present. No bitmap means that every row is. */
export function isPresent(validity: Bitmap | null, row: number): boolean {
  if (validity === null) return true;
  const bit = validity.offset + row;
  return (validity.bytes[bit >>> 3] >> (bit & 7) & 1) === 1;
}

/** The same bits, starting at row `start`. */
export function sliceBitmap(validity: Bitmap | null, start: number): Bitmap | null {
  if (validity === null) return null;
  const bit = validity.offset + start;
  return { bytes: validity.bytes.subarray(bit >>> 3), offset: bit & 7 };
}

/** Packs one byte per row (0 is missing) into a bitmap, or `null` if no row is missing. */
export const packBitmap = hot((present: Uint8Array): Bitmap | null => {
  if (!present.includes(0)) return null;
  const bytes = new Uint8Array(Math.ceil(present.length / 8));
  for (let i = 0; i < present.length; i++) bytes[i >>> 3] |= +(present[i] !== 0) << (i & 7);
  return { bytes, offset: 0 };
});

/** One byte per row: 1 present, 0 missing. */
export const unpackBitmap = hot((validity: Bitmap | null, length: number): Uint8Array => {
  const present = new Uint8Array(length);
  if (validity === null) return present.fill(1);
  const { bytes, offset } = validity;
  for (let i = 0; i < length; i++) present[i] = bytes[offset + i >>> 3] >> (offset + i & 7) & 1;
  return present;
});

export function countBits(word: number): number {
  word = word - (word >>> 1 & 0x55555555) | 0;
  word = (word & 0x33333333) + (word >>> 2 & 0x33333333) | 0;
  return Math.imul(word + (word >>> 4) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** How many of the first `length` rows are missing. */
export const countMissing = hot((validity: Bitmap | null, length: number): number => {
  if (validity === null) return 0;
  const { bytes, offset } = validity;
  let present = 0, row = 0;
  for (; row < length && (offset + row & 7) !== 0; row++) present += +isPresent(validity, row);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (; row + 32 <= length; row += 32) present += countBits(view.getInt32(offset + row >>> 3));
  for (; row < length; row++) present += +isPresent(validity, row);
  return length - present;
});
