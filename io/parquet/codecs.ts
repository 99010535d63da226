import { decompressLz4, decompressLz4Raw } from "hyparquet-compressors/src/lz4.js";
import { snappyUncompressor } from "hysnappy";
import { codecs } from "../../platform/codecs.ts";
import { Cursor } from "./decode/cursor.ts";
import type { Range } from "./footer.ts";

/** parquet.thrift's CompressionCodec. `hadoopLz4` has a frame round LZ4's blocks. */
export const CODEC = {
  none: 0,
  snappy: 1,
  gzip: 2,
  lzo: 3,
  brotli: 4,
  hadoopLz4: 5,
  zstd: 6,
  lz4: 7,
} as const;

/** The most bytes that one stands for, in the codecs whose output is allocated before it is known. */
const MOST_GAIN = new Map<number, number>([[CODEC.none, 1], [CODEC.snappy, 22], [
  CODEC.hadoopLz4,
  255,
], [CODEC.lz4, 255]]);

const LONG_LITERAL = 2 ** 14;

let snappy: ReturnType<typeof snappyUncompressor> | undefined;

export function checksumOf(bytes: Uint8Array): number {
  return codecs.crc32(bytes);
}

/** Throws if `size` bytes of `codec` cannot stand for `fullSize`. */
export function checkFullSize(codec: number, size: number, fullSize: number): void {
  const gain = MOST_GAIN.get(codec) ?? Infinity;
  if (codec === CODEC.none ? fullSize === size : fullSize <= gain * size) return;
  throw new SyntaxError(`a page of ${size} bytes claims to hold ${fullSize}`);
}

export function decompress(codec: number, bytes: Uint8Array, fullSize: number): Uint8Array {
  const full = undo(codec, bytes, fullSize);
  if (full.length !== fullSize) throw new SyntaxError("a page is not of its stated size");
  return new Uint8Array(full.buffer, full.byteOffset, fullSize);
}

function undo(codec: number, bytes: Uint8Array, fullSize: number): Uint8Array {
  // One piece of output saves a copy, but a damaged size must not be allocated.
  const chunkSize = Math.max(64, Math.min(fullSize + 1, 64 * bytes.length));
  const options = { maxOutputLength: Math.max(1, fullSize), chunkSize };
  switch (codec) {
    case CODEC.none:
      return bytes;
    case CODEC.snappy:
      return undoSnappy(bytes, fullSize);
    case CODEC.gzip:
      return codecs.gunzip(bytes, options);
    case CODEC.brotli:
      return codecs.brotli(bytes, options);
    case CODEC.zstd:
      return codecs.zstd(bytes, options);
    case CODEC.hadoopLz4:
      return decompressLz4(bytes, fullSize);
    case CODEC.lz4:
      return decompressLz4Raw(bytes, fullSize);
    default:
      throw new SyntaxError(codec === CODEC.lzo ? "LZO compression" : `compression ${codec}`);
  }
}

function undoSnappy(bytes: Uint8Array, fullSize: number): Uint8Array {
  // hysnappy would copy these a byte at a time.
  const parts = snappyParts(bytes, fullSize).literals?.map(({ start, size }) =>
    bytes.subarray(start, start + size)
  );
  if (parts !== undefined) return parts.length === 1 ? parts[0] : concatBytes(parts);
  try {
    return (snappy ??= snappyUncompressor())(bytes, fullSize);
  } catch (error) {
    // A trap may leave its memory in any state.
    snappy = undefined;
    throw error;
  }
}

/**
 * Where a Snappy page's tokens start, and where they lie if all are long literals, as they are for
 * packed codes and most floats. It checks the page's size, which hysnappy takes on trust.
 */
export function snappyParts(
  bytes: Uint8Array,
  fullSize: number,
): { start: number; literals?: Range[] } {
  const cursor = new Cursor(bytes),
    wrong = (): Error => new SyntaxError("a page is not of its stated size");
  if (cursor.varint() !== fullSize) throw wrong();
  const start = cursor.at, literals: Range[] = [];
  let left = fullSize;
  while (cursor.at < bytes.length) {
    const tag = cursor.byte(), extra = (tag >> 2) - 59;
    if (tag & 3 || literals.length > fullSize / LONG_LITERAL) return { start };
    let size = 1 + (extra > 0 ? 0 : tag >> 2);
    for (let i = 0; i < extra; i++) size += cursor.byte() * 256 ** i;
    literals.push({ start: cursor.skip(size), size });
    left -= size;
  }
  if (left !== 0) throw wrong();
  return { start, literals };
}

export function concatBytes(parts: readonly Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(parts.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const part of parts) {
    bytes.set(part, at);
    at += part.length;
  }
  return bytes;
}
