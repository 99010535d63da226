import { hot } from "../hot.ts";
import { copyBytes, countUnits, decodeText, viewOf, writeText } from "./utf8.ts";

/** A `Float64Array` only when the bytes pass 2 GiB, so a column may hold over 4 GiB. */
export type Offsets = Int32Array | Float64Array;

/** A list of texts: entry `i` is `bytes[offsets[i], offsets[i + 1])`, as `utf8.ts` spells it. */
export interface Texts {
  readonly bytes: Uint8Array;
  /** One more than there are entries, ascending. They need not start at 0. */
  readonly offsets: Offsets;
  /** Known that no two are equal. */
  readonly distinct: boolean;
}

const MAX_INT32 = 2 ** 31 - 1;
const CACHED_BYTES = 2 ** 19, FETCHED_ROWS = 256;

export const NO_TEXTS: Texts = {
  bytes: new Uint8Array(0),
  offsets: new Int32Array(1),
  distinct: true,
};

/** Room for the offsets of `count` entries that end at `end`. */
export function makeOffsets(count: number, end: number): Offsets {
  return end > MAX_INT32 ? new Float64Array(count + 1) : new Int32Array(count + 1);
}

export function textCount({ offsets }: Texts): number {
  return offsets.length - 1;
}

/** How many bytes the entries have together. */
export function textSize({ offsets }: Texts): number {
  return offsets[offsets.length - 1] - offsets[0];
}

/** One entry as a JavaScript string. */
export function textAt({ bytes, offsets }: Texts, entry: number): string {
  return decodeText(bytes, offsets[entry], offsets[entry + 1]);
}

const RUN_BYTES = 2 ** 14, LONGEST_SKIP = 4;

/** As {@link textAt}. Entries that are read in order are decoded many at a time, which is faster. */
export function entryReader(texts: Texts): (entry: number) => string {
  const { bytes, offsets } = texts;
  let run: string[] = [], first = 0, latest = -1, streak = 0;
  return (entry) => {
    streak = entry > latest && entry <= latest + LONGEST_SKIP ? streak + 1 : 0;
    latest = entry;
    if (entry >= first && entry < first + run.length) return run[entry - first];
    if (streak < 8) return textAt(texts, entry);
    let end = (first = entry) + 1;
    const limit = Math.min(offsets.length - 1, first + 8 * streak);
    while (end < limit && offsets[end + 1] - offsets[first] < RUN_BYTES) end++;
    const whole = decodeText(bytes, offsets[first], offsets[end]);
    const ascii = whole.length === offsets[end] - offsets[first], view = viewOf(bytes);
    run = [];
    for (let i = first, at = 0; i < end; i++) {
      const units = ascii
        ? offsets[i + 1] - offsets[i]
        : countUnits(view, offsets[i], offsets[i + 1]);
      run.push(whole.slice(at, at += units));
    }
    return run[0];
  };
}

/** Entries `[from, to)`, over the same storage. */
export function sliceTexts(texts: Texts, from: number, to: number): Texts {
  return { ...texts, offsets: texts.offsets.subarray(from, to + 1) };
}

/** An entry for each string, and an empty one for anything else. */
export function textsOf(strings: ArrayLike<unknown>, distinct = false): Texts {
  let units = 0;
  for (let i = 0; i < strings.length; i++) {
    const text = strings[i];
    if (typeof text === "string") units += text.length;
  }
  const builder = new TextsBuilder(strings.length, Math.ceil(1.125 * units));
  for (let i = 0; i < strings.length; i++) {
    const text = strings[i];
    builder.addString(typeof text === "string" ? text : "");
  }
  return builder.finish(distinct);
}

/** What `prefetch` has read, kept so that the reading is not optimised away. */
const fetched = new Int32Array(1);

/**
 * Brings the entries `[from, to)` of a list into the cache. In so short a loop the processor waits
 * for many at once. Entry -1 is passed over.
 */
export const prefetch = hot(
  (
    { bytes, offsets }: Omit<Texts, "distinct">,
    entries: Int32Array,
    from: number,
    to: number,
  ): void => {
    if (bytes.length < CACHED_BYTES) return;
    let sum = 0;
    for (let i = from; i < to; i++) sum ^= offsets[entries[i] & ~(entries[i] >> 31)];
    for (let i = from; i < to; i++) {
      const entry = entries[i] & ~(entries[i] >> 31),
        start = offsets[entry],
        end = offsets[entry + 1];
      if (start < end) sum ^= bytes[start] ^ bytes[end - 1];
    }
    fetched[0] = sum;
  },
);

/** A copy of the given entries, in that order. Entry -1 is empty. */
export function takeTexts(texts: Texts, entries: Int32Array, distinct = false): Texts {
  const { bytes, offsets } = texts;
  let size = 0;
  for (let i = 0; i < entries.length; i++) {
    if (entries[i] >= 0) size += offsets[entries[i] + 1] - offsets[entries[i]];
  }
  const taken = {
    bytes: new Uint8Array(size),
    offsets: makeOffsets(entries.length, size),
    distinct,
  };
  const source = viewOf(bytes), target = viewOf(taken.bytes), ends = taken.offsets;
  for (let i = 0, at = 0; i < entries.length; i++) {
    if (i % FETCHED_ROWS === 0) {
      prefetch(texts, entries, i, Math.min(entries.length, i + FETCHED_ROWS));
    }
    const entry = entries[i];
    if (entry >= 0) {
      const from = offsets[entry], length = offsets[entry + 1] - from;
      copyBytes(source, from, length, target, at);
      at += length;
    }
    ends[i + 1] = at;
  }
  return taken;
}

/** The entries of all `parts`, end to end. */
export function concatTexts(parts: readonly Texts[]): Texts {
  const size = parts.reduce((sum, part) => sum + textSize(part), 0);
  const offsets = makeOffsets(parts.reduce((sum, part) => sum + textCount(part), 0), size);
  const bytes = new Uint8Array(size);
  let count = 0;
  for (const { bytes: source, offsets: ends } of parts) {
    const at = offsets[count], shift = at - ends[0];
    bytes.set(source.subarray(ends[0], ends[ends.length - 1]), at);
    for (let i = 1; i < ends.length; i++) offsets[++count] = ends[i] + shift;
  }
  return { bytes, offsets, distinct: false };
}

/** Collects entries. To write one in place: `reserve`, write at `end`, then `close`. */
export class TextsBuilder {
  bytes: Uint8Array;
  view: DataView;
  offsets: Offsets;
  count = 0;
  /** Where the next entry starts. */
  end = 0;

  /** Both sizes are only what to expect. The second may be the memory to start in. */
  constructor(entries = 16, size: number | Uint8Array = 256) {
    this.view = viewOf(this.bytes = typeof size === "number" ? new Uint8Array(size) : size);
    this.offsets = makeOffsets(entries, this.bytes.length);
  }

  /** Adds `source[from, to)`. */
  add(source: DataView, from: number, to: number): void {
    this.reserve(to - from);
    copyBytes(source, from, to - from, this.view, this.end);
    this.close(this.end + to - from);
  }

  addString(text: string): void {
    this.close(writeText(text, this.reserve(3 * text.length), this.end));
  }

  /** The bytes, with room for `size` more after `end`. */
  reserve(size: number): Uint8Array {
    if (this.end + size > this.bytes.length) this.#grow(this.end + size);
    return this.bytes;
  }

  /** Ends the entry that has been written up to `end`. */
  close(end: number): void {
    if (++this.count === this.offsets.length) this.#moveOffsets(2 * this.count);
    this.offsets[this.count] = this.end = end;
  }

  /** The entries so far, over the builder's storage. Later entries leave them as they are. */
  snapshot(distinct = false): Texts {
    const offsets = this.offsets.subarray(0, this.count + 1);
    return { bytes: this.bytes.subarray(0, this.end), offsets, distinct };
  }

  /** The entries, with little room to spare. */
  finish(distinct = false): Texts {
    const texts = this.snapshot(distinct), { count, end } = this;
    const bytes = this.bytes.length > 1.25 * end ? texts.bytes.slice() : texts.bytes;
    if (this.offsets.length <= 1.25 * (count + 1) && this.offsets instanceof Int32Array) {
      return { ...texts, bytes };
    }
    const offsets = makeOffsets(count, end);
    offsets.set(texts.offsets);
    return { bytes, offsets, distinct };
  }

  #grow(size: number): void {
    const bytes = new Uint8Array(Math.max(size, 2 * this.bytes.length));
    bytes.set(this.bytes);
    this.view = viewOf(this.bytes = bytes);
    if (bytes.length > MAX_INT32) this.#moveOffsets(this.offsets.length - 1);
  }

  #moveOffsets(entries: number): void {
    const offsets = makeOffsets(entries, this.bytes.length);
    offsets.set(this.offsets);
    this.offsets = offsets;
  }
}
