import type { CsvFile } from "../../../io/csv/layout.ts";
import type { Job } from "../../runtime/job.ts";
import { Lease } from "../../runtime/lease.ts";
import type { Memory } from "../../runtime/memory.ts";
import type { Loaded, Window } from "./windows.ts";

const byFile = new WeakMap<CsvFile, KeptWindows>();

/** The first windows of a survey, left on the device so that the file crosses the bus once. */
export class KeptWindows {
  readonly lease: Lease;
  readonly #loaded = new Map<Window, Loaded>();
  #room: number;

  /** With `once`, each window is let go when it has been used. */
  constructor(
    readonly windows: readonly Window[],
    memory: Memory,
    room: number,
    readonly once: boolean,
  ) {
    this.#room = room;
    for (const { file } of windows) byFile.set(file, this);
    this.lease = new Lease(memory, () => {
      this.#room = 0;
      for (const window of this.#loaded.keys()) this.#remove(window);
      return true;
    });
  }

  /** Those of `files` on this device, if no window is larger than `batchBytes`. */
  static of(
    files: readonly CsvFile[],
    memory: Memory,
    batchBytes: number,
  ): KeptWindows | undefined {
    const kept = files.map((file) => byFile.get(file)).find((it) => it !== undefined);
    if (kept?.lease.memory !== memory || kept.#loaded.size === 0) return undefined;
    return kept.windows.every(({ bytes }) => bytes <= batchBytes) ? kept : undefined;
  }

  add(window: Loaded): void {
    const { block } = window.data;
    if ((this.#room -= block.bytes) < 0 || this.#loaded.has(window.original)) return;
    block.retain();
    this.#loaded.set(window.original, window);
    this.lease.renew();
  }

  /** The window, if it is here. It lasts until `job` ends. */
  lend(job: Job, window: Window): Loaded | undefined {
    const loaded = this.#loaded.get(window);
    if (loaded === undefined) return undefined;
    job.pin([loaded.data.block]);
    if (this.once) this.#remove(window);
    this.lease.renew();
    return loaded;
  }

  #remove(window: Window): void {
    this.#loaded.get(window)!.data.block.release();
    this.#loaded.delete(window);
  }
}
