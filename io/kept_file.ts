import type { OpenFile } from "../platform/contract.ts";
import { host } from "../platform/host.ts";
import { labelOf } from "./source.ts";

/** A local file that is kept open, so that it can be read after it is deleted or replaced. */
export class KeptFile implements Disposable {
  readonly #handle: OpenFile;
  readonly #stamp: string;

  constructor(readonly path: string | URL) {
    this.#handle = host.files.openSync(path);
    this.#stamp = this.#stampNow();
  }

  /** Throws if the file has been written over since it was opened. */
  read(start: number, size: number): Uint8Array {
    const bytes = new Uint8Array(size);
    this.#handle.seekSync(start, 0);
    for (let done = 0; done < size;) done += this.#handle.readSync(bytes.subarray(done)) ?? size;
    if (this.#stampNow() === this.#stamp) return bytes;
    throw new Error(
      `Cannot read ${labelOf(this.path)} again: the GPU that held its columns was lost, and the ` +
        "file has been written over",
    );
  }

  [Symbol.dispose](): void {
    this.#handle.close();
  }

  #stampNow(): string {
    const { size, mtime } = this.#handle.statSync();
    return `${size} ${mtime?.getTime()}`;
  }
}
