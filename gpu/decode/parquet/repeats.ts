import type { Job } from "../../runtime/job.ts";
import type { Stored } from "../../storage/stored.ts";
import { encodeRepeats } from "../../text/columns.ts";

/**
 * Writers give up on a dictionary that one row group does not repay, though a batch of many may. Each
 * value once takes less memory, which is most of the time that joining batches takes.
 */
export class RepeatFinder {
  readonly #seldom = new Set<number>();

  /** A column with fewer entries than `least` is not worth the passes. */
  constructor(readonly least: number) {}

  async encode(job: Job, index: number, column: Stored): Promise<Stored> {
    const { kind, count } = column.dictionary;
    if (kind !== "resident" || count < this.least || this.#seldom.has(index)) return column;
    const encoded = await encodeRepeats(job, column, 2);
    if (!encoded.dictionary.distinct) this.#seldom.add(index);
    return encoded;
  }
}
