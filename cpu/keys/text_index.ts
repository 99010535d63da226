import { isPresent } from "../../columns/bitmap.ts";
import type { TextData } from "../../columns/column_data.ts";
import { rehashed } from "../../columns/hash_slots.ts";
import { isDictionary } from "../../columns/text/encodings.ts";
import { hashBytes } from "../../columns/text/interner.ts";
import { textCount, type Texts } from "../../columns/text/texts.ts";
import { sameBytes, viewOf } from "../../columns/text/utf8.ts";
import { scratch } from "../scratch.ts";

/** A hash table of some entries of `texts`, which copies no bytes. */
export interface TextIndex {
  readonly texts: Texts;
  readonly seed: number;
  /** Pairs of a hash and an entry plus one, by open addressing; at most half are in use. */
  slots: Int32Array;
  count: number;
}

/** Hashing this many rows before looking them up lets the look-ups wait for memory together. */
const RUN = 256;

/** Indexes the rows of `data`. Each present row gets an entry that equal rows share. */
export function indexTexts(data: TextData): { index: TextIndex; entries: Int32Array } {
  const seed = Math.random() * 2 ** 32 | 0, entries = new Int32Array(data.length);
  const index = { texts: data.texts, seed, slots: new Int32Array(1024), count: 0 };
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
  const view = viewOf(texts.bytes), own = viewOf(index.texts.bytes), { offsets } = texts;
  const { seed } = index, ownOffsets = index.texts.offsets;
  const rows = new Int32Array(RUN), hashes = new Int32Array(RUN);
  for (let row = 0; row < length;) {
    let count = 0;
    for (; row < length && count < RUN; row++) {
      const entry = codes === null ? row : codes[row];
      if (!isPresent(validity, row)) found[row] = -1;
      else if (known !== null && known[entry] !== 0) found[row] = known[entry] - 2;
      else {
        rows[count] = row;
        hashes[count++] = hashBytes(view, offsets[entry], offsets[entry + 1], seed);
      }
    }
    if (adds && 4 * (index.count + count) > index.slots.length) {
      index.slots = rehashed(index.slots, index.slots.length * (index.count < 2 ** 20 ? 4 : 2));
    }
    const { slots } = index, mask = slots.length - 2;
    for (let i = 0; i < count; i++) {
      const hash = hashes[i], entry = codes === null ? rows[i] : codes[rows[i]];
      const from = offsets[entry], size = offsets[entry + 1] - from;
      let at = hash << 1 & mask, other = slots[at + 1] - 1;
      for (; other >= 0; at = at + 2 & mask, other = slots[at + 1] - 1) {
        if (slots[at] !== hash || ownOffsets[other + 1] - ownOffsets[other] !== size) continue;
        if (sameBytes(view, from, own, ownOffsets[other], size)) break;
      }
      if (other < 0 && adds) {
        slots[at] = hash;
        slots[at + 1] = (other = entry) + 1;
        index.count++;
      }
      found[rows[i]] = other;
      if (known !== null) known[entry] = other + 2;
    }
  }
}
