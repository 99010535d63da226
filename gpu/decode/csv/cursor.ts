import type { Stretch } from "../../../io/csv/encoded.ts";
import type { CsvFile } from "../../../io/csv/layout.ts";
import type { Records } from "./split.ts";
import type { Window } from "./windows.ts";

/** A window, and where in it the next record begins. */
export interface Place {
  readonly index: number;
  readonly start: number;
}

/** The same records, for the host to read. */
export function stretchOf({ window: { file, offset }, start, end }: Records): Stretch {
  return { file, from: offset + start, limit: offset + end };
}

/** Goes through every record of some windows' files once, in order. */
export class Cursor {
  #index = 0;
  #file?: CsvFile;
  #position = 0;
  /** The bytes of the files before this one. */
  #before = 0;
  /** Whether the window has no more whole records. */
  #spent = false;

  /** The device takes up to `rows` records at a time. */
  constructor(
    readonly windows: readonly Window[],
    readonly rows: number,
    readonly total: number = windows.reduce(
      (sum, it) => sum + (it.final ? it.offset + it.bytes : 0),
      0,
    ),
  ) {}

  get done(): number {
    return this.#before + this.#position;
  }

  copy(): Cursor {
    const copy = new Cursor(this.windows, this.rows, this.total);
    [copy.#index, copy.#file, copy.#spent] = [this.#index, this.#file, this.#spent];
    [copy.#position, copy.#before] = [this.#position, this.#before];
    return copy;
  }

  /** Where the device goes on, or a stretch for the host if a record ends in no window. */
  next(): Place | Stretch | undefined {
    for (; this.#index < this.windows.length; this.#index++, this.#spent = false) {
      const { file, offset, bytes, final } = this.windows[this.#index];
      if (file !== this.#file) {
        [this.#file, this.#before, this.#position] = [file, this.done, file.start];
      }
      const from = this.#position;
      if (from < offset) return { file, from, limit: offset };
      if (from >= offset + bytes) continue;
      if (!this.#spent) return { index: this.#index, start: from - offset };
      if (final) return { file, from, limit: offset + bytes };
    }
  }

  passRecords({ window, end, rows }: Records): void {
    this.#position = window.offset + end;
    this.#spent = rows < this.rows;
  }

  /** The host has read the stretch, and its last record ended at `end`. */
  passStretch({ limit }: Stretch, end: number): void {
    this.#position = Math.max(limit, end);
  }
}
