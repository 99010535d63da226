import {
  makeOffsets,
  takeTexts,
  type Texts,
  TextsBuilder,
  textSize,
} from "../../../columns/text/texts.ts";
import { copyBytes } from "../../../columns/text/utf8.ts";
import { ENCODING } from "../pages.ts";
import type { Cursor } from "./cursor.ts";
import { readDeltas } from "./delta.ts";
import { type PageDecoder, readCodes, spread, unknownEncoding } from "./values.ts";

/** A size that pages only claim is not allocated past this. */
const MOST_EXPECTED = 2 ** 28;

/** Reads runs of bytes. A dictionary stays one, unless the writer soon gave it up. */
export class ByteValues implements PageDecoder {
  readonly #rows: number;
  readonly #size: number;
  #entries: TextsBuilder | undefined;
  #dictionarySize = 0;
  /** The entry of each value, once a page has used the dictionary. */
  #codes: Int32Array | undefined;
  #count = 0;

  /** There are at most `rows` values, and their entries take about `size` bytes. */
  constructor(rows: number, size: number, readonly roomForCodes?: Int32Array) {
    this.#rows = rows;
    this.#size = Math.min(size, MOST_EXPECTED);
  }

  readDictionary(cursor: Cursor, count: number): void {
    if (4 * count > cursor.bytes.length) throw new SyntaxError("a dictionary lacks its values");
    readPlain(cursor, count, this.#entries = new TextsBuilder(count, this.#size));
    this.#dictionarySize = count;
    this.#codes = this.roomForCodes ?? new Int32Array(this.#rows);
  }

  read(cursor: Cursor, encoding: number, count: number): void {
    const entries = this.#entries ??= new TextsBuilder(this.#rows, this.#size);
    const codes = this.#codes?.subarray(this.#count, this.#count + count), first = entries.count;
    this.#count += count;
    if (encoding === ENCODING.dictionary) return readCodes(cursor, this.#dictionarySize, codes!);
    if (encoding === ENCODING.plain) readPlain(cursor, count, entries);
    else if (encoding === ENCODING.deltaLengths) {
      readSuffixes(cursor, new Int32Array(count), entries);
    } else if (encoding === ENCODING.deltaBytes) {
      readSuffixes(cursor, readLengths(cursor, count), entries);
    } else throw unknownEncoding(encoding);
    for (let i = 0; codes !== undefined && i < count; i++) codes[i] = first + i;
  }

  finish(present: Uint8Array | null): { texts: Texts; codes?: Int32Array } {
    const entries = this.#entries ?? new TextsBuilder(), count = this.#count;
    let texts = entries.snapshot();
    if (this.#codes !== undefined) {
      const dense = this.#codes.subarray(0, count);
      if (entries.count === this.#dictionarySize || sizeOf(texts, dense) > 4 * textSize(texts)) {
        const codes = this.#codes.subarray(0, present?.length ?? count);
        if (present !== null) spread(codes, 1, count, present);
        return { texts, codes };
      }
      texts = takeTexts(texts, dense);
    }
    if (present === null) return { texts };
    const offsets = makeOffsets(present.length, texts.bytes.length);
    for (let row = 0, entry = 0; row < present.length; row++) {
      offsets[row + 1] = texts.offsets[entry += present[row]];
    }
    return { texts: { ...texts, offsets } };
  }
}

function sizeOf({ offsets }: Texts, codes: Int32Array): number {
  let size = 0;
  for (let i = 0; i < codes.length; i++) size += offsets[codes[i] + 1] - offsets[codes[i]];
  return size;
}

function readPlain(
  { view, at, bytes: { length } }: Cursor,
  count: number,
  entries: TextsBuilder,
): void {
  entries.reserve(length - at - 4 * count);
  const target = entries.view;
  for (let left = count; left > 0; left--) {
    const size = at + 4 > length ? -1 : view.getInt32(at, true);
    if (size < 0 || size > length - at - 4 * left) throw new SyntaxError("a page ends too soon");
    copyBytes(view, at + 4, size, target, entries.end);
    entries.close(entries.end + size);
    at += 4 + size;
  }
}

function readLengths(cursor: Cursor, count: number): Int32Array {
  const lengths = new Int32Array(count);
  readDeltas(cursor, 1, lengths);
  return lengths;
}

/** Each value is the first `prefixes[i]` bytes of the one before it, and then its own. */
function readSuffixes(cursor: Cursor, prefixes: Int32Array, entries: TextsBuilder): void {
  const lengths = readLengths(cursor, prefixes.length);
  for (let i = 0; i < lengths.length; i++) {
    const { end } = entries, prefix = prefixes[i], length = lengths[i], from = cursor.skip(length);
    // Old parquet-mr carried a prefix from one page to the next.
    const before = entries.offsets[Math.max(0, entries.count - 1)];
    if (prefix < 0 || prefix > end - before) throw new SyntaxError("a prefix is too long");
    entries.reserve(prefix + length);
    copyBytes(entries.view, before, prefix, entries.view, end);
    copyBytes(cursor.view, from, length, entries.view, end + prefix);
    entries.close(end + prefix + length);
  }
}
