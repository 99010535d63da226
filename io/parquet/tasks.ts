import {
  ARRAY_OF,
  arrayOf,
  bytesOf,
  type ColumnData,
  type FixedArray,
  type TextData,
} from "../../columns/column_data.ts";
import { concatColumns } from "../../columns/concat.ts";
import type { DataType } from "../../columns/types.ts";
import { CODEC, concatBytes } from "./codecs.ts";
import type { Chunk } from "./footer.ts";
import { type Input, type ParquetFile, reopen } from "./input.ts";
import { joinTexts, placePart, type PlaceTask } from "./join_texts.ts";
import { bodyOf, type Page, pagesOf } from "./pages.ts";
import { damagedColumn, decodePart, type Piece, readChunk, type Wanted } from "./pieces.ts";

/** Some columns of pieces that follow one another, for any thread to decode. */
export interface DecodeTask {
  readonly columns: readonly Wanted[];
  readonly pieces: readonly Piece[];
  /** For each flat column, where its values or codes belong. */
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

export type Task = DecodeTask | InflateTask | PlaceTask;
export type Result = ColumnData | Inflated;

/** A buffer under this size is copied between threads, since it may be a module's constant. */
export const LEAST_MOVED = 4096;

/** Gives a result for each column or chunk. */
export function runTask(task: Task): Result[] {
  if ("chunks" in task) return task.chunks.map(inflate);
  if ("pieces" in task) return decodeTask(task);
  placePart(task);
  return [];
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
    return { bytes: concatBytes(parts), pages };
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
      const values = data.kind === "fixed" ? data.values : (data as TextData).codes;
      if (room && values && values.buffer !== room.buffer) room.set(bytesOf(values));
      parts[i].push(data);
    });
    row += rows;
  });
  return parts.map((part, i) => {
    const target = targets[i];
    if (target === undefined) return concatColumns(part);
    if (part[0].kind === "fixed") return { ...part[0], ...joinRows(part), values: target };
    return joinCoded(part as TextData[], target as Int32Array);
  });
}

/** The parts that have codes have put them in `codes`. */
function joinCoded(parts: readonly TextData[], codes: Int32Array): TextData {
  if (parts.every((part) => part.codes === null)) return concatColumns(parts) as TextData;
  if (parts.length === 1) return { ...parts[0], codes };
  const { tasks, texts } = joinTexts(parts, codes);
  tasks.forEach(placePart);
  return { ...parts[0], ...joinRows(parts), texts, codes };
}

/** Room for the values or codes of a flat column. */
export function targetOf(type: DataType, rows: number, shared = false): FixedArray | undefined {
  if (typeof type !== "string" || type !== "string" && !Object.hasOwn(ARRAY_OF, type)) {
    return undefined;
  }
  const kind = arrayOf(type), size = rows * kind.BYTES_PER_ELEMENT;
  return new kind(new (shared ? SharedArrayBuffer : ArrayBuffer)(size) as ArrayBuffer);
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

/** The length and validity of `parts` end to end. */
export function joinRows(parts: readonly ColumnData[]): Pick<ColumnData, "length" | "validity"> {
  const { length, validity } = concatColumns(
    parts.map(({ length, validity }) => ({
      kind: "struct",
      type: { struct: {} },
      length,
      validity,
      fields: [],
    })),
  );
  return { length, validity };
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
