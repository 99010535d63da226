import { type Bitmap, countMissing } from "../../columns/bitmap.ts";
import {
  arrayOf,
  bytesOf,
  type ColumnData,
  type FixedArray,
  wordsOf,
} from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { offsetsOfSizes } from "../../columns/lists.ts";
import type { Texts } from "../../columns/text/texts.ts";
import {
  holdsVariableList,
  isList,
  isScalar,
  isStruct,
  isTextType,
  isUnion,
  type ScalarType,
} from "../../columns/types.ts";
import { packSelectors } from "../primitives/bitmaps.ts";
import { asWords, type Job } from "../runtime/job.ts";
import type { Request } from "../runtime/readback.ts";
import { NO_TEXT } from "../storage/dictionaries.ts";
import { columnOfWords } from "../storage/host_words.ts";
import { widthOf, wordCount } from "../storage/layout.ts";
import { regionsOf, type Vector } from "../storage/vector.ts";
import type { Stored } from "../storage/stored.ts";
import { isPlain } from "../text/columns.ts";
import { forDownload, requestDictionary } from "./dictionaries.ts";
import type { Fetch } from "./texts.ts";

const NARROW = {
  1: [Uint8Array, Int8Array],
  2: [Uint16Array, Int16Array],
  4: [Uint32Array, Int32Array],
} as const;

/** So many rows stay in the processor's cache. */
const BLOCK_ROWS = 4096;

const widenTo64 = hot((lows: Int32Array, words: Int32Array, signs: number): void => {
  for (let row = 0, count = lows.length; row < count; row++) {
    const low = lows[row];
    words[row << 1] = low;
    words[row << 1 | 1] = low >> 31 & signs;
  }
});

/** Values cross the bus as narrow as they are stored, into the end of the room that they will fill. */
function widen(
  { type, length, payload: [{ width }], signed }: Stored,
  bytes: Uint8Array,
): FixedArray {
  const Wide = arrayOf(type as ScalarType), buffer = bytes.buffer as ArrayBuffer;
  const size = Wide.BYTES_PER_ELEMENT;
  const wide = width > size
    ? new Wide(length)
    : new Wide(buffer, bytes.byteOffset - length * (size - width), length);
  if (width === size) return wide;
  const narrow = new NARROW[width as 1 | 2 | 4][+signed](buffer, bytes.byteOffset, length);
  // Each block is read before its place is written. One `set` of all would first copy them.
  const room = new Int32Array(Math.min(length, BLOCK_ROWS));
  for (let at = 0; at < length; at += BLOCK_ROWS) {
    const block = room.subarray(0, length - at);
    block.set(narrow.subarray(at, at + BLOCK_ROWS));
    if (wide instanceof BigInt64Array || wide instanceof BigUint64Array) {
      widenTo64(block, wordsOf(wide.subarray(at)), signed ? -1 : 0);
    } else wide.set(block, at);
  }
  return wide;
}

/** Where the values of a column, which are `width` bytes each, are to be read to. */
function placeOf(
  { type, length }: Stored,
  width: number,
  into?: FixedArray,
): Pick<Request, "into" | "within"> {
  if (into) return { into: bytesOf(into).subarray(into.byteLength - length * width) };
  const size = isScalar(type) ? widthOf(type) : width;
  return size > width ? { within: length * size } : {};
}

function unionOf(
  column: Stored,
  selectors: Uint8Array,
  slots: readonly Uint8Array[],
  texts: Texts,
): ColumnData {
  const { type, length } = column, stride = wordCount(type);
  const words = new Uint32Array(length * stride), starts = new Float64Array(length);
  for (let row = 0; row < length; row++) {
    words[row * stride] = selectors[row];
    starts[row] = selectors[row] === 0 ? -1 : row * stride;
  }
  slots.map(asWords).forEach((slot, i) => {
    const count = column.payload[i].width / 4;
    for (let row = 0; row < length; row++) {
      for (let j = 0; j < count; j++) words[row * stride + 1 + 2 * i + j] = slot[row * count + j];
    }
  });
  return columnOfWords(type, words, starts, texts);
}

function request(job: Job, column: Stored, fetch: Fetch, into?: FixedArray): () => ColumnData {
  const { type, length, selectors } = column, plain = type === "string" && isPlain(column);
  const rowsOf = (vector: Vector, rows = length, place = {}): () => Uint8Array =>
    fetch(Object.assign(regionsOf(vector, 0, rows), place));
  const payload = plain
    ? []
    : column.payload.map((vector) => rowsOf(vector, length, placeOf(column, vector.width, into)));
  const texts = requestDictionary(column.children.length > 0 ? NO_TEXT : column.dictionary, fetch);
  if (isUnion(type)) {
    const bytes = rowsOf(selectors!);
    return () => unionOf(column, bytes(), payload.map((slot) => slot()), texts());
  }
  const bits = selectors && rowsOf(packSelectors(job, selectors, length), Math.ceil(length / 8));
  const children = (column.elements ? [column.elements] : column.children)
    .map((child) => request(job, child, fetch));
  return () => {
    const bitmap: Bitmap | null = bits ? { bytes: bits(), offset: 0 } : null;
    const rows = { length, validity: countMissing(bitmap, length) === 0 ? null : bitmap };
    if (isList(type)) {
      const spans = column.elements && asWords(payload[0]());
      const sized = spans && { offsets: offsetsOfSizes(length, (row) => spans[2 * row + 1]) };
      return { kind: "list", type, ...rows, ...sized, elements: children[0]() };
    }
    if (!isScalar(type) && isStruct(type)) {
      return { kind: "struct", type, ...rows, fields: children.map((child) => child()) };
    }
    if (!isTextType(type)) {
      return { kind: "fixed", type, ...rows, values: widen(column, payload[0]()) };
    }
    const codes = plain ? null : widen(column, payload[0]()) as Int32Array;
    return { kind: "text", type, ...rows, codes, texts: texts() };
  };
}

/** What to read from the device, and how to make columns of that. */
export interface Download {
  readonly requests: readonly Request[];
  finish(results: readonly Uint8Array[]): ColumnData[];
}

/** Arrays that the values of some columns of a fixed type are to go into. */
export type Targets = ReadonlyMap<Stored, FixedArray | undefined>;

/** Runs the passes that columns at offset 0 need before they cross the bus. */
export async function prepareDownload(
  job: Job,
  columns: readonly Stored[],
  targets?: Targets,
): Promise<Download> {
  const requests: Request[] = [], builders: (() => ColumnData)[] = [];
  // One column may be wanted under two names.
  const unused = new Map(targets);
  let results: readonly Uint8Array[] = [];
  const fetch: Fetch = (regions) => {
    const index = requests.push(regions) - 1;
    return () => results[index];
  };
  for (const given of columns) {
    const column = holdsVariableList(given.type)
      ? await (await import("../lists/pack.ts")).listsForDownload(job, given)
      : given;
    builders.push(request(job, await forDownload(job, column), fetch, unused.get(given)));
    unused.delete(given);
  }
  return {
    requests,
    finish(read: readonly Uint8Array[]): ColumnData[] {
      results = read;
      const built = builders.map((build) => build());
      results = [];
      return built;
    },
  };
}

/** Brings columns at offset 0 to the host, together. */
export async function downloadColumns(job: Job, columns: readonly Stored[]): Promise<ColumnData[]> {
  const { requests, finish } = await prepareDownload(job, columns);
  return finish(await job.read(requests));
}
