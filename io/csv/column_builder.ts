import type { Bitmap } from "../../columns/bitmap.ts";
import type { ColumnData, FixedArray } from "../../columns/column_data.ts";
import { concatColumns } from "../../columns/concat.ts";
import { missingColumn } from "../../columns/scalars.ts";
import { suitsDictionary, textColumn, toPlain } from "../../columns/text/encodings.ts";
import { makeOffsets, textCount, type Texts, textSize } from "../../columns/text/texts.ts";
import type { FixedType, ScalarType } from "../../columns/types.ts";
import { QUOTED_MISSING } from "./kinds.ts";
import type { ColumnPart } from "./parse_block.ts";
import type { Move } from "./parsers.ts";
import { allocate, release } from "./memory.ts";
import type { TextMerger } from "./text_merger.ts";

/** The rows of one block. Plain text waits here, since its size is known only at the end. */
interface Run {
  readonly at: number;
  readonly length: number;
  readonly validity: Bitmap | null;
  readonly texts: Texts | undefined;
}

/** Gathers the parts of one column, for as long as they are of one type. */
export class ColumnBuilder {
  #type: ScalarType | undefined;
  #target: FixedArray | undefined;
  #length = 0;
  #kinds = 0;
  readonly #runs: Run[] = [];

  constructor(readonly merger: TextMerger) {}

  /** Whether the rows so far stand, now that the column has turned out to be of `type`. */
  survives(type: ScalarType | undefined): boolean {
    if (this.#type !== undefined) return type === this.#type;
    return !(type === "string" && this.#kinds & QUOTED_MISSING);
  }

  /** Makes room for `capacity` rows. No move may be under way. */
  enlarge(capacity: number): void {
    const old = this.#target as Int32Array | undefined;
    if (old === undefined) return;
    this.#target = allocate(this.#type!, capacity, this.merger.shared);
    (this.#target as Int32Array).set(old.subarray(0, this.#length));
  }

  /** Adds a part, and returns the move that brings its values. */
  add(part: ColumnPart, rows: number, capacity: number): Move[] {
    const at = this.#length, { type, values, validity, kinds, text } = part;
    this.#length += rows;
    this.#kinds |= kinds;
    this.#runs.push({ at, length: rows, validity, texts: values ? undefined : text?.texts });
    if (values || text) this.#type = type;
    if (values === undefined) return [];
    this.#target ??= allocate(type!, capacity, this.merger.shared);
    return [{ values, recoding: this.merger.recodingOf(part), target: this.#target, at }];
  }

  /** The column, once every move is done. */
  finish(type: ScalarType | undefined): ColumnData {
    const length = this.#length, values = this.#target?.subarray(0, length);
    if (this.#type === undefined) return missingColumn(type ?? "bool", length);
    // A struct with no fields is nothing but its validity.
    const { validity } = concatColumns(this.#runs.map(({ length, validity }) => (
      { length, validity, kind: "struct", type: { struct: {} }, fields: [] }
    )));
    if (type !== "string") {
      return { kind: "fixed", type: type as FixedType, length, validity, values: values! };
    }
    const dictionary = this.merger.dictionary(), codes = values as Int32Array | undefined;
    // Each of many parsers may have seen too few rows to tell that they do not repeat.
    const repeats = suitsDictionary(textCount(dictionary), length);
    if (repeats && this.#runs.every(({ texts }) => !texts)) {
      return textColumn(dictionary, codes!, validity);
    }
    // The rows before the text was found not to repeat have codes.
    const parts = this.#runs.map(({ at, length, validity, texts }) => {
      if (texts !== undefined) return texts;
      const own = codes?.subarray(at, at + length) ?? new Int32Array(length);
      return toPlain(textColumn(dictionary, own, validity)).texts;
    });
    return textColumn(joinTexts(parts, length), null, validity);
  }
}

/** `parts` end to end. Each is freed once it is copied, so that the text is never held twice. */
function joinTexts(parts: readonly Texts[], count: number): Texts {
  if (parts.length === 1) return parts[0];
  const size = parts.reduce((sum, part) => sum + textSize(part), 0);
  const bytes = new Uint8Array(size), offsets = makeOffsets(count, size);
  let row = 0;
  for (const { bytes: source, offsets: ends } of parts) {
    const at = offsets[row];
    bytes.set(source.subarray(0, ends[ends.length - 1]), at);
    for (let i = 1; i < ends.length; i++) offsets[++row] = ends[i] + at;
    release(source);
    release(ends);
  }
  return { bytes, offsets, distinct: false };
}
