import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import type { FileInfo, Files, OpenFile, OpenOptions } from "../contract.ts";

const open = promisify(fs.open), read = promisify(fs.read), write = promisify(fs.write);
const { O_RDONLY, O_WRONLY, O_RDWR, O_CREAT, O_EXCL, O_TRUNC } = fs.constants;
/** Node refuses one call of 2 GiB. */
const MOST_BYTES = 2 ** 30, STREAM_BYTES = 2 ** 18;

function flagsOf({ read, write, create, createNew, truncate }: OpenOptions = {}): number {
  return (write ? read ? O_RDWR : O_WRONLY : O_RDONLY) | (create ? O_CREAT : 0) |
    (createNew ? O_CREAT | O_EXCL : 0) | (truncate ? O_TRUNC : 0);
}

function infoOf(stats: fs.Stats): FileInfo {
  const { size, mtime, ino, mode, nlink, uid, gid } = stats;
  const kind = {
    isFile: stats.isFile(),
    isDirectory: stats.isDirectory(),
    isSymlink: stats.isSymbolicLink(),
  };
  return { ...kind, size, mtime, ino, mode, nlink, uid, gid };
}

class NodeFile implements OpenFile {
  #descriptor: number;
  /** Node cannot seek, so each call is told its place. A pipe has none. */
  #position: number | null = null;

  constructor(descriptor: number) {
    this.#descriptor = descriptor;
  }

  get readable(): ReadableStream<Uint8Array<ArrayBuffer>> {
    return new ReadableStream({
      pull: async (stream) => {
        const piece = new Uint8Array(STREAM_BYTES);
        const count = await this.read(piece).catch((error) => this.#fail(error));
        if (count !== null) return stream.enqueue(piece.slice(0, count));
        this.close();
        stream.close();
      },
      cancel: () => this.close(),
    }, { highWaterMark: 0 });
  }

  get writable(): WritableStream<Uint8Array> {
    return new WritableStream({
      write: async (bytes) => {
        while (bytes.length > 0) {
          bytes = bytes.subarray(await this.write(bytes).catch((error) => this.#fail(error)));
        }
      },
      close: () => this.close(),
      abort: () => this.close(),
    });
  }

  seekSync(offset: number): void {
    this.#position = offset;
  }

  async read(into: Uint8Array): Promise<number | null> {
    const { bytesRead } = await read(this.#descriptor, into, ...this.#span(into));
    return this.#advance(bytesRead) || null;
  }

  readSync(into: Uint8Array): number | null {
    return this.#advance(fs.readSync(this.#descriptor, into, ...this.#span(into))) || null;
  }

  async write(bytes: Uint8Array): Promise<number> {
    return this.#advance((await write(this.#descriptor, bytes, ...this.#span(bytes))).bytesWritten);
  }

  writeSync(bytes: Uint8Array): number {
    return this.#advance(fs.writeSync(this.#descriptor, bytes, ...this.#span(bytes)));
  }

  statSync(): FileInfo {
    return infoOf(fs.fstatSync(this.#descriptor));
  }

  syncData(): Promise<void> {
    return promisify(fs.fdatasync)(this.#descriptor);
  }

  /** Only once, since the number may be another file's by the second time. */
  close(): void {
    if (this.#descriptor >= 0) fs.closeSync(this.#descriptor);
    this.#descriptor = -1;
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #span({ length }: Uint8Array): [offset: number, length: number, position: number | null] {
    return [0, Math.min(length, MOST_BYTES), this.#position];
  }

  #advance(count: number): number {
    if (this.#position !== null) this.#position += count;
    return count;
  }

  #fail(error: unknown): never {
    this.close();
    throw error;
  }
}

export const files: Files = {
  open: async (path, options) => new NodeFile(await open(path, flagsOf(options), options?.mode)),
  openSync: (path, options) => new NodeFile(fs.openSync(path, flagsOf(options), options?.mode)),
  async readFile(path) {
    const { buffer, byteOffset, length } = await fs.promises.readFile(path);
    return new Uint8Array(buffer, byteOffset, length);
  },
  stat: (path) => fs.promises.stat(path).then(infoOf),
  statSync: (path) => infoOf(fs.statSync(path)),
  lstat: (path) => fs.promises.lstat(path).then(infoOf),
  readLink: (path) => fs.promises.readlink(path),
  realPathSync: (path) => fs.realpathSync(path),
  readDirSync: (path) =>
    fs.readdirSync(path, { withFileTypes: true }).map((entry) => (
      { name: entry.name, isDirectory: entry.isDirectory(), isSymlink: entry.isSymbolicLink() }
    )),
  chown: (path, uid, gid) => fs.promises.chown(path, uid ?? -1, gid ?? -1),
  chmod: fs.promises.chmod,
  rename: fs.promises.rename,
  remove: fs.promises.unlink,
  removeSync: fs.unlinkSync,
  makeTempFileSync({ dir = tmpdir(), prefix }) {
    const path = join(dir, prefix + crypto.randomUUID());
    fs.writeFileSync(path, "", { flag: "wx", mode: 0o600 });
    return path;
  },
};
