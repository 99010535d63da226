import { type Region, roundUp } from "./memory.ts";
import type { Recorder } from "./recorder.ts";

/** Fills a staging buffer, and submits that. */
type Submit = (staging: GPUBuffer) => void;

/**
 * Lends `submit` a staging buffer, and shows `take` the first `bytes` of it, in parts. A part is gone
 * when `take` returns.
 */
export type Readback = (
  bytes: number,
  submit: Submit,
  take: (part: ArrayBuffer, at: number) => void,
) => Promise<void>;

/** Returns those bytes with no `await`, if they are at most {@link BLOCKING_BYTES}. */
export type BlockingReadback = (bytes: number, submit: Submit) => ArrayBuffer;

export const BLOCKING_BYTES = 2 ** 22;

/** The sizes of staging buffers. Larger results cross in pieces. */
const STAGING_BYTES = [2 ** 16, 2 ** 20, 2 ** 24];
const BATCH_BYTES = STAGING_BYTES[STAGING_BYTES.length - 1];
const LARGE_BYTES = 2 ** 20, PAGE_BYTES = 4096;

export function stagingBytes(bytes: number): number {
  return STAGING_BYTES.find((size) => size >= bytes)!;
}

export function createStaging(device: GPUDevice, size: number): GPUBuffer {
  return device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
}

/** Reads as the WebGPU specification says, which in Deno takes at least 11 ms. */
export function standardReadback(device: GPUDevice): Readback {
  const buffers = new Map<number, GPUBuffer>();
  return async (bytes, submit, take) => {
    const size = stagingBytes(bytes);
    const staging = buffers.get(size) ?? createStaging(device, size);
    buffers.set(size, staging);
    submit(staging);
    await staging.mapAsync(GPUMapMode.READ, 0, bytes);
    take(staging.getMappedRange(0, bytes), 0);
    staging.unmap();
  };
}

/** Regions that are wanted end to end, as one array. */
export type Request = readonly Region[] & {
  /** The array to fill. */
  readonly into?: Uint8Array;
  /** Or else the size of a new buffer, at whose end they are to lie. */
  readonly within?: number;
};

interface Piece {
  readonly region: Region;
  readonly request: number;
  /** Where it lies in its request's result, and in its batch. */
  readonly at: number;
  readonly staged: number;
}

function batchesOf(requests: readonly Request[]): { pieces: Piece[]; bytes: number }[] {
  const batches = [{ pieces: [] as Piece[], bytes: 0 }];
  requests.forEach((regions, request) => {
    let at = 0;
    for (const { block, offset, bytes: all } of regions) {
      for (let done = 0; done < all; done += BATCH_BYTES) {
        const bytes = Math.min(BATCH_BYTES, all - done);
        if (batches.at(-1)!.bytes + bytes > BATCH_BYTES) batches.push({ pieces: [], bytes: 0 });
        const batch = batches.at(-1)!;
        const region = { block, offset: offset + done, bytes };
        batch.pieces.push({ region, request, at, staged: batch.bytes });
        batch.bytes += roundUp(bytes, 8);
        at += bytes;
      }
    }
  });
  return batches;
}

function bytesIn(regions: Request): number {
  return regions.reduce((sum, { bytes }) => sum + bytes, 0);
}

function newArray(request: Request): Uint8Array {
  const bytes = bytesIn(request), { within = bytes } = request;
  return new Uint8Array(new ArrayBuffer(within), within - bytes);
}

/** For some requests, the array to fill. */
export type Room = readonly (Uint8Array | undefined)[];

/**
 * Starts the device, and meanwhile makes room for large results. The first touch of fresh pages
 * takes several times as long as a copy.
 */
export function roomFor(recorder: Recorder, requests: readonly Request[]): Room {
  if (requests.every((request) => (request.within ?? bytesIn(request)) < LARGE_BYTES)) return [];
  recorder.start();
  return requests.map((request) => {
    const array = newArray(request), all = new Uint8Array(array.buffer);
    for (let at = 0; at < all.length; at += PAGE_BYTES) all[at] = 0;
    return array;
  });
}

/**
 * Submits what is recorded, waits for it and gives each request's bytes. All that fits one staging
 * buffer takes one round trip.
 */
export async function readRegions(
  recorder: Recorder,
  reader: Readback,
  requests: readonly Request[],
  room: Room = [],
): Promise<Uint8Array[]> {
  const results = requests.map((request, i) => request.into ?? room[i] ?? newArray(request));
  for (const { pieces, bytes } of batchesOf(requests)) {
    const submit: Submit = (staging) => {
      for (const { region, staged } of pieces) {
        recorder.copy({ ...region, bytes: roundUp(region.bytes, 4) }, staging, staged);
      }
      // Mapping waits only for commands that use the buffer.
      if (pieces.length === 0) recorder.encoder().clearBuffer(staging, 0, 8);
      recorder.flush();
    };
    await reader(Math.max(bytes, 8), submit, (part, start) => {
      for (const { region, request, at, staged } of pieces) {
        const from = Math.max(staged, start);
        const size = Math.min(staged + region.bytes, start + part.byteLength) - from;
        if (size > 0) {
          results[request].set(new Uint8Array(part, from - start, size), at + from - staged);
        }
      }
    });
  }
  return results;
}

/** Gives the bytes of regions end to end, with no `await`. Their contents must be known to be sound. */
export function readAtOnce(
  recorder: Recorder,
  reader: BlockingReadback,
  regions: Request,
): Uint8Array {
  const result = newArray(regions);
  let at = 0;
  for (const { block, offset, bytes: all } of regions) {
    for (let done = 0; done < all; done += BLOCKING_BYTES) {
      const bytes = Math.min(BLOCKING_BYTES, all - done), whole = roundUp(bytes, 4);
      const piece = reader(whole, (staging) => {
        recorder.copy({ block, offset: offset + done, bytes: whole }, staging, 0);
        recorder.flush();
      });
      result.set(new Uint8Array(piece, 0, bytes), at + done);
      piece.transfer(0);
    }
    at += all;
  }
  return result;
}
