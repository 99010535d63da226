import { PIECE_BYTES, type RangeReader } from "../../io/ranges.ts";
import type { Job } from "../runtime/job.ts";
import type { Region } from "../runtime/memory.ts";

/** A submit costs about a tenth of writing a piece, so a long range has one for every four. */
export const SUBMIT_BYTES = 4 * PIECE_BYTES;
const LEAST_SUBMITTED = 2 ** 18;

/**
 * Fills `target` with the next range of `reader`, which is as long. The target starts at a multiple
 * of 4, and zeros pad it to the next.
 */
export async function uploadRange(
  job: Job,
  reader: RangeReader,
  target: Region,
): Promise<void> {
  const { recorder, device } = job.runtime;
  await reader.next(target.bytes, (piece, at) => {
    job.options.signal?.throwIfAborted();
    recorder.write({ ...target, offset: target.offset + at }, piece);
    // Submitting starts the copy, and lets the staging memory of earlier pieces be used again.
    if (piece.length >= LEAST_SUBMITTED && at % SUBMIT_BYTES === 0) device.queue.submit([]);
  });
}
