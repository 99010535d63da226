import { CapacityError } from "../../plan/engine.ts";
import { checkRows } from "../../plan/size.ts";
import type { Job } from "../runtime/job.ts";
import { type Block, formatBytes, type Region, roundUp } from "../runtime/memory.ts";

/** Bytes for each row. */
export type Width = 1 | 2 | 4 | 8;

/** One value of `width` bytes for each row, in chunks that each fit a binding. */
export interface Vector {
  readonly width: Width;
  /** The rows in every chunk but the last: a power of two, or `Infinity` if there is only one. */
  readonly chunkRows: number;
  readonly chunks: readonly Region[];
}

/** Vectors are padded to this many rows, so that each starts where a binding may. */
export const ROW_ALIGNMENT = 256;

/** In WGSL, the row index that stands for no row. */
export const NO_ROW = "0xffffffffu";

export function powerOfTwoBelow(value: number): number {
  return 2 ** Math.floor(Math.log2(value));
}

/** Vectors with arbitrary contents. In each chunk they follow one another in one buffer. */
export function allocateVectors(job: Job, rows: number, widths: readonly Width[]): Vector[] {
  checkRows("hold the column on the GPU", rows);
  if (widths.length === 0) return [];
  const { bindingBytes, bufferBytes } = job.capabilities;
  const rowBytes = widths.reduce((sum: number, width) => sum + width, 0);
  const most = Math.min(bindingBytes / Math.max(...widths), bufferBytes / rowBytes);
  const padded = roundUp(Math.max(rows, 1), ROW_ALIGNMENT);
  const chunkRows = padded <= most ? Infinity : powerOfTwoBelow(most);
  const vectors = widths.map((width) => ({ width, chunkRows, chunks: [] as Region[] }));
  for (let first = 0; first < padded; first += chunkRows) {
    const length = Math.min(chunkRows, padded - first);
    const { block } = job.allocate(length * rowBytes);
    let offset = 0;
    for (const { width, chunks } of vectors) {
      chunks.push({ block, offset, bytes: length * width });
      offset += length * width;
    }
  }
  return vectors;
}

export function allocateVector(job: Job, rows: number, width: Width = 4): Vector {
  return allocateVectors(job, rows, [width])[0];
}

export function zeroedVector(job: Job, rows: number, width: Width = 4): Vector {
  const vector = allocateVector(job, rows, width);
  for (const chunk of vector.chunks) job.runtime.recorder.clear(chunk);
  return vector;
}

/** The same bytes, taken `width` at a time. */
export function regrouped(vector: Vector, width: Width): Vector {
  return { width, chunkRows: vector.chunkRows * vector.width / width, chunks: vector.chunks };
}

/** The bytes of rows `[from, to)`, one region for each chunk that they touch. */
export function regionsOf(
  { width, chunkRows, chunks }: Vector,
  from: number,
  to: number,
): Region[] {
  const regions: Region[] = [];
  for (let row = from; row < to;) {
    const { block, offset } = chunks[Math.floor(row / chunkRows)];
    const skipped = row % chunkRows, rows = Math.min(to - row, chunkRows - skipped);
    regions.push({ block, offset: offset + skipped * width, bytes: rows * width });
    row += rows;
  }
  return regions;
}

/** A vector as one binding, for a pass that reads or writes it at any row. */
export function whole({ chunks, width }: Vector): Region {
  if (chunks.length === 1) return chunks[0];
  const { bytes } = chunks[0];
  throw new CapacityError(
    `Cannot run this step on more than ${(bytes / width).toLocaleString("en-US")} rows: it needs ` +
      `them in one GPU binding, which here holds ${formatBytes(bytes)}. Filter or aggregate ` +
      `first, or use engine: "cpu"`,
  );
}

export function blocksOfVectors(vectors: Iterable<Vector>): Block[] {
  const blocks: Block[] = [];
  for (const { chunks } of vectors) for (const { block } of chunks) blocks.push(block);
  return blocks;
}

/** Runs `work`, then frees all that it allocated but the vector that it returns. */
export function keepingVector(job: Job, work: () => Vector): Vector {
  const mark = job.mark(), vector = work();
  job.freeSince(mark, blocksOfVectors([vector]));
  return vector;
}
