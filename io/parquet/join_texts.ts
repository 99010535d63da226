/** Makes one column of the parts of a text column. Threads copy and recode the parts side by side. */

import { hot } from "../../columns/hot.ts";
import type { TextData } from "../../columns/column_data.ts";
import { Interner } from "../../columns/text/interner.ts";
import { type Offsets, textCount, type Texts, textSize } from "../../columns/text/texts.ts";

/** What one part needs, to lie in the whole. */
export interface PlaceTask {
  /** Its entries, the room for their bytes and their ends, and where in the whole the bytes start. */
  readonly copy?: {
    readonly texts: Texts;
    readonly bytes: Uint8Array;
    readonly ends: Offsets;
    readonly start: number;
  };
  /** Its rows of the whole's codes, which hold its own if it is `coded`. */
  readonly codes?: Int32Array;
  readonly coded: boolean;
  /** The new code of each entry, or else of the first. */
  readonly recoding: Int32Array | number;
}

/** One thread merges dictionaries. Past this many entries, the engines do it sooner. */
const MOST_MERGED = 2 ** 21;
/** A scan's memory stays level, and no batch carries a dictionary much longer than itself. */
const MOST_GROWN = 2 ** 18, MOST_GROWN_BYTES = 2 ** 23;

/** Merges the dictionaries of a column's first parts as they come, while threads decode the rest. */
export class HeadStart {
  readonly interner: Interner = new Interner();
  readonly recodings: Int32Array[] = [];
  #count = 0;

  add({ texts, codes }: TextData): void {
    this.#count += codes === null ? Infinity : textCount(texts);
    if (this.#count <= MOST_MERGED) this.recodings.push(this.interner.codesOf(texts));
  }
}

/** `codes` has a row for each of the parts', and those of a part that has codes are in it already. */
export function joinTexts(
  parts: readonly TextData[],
  codes: Int32Array,
  { interner, recodings } = new HeadStart(),
): { texts: Texts; codes: Int32Array | null; tasks: PlaceTask[] } {
  const count = parts.reduce((sum, { texts }) => sum + textCount(texts), 0);
  let row = 0;
  const rowsOf = ({ length }: TextData): Int32Array => codes.subarray(row, row += length);
  const coded = parts.reduce((sum, part) => sum + (part.codes ? part.length : 0), 0);
  if (count <= MOST_MERGED && coded >= 0.875 * codes.length) {
    const tasks = parts.map((part, i) => ({
      codes: rowsOf(part),
      coded: part.codes !== null,
      recoding: recodings[i] ?? interner.codesOf(part.texts),
    }));
    const changes = ({ coded, recoding }: typeof tasks[0]): boolean =>
      !coded || changesCodes(recoding);
    return { texts: interner.finish(), codes, tasks: tasks.filter(changes) };
  }

  const room = new TextRoom(
    codes,
    count,
    parts.reduce((sum, { texts }) => sum + textSize(texts), 0),
  );
  const plain = parts.every((part) => part.codes === null);
  const tasks = parts.map((part): PlaceTask => {
    const recoding = room.count, copy = room.add(part.texts);
    return { copy, codes: plain ? undefined : rowsOf(part), coded: part.codes !== null, recoding };
  });
  return { texts: room.texts, codes: plain ? null : codes, tasks };
}

/** Memory for up to `count` entries of `size` bytes in all. It is shared if `like` is. */
export class TextRoom {
  readonly #bytes: Uint8Array;
  readonly #offsets: Offsets;
  count = 0;
  end = 0;

  constructor(like: ArrayBufferView, count: number, size: number) {
    const Memory = like.buffer.constructor as ArrayBufferConstructor;
    const kind = size < 2 ** 31 ? Int32Array : Float64Array;
    this.#bytes = new Uint8Array(new Memory(size));
    this.#offsets = new kind(new Memory(kind.BYTES_PER_ELEMENT * (count + 1)));
  }

  /** The entries that have been given a place. */
  get texts(): Texts {
    const offsets = this.#offsets.subarray(0, this.count + 1);
    return { bytes: this.#bytes.subarray(0, this.end), offsets, distinct: false };
  }

  /** Gives `texts` the next place, for a task to copy them to. */
  add(texts: Texts): PlaceTask["copy"] {
    const { count, end: start } = this;
    this.count += textCount(texts);
    this.end += textSize(texts);
    const ends = this.#offsets.subarray(count + 1, this.count + 1);
    return { texts, start, bytes: this.#bytes.subarray(start, this.end), ends };
  }
}

/** Gives the coded batches of a scan's column one dictionary, so that joining them needs no hashing. */
export class GrowingDictionary {
  #interner = new Interner();

  /** The codes of `data` are overwritten. */
  add(data: TextData): TextData {
    if (data.codes === null) return data;
    const held = this.#interner.snapshot();
    if (textCount(held) > MOST_GROWN || textSize(held) > MOST_GROWN_BYTES) {
      this.#interner = new Interner();
    }
    const recoding = this.#interner.codesOf(data.texts);
    if (changesCodes(recoding)) recode(data.codes, recoding);
    return { ...data, texts: this.#interner.snapshot() };
  }
}

function changesCodes(recoding: Int32Array): boolean {
  return recoding.some((code, i) => code !== i);
}

export function placePart({ copy, codes, coded, recoding }: PlaceTask): void {
  if (copy !== undefined) {
    const { texts: { bytes, offsets }, ends, start } = copy;
    copy.bytes.set(bytes.subarray(offsets[0], offsets[ends.length]));
    shift(offsets.subarray(1), start - offsets[0], ends);
  }
  if (codes === undefined) return;
  for (let row = 0; !coded && row < codes.length; row++) codes[row] = row;
  if (typeof recoding === "number") shift(codes, recoding, codes);
  else if (recoding.length > 0) recode(codes, recoding);
}

const shift = hot((values: Offsets, by: number, out: Offsets): void => {
  for (let i = 0; i < out.length; i++) out[i] = values[i] + by;
});

const recode = hot((codes: Int32Array, recoding: Int32Array): void => {
  for (let row = 0; row < codes.length; row++) codes[row] = recoding[codes[row]];
});
