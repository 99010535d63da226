import { isPresent } from "../../columns/bitmap.ts";
import type { TextData } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { isDictionary } from "../../columns/text/encodings.ts";
import { hashBytes, rehashed } from "../../columns/text/interner.ts";
import { prefetch, textCount, type Texts } from "../../columns/text/texts.ts";
import { sameBytes, viewOf } from "../../columns/text/utf8.ts";
import { scratch } from "../scratch.ts";

/** A hash table of some entries of `texts`, which copies no bytes. */
export interface TextIndex {
  readonly texts: Texts;
  readonly seed: number;
  /** The top bits of a hash choose one of two to this many equal regions, to search within. */
  readonly regionBits: number;
  /** Pairs of a hash and an entry plus one, by open addressing; at most half are in use. */
  slots: Int32Array;
  count: number;
}

/** Hashing this many rows before looking them up lets the look-ups wait for memory together. */
const RUN = 256;
const MOST_CACHED = 2 ** 15;

/** Indexes the rows of `data`. Each present row gets an entry that equal rows share. */
export function indexTexts(
  data: TextData,
  seed: number = Math.random() * 2 ** 32 | 0,
): { index: TextIndex; entries: Int32Array } {
  const entries = new Int32Array(data.length);
  const expected = Math.min(
    MOST_CACHED,
    Math.max(RUN, Math.min(data.length, textCount(data.texts))),
  );
  const slots = new Int32Array(4 * 2 ** Math.ceil(Math.log2(expected + RUN)));
  const index = { texts: data.texts, seed, regionBits: 0, slots, count: 0 };
  // Where rows share entries, each entry is looked up once.
  const shares = data.codes !== null && textCount(data.texts) <= data.length;
  lookUp(index, data, entries, shares ? new Int32Array(textCount(data.texts)) : null, true);
  return { index, entries };
}

const translations = new WeakMap<TextIndex, WeakMap<Texts, Int32Array>>();

/** For each row of `data`, the entry of `index` that equals it, or -1. */
export function findTexts(index: TextIndex, data: TextData): Int32Array {
  let known: Int32Array | null = null;
  if (isDictionary(data)) {
    if (!translations.has(index)) translations.set(index, new WeakMap());
    const byTexts = translations.get(index)!;
    byTexts.set(
      data.texts,
      known = byTexts.get(data.texts) ?? new Int32Array(textCount(data.texts)),
    );
  }
  const entries = scratch(Int32Array, data.length);
  lookUp(index, data, entries, known, false);
  return entries;
}

/** `known` has, for each entry of `data` met so far, two more than what was found for it. */
function lookUp(
  index: TextIndex,
  { texts, codes, validity, length }: TextData,
  found: Int32Array,
  known: Int32Array | null,
  adds: boolean,
): void {
  const rows = new Int32Array(RUN), entries = new Int32Array(RUN);
  const hashes = new Int32Array(RUN), others = new Int32Array(RUN);
  for (let row = 0; row < length;) {
    let count = 0;
    for (; row < length && count < RUN; row++) {
      const entry = codes === null ? row : codes[row];
      if (!isPresent(validity, row)) found[row] = -1;
      else if (known !== null && known[entry] !== 0) found[row] = known[entry] - 2;
      else {
        rows[count] = row;
        entries[count++] = entry;
      }
    }
    if (adds && 4 * (index.count + count) > index.slots.length) {
      index.slots = rehashed(index.slots, index.slots.length * (index.count < 2 ** 20 ? 4 : 2));
    }
    if (codes !== null) prefetch(texts, entries, 0, count);
    hashEntries(texts, entries, count, index.seed, hashes);
    prefetch(index.texts, others, 0, likelyEntries(index, hashes, count, others));
    resolve(index, texts, entries, hashes, count, adds, others);
    for (let i = 0; i < count; i++) {
      found[rows[i]] = others[i];
      if (known !== null) known[entries[i]] = others[i] + 2;
    }
  }
}

const hashEntries = hot(
  (
    { bytes, offsets }: Texts,
    entries: Int32Array,
    count: number,
    seed: number,
    hashes: Int32Array,
  ): void => {
    const view = viewOf(bytes);
    for (let i = 0; i < count; i++) {
      hashes[i] = hashBytes(view, offsets[entries[i]], offsets[entries[i] + 1], seed);
    }
  },
);

/** Where the region of a hash starts, when each has `size` words. */
export function regionOf(hash: number, regionBits: number, size: number): number {
  return Math.imul(hash >>> 1 >>> 31 - regionBits, size);
}

/** Lists the entries whose slots are the first tried for their hashes, and says how many. */
const likelyEntries = hot(
  (index: TextIndex, hashes: Int32Array, count: number, entries: Int32Array): number => {
    const { slots, regionBits } = index, size = slots.length >>> regionBits;
    let found = 0;
    for (let i = 0; i < count; i++) {
      const at = regionOf(hashes[i], regionBits, size) + (hashes[i] << 1 & size - 2);
      entries[found] = slots[at + 1] - 1;
      found += +(slots[at] === hashes[i]);
    }
    return found;
  },
);

const resolve = hot((
  index: TextIndex,
  { bytes, offsets }: Texts,
  entries: Int32Array,
  hashes: Int32Array,
  count: number,
  adds: boolean,
  found: Int32Array,
): void => {
  const view = viewOf(bytes), own = viewOf(index.texts.bytes), ownOffsets = index.texts.offsets;
  const { slots, regionBits } = index, words = slots.length >>> regionBits, mask = words - 2;
  for (let i = 0; i < count; i++) {
    const hash = hashes[i],
      entry = entries[i],
      from = offsets[entry],
      size = offsets[entry + 1] - from;
    const region = regionOf(hash, regionBits, words);
    let at = region + (hash << 1 & mask), other = slots[at + 1] - 1;
    for (; other >= 0; at = region + (at + 2 & mask), other = slots[at + 1] - 1) {
      if (slots[at] !== hash || ownOffsets[other + 1] - ownOffsets[other] !== size) continue;
      if (sameBytes(view, from, own, ownOffsets[other], size)) break;
    }
    if (other < 0 && adds) {
      slots[at] = hash;
      slots[at + 1] = (other = entry) + 1;
      index.count++;
    }
    found[i] = other;
  }
});
