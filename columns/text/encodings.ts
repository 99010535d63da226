import { type Bitmap, isPresent } from "../bitmap.ts";
import type { TextData } from "../column_data.ts";
import { Interner, lineageOf } from "./interner.ts";
import { entryReader, takeTexts, textCount, type Texts, textSize, textsOf } from "./texts.ts";
import { viewOf } from "./utf8.ts";

/** Text with a code for each row, of which no two mean the same. */
export type DictionaryData = TextData & { readonly codes: Int32Array };

const ALWAYS_CODED = 4096, SAMPLE_ROWS = 2 ** 14;
/** The rows whose texts are looked up together. */
const WAITING_ROWS = 256;
/** V8 hashes only the length of a long string, so a `Map` of those would take quadratic time. */
const LONGEST_KEY = 256, MOST_KEYS = 2 ** 14;

export function textColumn(
  texts: Texts,
  codes: Int32Array | null,
  validity: Bitmap | null,
): TextData {
  const length = codes === null ? textCount(texts) : codes.length;
  return { kind: "text", type: "string", length, validity, texts, codes };
}

export function isDictionary(data: TextData): data is DictionaryData {
  return data.codes !== null && data.texts.distinct;
}

/** The entry of a present row. */
export function entryAt({ codes }: TextData, row: number): number {
  return codes === null ? row : codes[row];
}

/**
 * Whether a column of `total` rows is worth a dictionary, when its first `seen` rows hold `distinct`
 * values: that is, whether each value is likely to come four times or more.
 */
export function suitsDictionary(distinct: number, seen: number, total: number = seen): boolean {
  if (distinct <= ALWAYS_CODED) return true;
  if (4 * distinct > total) return false;
  // Among n draws from d values, about n² / 2d are repeats.
  return seen < SAMPLE_ROWS || 2 * distinct < seen || 2 * seen * seen <= total * (seen - distinct);
}

/** A column of the strings among `values`, which are the rows that `validity` has. */
export function columnOfStrings(values: ArrayLike<unknown>, validity: Bitmap | null): TextData {
  const { length } = values, codes = new Int32Array(length);
  const interner = new Interner(), known = new Map<string, number>();
  for (let row = 0; row < length; row++) {
    const text = values[row];
    if (typeof text !== "string") continue;
    const keyed = text.length <= LONGEST_KEY && known.size < MOST_KEYS;
    let code = keyed ? known.get(text) : undefined;
    if (code === undefined) {
      code = interner.codeOfString(text);
      if (keyed) known.set(text, code);
      if (!suitsDictionary(interner.count, row + 1, length)) {
        return textColumn(textsOf(values), null, validity);
      }
    }
    codes[row] = code;
  }
  return textColumn(interner.finish(), codes, validity);
}

/** Plain text as a dictionary if its values repeat, and otherwise as it is. */
export function chooseEncoding(data: TextData, total: number = data.length): TextData {
  if (data.codes !== null) return data;
  const { length, validity, texts: { bytes, offsets } } = data, view = viewOf(bytes);
  const interner = new Interner(), codes = new Int32Array(length);
  for (let row = 0; row < length; row++) {
    if (!isPresent(validity, row)) continue;
    codes[row] = interner.codeOf(view, offsets[row], offsets[row + 1]);
    if (!suitsDictionary(interner.count, row + 1, total)) return data;
  }
  return { ...data, texts: interner.finish(), codes };
}

/** The same text as a dictionary, however few values repeat. */
export function toDictionary(data: TextData): DictionaryData {
  return isDictionary(data) ? data : new Recoder().recode(data);
}

/** The same text with an entry for each row. One made here is empty where the row is missing. */
export function toPlain(data: TextData): TextData {
  const { codes, validity } = data;
  if (codes === null) return data;
  const entries = validity ? codes.map((code, row) => isPresent(validity, row) ? code : -1) : codes;
  return { ...data, texts: takeTexts(data.texts, entries), codes: null };
}

/** How many bytes the present rows have together. */
export function rowBytes(data: TextData): number {
  const { length, validity, texts: { offsets } } = data;
  let size = 0;
  for (let row = 0; row < length; row++) {
    if (isPresent(validity, row)) {
      size += offsets[entryAt(data, row) + 1] - offsets[entryAt(data, row)];
    }
  }
  return size;
}

/** The same text with no entry that no row uses. If there was none, it is `data`. */
export function withoutUnusedEntries<T extends TextData>(data: T): T {
  const { length, validity, texts, codes: old } = data;
  if (old === null) return data;
  const sparse = textCount(texts) > 16 * length && length < 2 ** 22;
  if (sparse && !texts.distinct && rowBytes(data) <= textSize(texts)) return toPlain(data) as T;
  const used = new Int32Array(Math.min(length, textCount(texts))), codes = new Int32Array(length);
  // One more than the new code of each entry. A few rows must not pay for all the entries.
  const few = new Map<number, number>(), all = new Int32Array(sparse ? 0 : textCount(texts));
  let count = 0;
  for (let row = 0; row < length; row++) {
    if (!isPresent(validity, row)) continue;
    const entry = old[row];
    let code = sparse ? few.get(entry) ?? 0 : all[entry];
    if (code === 0) {
      used[count] = entry;
      code = ++count;
      if (sparse) few.set(entry, code);
      else all[entry] = code;
    }
    codes[row] = code - 1;
  }
  if (count === textCount(texts)) return data;
  return { ...data, codes, texts: takeTexts(texts, used.subarray(0, count), texts.distinct) };
}

/** The same text, which no longer keeps alive many more bytes than its rows use. */
export function compactText(data: TextData): TextData {
  const { texts, codes } = data;
  if (codes !== null) return textCount(texts) > 2 * data.length ? withoutUnusedEntries(data) : data;
  if (texts.bytes.buffer.byteLength <= 2 * textSize(texts)) return data;
  const entries = new Int32Array(data.length).map((_, row) => row);
  return { ...data, texts: takeTexts(texts, entries, texts.distinct) };
}

/** Reads present rows as strings. An entry that many rows share is decoded once. */
export function stringReader(data: TextData): (row: number) => string {
  return mapEntries(data, entryReader(data.texts));
}

/** Gives `compute` of a present row's entry, and remembers it where entries repeat. */
export function mapEntries<T>(
  { texts, codes }: TextData,
  compute: (entry: number) => T,
): (row: number) => T {
  if (codes === null) return compute;
  if (textCount(texts) >= codes.length) return (row) => compute(codes[row]);
  const known = new Array<T>(textCount(texts));
  return (row) => known[codes[row]] ??= compute(codes[row]);
}

/** Goes from `row` up to the first entry that is not `known`, and gives that row. */
function translateKnown(
  old: Int32Array,
  known: Int32Array,
  codes: Int32Array,
  row: number,
): number {
  for (; row < codes.length; row++) {
    const entry = old[row], code = entry >>> 0 < known.length ? known[entry] : 0;
    if (code <= 0) break;
    codes[row] = code - 1;
  }
  return row;
}

/** Gives the text of many columns codes in one dictionary, which gains only what is in use. */
export class Recoder {
  readonly #interner = new Interner();
  /** For each list of texts, 1 more than the new code of each entry met so far. */
  readonly #known = new WeakMap<object, Int32Array>();

  /** Its dictionary is that of all the columns so far. */
  recode(data: TextData, codes: Int32Array = new Int32Array(data.length)): DictionaryData {
    const { texts, validity, codes: old } = data;
    const known = old === null ? undefined : this.#knownOf(data);
    const rows = new Int32Array(Math.min(codes.length, WAITING_ROWS)), entries = rows.slice();
    for (let row = 0; row < codes.length;) {
      let waiting = 0, count = 0;
      for (; row < codes.length && waiting < rows.length; row++) {
        if (known && (row = translateKnown(old!, known, codes, row)) === codes.length) break;
        if (!isPresent(validity, row)) continue;
        const entry = old === null ? row : old[row];
        // A row's code is its entry's place among those that wait, which `known` has the complement of.
        codes[rows[waiting++] = row] = known ? ~(known[entry] ||= ~count) : count;
        if (codes[row] === count) entries[count++] = entry;
      }
      this.#interner.encode(texts, entries.subarray(0, count));
      for (let i = 0; i < waiting; i++) {
        const code = codes[rows[i]] = entries[codes[rows[i]]];
        if (known) known[old![rows[i]]] = code + 1;
      }
    }
    return { ...data, codes, texts: this.#interner.snapshot() };
  }

  #knownOf({ texts, length }: TextData): Int32Array | undefined {
    const lineage = lineageOf(texts), count = textCount(texts), before = this.#known.get(lineage);
    if (before ? before.length >= count : count > 16 * length) return before;
    const known = new Int32Array(Math.max(count, 2 * (before?.length ?? 0)));
    if (before) known.set(before);
    this.#known.set(lineage, known);
    return known;
  }
}
