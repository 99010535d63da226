import type { CsvFile } from "../../../io/csv/layout.ts";
import type { Job } from "../../runtime/job.ts";
import { Lease } from "../../runtime/lease.ts";
import type { Memory } from "../../runtime/memory.ts";
import type { Records } from "./split.ts";
import type { Loaded, Window } from "./windows.ts";

const byFile = new WeakMap<CsvFile, KeptWindows>();

/** The first windows of a survey, left on the device so that the file crosses the bus once. */
export class KeptWindows {
  readonly lease: Lease;
  readonly #loaded = new Map<Window, Loaded>();
  readonly #records = new Map<Window, Records>();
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
    if (this.#loaded.has(window.original) || (this.#room -= block.bytes) < 0) return;
    block.retain();
    this.#loaded.set(window.original, window);
    this.lease.renew();
  }

  /** Keeps where the last records of a kept window end, so that queries need not find them again. */
  addRecords(records: Records): void {
    const { window: { original }, ends: { block } } = records;
    if (!this.#loaded.has(original) || this.#records.has(original)) return;
    if ((this.#room -= block.bytes) < 0) return;
    block.retain();
    this.#records.set(original, records);
  }

  /** Those from `start` on, if they are here and fewer than `most`. They last until `job` ends. */
  lendRecords(job: Job, window: Window, start: number, most: number): Records | undefined {
    const records = this.#records.get(window);
    if (records?.start !== start || records.rows >= most) return undefined;
    job.pin([records.ends.block]);
    return records;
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
    this.#records.get(window)?.ends.block.release();
    this.#records.delete(window);
  }
}
