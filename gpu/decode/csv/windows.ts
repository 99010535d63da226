/** Cuts files into windows at fixed places, so that reading never waits for decoding. */

import type { CsvFile } from "../../../io/csv/layout.ts";
import { type FileRange, RangeReader } from "../../../io/ranges.ts";
import type { Capabilities } from "../../runtime/device.ts";
import type { Job } from "../../runtime/job.ts";
import type { Region } from "../../runtime/memory.ts";
import { chunkLimits } from "../../storage/device_texts.ts";
import { keepStaging, uploadRange } from "../upload.ts";
import type { KeptWindows } from "./kept.ts";

/** Part of a file. It overlaps the next by enough to hold any record that the device can read. */
export interface Window extends FileRange {
  readonly file: CsvFile;
  /** Whether the file ends here. */
  readonly final: boolean;
}

export interface Loaded extends Window {
  readonly original: Window;
  readonly data: Region;
}

/** A dispatch has at most 65,535 workgroups. */
const MOST_ROWS = 65_535 * 256;
const MOST_OVERLAP = 2 ** 18;

/** The most rows to decode at once. A field's span takes 8 bytes, and its value 6 on average. */
export function rowsAtOnce(
  capabilities: Capabilities,
  batchBytes: number,
  columns: number,
): number {
  const { bindingBytes } = capabilities, fields = Math.min(bindingBytes / 8, batchBytes / 6);
  const rows = Math.max(1, Math.floor(fields / Math.max(1, columns) / 32)) * 32;
  return Math.min(rows, chunkLimits(bindingBytes).count, MOST_ROWS);
}

/** Windows that will mostly hold under `rows` records. */
export function windowsOf(
  files: readonly CsvFile[],
  capabilities: Capabilities,
  batchBytes: number,
  rows: number,
): Window[] {
  return files.flatMap((file) => {
    const { path, size } = file.input as { path: string; size: number }, windows: Window[] = [];
    // The padding after the data must fit too.
    const room = Math.min(capabilities.bindingBytes, batchBytes) - 16;
    const span = Math.max(16, Math.floor(Math.min(room, 0.85 * rows * file.rowBytes)));
    const step = span - Math.min(MOST_OVERLAP, span >> 2);
    for (let offset = file.start, final = offset >= size; !final; offset += step) {
      final = offset + span >= size;
      windows.push({ file, path, offset, bytes: Math.min(span, size - offset), final });
    }
    return windows;
  });
}

/** Brings windows to the device, reading ahead of the last that it was asked for. */
export class WindowLoader implements AsyncDisposable {
  #reader?: RangeReader;
  /** The window that the reader will give next. */
  #next = -1;
  #held?: Loaded;

  constructor(readonly windows: readonly Window[], readonly kept?: KeptWindows) {}

  /** The window's bytes last until the job frees them, or ends. */
  async load(job: Job, index: number): Promise<Loaded> {
    const window = this.windows[index];
    if (this.#held?.original === window) {
      job.pin([this.#held.data.block]);
      return this.#held;
    }
    const kept = this.kept?.lend(job, window);
    if (kept !== undefined) return kept;
    // A job that ran short of memory starts again.
    if (index !== this.#next) {
      await this.#reader?.[Symbol.asyncDispose]();
      this.#reader = new RangeReader(this.windows.slice(index));
    }
    keepStaging(job, this.windows.length * window.bytes);
    // Kernels may read a little past the last byte.
    const data = job.allocate(window.bytes + 8);
    this.#next = -1;
    await uploadRange(job, this.#reader!, { ...data, bytes: window.bytes });
    this.#next = index + 1;
    return { ...window, original: window, data };
  }

  /** Keeps a window that has more records for the next job, in place of any other. */
  hold(window: Loaded | undefined): void {
    window?.data.block.retain();
    this.#held?.data.block.release();
    this.#held = window;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.hold(undefined);
    await this.#reader?.[Symbol.asyncDispose]();
  }
}
