import { viewOf } from "../../columns/text/utf8.ts";
import { checkFullSize, checksumOf, CODEC, decompress } from "./codecs.ts";
import { type Chunk, readStruct, type Struct } from "./footer.ts";

/** parquet.thrift's Encoding. Both of its dictionary encodings are `dictionary` here. */
export const ENCODING = {
  plain: 0,
  runs: 3,
  bitPacked: 4,
  delta: 5,
  deltaLengths: 6,
  deltaBytes: 7,
  dictionary: 8,
  split: 9,
} as const;

/** One page of a chunk, as plain data. Positions count from the chunk's first byte. */
export interface Page {
  readonly kind: "dictionary" | "v1" | "v2";
  readonly encoding: number;
  /** Its values, the missing ones included. */
  readonly count: number;
  /** Where its body lies, which in version 1 begins with the levels. */
  readonly start: number;
  readonly size: number;
  readonly codec: number;
  /** The size of the body once decompressed. */
  readonly fullSize: number;
  /** In version 2, the bytes of the repetition and definition levels, and where the latter end. */
  readonly levelSizes: readonly [number, number];
  readonly levelsEnd: number;
  /** In version 1, the encodings of those levels. */
  readonly levelEncodings: readonly [number, number];
}

const PAGE_TYPE = { v1: 0, dictionary: 2, v2: 3 } as const;
const OLD_DICTIONARY = 2;
const NO_LEVELS = [0, 0] as const, RUN_LEVELS = [ENCODING.runs, ENCODING.runs] as const;

/** The pages in a chunk's `bytes`, once their sizes, counts and checksums are known to be right. */
export function pagesOf(chunk: Chunk, bytes: Uint8Array): Page[] {
  const cursor = { view: viewOf(bytes), offset: 0 }, pages: Page[] = [];
  let left = chunk.count;
  while (left > 0) {
    if (cursor.offset === bytes.length) {
      throw new SyntaxError(`${left} of its values are not stored`);
    }
    const header = readStruct(cursor),
      start = cursor.offset,
      { field_3: size, field_4: sum } = header;
    if (!isCount(size) || size > bytes.length - start) {
      throw new SyntaxError("a page is larger than its chunk");
    }
    cursor.offset += size;
    if (sum !== undefined && (checksumOf(bytes.subarray(start, start + size)) | 0) !== sum) {
      throw new SyntaxError("a page's checksum is wrong");
    }
    const page = pageOf(header, start, chunk.codec);
    if (page === undefined) continue;
    if (!isCount(page.count) || !isCount(page.size) || !isCount(page.fullSize)) {
      throw new SyntaxError("a page's sizes are impossible");
    }
    checkFullSize(page.codec, page.size, page.fullSize);
    if (page.kind !== "dictionary") left -= page.count;
    else if (pages.length > 0) throw new SyntaxError("a dictionary is not the first page");
    else if (page.count > 8 * page.fullSize) throw new SyntaxError("a dictionary lacks its values");
    if (
      page.encoding === ENCODING.dictionary && page.count > 0 && pages[0]?.kind !== "dictionary"
    ) {
      pages.unshift({ ...page, ...NO_DICTIONARY });
    }
    if (page.count > 0 || page.kind === "dictionary") pages.push(page);
  }
  if (left < 0) throw new SyntaxError("its pages hold more values than it states");
  return pages;
}

/** A page of missing values may name a dictionary that was never written. */
const NO_DICTIONARY = {
  kind: "dictionary",
  encoding: ENCODING.plain,
  count: 0,
  size: 0,
  codec: CODEC.none,
  fullSize: 0,
} as const;

/** A page's body, decompressed. */
export function bodyOf({ codec, start, size, fullSize }: Page, bytes: Uint8Array): Uint8Array {
  return decompress(codec, bytes.subarray(start, start + size), fullSize);
}

function isCount(value: unknown): boolean {
  return typeof value === "number" && value >= 0 && Number.isInteger(value);
}

/** Reads a PageHeader. Readers are to pass over kinds of page that they do not know. */
function pageOf(header: Struct, start: number, codec: number): Page | undefined {
  const { field_1: type, field_2: fullSize, field_3: size } = header;
  const named = (encoding: number): number =>
    encoding === OLD_DICTIONARY ? ENCODING.dictionary : encoding;
  let kind: Page["kind"], encoding: number, count: number;
  let levelSizes: Page["levelSizes"] = NO_LEVELS,
    levelEncodings: Page["levelEncodings"] = RUN_LEVELS;
  if (type === PAGE_TYPE.dictionary) {
    [kind, encoding, count] = ["dictionary", ENCODING.plain, header.field_7.field_1];
  } else if (type === PAGE_TYPE.v1) {
    const data: Struct = header.field_5;
    [kind, encoding, count] = ["v1", named(data.field_2), data.field_1];
    levelEncodings = [data.field_4, data.field_3];
  } else if (type === PAGE_TYPE.v2) {
    const data: Struct = header.field_8;
    [kind, encoding, count] = ["v2", named(data.field_4), data.field_1];
    levelSizes = [data.field_6, data.field_5];
    if (!levelSizes.every(isCount)) throw new SyntaxError("a page's sizes are impossible");
    if (data.field_7 === false) codec = CODEC.none;
  } else {
    return undefined;
  }
  const levels = levelSizes[0] + levelSizes[1];
  return {
    kind,
    encoding,
    count,
    start: start + levels,
    size: fullSize === levels && size >= levels ? 0 : size - levels,
    codec: fullSize === levels ? CODEC.none : codec,
    fullSize: fullSize - levels,
    levelSizes,
    levelsEnd: start + levels,
    levelEncodings,
  };
}
