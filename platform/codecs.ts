import type { Codecs } from "./contract.ts";

/** Loading it takes Deno 25 ms, and most files do without. */
function zlib(): typeof import("node:zlib") {
  return process.getBuiltinModule("node:zlib");
}

export const codecs: Codecs = {
  gunzip: (bytes, limits) => zlib().gunzipSync(bytes, limits),
  brotli: (bytes, limits) => zlib().brotliDecompressSync(bytes, limits),
  zstd: (bytes, limits) => zlib().zstdDecompressSync(bytes, limits),
  crc32: (bytes, before = 0) => zlib().crc32(bytes, before),
  gunzipStart: (head) =>
    Promise.try(() => zlib().gunzipSync(head, { finishFlush: zlib().constants.Z_SYNC_FLUSH })),
  gunzipStream,
};

/** The contents of every gzip member of `stream`. `DecompressionStream` stops after the first. */
function gunzipStream(
  stream: ReadableStream<Uint8Array>,
  label: string,
): ReadableStream<Uint8Array> {
  const source = stream.getReader(), inflater = zlib().createGunzip({ chunkSize: 2 ** 18 });
  // zlib ignores what follows the last member. Only padding with zeros is harmless there.
  let size = 0, unpadded = 0;
  async function* counted(): AsyncIterable<Uint8Array> {
    for (let piece; (piece = (await source.read()).value);) {
      const last = piece.findLastIndex((byte) => byte !== 0);
      if (last >= 0) unpadded = size + last + 1;
      size += piece.length;
      yield piece;
    }
  }
  // A failure comes out of the inflater as well.
  process.getBuiltinModule("node:stream").pipeline(counted(), inflater, () => {});
  const pieces: AsyncIterator<Uint8Array> = inflater[Symbol.asyncIterator]();

  async function stop(reason?: unknown): Promise<void> {
    inflater.destroy();
    await source.cancel(reason).catch(() => {});
  }
  return new ReadableStream({
    async pull(controller): Promise<void> {
      try {
        const { done, value } = await pieces.next();
        if (!done) {
          return controller.enqueue(new Uint8Array(value.buffer, value.byteOffset, value.length));
        }
        if (unpadded > inflater.bytesWritten) throw new Error("other data follows its end");
        controller.close();
      } catch (cause) {
        const { message } = cause as Error;
        throw new SyntaxError(`Cannot read ${label} as gzip: ${message}`, { cause });
      } finally {
        if (inflater.destroyed) await stop();
      }
    },
    cancel: stop,
  });
}
