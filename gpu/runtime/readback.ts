import { type Region, roundUp } from "./memory.ts";
import type { Recorder } from "./recorder.ts";

/** Lends `submit` a staging buffer to fill, and returns the first `bytes` of it. */
export type Readback = (
  bytes: number,
  submit: (staging: GPUBuffer) => void,
) => Promise<ArrayBuffer>;

/** The same with no `await`, for at most {@link BLOCKING_BYTES}. */
export type BlockingReadback = (...args: Parameters<Readback>) => ArrayBuffer;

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
  return async (bytes, submit) => {
    const size = stagingBytes(bytes);
    const staging = buffers.get(size) ?? createStaging(device, size);
    buffers.set(size, staging);
    submit(staging);
    await staging.mapAsync(GPUMapMode.READ, 0, bytes);
    const data = staging.getMappedRange(0, bytes).slice(0);
    staging.unmap();
    return data;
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
 * Submits what is recorded, waits for it and gives each request's bytes, aligned to 8. All that fits
 * one staging buffer takes one round trip.
 */
export async function readRegions(
  recorder: Recorder,
  reader: Readback,
  requests: readonly Request[],
  room: Room = [],
): Promise<Uint8Array[]> {
  const sizes = requests.map(bytesIn),
    results = requests.map((request, i) =>
      request.into ?? room[i] ?? (request.within === undefined ? undefined : newArray(request))
    );
  const whole = results.map((array) => array === undefined);
  for (const { pieces, bytes } of batchesOf(requests)) {
    const data = await reader(Math.max(bytes, 8), (staging) => {
      for (const { region, staged } of pieces) {
        recorder.copy({ ...region, bytes: roundUp(region.bytes, 4) }, staging, staged);
      }
      // Mapping waits only for commands that use the buffer.
      if (pieces.length === 0) recorder.encoder().clearBuffer(staging, 0, 8);
      recorder.flush();
    });
    const isWhole = ({ region, request }: Piece): boolean =>
      whole[request] && region.bytes === sizes[request];
    for (const piece of pieces) {
      const { region, request, at, staged } = piece;
      const view = new Uint8Array(data, staged, region.bytes);
      if (isWhole(piece)) results[request] = view;
      else (results[request] ??= new Uint8Array(sizes[request])).set(view, at);
    }
    // Memory freed at once serves the next batch; fresh pages cost several times the copy.
    if (!pieces.some(isWhole)) data.transfer(0);
  }
  return sizes.map((_, i) => results[i] ?? new Uint8Array(0));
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
