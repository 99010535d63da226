import { codecs } from "../../platform/codecs.ts";
import type { FileInfo, OpenFile } from "../../platform/contract.ts";
import { host } from "../../platform/host.ts";
import { markAt, truncatedFile } from "../signature.ts";
import {
  download,
  isGzipped,
  isLocal,
  labelOf,
  locate,
  readBytes,
  type Source,
  streamOf,
} from "../source.ts";
import type { Range } from "./footer.ts";

/** Where a file is, as plain data that any thread can open. */
export type ParquetFile =
  & { readonly label: string; readonly size: number }
  & ({ readonly path: string; readonly stamp: string } | { readonly bytes: Uint8Array });

/** An open file. */
export interface Input extends Disposable {
  readonly file: ParquetFile;
  /** The bytes of a range that lies in the file, which may be put in `room`. */
  read(range: Range, room?: Uint8Array): Uint8Array;
}

/** A local file is read a range at a time, and any other source whole. */
export async function openSource(source: Source): Promise<Input> {
  const label = labelOf(source);
  const inMemory = (bytes: Uint8Array): Input => reopen({ label, size: bytes.length, bytes });
  const location = typeof source === "string" || source instanceof URL ? locate(source) : undefined;
  if (location === undefined) return inMemory(await readBytes(source));
  // pandas names a file `.parquet.gz` when only its pages are compressed.
  if (!isLocal(location) && isGzipped(location)) {
    const bytes = await readBytes(await download(location));
    if (markAt(bytes, 0, 3) === "PAR") return inMemory(bytes);
    return inMemory(await readBytes(codecs.gunzipStream(streamOf([bytes]), label)));
  }
  const inParts = isLocal(location) && (!isGzipped(location) || beginsAsParquet(location));
  const handle = inParts ? openQuickly(location) : undefined;
  if (handle === undefined) return inMemory(await readBytes(source));
  const info = handle.statSync();
  return inputOf({ label, size: info.size, path: String(location), stamp: stampOf(info) }, handle);
}

/** Opens a file again. Throws if it is no longer the one whose footer was read. */
export function reopen(file: ParquetFile): Input {
  if ("bytes" in file) {
    const read = ({ start, size }: Range): Uint8Array => file.bytes.subarray(start, start + size);
    return { file, read, [Symbol.dispose](): void {} };
  }
  const handle = openQuickly(locate(file.path), true);
  if (handle !== undefined && stampOf(handle.statSync()) === file.stamp) {
    return inputOf(file, handle);
  }
  handle?.close();
  throw new Error(`Cannot read ${file.label}: it changed while it was being read`);
}

/** Whether the file is still the one whose footer was read. */
export function isUnchanged(file: ParquetFile): boolean {
  try {
    return "bytes" in file || stampOf(host.files.statSync(locate(file.path))) === file.stamp;
  } catch {
    return false;
  }
}

export function beginsAsParquet(path: string | URL): boolean {
  using handle = openQuickly(path);
  const head = new Uint8Array(4);
  return handle?.readSync(head) === 4 && /^PAR[1E]$/.test(markAt(head, 0, 4));
}

/** Waiting for another thread to open each of a thousand files costs more than reading them. */
function openQuickly(path: string | URL, wasFile = false): OpenFile | undefined {
  try {
    // Opening a pipe would hold up this thread until its writer comes.
    return wasFile || host.files.statSync(path).isFile ? host.files.openSync(path) : undefined;
  } catch {
    return undefined;
  }
}

function stampOf({ size, mtime, ino }: FileInfo): string {
  return `${size} ${mtime?.getTime()} ${ino}`;
}

function inputOf(file: ParquetFile, handle: OpenFile): Input {
  return {
    file,
    read({ start, size }, room = new Uint8Array(size)): Uint8Array {
      handle.seekSync(start, 0);
      for (let filled = 0; filled < size;) {
        const count = handle.readSync(room.subarray(filled, size));
        if (count === null) throw truncatedFile(file.label, "Parquet");
        filled += count;
      }
      return room.subarray(0, size);
    },
    [Symbol.dispose]: () => handle.close(),
  };
}
