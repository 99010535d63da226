/**
 * A readback that relies on how Deno implements WebGPU, beyond the specification:
 *
 * - `mapAsync` waits for the device before it returns, but its promise settles 11 ms later. A buffer
 *   that has been mapped before can be read at once. On any other buffer that aborts the process.
 * - Such a buffer can also be unmapped and mapped again before that promise settles.
 * - A range mapped for reading is already a copy, so it can be kept or freed at once.
 *
 * So it runs only on the releases that have passed `scripts/check-deno`.
 */

import {
  BLOCKING_BYTES,
  type BlockingReadback,
  createStaging,
  type Readback,
  stagingBytes,
} from "./readback.ts";

export const CHECKED_RELEASES: readonly string[] = [
  ...[1, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14].map((patch) => `2.7.${patch}`),
  ...[0, 1, 2, 3].map((patch) => `2.8.${patch}`),
  ...[0, 1, 2, 3, 4, 5, 6].map((patch) => `2.9.${patch}`),
];

/** A copy this small stays in the processor's cache, and once freed its memory serves the next. */
const PART_BYTES = 2 ** 18;

interface Slot {
  readonly staging: GPUBuffer;
  /** Settles once the last mapping is undone. */
  free?: Promise<void>;
}

async function primed(device: GPUDevice, size: number): Promise<GPUBuffer> {
  const staging = createStaging(device, size);
  await staging.mapAsync(GPUMapMode.READ, 0, 8);
  staging.unmap();
  return staging;
}

async function primedRing(device: GPUDevice, size: number): Promise<Slot[]> {
  const length = size <= 2 ** 16 ? 64 : size <= 2 ** 20 ? 16 : 6;
  return await Promise.all(
    Array.from({ length }, async () => ({ staging: await primed(device, size) })),
  );
}

export function fastReadback(device: GPUDevice): Readback {
  const rings = new Map<number, Slot[]>();
  return async (bytes, submit, take) => {
    const size = stagingBytes(bytes);
    const ring = rings.get(size) ?? await primedRing(device, size);
    rings.set(size, ring);
    const slot = ring.shift()!, { staging } = slot;
    ring.push(slot);
    await slot.free;

    submit(staging);
    const mapped = staging.mapAsync(GPUMapMode.READ, 0, bytes);
    const unmap = (): Promise<void> => mapped.then(() => staging.unmap()).catch(() => {});
    const partAt = (at: number): ArrayBuffer =>
      staging.getMappedRange(at, Math.min(PART_BYTES, bytes - at));
    try {
      for (let at = 0; at < bytes; at += PART_BYTES) {
        let part: ArrayBuffer;
        try {
          part = partAt(at);
        } catch {
          // The mapping was not ready after all. Its promise delivers it, or says what went wrong.
          await mapped;
          part = partAt(at);
        }
        take(part, at);
        part.transfer(0);
      }
    } finally {
      slot.free = unmap();
    }
  };
}

export async function blockingReadback(device: GPUDevice): Promise<BlockingReadback> {
  const staging = await primed(device, BLOCKING_BYTES);
  return (bytes, submit) => {
    submit(staging);
    // If this fails, so does the next line.
    staging.mapAsync(GPUMapMode.READ, 0, bytes).catch(() => {});
    const data = staging.getMappedRange(0, bytes).transfer();
    staging.unmap();
    return data;
  };
}
