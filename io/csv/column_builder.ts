import type { Bitmap } from "../../columns/bitmap.ts";
import { ARRAY_OF, type ColumnData, type FixedArray } from "../../columns/column_data.ts";
import { concatColumns } from "../../columns/concat.ts";
import { missingColumn } from "../../columns/missing.ts";
import { type Texts, textsOf } from "../../columns/text/texts.ts";
import type { ScalarType } from "../../columns/types.ts";
import { QUOTED_MISSING } from "./kinds.ts";
import type { ColumnPart } from "./parse_block.ts";
import type { Move } from "./parsers.ts";
import { release } from "./release.ts";
import { TextTable } from "./text_table.ts";

// The collector does not count shared memory, and would let dead columns pile up. An ordinary
// buffer of the same size makes it count, and costs nothing while it is never touched.
const ballast = new WeakMap<ArrayBufferLike, ArrayBuffer>();

function allocate(type: ScalarType, length: number, shared: boolean): FixedArray {
  const Stored = (type === "string" ? Int32Array : ARRAY_OF[type]) as Int32ArrayConstructor;
  if (!shared) return new Stored(length);
  const buffer = new SharedArrayBuffer(length * Stored.BYTES_PER_ELEMENT);
  ballast.set(buffer, new ArrayBuffer(buffer.byteLength));
  return new Stored(buffer);
}

/** One dictionary for the text that several parsers have each given codes of their own. */
export class TextMerger {
  readonly table = new TextTable();
  readonly #recodings = new Map<number, Int32Array>();
  readonly #byPart = new WeakMap<ColumnPart, Int32Array>();

  constructor(readonly shared: boolean) {}

  /** Every part must come here in its parser's order, even if it is then thrown away. */
  absorb(parser: number, part: ColumnPart): void {
    if (part.texts === undefined) return;
    const { first, count, entries } = part.texts;
    let recoding = first === 0 ? undefined : this.#recodings.get(parser);
    if (recoding === undefined || recoding.length < count) {
      const larger = allocate("string", 2 * count + 1, this.shared) as Int32Array;
      if (recoding) larger.set(recoding);
      this.#recodings.set(parser, recoding = larger);
    }
    this.table.absorb(entries, recoding);
    release(entries);
    this.#byPart.set(part, recoding);
  }

  recodingOf(part: ColumnPart): Int32Array | undefined {
    return this.#byPart.get(part);
  }
}

/** Gathers the parts of one column, for as long as they are of one type. */
export class ColumnBuilder {
  #type: ScalarType | undefined;
  #target: FixedArray | undefined;
  #length = 0;
  #kinds = 0;
  readonly #runs: { length: number; validity: Bitmap | null }[] = [];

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
    const at = this.#length, { type, values, validity, kinds } = part;
    this.#length += rows;
    this.#kinds |= kinds;
    this.#runs.push({ length: rows, validity });
    if (values === undefined) return [];
    this.#type = type;
    this.#target ??= allocate(type!, capacity, this.merger.shared);
    return [{ values, recoding: this.merger.recodingOf(part), target: this.#target, at }];
  }

  /** The column, once every move is done. Throws a `TypeError` if its text is not UTF-8. */
  finish(type: ScalarType | undefined): ColumnData {
    const length = this.#length, values = this.#target?.subarray(0, length);
    if (values === undefined) return missingColumn(type ?? "bool", length);
    // A struct with no fields is nothing but its validity.
    const { validity } = concatColumns(
      this.#runs.map((run) => ({ ...run, kind: "struct", type: { struct: {} }, fields: [] })),
    );
    return columnOf(type!, values, validity, () => textsOf(this.merger.table.decode(), true));
  }
}

export function columnOf(
  type: ScalarType,
  values: FixedArray,
  validity: Bitmap | null,
  decode: () => Texts,
): ColumnData {
  const { length } = values;
  if (type !== "string") return { kind: "fixed", type, length, validity, values };
  return {
    kind: "text",
    type,
    length,
    validity,
    codes: values as Int32Array,
    texts: decode(),
  };
}
