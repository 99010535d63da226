import { isGzipped, labelOf, locate } from "./source.ts";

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

type Chunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

/** Writes `chunks` in order. A file is replaced only once the last of them is on disk. */
export async function writeWhole(target: Target, chunks: Chunks): Promise<void> {
  if (target instanceof WritableStream) return await ReadableStream.from(chunks).pipeTo(target);
  const path = await pathOf(target);
  const old = await describe(path);
  if (old?.info.isDirectory) throw new TypeError(`Cannot write ${path}: it is a folder`);
  const bytes = isGzipped(path) ? compress(chunks) : chunks;
  // A pipe or a device has no old contents to keep, and must not be replaced.
  if (old?.info.isFile === false) return await pour(path, { write: true }, bytes);

  const destination = old?.realPath ?? path;
  const draft = `${destination}.${crypto.randomUUID().slice(0, 8)}.tmp`;
  const mayRename = [draft, destination].every((it) =>
    isAllowed("read", it) && isAllowed("write", it)
  );
  if (!mayRename) {
    // The old file then survives any failure but the disk's own.
    const whole = await Array.fromAsync(bytes);
    return await pour(path, { write: true, create: true, truncate: true }, whole);
  }
  try {
    await pour(
      draft,
      { write: true, createNew: true, mode: old?.info.mode ?? undefined },
      bytes,
      path,
    );
    await Deno.rename(draft, destination);
  } catch (error) {
    await Deno.remove(draft).catch(() => {});
    throw error;
  }
}

function compress(chunks: Chunks): ReadableStream<Uint8Array> {
  const bytes = ReadableStream.from(chunks) as ReadableStream<Uint8Array<ArrayBuffer>>;
  return bytes.pipeThrough(new CompressionStream("gzip"));
}

async function pour(
  path: string,
  options: Deno.OpenOptions,
  chunks: Chunks,
  label = path,
): Promise<void> {
  using file = await Deno.open(path, options).catch((error) => {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    throw new Deno.errors.NotFound(`Cannot write ${label}: its folder does not exist`);
  });
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length;) at += await file.write(chunk.subarray(at));
  }
  if (options.createNew) await file.syncData();
}

function isAllowed(name: "read" | "write", path: string): boolean {
  return Deno.permissions.querySync({ name, path }).state === "granted";
}

async function pathOf(target: string | URL): Promise<string> {
  const location = locate(target);
  if (typeof location === "string") return location;
  if (location instanceof URL && location.protocol === "file:") {
    return (await import("node:url")).fileURLToPath(location);
  }
  const found = location instanceof URL ? labelOf(location) : `this ${typeof location}`;
  throw new TypeError(
    `Cannot write to ${found}: a target is a path, a file: URL or a WritableStream`,
  );
}

/** What is at `path` now, through any links, as far as the script is allowed to see. */
async function describe(
  path: string,
): Promise<{ info: Deno.FileInfo; realPath: string } | undefined> {
  if (!isAllowed("read", path)) return undefined;
  try {
    const info = await Deno.stat(path);
    const linked = info.isFile && (await Deno.lstat(path)).isSymlink;
    return { info, realPath: linked ? await Deno.realPath(path) : path };
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return undefined;
    throw error;
  }
}
