/**
 * A readback that relies on how Deno implements WebGPU, beyond the specification:
 *
 * - `mapAsync` waits for the device before it returns, but its promise settles 11 ms later. A buffer
 *   that has been mapped before can be read at once. On any other buffer that aborts the process.
 * - Such a buffer can also be unmapped and mapped again before that promise settles.
 * - A range mapped for reading is already a copy, so it can be kept without copying it again.
 *
 * So it runs only on the versions that the tests cover.
 */

import { host } from "../../platform/host.ts";
import { roundUp } from "./memory.ts";
import { createStaging, type Readback, type Request, stagingBytes } from "./readback.ts";
import type { Recorder } from "./recorder.ts";

const TESTED_VERSIONS: readonly string[] = ["2.9.6"];

interface Slot {
  readonly staging: GPUBuffer;
  /** Settles once the last mapping is undone. */
  free?: Promise<void>;
}

export function hasFastReadback(): boolean {
  return host.name === "Deno" && TESTED_VERSIONS.includes(host.version);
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
  return async (bytes, submit) => {
    const size = stagingBytes(bytes);
    const ring = rings.get(size) ?? await primedRing(device, size);
    rings.set(size, ring);
    const slot = ring.shift()!, { staging } = slot;
    ring.push(slot);
    await slot.free;

    submit(staging);
    const mapped = staging.mapAsync(GPUMapMode.READ, 0, bytes);
    const unmap = (): Promise<void> => mapped.then(() => staging.unmap()).catch(() => {});
    try {
      return staging.getMappedRange(0, bytes).transfer();
    } catch {
      // The mapping was not ready after all. Its promise delivers it, or says what went wrong.
      await mapped;
      return staging.getMappedRange(0, bytes).transfer();
    } finally {
      slot.free = unmap();
    }
  };
}

/** Gives the bytes of regions end to end, with no `await`. Their contents must be known to be sound. */
export type BlockingReadback = (recorder: Recorder, regions: Request) => Uint8Array;

export async function blockingReadback(device: GPUDevice): Promise<BlockingReadback> {
  const size = 2 ** 22, staging = await primed(device, size);
  return (recorder, regions) => {
    const result = new Uint8Array(regions.reduce((sum, { bytes }) => sum + bytes, 0));
    let at = 0;
    for (const { block, offset, bytes: all } of regions) {
      for (let done = 0; done < all; done += size) {
        const bytes = Math.min(size, all - done), whole = roundUp(bytes, 4);
        recorder.copy({ block, offset: offset + done, bytes: whole }, staging, 0);
        recorder.flush();
        // If this fails, so does the next line.
        staging.mapAsync(GPUMapMode.READ, 0, whole).catch(() => {});
        const piece = staging.getMappedRange(0, whole);
        result.set(new Uint8Array(piece, 0, bytes), at + done);
        piece.transfer(0);
        staging.unmap();
      }
      at += all;
    }
    return result;
  };
}
