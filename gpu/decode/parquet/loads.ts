/** Divides a scan into batches of rows, and each batch into loads: the chunks decoded at once. */

import { DEVICE_CODECS, type EncodedParquet, hostReason } from "../../../io/parquet/encoded.ts";
import type { Chunk } from "../../../io/parquet/footer.ts";
import { ENCODING } from "../../../io/parquet/pages.ts";
import type { Part, Piece } from "../../../io/parquet/pieces.ts";
import type { Node } from "../../../io/parquet/schema.ts";
import type { InflateTask, Task } from "../../../io/parquet/tasks.ts";
import { divide, runsOf, type Step } from "../../../io/parquet/threads.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { chunkLimits } from "../../storage/device_texts.ts";

/** One column of one piece. */
export interface Slot {
  readonly column: number;
  readonly piece: Piece;
  readonly node: Node;
  readonly chunk: Chunk;
}

export interface Load {
  /** The batch's. */
  readonly pieces: readonly Piece[];
  readonly rows: number;
  /** Column by column, each in the order of its rows. */
  readonly slots: readonly Slot[];
  /** The columns that the host decodes. */
  readonly hosted: readonly number[];
  /** Those of them that are only too large. */
  readonly oversized: readonly number[];
  readonly endsBatch: boolean;
}

export interface Limits {
  /** What a load should hold, stored or decompressed, and what it can. */
  readonly bytes: number;
  readonly mostBytes: number;
  /** The most rows, or entries of text, in a column. */
  readonly mostRows: number;
  /** What a batch should hold once decoded. */
  readonly batchBytes: number;
}

/** While it is decoded, each byte has a word in two tables, and there are two loads of stored bytes. */
const BYTES_PER_BYTE = 11;
/** Larger loads are no faster. */
const MOST_LOADED = 128 * 2 ** 20;
const INFLATED_PER_TASK = 4 * 2 ** 20;
/** A chunk's records, at the least. */
const CHUNK_BYTES = 256;

export function limitsOf({ capabilities, memory }: Runtime, batchBytes: number): Limits {
  const { bindingBytes, software } = capabilities, { limit } = memory.options;
  const mostBytes = Math.min(bindingBytes / 4, 2 ** 28, limit / BYTES_PER_BYTE) - 64;
  const share = software || limit < Infinity ? batchBytes / BYTES_PER_BYTE : batchBytes / 2;
  const bytes = Math.min(share, MOST_LOADED, mostBytes / 2);
  return { bytes, mostBytes, mostRows: chunkLimits(bindingBytes).count, batchBytes };
}

export function isInflatedOnHost({ chunk }: Slot): boolean {
  return !DEVICE_CODECS.includes(chunk.codec);
}

/** Sums take two words for each delta, which is as much as two bytes take in a table. */
function bytesOf(part: Part): number {
  if (part.kind !== "stored") return 0;
  const deltas = 1 << ENCODING.delta | 1 << ENCODING.deltaLengths;
  return part.chunks.reduce((sum, { fullSize, count, encodings }) => {
    const perValue = encodings >> ENCODING.deltaBytes & 1 ? 4 : encodings & deltas ? 2 : 0;
    return sum + CHUNK_BYTES + fullSize + perValue * count;
  }, 0);
}

export function loadsOf(encoded: EncodedParquet, limits: Limits): Load[] {
  const batches: Piece[][] = [];
  let bytes = Infinity, rows = 0;
  for (const piece of encoded.pieces) {
    const size = piece.parts.reduce((sum, part) => sum + bytesOf(part), 0);
    [bytes, rows] = [bytes + size, rows + piece.rows];
    const decoded = 4 * rows * encoded.columns.length;
    if (bytes > limits.bytes || rows > limits.mostRows / 2 || decoded > limits.batchBytes) {
      batches.push([]);
      [bytes, rows] = [size, piece.rows];
    }
    batches.at(-1)!.push(piece);
  }
  return batches.flatMap((pieces) => loadsOfBatch(encoded, pieces, limits));
}

/** Only a row group that is too large by itself takes more than one. */
function loadsOfBatch(
  { columns }: EncodedParquet,
  pieces: readonly Piece[],
  limits: Limits,
): Load[] {
  const rows = pieces.reduce((sum, { from, to }) => sum + to - from, 0);
  const groups: Slot[][] = [[]], hosted: number[] = [], oversized: number[] = [];
  let bytes = 0;
  columns.forEach((wanted, column) => {
    const size = pieces.reduce((sum, { parts }) => sum + bytesOf(parts[column]), 0);
    const fits = size <= limits.mostBytes && pieces[0].rows <= limits.mostRows;
    if (pieces.some(({ parts }) => hostReason(parts[column], wanted))) return hosted.push(column);
    if (!fits) return [hosted, oversized].forEach((list) => list.push(column));
    if ((bytes += size) > limits.bytes && bytes > size) {
      groups.push([]);
      bytes = size;
    }
    for (const piece of pieces) {
      const { node, chunks: [chunk] } = piece.parts[column] as Part & { kind: "stored" };
      groups.at(-1)!.push({ column, piece, node, chunk });
    }
  });
  return groups.map((slots, i) => {
    const endsBatch = i === groups.length - 1;
    return { pieces, rows, slots, hosted: endsBatch ? hosted : [], oversized, endsBatch };
  });
}

/** The tasks that decode some columns of `pieces` on the host: each column of each run in turn. */
export function hostStep(
  { columns }: EncodedParquet,
  pieces: readonly Piece[],
  hosted: readonly number[],
): Step {
  if (hosted.length === 0) return { work: 0, tasks: () => [] };
  const runs = runsOf(
    pieces.map((piece) => ({ ...piece, parts: hosted.map((i) => piece.parts[i]) })),
  );
  return {
    work: runs.reduce((sum, { work }) => sum + work, 0),
    tasks: () => runs.flatMap((run) => divide(run.pieces, hosted.map((i) => columns[i]))),
  };
}

/** All that host threads do for a load. Its inflated chunks come first. */
export function stepOf(encoded: EncodedParquet, { pieces, slots, hosted }: Load): Step {
  const decoding = hostStep(encoded, pieces, hosted),
    groups: InflateTask["chunks"][number][][] = [];
  let work = 0, held = Infinity;
  for (const { column, piece: { file }, chunk } of slots.filter(isInflatedOnHost)) {
    if (held > INFLATED_PER_TASK) {
      groups.push([]);
      held = 0;
    }
    groups.at(-1)!.push({ file, name: encoded.columns[column].name, chunk });
    held += chunk.fullSize;
    work += 2 * chunk.fullSize;
  }
  return {
    work: work + decoding.work,
    tasks: (): Task[] => [...groups.map((chunks) => ({ chunks })), ...decoding.tasks()],
  };
}
