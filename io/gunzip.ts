import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";

/** The contents of every gzip member of `stream`. `DecompressionStream` stops after the first. */
export function gunzip(
  stream: ReadableStream<Uint8Array>,
  label: string,
): ReadableStream<Uint8Array> {
  const source = stream.getReader(), inflater = createGunzip({ chunkSize: 2 ** 18 });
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
  pipeline(counted(), inflater, () => {});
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
