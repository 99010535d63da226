/** Turns the pages of a staged load into the records that kernels read. */

import { conversionOf } from "../../../io/parquet/encoded.ts";
import { ENCODING, type Page } from "../../../io/parquet/pages.ts";
import type { Wanted } from "../../../io/parquet/pieces.ts";
import type { Node } from "../../../io/parquet/schema.ts";
import { roundUp } from "../../runtime/memory.ts";
import type { Listed } from "../../storage/dictionaries.ts";
import type { IntegerBounds } from "../../storage/statistics.ts";
import type { Listing } from "./listing.ts";
import type { Limits, Slot } from "./loads.ts";
import { isReadable, kindOf, statedBounds } from "./page_kinds.ts";
import { KIND, LEVELS, type PageRecord, type StreamRecord } from "./records.ts";
import { conversionRecord } from "./rows.ts";
import type { StagedChunk } from "./stage.ts";

export interface ColumnLayout {
  /** Its number among all the scan's columns. */
  readonly index: number;
  readonly firstPage: number;
  readonly endPage: number;
  readonly rows: number;
  /** Whether a value may be missing. */
  readonly sparse: boolean;
  /** Of integers, by the footer. The column is refused if a value is outside them. */
  readonly bounds: IntegerBounds | undefined;
  readonly listed: Listed | undefined;
  /** Of other text: its entries, and the bytes that hold them. */
  readonly entries: number;
  readonly textStart: number;
  readonly textEnd: number;
  /** Whether some of those are only suffixes. */
  readonly prefixed: boolean;
}

export type Placed = Slot & StagedChunk;

/** The bytes of a page's records, as bytes of a load count: a quarter of a binding. */
const RECORD_BYTES = 32;

export class Layout {
  /** What to decompress, and where to. */
  readonly inflations: StreamRecord[] = [];
  readonly streams: StreamRecord[] = [];
  readonly pages: PageRecord[] = [];
  readonly columns: ColumnLayout[] = [];
  /** The codes of listed dictionaries, which the host writes after the decompressed bytes. */
  readonly codes: Int32Array[] = [];
  /** Totals so far: decompressed bytes, words of bitmaps, and deltas. */
  bytes = 0;
  words = 0;
  deltas = 0;
  #codeCount = 0;
  /** The pages whose `dictionary` counts from the start of the codes. */
  readonly #coded: PageRecord[] = [];
  #room: number;

  constructor(readonly limits: Limits) {
    this.#room = limits.mostBytes;
  }

  /** Adds a column, unless its pages are larger than the footer said, or of a kind for the host. */
  add(wanted: Wanted, chunks: readonly Placed[], listing: Listing | undefined): void {
    const sorted = chunks.every(({ numbers }) => numbers) ? listing?.sorted : undefined;
    const holdsEntries = (page: Page): boolean =>
      listing !== undefined && !sorted && page.encoding !== ENCODING.dictionary;
    let size = 0, entries = 0, prefixed = false;
    for (const { node, pages } of chunks) {
      for (const page of pages) {
        if (!isReadable(page, node)) return;
        const deltas = kindOf(page, node.leaf!) === KIND.deltas ? 2 * page.count : 0;
        size += RECORD_BYTES + page.levelSizes[1] + page.fullSize + deltas + page.count / 16;
        if (page.encoding === ENCODING.deltaBytes) {
          size += RECORD_BYTES + deltas;
          prefixed = true;
        }
        if (holdsEntries(page)) entries += page.count;
      }
    }
    if (size > this.#room || entries > this.limits.mostRows) return;
    this.#room -= size;

    // Pages of entries lie together, so that they can be copied out as one.
    const places = new Map<Page, number>(), textStart = this.bytes, column = chunks[0].column;
    const placeAll = (test: (page: Page) => boolean): void => {
      for (const { at, pages } of chunks) {
        for (const page of pages.filter(test)) {
          places.set(page, this.bytes);
          for (const { kind, start, size, count } of page.sources) {
            this.#place(column, kind, at + start, size, count);
          }
        }
      }
    };
    placeAll(holdsEntries);
    const textEnd = this.bytes, firstPage = this.pages.length;
    placeAll((page) => !holdsEntries(page) && !(sorted && page.kind === "dictionary"));

    const sparse = chunks.some(({ node, chunk }) => node.definition > 0 && !chunk.complete);
    const bounds = statedBounds(wanted, chunks);
    const done = { rows: 0, entries: 0 }, conversions = new Map<Node, PageRecord>();
    for (const chunk of chunks) {
      const { node, numbers } = chunk, { physical, width } = node.leaf!;
      if (!conversions.has(node)) {
        const conversion = conversionOf(node, wanted)!;
        const range = bounds ? [bounds.min, bounds.max] as const : conversion.range;
        conversions.set(node, conversionRecord({ ...conversion, range }));
      }
      const optional = node.definition === 0 ? 0 : sparse ? 2 : 1;
      const shared: PageRecord = {
        ...conversions.get(node),
        column,
        physical,
        size: width,
        optional,
      };
      if (sorted) {
        Object.assign(shared, {
          size: 4,
          dictionary: 4 * this.#codeCount,
          dictionary_count: numbers!.length,
        });
        this.codes.push(numbers!.map((number) => sorted.ranks[number]));
        this.#codeCount += numbers!.length;
      }
      const from = this.pages.length;
      this.#addChunk(chunk, shared, places, done, holdsEntries);
      for (let page = from; sorted && page < this.pages.length; page++) {
        this.#coded.push(this.pages[page]);
      }
    }
    const endPage = this.pages.length, listed = sorted?.dictionary;
    this.columns.push({
      index: column,
      firstPage,
      endPage,
      rows: done.rows,
      sparse,
      bounds,
      listed,
      entries,
      textStart,
      textEnd,
      prefixed,
    });
  }

  /** Puts the codes after all else, and gives the size of the whole. */
  finish(): number {
    for (const page of this.#coded) page.dictionary! += this.bytes;
    return this.bytes + 4 * this.#codeCount;
  }

  #place(column: number, kind: number, start: number, size: number, count: number): number {
    const place = this.bytes;
    if (count > 0) this.inflations.push({ kind, column, start, end: start + size, count, place });
    this.bytes += roundUp(count, 4);
    return place;
  }

  #addChunk(
    { at, node, piece, pages, first }: Placed,
    shared: PageRecord,
    places: ReadonlyMap<Page, number>,
    done: { rows: number; entries: number },
    holdsEntries: (page: Page) => boolean,
  ): void {
    const column = shared.column!;
    let row = first;
    for (const page of pages) {
      const { count, encoding } = page,
        start = places.get(page),
        isData = page.kind !== "dictionary";
      if (start === undefined) continue;
      if (!isData) {
        shared.dictionary = holdsEntries(page) ? done.entries : start;
        shared.dictionary_count = count;
        if (!holdsEntries(page)) continue;
      }
      const optional = isData ? shared.optional! : 0,
        skipped = isData ? Math.max(0, piece.from - row) : 0;
      const kind = kindOf(page, node.leaf!)!,
        body = { column, start, end: start + page.fullSize, count, width: 1 };
      const inside = optional > 0 && page.kind === "v1";
      let levels: StreamRecord = { kind: KIND.plain };
      if (inside) {
        levels = { ...body, kind: KIND.levels, levels: LEVELS.inside };
      } else if (optional > 0) {
        const size = page.levelSizes[1],
          place = this.#place(column, KIND.plain, at + page.levelsEnd - size, size, size);
        levels = { ...body, kind: KIND.levels, start: place, end: place + size };
      }
      const add = (levels: StreamRecord, half: number): void => {
        this.pages.push({
          ...shared,
          encoding,
          count,
          skipped,
          optional,
          first_row: done.rows,
          first_entry: done.entries,
          first_word: this.words,
          first_delta: this.deltas,
        });
        this.streams.push(levels, {
          ...body,
          kind,
          half,
          levels: inside ? LEVELS.after : LEVELS.none,
        });
        if (kind === KIND.deltas) this.deltas += count;
      };
      if (encoding === ENCODING.deltaBytes) add({ kind: KIND.plain }, 1);
      add(levels, encoding === ENCODING.deltaBytes ? 2 : 0);
      if (optional > 0) this.words += Math.ceil(count / 32);
      if (holdsEntries(page)) done.entries += count;
      if (isData) done.rows += Math.min(row += count, piece.to) - (row - count) - skipped;
    }
  }
}
