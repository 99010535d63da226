import { compressionRegistry, CompressionType } from "apache-arrow";
import lz4 from "lz4js";
import { codecs } from "../../platform/codecs.ts";

const LZ4_MAGIC = 0x184d2204;
const HAS_BLOCK_CHECKSUMS = 0x10, HAS_CONTENT_SIZE = 0x08, STORED = 2 ** 31;
// One byte of LZ4 stands for at most this many.
const LZ4_MOST_GAIN = 255;

/** Runs `read` with our decoders in apache-arrow's registry, which the script may use too. */
export function withCodecs<T>(read: () => T): T {
  const ours = [[CompressionType.LZ4_FRAME, decodeLz4], [
    CompressionType.ZSTD,
    decodeZstd,
  ]] as const;
  const before = ours.map(([type]) => compressionRegistry.get(type));
  for (const [type, decode] of ours) compressionRegistry.set(type, { decode });
  try {
    return read();
  } finally {
    ours.forEach(([type], i) => compressionRegistry.set(type, before[i]!));
  }
}

/** IPC puts a buffer's full size just before its compressed bytes. */
function statedSize({ buffer, byteOffset }: Uint8Array): number {
  return Number(new DataView(buffer).getBigUint64(byteOffset - 8, true));
}

function decodeZstd(frame: Uint8Array): Uint8Array {
  const { buffer, byteOffset, length } = codecs.zstd(frame);
  const bytes = new Uint8Array(buffer, byteOffset, length);
  return byteOffset % 8 === 0 ? bytes : bytes.slice();
}

/** lz4js misplaces the block checksums that Polars writes, so it is given one block at a time. */
function decodeLz4(frame: Uint8Array): Uint8Array {
  const view = new DataView(frame.buffer, frame.byteOffset, frame.length), size = statedSize(frame);
  if (view.getUint32(0, true) !== LZ4_MAGIC || size > LZ4_MOST_GAIN * frame.length) {
    throw new SyntaxError("a buffer is not LZ4");
  }
  const bytes = new Uint8Array(size), flags = frame[4];
  let at = flags & HAS_CONTENT_SIZE ? 15 : 7, filled = 0;
  for (let head; (head = view.getUint32(at, true)) !== 0;) {
    const block = frame.subarray(at + 4, at + 4 + head % STORED);
    if (head >= STORED) {
      bytes.set(block, filled);
      filled += block.length;
    } else {
      filled = lz4.decompressBlock(block, bytes, 0, block.length, filled);
    }
    at += 4 + block.length + (flags & HAS_BLOCK_CHECKSUMS ? 4 : 0);
  }
  if (filled !== size) throw new SyntaxError("an LZ4 buffer is not of its stated size");
  return bytes;
}
