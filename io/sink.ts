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

/** Writes `chunks` in order. A file is replaced only once the last of them is on disk. */
export async function writeWhole(
  target: Target,
  chunks: Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
): Promise<void> {
  if (target instanceof WritableStream) return await ReadableStream.from(chunks).pipeTo(target);
  const path = await pathOf(target);
  const old = await describe(path);
  if (old?.info.isDirectory) throw new TypeError(`Cannot write ${path}: it is a folder`);
  const pour = (file: Deno.FsFile, preventClose: boolean): Promise<void> => {
    const bytes = ReadableStream.from(chunks) as ReadableStream<Uint8Array<ArrayBuffer>>;
    const stream = isGzipped(path) ? bytes.pipeThrough(new CompressionStream("gzip")) : bytes;
    return stream.pipeTo(file.writable, { preventClose, preventAbort: preventClose });
  };
  // A pipe or a device has no old contents to keep, and must not be replaced.
  if (old?.info.isFile === false) return await pour(await Deno.open(path, { write: true }), false);

  const destination = old?.realPath ?? path;
  const draft = `${destination}.${crypto.randomUUID().slice(0, 8)}.tmp`;
  const mode = old?.info.mode ?? undefined;
  const file = await Deno.open(draft, { write: true, createNew: true, mode }).catch((error) => {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    throw new Deno.errors.NotFound(`Cannot write ${path}: its folder does not exist`);
  });
  try {
    try {
      await pour(file, true);
      await file.syncData();
    } finally {
      file.close();
    }
    await Deno.rename(draft, destination);
  } catch (error) {
    await Deno.remove(draft);
    throw error;
  }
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
  if (Deno.permissions.querySync({ name: "read", path }).state !== "granted") return undefined;
  try {
    const info = await Deno.stat(path);
    const linked = info.isFile && (await Deno.lstat(path)).isSymlink;
    return { info, realPath: linked ? await Deno.realPath(path) : path };
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return undefined;
    throw error;
  }
}
