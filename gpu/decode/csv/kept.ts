import type { CsvFile } from "../../../io/csv/layout.ts";
import type { Memory } from "../../runtime/memory.ts";
import type { Loaded, Window } from "./windows.ts";

/** A script's queries follow its scan at once. A notebook's may not, and then reads the file again. */
const IDLE_MS = 10_000;

const byFile = new WeakMap<CsvFile, KeptWindows>();

/**
 * The first windows of a survey, left on the device so that the file crosses the bus once. They go
 * when no query has used them for a while, or as soon as memory is short.
 */
export class KeptWindows {
  readonly #loaded = new Map<Window, Loaded>();
  #room: number;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(
    readonly windows: readonly Window[],
    readonly memory: Memory,
    room: number,
  ) {
    this.#room = room;
    for (const { file } of windows) byFile.set(file, this);
    memory.caches.add(this.drop);
    this.#touch();
  }

  /** Those of `files` on this device, if no window is larger than `batchBytes`. */
  static of(
    files: readonly CsvFile[],
    memory: Memory,
    batchBytes: number,
  ): KeptWindows | undefined {
    const kept = files.map((file) => byFile.get(file)).find((it) => it !== undefined);
    if (kept?.memory !== memory || kept.#loaded.size === 0) return undefined;
    return kept.windows.every(({ bytes }) => bytes <= batchBytes) ? kept : undefined;
  }

  add(window: Loaded): void {
    const { block } = window.data;
    if ((this.#room -= block.bytes) < 0 || this.#loaded.has(window.original)) return;
    block.retain();
    this.#loaded.set(window.original, window);
    this.#touch();
  }

  get(window: Window): Loaded | undefined {
    if (this.#loaded.has(window)) this.#touch();
    return this.#loaded.get(window);
  }

  readonly drop = (): void => {
    clearTimeout(this.#timer);
    this.#room = 0;
    this.memory.caches.delete(this.drop);
    for (const { data } of this.#loaded.values()) data.block.release();
    this.#loaded.clear();
  };

  #touch(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.drop, IDLE_MS);
    Deno.unrefTimer(this.#timer);
  }
}
