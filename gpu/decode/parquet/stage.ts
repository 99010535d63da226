/** Sends the bytes of each load to the device, and reads their pages' headers on the way. */

import type { ColumnData } from "../../../columns/column_data.ts";
import { CODEC, snappyParts } from "../../../io/parquet/codecs.ts";
import type { EncodedParquet } from "../../../io/parquet/encoded.ts";
import type { Range } from "../../../io/parquet/footer.ts";
import { reopen } from "../../../io/parquet/input.ts";
import { type Page, pagesOf } from "../../../io/parquet/pages.ts";
import { damagedColumn, pagesWithin } from "../../../io/parquet/pieces.ts";
import type { Inflated, Result } from "../../../io/parquet/tasks.ts";
import { Threads, workersFor } from "../../../io/parquet/threads.ts";
import { type FileRange, PIECE_BYTES, RangeReader } from "../../../io/ranges.ts";
import type { Job } from "../../runtime/job.ts";
import { type Region, roundUp } from "../../runtime/memory.ts";
import { keepStaging } from "../upload.ts";
import { Layout } from "./layout.ts";
import { Listing } from "./listing.ts";
import { isInflatedOnHost, type Limits, type Load, type Slot, stepOf } from "./loads.ts";
import { KIND } from "./records.ts";
import { Writer } from "./writer.ts";

/** Bytes of a chunk that give the next `count` of a page's body. */
export interface Source extends Range {
  readonly kind: number;
  readonly count: number;
}

/** A chunk on the device. */
export interface StagedChunk {
  /** Where it starts among the load's stored bytes. */
  readonly at: number;
  /** Those that the piece needs. */
  readonly pages: readonly (Page & { readonly sources: readonly Source[] })[];
  /** The row of its group that they start at. */
  readonly first: number;
  /** The numbers of its dictionary's entries, if its column's listing has them. */
  readonly numbers: Int32Array | undefined;
}

export interface Staged {
  readonly load: Load;
  readonly stored: Region;
  readonly layout: Layout;
  /** The results of the load's `hostStep`. */
  readonly hosted: readonly ColumnData[];
}

/** Chunks that are read together. Only one that is larger than a read comes in parts. */
interface Span extends FileRange {
  bytes: number;
  readonly slots: Slot[];
}

/** Reading a gap this small costs less than another call. */
const SMALL_GAP = 64;

function spansOf({ pieces, slots }: Load): Span[] {
  const order = new Map(pieces.map((piece, i) => [piece, i])), spans: Span[] = [];
  const inFiles = slots.filter((slot) => !isInflatedOnHost(slot))
    .sort((a, b) => order.get(a.piece)! - order.get(b.piece)! || a.chunk.start - b.chunk.start);
  for (const slot of inFiles) {
    const { path } = slot.piece.file as { path: string },
      { start, size } = slot.chunk,
      last = spans.at(-1);
    const gap = last?.path === path ? start - last.offset - last.bytes : -1;
    if (gap >= 0 && gap <= SMALL_GAP && last!.bytes + gap + size <= PIECE_BYTES) {
      last!.bytes += gap + size;
      last!.slots.push(slot);
    } else {
      spans.push({ path, offset: start, bytes: size, slots: [slot] });
    }
  }
  return spans;
}

/** Stages loads in order. Files are read, and host threads work, ahead of it. */
export class Stager implements AsyncDisposable {
  /** For each column of text. */
  readonly #listings: readonly (Listing | undefined)[];
  readonly #encoded: EncodedParquet;
  readonly #loads: readonly Load[];
  readonly #spans: readonly Span[][];
  readonly #reader: RangeReader;
  readonly #threads: Threads;
  readonly #results: AsyncGenerator<Result[]>;
  readonly #small = new Uint8Array(2 ** 20);
  /** A chunk that is read in parts, since its pages' headers may lie across them. */
  #whole = new Uint8Array(0);
  #next = 0;

  constructor(encoded: EncodedParquet, loads: readonly Load[], readonly limits: Limits) {
    const steps = loads.map((load) => stepOf(encoded, load));
    this.#encoded = encoded;
    this.#loads = loads;
    this.#spans = loads.map(spansOf);
    this.#reader = new RangeReader(this.#spans.flat());
    this.#threads = new Threads(workersFor(steps));
    this.#results = this.#threads.run(steps);
    this.#listings = encoded.columns.map(({ type }) =>
      type === "string" ? new Listing() : undefined
    );
  }

  /** The next load, if there is one, in memory that `job` owns. */
  async stage(job: Job): Promise<Staged | undefined> {
    const load = this.#loads[this.#next], spans = this.#spans[this.#next++];
    if (load === undefined) return undefined;
    const results: Result[] = (await this.#results.next()).value;
    const inflatedSlots = load.slots.filter(isInflatedOnHost);
    const inflated = results.splice(0, inflatedSlots.length) as Inflated[];
    const sizes = [
      ...inflated.map(({ bytes }) => bytes.length),
      ...spans.map(({ bytes }) => bytes),
    ];
    const stored = job.allocate(sizes.reduce((sum, size) => sum + roundUp(size, 4), 16));
    keepStaging(job, this.#loads.length * stored.bytes);
    const chunks = new Map<Slot, StagedChunk>();
    const writer = new Writer(job, stored, this.#small);
    inflated.forEach(({ bytes, pages }, i) => {
      chunks.set(
        inflatedSlots[i],
        this.#describe(inflatedSlots[i], bytes, writer.write(bytes), pages),
      );
    });
    for (const span of spans) {
      const first = writer.end, inParts = span.bytes > PIECE_BYTES;
      if (inParts && span.bytes > this.#whole.length) this.#whole = new Uint8Array(2 * span.bytes);
      await this.#reader.next(span.bytes, (piece, at) => {
        writer.write(piece);
        if (inParts) this.#whole.set(piece, at);
        if (at + piece.length < span.bytes) return;
        for (const slot of span.slots) {
          const start = slot.chunk.start - span.offset;
          const bytes = (inParts ? this.#whole : piece).subarray(start, start + slot.chunk.size);
          chunks.set(slot, this.#describe(slot, bytes, first + start));
        }
      });
    }
    writer.flush();
    // Opening a file again throws if it is no longer the one whose footer was read.
    for (const file of new Set(load.pieces.map(({ file }) => file))) reopen(file)[Symbol.dispose]();
    // The device is still at work on the load before.
    const layout = new Layout(this.limits), fits = stored.bytes <= this.limits.mostBytes + 64;
    for (const [column, slots] of Map.groupBy(fits ? load.slots : [], ({ column }) => column)) {
      const placed = slots.map((slot) => ({ ...slot, ...chunks.get(slot)! }));
      layout.add(this.#encoded.columns[column], placed, this.#listings[column]);
    }
    return { load, stored, layout, hosted: results as ColumnData[] };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#threads[Symbol.dispose]();
    await this.#reader[Symbol.asyncDispose]();
  }

  #describe(
    { column, piece, chunk }: Slot,
    bytes: Uint8Array,
    at: number,
    known?: readonly Page[],
  ): StagedChunk {
    try {
      const { pages, first } = pagesWithin(known ?? pagesOf(chunk, bytes), piece.from, piece.to);
      const numbers = this.#listings[column]?.add(pages, bytes);
      return {
        at,
        pages: pages.map((page) => ({ ...page, sources: sourcesOf(page, bytes) })),
        first,
        numbers,
      };
    } catch (error) {
      throw damagedColumn(this.#encoded.columns[column].name, piece.file, error);
    }
  }
}

function sourcesOf({ codec, start, size, fullSize }: Page, bytes: Uint8Array): Source[] {
  if (codec !== CODEC.snappy) {
    return [{ kind: codec === CODEC.lz4 ? KIND.lz4 : KIND.plain, start, size, count: fullSize }];
  }
  const parts = snappyParts(bytes.subarray(start, start + size), fullSize);
  // Sources are decoded to whole words.
  if (parts.literals?.slice(0, -1).every(({ size }) => size % 4 === 0)) {
    return parts.literals.map((part) => ({
      kind: KIND.plain,
      start: start + part.start,
      size: part.size,
      count: part.size,
    }));
  }
  return [{
    kind: KIND.snappy,
    start: start + parts.start,
    size: size - parts.start,
    count: fullSize,
  }];
}
