import type { OpenFile } from "./contract.ts";
import { host } from "./host.ts";

/** A file that only this process reads, and that is gone once it is disposed. */
export class TemporaryFile {
  readonly #file: OpenFile;
  /** Set while the file still has a name. */
  readonly #path?: string;
  #size = 0;

  /** In the system's folder for them, or else in the current one if the script may only use that. */
  static open(): TemporaryFile {
    try {
      return new TemporaryFile();
    } catch (error) {
      if (!host.isFault(error, "NotCapable")) throw error;
      return new TemporaryFile(".");
    }
  }

  private constructor(dir?: string) {
    const path = host.files.makeTempFileSync({ dir, prefix: "lacuna-spill-" });
    try {
      this.#file = host.files.openSync(path, { read: true, write: true });
    } catch (error) {
      host.files.removeSync(path);
      throw error;
    }
    // A file with no name goes even if the process is killed. Windows cannot unlink an open one.
    if (host.os === "windows") this.#path = path;
    else host.files.removeSync(path);
  }

  /** Adds `bytes` at the end, and gives their position. */
  append(bytes: Uint8Array): number {
    const position = this.#size;
    this.#file.seekSync(position, 0);
    for (let done = 0; done < bytes.length;) done += this.#file.writeSync(bytes.subarray(done));
    this.#size += bytes.length;
    return position;
  }

  /** Fills `target` from `position`. */
  read(position: number, target: Uint8Array): void {
    this.#file.seekSync(position, 0);
    for (let done = 0; done < target.length;) {
      const count = this.#file.readSync(target.subarray(done));
      if (count === null) throw new Error("Cannot read a temporary file: it has been cut short");
      done += count;
    }
  }

  [Symbol.dispose](): void {
    this.#file.close();
    if (this.#path !== undefined) host.files.removeSync(this.#path);
  }
}
