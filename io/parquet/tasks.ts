import type { ColumnData, FixedArray, FixedData } from "../../columns/column_data.ts";
import { concatColumns } from "../../columns/concat.ts";
import { bytesOf } from "../../columns/words.ts";
import { CODEC } from "./codecs.ts";
import type { Chunk } from "./footer.ts";
import { type Input, type ParquetFile, reopen } from "./input.ts";
import { bodyOf, type Page, pagesOf } from "./pages.ts";
import { damagedColumn, decodePart, type Piece, readChunk, type Wanted } from "./pieces.ts";

/** Some columns of pieces that follow one another, for any thread to decode. */
export interface DecodeTask {
  readonly columns: readonly Wanted[];
  readonly pieces: readonly Piece[];
  /** For each column of fixed width, where its values belong. */
  readonly targets: readonly (FixedArray | undefined)[];
}

/** Chunks whose codec a device lacks, for any thread to decompress. */
export interface InflateTask {
  readonly chunks: readonly {
    readonly file: ParquetFile;
    readonly name: string;
    readonly chunk: Chunk;
  }[];
}

/** A chunk's pages, with no compression. */
export interface Inflated {
  readonly bytes: Uint8Array;
  readonly pages: readonly Page[];
}

export type Task = DecodeTask | InflateTask;
export type Result = ColumnData | Inflated;

/** A buffer under this size is copied between threads, since it may be a module's constant. */
const LEAST_MOVED = 4096;

/** Gives a result for each column or chunk. */
export function runTask(task: Task): Result[] {
  return "chunks" in task ? task.chunks.map(inflate) : decodeTask(task);
}

function inflate({ file, name, chunk }: InflateTask["chunks"][number]): Inflated {
  using input = reopen(file);
  try {
    const stored = readChunk(input, chunk), parts: Uint8Array[] = [];
    let end = 0;
    const pages = pagesOf(chunk, stored).map((page) => {
      const levels = page.levelSizes[0] + page.levelSizes[1], start = end + levels;
      parts.push(stored.subarray(page.start - levels, page.start), bodyOf(page, stored));
      end = start + page.fullSize;
      return { ...page, start, levelsEnd: start, size: page.fullSize, codec: CODEC.none };
    });
    const bytes = new Uint8Array(end);
    parts.reduce((at, part) => (bytes.set(part, at), at + part.length), 0);
    return { bytes, pages };
  } catch (error) {
    throw damagedColumn(name, file, error);
  }
}

function decodeTask({ columns, pieces, targets }: DecodeTask): ColumnData[] {
  const parts = columns.map((): ColumnData[] => []);
  let row = 0;
  forEachPiece(pieces, (piece, input) => {
    const rows = piece.to - piece.from;
    columns.forEach((wanted, i) => {
      const room = targets[i] && bytesOf(targets[i].subarray(row, row + rows));
      const data = decodePart(input, piece, piece.parts[i], wanted, room);
      const { values } = data as FixedData;
      if (room && values.buffer !== room.buffer) room.set(bytesOf(values));
      parts[i].push(data);
    });
    row += rows;
  });
  return parts.map((part, i) => joinParts(part, targets[i]));
}

/** Opens each file once for the pieces of it that follow one another. */
function forEachPiece(
  pieces: readonly Piece[],
  visit: (piece: Piece, input: Input) => void,
): void {
  for (let at = 0; at < pieces.length;) {
    using input = reopen(pieces[at].file);
    while (pieces[at]?.file === input.file) visit(pieces[at++], input);
  }
}

/** `parts` end to end. With `values`, theirs are already in it. */
export function joinParts(
  parts: readonly ColumnData[],
  values: FixedArray | undefined,
): ColumnData {
  if (values === undefined) return concatColumns(parts);
  const { length, validity } = concatColumns(
    parts.map(({ length, validity }) => ({
      kind: "struct",
      type: { struct: {} },
      length,
      validity,
      fields: [],
    })),
  );
  return { ...parts[0] as FixedData, length, validity, values };
}

/** The buffers in `value` that a worker can give away. */
export function buffersOf(
  value: unknown,
  found = new Set<ArrayBufferLike>(),
): Set<ArrayBufferLike> {
  if (ArrayBuffer.isView(value)) {
    const { buffer } = value;
    if (buffer instanceof ArrayBuffer && buffer.byteLength >= LEAST_MOVED) found.add(buffer);
  } else if (typeof value === "object" && value !== null) {
    for (const part of Object.values(value)) buffersOf(part, found);
  }
  return found;
}
