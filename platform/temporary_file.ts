/** A file that only this process reads, and that is gone once it is disposed. */
export class TemporaryFile {
  readonly #file: Deno.FsFile;
  /** Set while the file still has a name. */
  readonly #path?: string;
  #size = 0;

  /** In the system's folder for them, or else in the current one if the script may only use that. */
  static open(): TemporaryFile {
    try {
      return new TemporaryFile();
    } catch (error) {
      if (!(error instanceof Deno.errors.NotCapable)) throw error;
      return new TemporaryFile(".");
    }
  }

  private constructor(dir?: string) {
    const path = Deno.makeTempFileSync({ dir, prefix: "lacuna-spill-" });
    try {
      this.#file = Deno.openSync(path, { read: true, write: true });
    } catch (error) {
      Deno.removeSync(path);
      throw error;
    }
    // A file with no name goes even if the process is killed. Windows cannot unlink an open one.
    if (Deno.build.os === "windows") this.#path = path;
    else Deno.removeSync(path);
  }

  /** Adds `bytes` at the end, and gives their position. */
  append(bytes: Uint8Array): number {
    const position = this.#size;
    this.#file.seekSync(position, Deno.SeekMode.Start);
    for (let done = 0; done < bytes.length;) done += this.#file.writeSync(bytes.subarray(done));
    this.#size += bytes.length;
    return position;
  }

  /** Fills `target` from `position`. */
  read(position: number, target: Uint8Array): void {
    this.#file.seekSync(position, Deno.SeekMode.Start);
    for (let done = 0; done < target.length;) {
      const count = this.#file.readSync(target.subarray(done));
      if (count === null) throw new Error("Cannot read a temporary file: it has been cut short");
      done += count;
    }
  }

  [Symbol.dispose](): void {
    this.#file.close();
    if (this.#path !== undefined) Deno.removeSync(this.#path);
  }
}

/** Whether `error` says that the script lacks a permission flag. */
export function lacksPermission(error: unknown): boolean {
  return error instanceof Deno.errors.NotCapable;
}
