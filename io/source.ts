import type { OpenFile } from "../platform/contract.ts";
import { host } from "../platform/host.ts";

/**
 * Where a file's bytes come from: a path, a URL, a `File` or a `Blob`, the bytes themselves or a
 * stream. A name that ends in `.gz` is decompressed. In a browser, a path is an address beside the page.
 *
 * @example
 * ```ts
 * import { readCsv, type Source } from "lacuna";
 *
 * const source: Source = new TextEncoder().encode("x\n1\n2\n");
 * console.log(await readCsv(source));
 * ```
 */
export type Source = string | URL | Blob | Uint8Array | ReadableStream<Uint8Array>;

/** What a scan can go back to for each query. */
export type Rereadable = string | URL | Blob;

/** A path as it is, and text that spells a URL as that URL. */
export function locate(name: string | URL): string | URL {
  if (typeof name !== "string") return name;
  return /^(?:https?|file):\/\//i.test(name) ? new URL(name) : host.locate(name);
}

/** Whether the name ends in `.gz`. */
export function isGzipped(name: Rereadable): boolean {
  if (name instanceof Blob) return /\.gz$/i.test(labelOf(name));
  const location = locate(name);
  return /\.gz$/i.test(location instanceof URL ? location.pathname : location);
}

function isNamed(source: Source): source is string | URL {
  return typeof source === "string" || source instanceof URL;
}

/** Whether the location is on this machine. */
export function isLocal(location: string | URL): boolean {
  return typeof location === "string" || location.protocol === "file:";
}

/** The source as messages name it. A URL's password and query, which may be secret, are left out. */
export function labelOf(source: Source): string {
  if (source instanceof Blob) return (source as File).name || "the blob";
  if (!isNamed(source)) return source instanceof Uint8Array ? "the given bytes" : "the stream";
  const location = locate(source);
  if (typeof location === "string") return location;
  if (location.host === "" && !isLocal(location)) return `a ${location.protocol} URL`;
  return `${location.protocol}//${location.host}${location.pathname}`;
}

/** The local file that holds exactly the source's bytes, if there is one. */
export function plainFileOf(source: Source): string | URL | undefined {
  if (!isNamed(source) || isGzipped(source)) return undefined;
  const location = locate(source);
  return isLocal(location) ? location : undefined;
}

/** The source's bytes, a piece at a time. The caller reads the stream to its end or cancels it. */
export async function openStream(
  source: Source,
  signal?: AbortSignal,
): Promise<ReadableStream<Uint8Array>> {
  if (source instanceof ReadableStream) return source;
  if (source instanceof Uint8Array) return streamOf([source]);
  if (!isNamed(source) && !(source instanceof Blob)) {
    throw new TypeError(
      `Cannot read from ${source === null ? "null" : `this ${typeof source}`}: a source is a ` +
        "path, a URL, a Blob, a Uint8Array or a ReadableStream",
    );
  }
  const location = source instanceof Blob ? source : locate(source);
  const stream = location instanceof Blob
    ? location.stream()
    : isLocal(location)
    ? (await openFile(location)).readable
    : await download(location, signal);
  if (!isGzipped(location)) return stream;
  return (await import("../platform/codecs.ts")).codecs.gunzipStream(stream, labelOf(source));
}

/** Browsers lack `ReadableStream.from`. */
export function streamOf<T>(pieces: Iterable<T> | AsyncIterable<T>): ReadableStream<T> {
  const rest = (async function* (): AsyncGenerator<T, void> {
    yield* pieces;
  })();
  return new ReadableStream({
    async pull(stream): Promise<void> {
      const { done, value } = await rest.next();
      if (done) stream.close();
      else stream.enqueue(value);
    },
    cancel: async () => void await rest.return(),
  }, { highWaterMark: 0 });
}

/** All of the source's bytes. */
export async function readBytes(source: Source, signal?: AbortSignal): Promise<Uint8Array> {
  if (source instanceof Uint8Array) return source;
  if (source instanceof Blob && !isGzipped(source)) return await source.bytes();
  const path = plainFileOf(source);
  if (path !== undefined) {
    return await host.files.readFile(path).catch((error) => rethrow(error, path));
  }
  const stream = await openStream(source, signal);
  return await new Response(signal ? stream.pipeThrough(new TransformStream(), { signal }) : stream)
    .bytes();
}

/** Opens a local file to read it. */
export async function openFile(path: string | URL): Promise<OpenFile> {
  const file = await host.files.open(path).catch((error) => rethrow(error, path));
  if (!file.statSync().isDirectory) return file;
  file.close();
  return rethrow(host.fault("IsADirectory", ""), path);
}

const FAULTS = [["NotFound", "there is no such file"], ["IsADirectory", "it is a folder"]] as const;

function rethrow(error: unknown, path: string | URL): never {
  const label = labelOf(path);
  for (const [kind, state] of FAULTS) {
    if (host.isFault(error, kind)) throw host.fault(kind, `Cannot read ${label}: ${state}`);
  }
  throw error;
}

/** The bytes as the server has them, whatever the name. */
export async function download(
  url: string | URL,
  signal?: AbortSignal,
): Promise<ReadableStream<Uint8Array<ArrayBuffer>>> {
  const response = await fetch(url, { signal });
  if (response.ok) return response.body ?? streamOf([]);
  await response.body?.cancel();
  throw new Error(
    `Cannot read ${labelOf(url)}: the server answered ${response.status} ${response.statusText}`,
  );
}
