import { host } from "../platform/host.ts";
import { checkEnding, type Format } from "./endings.ts";
import { type Chunks, replaceFile, statOf } from "./replace_file.ts";
import { isGzipped, labelOf, locate, streamOf } from "./source.ts";

/**
 * Where a file is written: a path, a `file:` URL or a stream, which is closed at the end. A name that
 * ends in `.gz` is compressed.
 *
 * @example
 * ```ts
 * import { fromColumns, type Target, writeCsv } from "lacuna";
 *
 * const target: Target = new WritableStream({ write: (bytes) => console.log(bytes.length) });
 * await writeCsv(fromColumns({ x: [1, 2] }), target);
 * ```
 */
export type Target = string | URL | WritableStream<Uint8Array>;

export interface WriteOptions {
  /** What the bytes are, which a file's name must not contradict. */
  readonly format?: Format;
  readonly signal?: AbortSignal;
}

/** Writes `chunks` in order. A file is replaced only once the last of them is on disk. */
export async function writeWhole(
  target: Target,
  chunks: Chunks,
  { format, signal }: WriteOptions = {},
): Promise<void> {
  if (target instanceof WritableStream) return await writeStream(target, chunks, signal);
  const path = pathOf(target);
  if (format !== undefined) checkEnding(path, format);
  const bytes = isGzipped(path) ? compress(chunks) : chunks;
  const old = await statOf(path);
  if (old?.isDirectory) throw new TypeError(`Cannot write ${path}: it is a folder`);
  if (old?.isFile !== false) return await replaceFile(path, old, bytes, signal);
  // A pipe or a device has no old contents to keep, and must not be replaced.
  const pipe = await unlessAborted(host.files.open(path, { write: true }), signal);
  await writeStream(pipe.writable, bytes, signal);
}

/** `pipeTo` will not do: once aborted, it still waits for a write that may never end. */
async function writeStream(
  stream: WritableStream<Uint8Array>,
  chunks: Chunks,
  signal?: AbortSignal,
): Promise<void> {
  const writer = stream.getWriter();
  try {
    for await (const chunk of chunks) await unlessAborted(writer.write(chunk), signal);
    await unlessAborted(writer.close(), signal);
  } catch (error) {
    await unlessAborted(writer.abort(error), signal).catch(() => {});
    throw error;
  } finally {
    writer.releaseLock();
  }
}

function unlessAborted<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
  if (signal === undefined) return work;
  return new Promise((resolve, reject) => {
    const stop = (): void => reject(signal.reason);
    if (signal.aborted) stop();
    signal.addEventListener("abort", stop);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", stop));
  });
}

function compress(chunks: Chunks): ReadableStream<Uint8Array> {
  const bytes = streamOf(chunks) as ReadableStream<Uint8Array<ArrayBuffer>>;
  return bytes.pipeThrough(new CompressionStream("gzip"));
}

function pathOf(target: string | URL): string {
  const location = locate(target);
  if (typeof location === "string") return location;
  if (location instanceof URL && location.protocol === "file:") {
    return host.pathOf(location);
  }
  const found = location instanceof URL ? labelOf(location) : `this ${typeof location}`;
  throw new TypeError(
    `Cannot write to ${found}: a target is a path, a file: URL or a WritableStream`,
  );
}
