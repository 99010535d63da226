import { PIECE_BYTES, type RangeReader } from "../../io/ranges.ts";
import type { Job } from "../runtime/job.ts";
import { Lease } from "../runtime/lease.ts";
import type { Region } from "../runtime/memory.ts";
import type { Runtime } from "../runtime/runtime.ts";

/** A submit costs about a tenth of writing a piece, so a long range has one for every four. */
export const SUBMIT_BYTES = 4 * PIECE_BYTES;
const LEAST_SUBMITTED = 2 ** 18;
/** The first block of memory that wgpu stages writes in. The second is twice as large. */
const STAGING_BLOCK = 64 * 2 ** 20;

const stagings = new WeakMap<Runtime, Lease>();

/**
 * Prepares for a step of sending `bytes` in all. Writes that wait for a busy device overflow wgpu's first
 * block, and it would allocate and free the second each time. A small buffer in each keeps both.
 */
export function keepStaging({ runtime }: Job, bytes: number): void {
  if (bytes < 4 * STAGING_BLOCK || runtime.capabilities.software) return;
  if (stagings.has(runtime)) return stagings.get(runtime)!.renew();
  const [first, filler, second] = [256, STAGING_BLOCK, 256].map((size) =>
    runtime.device.createBuffer({ size, usage: GPUBufferUsage.MAP_WRITE })
  );
  filler.destroy();
  const giveUp = (): boolean => {
    for (const buffer of [first, second]) buffer.destroy();
    return stagings.delete(runtime);
  };
  stagings.set(runtime, new Lease(runtime.memory, giveUp));
}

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
