import { decompressBrotli, decompressGzip, decompressZstd } from "hyparquet-compressors";
import type { Codecs } from "../contract.ts";

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, crc) => {
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ crc >>> 1 : crc >>> 1;
  return crc;
});

function inflater(stream: ReadableStream<Uint8Array>): ReadableStreamDefaultReader<Uint8Array> {
  return (stream as ReadableStream<Uint8Array<ArrayBuffer>>)
    .pipeThrough(new DecompressionStream("gzip")).getReader();
}

export const codecs: Codecs = {
  gunzip: (bytes, { maxOutputLength }) => decompressGzip(bytes, maxOutputLength),
  brotli: (bytes, { maxOutputLength }) => decompressBrotli(bytes, maxOutputLength),
  zstd: (bytes) => decompressZstd(bytes),
  crc32: (bytes, before = 0) =>
    ~bytes.reduce((crc, byte) => CRC_TABLE[(crc ^ byte) & 255] ^ crc >>> 8, ~before) >>> 0,
  gunzipStart: async (head) =>
    (await inflater(new Blob([head.slice()]).stream()).read()).value ?? head,
  // A browser refuses a file of several gzip members.
  gunzipStream(stream, label) {
    const pieces = inflater(stream);
    return new ReadableStream({
      async pull(controller): Promise<void> {
        const { done, value } = await pieces.read().catch((cause: Error) => {
          throw new SyntaxError(`Cannot read ${label} as gzip: ${cause.message}`, { cause });
        });
        if (done) controller.close();
        else controller.enqueue(value);
      },
      cancel: (reason) => pieces.cancel(reason),
    });
  },
};
