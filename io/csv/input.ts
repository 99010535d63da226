import {
  isGzipped,
  isLocal,
  labelOf,
  locate,
  openFile,
  openStream,
  plainFileOf,
  readBytes,
} from "../source.ts";
import type { Source } from "../source.ts";
import type { Extent } from "./parse_block.ts";
import { readExactly } from "./read_exactly.ts";

/** A file's text as UTF-8, which can be read any number of times. */
export interface Input {
  readonly label: string;
  readonly encoding: string;
  /** The file as it was saved, before any change of encoding. */
  readonly source: Exclude<Source, ReadableStream>;
  /** The size, if it is known without reading to the end. */
  readonly size: number | undefined;
  /** The size on disk, where there is one. */
  readonly storedSize: number;
  /** Where parsers can read any part of it for themselves. */
  readonly path: string | undefined;
  /** The number of the line at an offset, where lines are a sheet's rows. */
  readonly rowAt?: (offset: number) => number;
}

const WHOLE_BYTES = 2 ** 20;

/** With `hold`, small files and downloads are read once and kept. A stream or a pipe always is. */
export async function inputOf(
  source: Source,
  encoding: string,
  hold: boolean,
  signal?: AbortSignal,
): Promise<Input> {
  const named = typeof source === "string" || source instanceof URL;
  const location = named ? locate(source) : undefined, label = labelOf(source);
  const utf8 = encoding === "utf-8", unsized = { size: undefined, path: undefined };
  if (location !== undefined && isLocal(location)) {
    using file = await openFile(location);
    const { isFile, size } = file.statSync();
    const plain = plainFileOf(location) !== undefined;
    if (isFile && size > (hold && plain ? WHOLE_BYTES : 0)) {
      const place = utf8 && plain ? { size, path: String(location) } : unsized;
      return { label, encoding, source: location, storedSize: size, ...place };
    }
    // A pipe that is closed and opened again may lose its writer, so this one stays open.
    return held(await readBytes(isFile ? source : file.readable, signal));
  }
  if (source instanceof Blob && !hold) {
    return { label, encoding, source, storedSize: source.size, ...unsized };
  }
  if (location === undefined || hold) return held(await readBytes(source, signal));
  return { label, encoding, source: location, storedSize: 0, ...unsized };

  function held(bytes: Uint8Array): Input {
    const size = utf8 ? bytes.length : undefined;
    return { label, encoding, source: bytes, storedSize: bytes.length, size, path: undefined };
  }
}

/** The size of the text, which a plain blob knows too, though it is only read from its start. */
export function textSize({ size, source, encoding }: Input): number | undefined {
  return source instanceof Blob && encoding === "utf-8" && !isGzipped(source) ? source.size : size;
}

/** The input's bytes as they were saved, in pieces of a bounded size. */
async function* savedChunks({ source }: Input): AsyncGenerator<Uint8Array> {
  for await (const chunk of source instanceof Uint8Array ? [source] : await openStream(source)) {
    for (let at = 0; at < chunk.length; at += WHOLE_BYTES) {
      yield chunk.subarray(at, at + WHOLE_BYTES);
    }
  }
}

/** The end of a text, and where that starts. */
export interface Tail {
  readonly from: number;
  readonly bytes: Uint8Array;
}

const TAIL_BYTES = 4096;
const tails = new WeakMap<Input, Tail>();

/** The last few lines. Of an input of unknown size, they are known once it has been read through. */
export function tailOf(input: Input): Tail | undefined {
  if (input.size === undefined) return tails.get(input);
  const from = Math.max(0, input.size - TAIL_BYTES);
  return { from, bytes: readPart(input, from, input.size) };
}

export async function* chunksOf(input: Input): AsyncGenerator<Uint8Array> {
  const last = new Uint8Array(TAIL_BYTES);
  let size = 0;
  for await (const chunk of decodedChunks(input)) {
    const end = chunk.subarray(-TAIL_BYTES);
    last.copyWithin(0, end.length).set(end, TAIL_BYTES - end.length);
    size += chunk.length;
    yield chunk;
  }
  const kept = Math.min(size, TAIL_BYTES);
  tails.set(input, { from: size - kept, bytes: last.subarray(TAIL_BYTES - kept) });
}

async function* decodedChunks(input: Input): AsyncGenerator<Uint8Array> {
  if (input.encoding === "utf-8") return yield* savedChunks(input);
  const decoder = new TextDecoder(input.encoding, { fatal: true }), encoder = new TextEncoder();
  const convert = (chunk?: Uint8Array): Promise<Uint8Array> =>
    decoding(input, () => encoder.encode(decoder.decode(chunk, { stream: chunk !== undefined })));
  for await (const chunk of savedChunks(input)) yield await convert(chunk);
  yield await convert();
}

/** Runs `decode`. If the decoder refuses, says which line of `input` is to blame. */
export async function decoding<T>(input: Input, decode: () => T): Promise<T> {
  try {
    return decode();
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    const { encodingError } = await import("./encoding_error.ts");
    throw await encodingError(input, savedChunks(input)) ?? error;
  }
}

/** Bytes `[from, to)` of an input whose size is known. */
export function readPart({ path, source }: Input, from: number, to: number): Uint8Array {
  if (path === undefined) return (source as Uint8Array).subarray(from, to);
  const bytes = new Uint8Array(to - from);
  readExactly(path, from, bytes);
  return bytes;
}

/** Any part of an input, for a reader that moves forwards. */
export class ForwardReader {
  #chunks: Uint8Array[] = [];
  #start = 0;
  #end = 0;
  #floor = 0;
  #rest: AsyncGenerator<Uint8Array> | undefined;

  constructor(readonly input: Input) {}

  /** As much of `[from, to)` as there is, in a form that a parser on any thread can take. */
  async extent(from: number, to: number): Promise<Extent> {
    const { path, size } = this.input;
    if (path !== undefined) return { path, size: Math.min(to, size!) - from, final: to >= size! };
    const bytes = await this.read(from, to);
    return { bytes, final: bytes.length < to - from };
  }

  /** A copy of as much of `[from, to)` as there is. */
  async read(from: number, to: number): Promise<Uint8Array<ArrayBuffer>> {
    const { path, size } = this.input;
    if (size !== undefined) {
      const part = readPart(this.input, Math.min(from, size), Math.min(to, size));
      // A Node buffer's own `slice` would not copy.
      return path === undefined ? new Uint8Array(part) : part as Uint8Array<ArrayBuffer>;
    }
    this.#rest ??= chunksOf(this.input);
    while (this.#end < to) {
      const { done, value } = await this.#rest.next();
      if (done) break;
      this.#chunks.push(value);
      this.#end += value.length;
      if (this.#chunks.length === 1 && this.#end <= this.#floor) this.release(this.#floor);
    }
    const bytes = new Uint8Array(Math.max(0, Math.min(to, this.#end) - from));
    let at = this.#start;
    for (const chunk of this.#chunks) {
      if (at < to && at + chunk.length > from) {
        bytes.set(chunk.subarray(Math.max(0, from - at), to - at), Math.max(0, at - from));
      }
      at += chunk.length;
    }
    return bytes;
  }

  /** Promises not to read before `offset` again. */
  release(offset: number): void {
    this.#floor = offset;
    let count = 0;
    while (count < this.#chunks.length && this.#start + this.#chunks[count].length <= offset) {
      this.#start += this.#chunks[count++].length;
    }
    this.#chunks.splice(0, count);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#rest?.return(undefined);
  }
}
