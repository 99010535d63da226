import { hot } from "../../../columns/hot.ts";
import { wordsOf } from "../../../columns/column_data.ts";
import { textCount } from "../../../columns/text/texts.ts";
import { PHYSICAL } from "../leaf_types.ts";
import { ENCODING } from "../pages.ts";
import type { Leaf } from "../schema.ts";
import { ByteValues } from "./byte_values.ts";
import { Cursor } from "./cursor.ts";
import { readDeltas } from "./delta.ts";
import { readRuns, unpack } from "./runs.ts";
import {
  checkMargin,
  type PageDecoder,
  readCodes,
  spread,
  unknownEncoding,
  type Values,
} from "./values.ts";

/** Codes on their way to values. Fresh memory for each page would cost as much as decoding it. */
let scratch = new Int32Array(0);
const MOST_KEPT = 2 ** 20;

function scratchOf(count: number): Int32Array {
  if (count > MOST_KEPT) return new Int32Array(count);
  if (count > scratch.length) scratch = new Int32Array(Math.min(MOST_KEPT, 2 * count));
  return scratch.subarray(0, count);
}

/** Reads values of one width into `bytes`, which has room for a value in every row. */
export class FixedValues implements PageDecoder {
  readonly #leaf: Leaf;
  readonly #bytes: Uint8Array;
  #dictionary = new Uint8Array(0);
  #count = 0;

  constructor(leaf: Leaf, bytes: Uint8Array) {
    this.#leaf = leaf;
    this.#bytes = bytes;
  }

  readDictionary(cursor: Cursor, count: number): void {
    if (this.#leaf.physical !== PHYSICAL.bool) {
      this.#dictionary = cursor.take(count * this.#leaf.width).slice();
    } else {
      readBits(cursor, this.#dictionary = new Uint8Array(count));
    }
  }

  read(cursor: Cursor, encoding: number, count: number): void {
    const { physical, width } = this.#leaf;
    const out = this.#bytes.subarray(width * this.#count, width * (this.#count += count));
    if (encoding === ENCODING.dictionary) {
      const codes = scratchOf(count);
      if (width === 4 || width === 8) {
        readRuns(cursor, cursor.byte(), codes);
        const lookUp = width === 4 ? lookUpWords : lookUpPairs;
        checkMargin(lookUp(wordsOf(this.#dictionary), codes, wordsOf(out)));
      } else {
        readCodes(cursor, this.#dictionary.length / width, codes);
        lookUpBytes(this.#dictionary, codes, width, out);
      }
    } else if (encoding === ENCODING.plain) {
      if (physical === PHYSICAL.bool) readBits(cursor, out);
      else out.set(cursor.take(out.length));
    } else if (encoding === ENCODING.runs && physical === PHYSICAL.bool) {
      const flags = scratchOf(count);
      readRuns(new Cursor(cursor.sized()), 1, flags);
      for (let i = 0; i < count; i++) out[i] = flags[i] & 1;
    } else if (
      encoding === ENCODING.delta && (physical === PHYSICAL.i32 || physical === PHYSICAL.i64)
    ) {
      readDeltas(cursor, width === 4 ? 1 : 2, wordsOf(out));
    } else if (encoding === ENCODING.split && physical !== PHYSICAL.bool) {
      if (cursor.bytes.length - cursor.at !== out.length) {
        throw new SyntaxError("a page is not of its stated size");
      }
      interleave(cursor.take(out.length), width, out);
    } else if (encoding === ENCODING.deltaBytes && physical === PHYSICAL.fixed) {
      const runs = new ByteValues(count, out.length);
      runs.read(cursor, encoding, count);
      const { texts } = runs.finish(null);
      if (textCount(texts) !== count || texts.offsets.some((offset, i) => offset !== i * width)) {
        throw new SyntaxError("a value is not of its type's size");
      }
      out.set(texts.bytes);
    } else {
      throw unknownEncoding(encoding);
    }
  }

  finish(present: Uint8Array | null): Values {
    const { width } = this.#leaf;
    const bytes = this.#bytes.subarray(0, width * (present?.length ?? this.#count));
    if (present !== null && width % 4 === 0) {
      spread(wordsOf(bytes), width / 4, this.#count, present);
    } else if (present !== null) spread(bytes, width, this.#count, present);
    return { bytes };
  }
}

function readBits(cursor: Cursor, out: Uint8Array): void {
  const flags = scratchOf(out.length);
  unpack(cursor, cursor.skip(Math.ceil(out.length / 8)), 1, flags, 0, out.length);
  out.set(flags);
}

// These two check the codes as they go, which saves a pass. Each gives their margin.

const lookUpWords = hot((dictionary: Int32Array, codes: Int32Array, out: Int32Array): number => {
  let margin = 0;
  for (let i = 0, last = dictionary.length - 1 | 0; i < codes.length; i++) {
    const code = codes[i];
    margin |= code | last - code;
    out[i] = dictionary[code];
  }
  return margin;
});

const lookUpPairs = hot((dictionary: Int32Array, codes: Int32Array, out: Int32Array): number => {
  let margin = 0;
  for (let i = 0, last = (dictionary.length >> 1) - 1; i < codes.length; i++) {
    const code = codes[i];
    margin |= code | last - code;
    out[2 * i] = dictionary[2 * code];
    out[2 * i + 1] = dictionary[2 * code + 1];
  }
  return margin;
});

function lookUpBytes(
  dictionary: Uint8Array,
  codes: Int32Array,
  width: number,
  out: Uint8Array,
): void {
  for (let i = 0, at = 0; i < codes.length; i++) {
    for (let from = codes[i] * width, end = from + width; from < end;) {
      out[at++] = dictionary[from++];
    }
  }
}

/** Undoes BYTE_STREAM_SPLIT, which stores every value's first byte, then every second, and so on. */
function interleave(streams: Uint8Array, width: number, out: Uint8Array): void {
  for (let byte = 0, from = 0; byte < width; byte++) {
    for (let at = byte; at < out.length; at += width) out[at] = streams[from++];
  }
}
