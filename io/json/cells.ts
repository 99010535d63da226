import type { Bitmap } from "../../columns/bitmap.ts";
import type { TextData } from "../../columns/column_data.ts";
import {
  rowBytes,
  suitsDictionary,
  textColumn,
  toDictionary,
  toPlain,
  withoutUnusedEntries,
} from "../../columns/text/encodings.ts";
import { Interner } from "../../columns/text/interner.ts";
import { textAt, textCount, TextsBuilder, textSize } from "../../columns/text/texts.ts";
import { viewOf } from "../../columns/text/utf8.ts";

/** What a cell holds. `big` is a whole number past the safe range, kept as its digits. */
export const KIND = {
  absent: 0,
  null: 1,
  bool: 2,
  whole: 3,
  fraction: 4,
  big: 5,
  text: 6,
  object: 7,
  array: 8,
} as const;

const BACKSLASH = 0x5c, MOST_DECODED = 2 ** 12;
const encoder = new TextEncoder(),
  decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Distinct JSON strings, known by the bytes between their quotes. */
export class Strings {
  /** The text of each spelling that has escapes. */
  readonly #unescaped: (string | undefined)[] = [];
  /** The first few texts, which is all of them where they repeat. */
  readonly #decoded: string[] = [];
  readonly #spellings = new Interner();
  #source: Uint8Array = new Uint8Array(0);
  #view = viewOf(this.#source);

  /** Throws a `TypeError` for bytes that are not UTF-8, and a `SyntaxError` for a bad escape. */
  codeOf(bytes: Uint8Array, from: number, to: number): number {
    if (bytes !== this.#source) this.#view = viewOf(this.#source = bytes);
    const known = this.#spellings.count, code = this.#spellings.codeOf(this.#view, from, to);
    if (code < known) return code;
    let plain = true;
    for (let at = from; plain && at < to; at++) plain = bytes[at] < 0x80 && bytes[at] !== BACKSLASH;
    const spelling = plain ? "" : decoder.decode(bytes.subarray(from, to));
    if (spelling.includes("\\")) this.#unescaped[code] = JSON.parse(`"${spelling}"`);
    return code;
  }

  get count(): number {
    return this.#spellings.count;
  }

  text(code: number): string {
    const read = (): string => this.#unescaped[code] ?? textAt(this.#spellings.snapshot(), code);
    return code < MOST_DECODED ? this.#decoded[code] ??= read() : read();
  }

  /** A column of the texts with these codes. */
  column(codes: Int32Array, validity: Bitmap | null): TextData {
    let texts = this.#spellings.snapshot();
    if (this.#unescaped.length > 0) {
      const { bytes, offsets } = texts,
        view = viewOf(bytes),
        builder = new TextsBuilder(textCount(texts), bytes.length);
      for (let code = 0; code < textCount(texts); code++) {
        if (this.#unescaped[code] === undefined) {
          builder.add(view, offsets[code], offsets[code + 1]);
        } else builder.addString(this.#unescaped[code]!);
      }
      // Escapes can spell one text in several ways.
      texts = builder.snapshot();
    }
    const data = textColumn(texts, codes, validity), { length } = codes;
    if (suitsDictionary(Math.min(length, textCount(texts)), length)) {
      return withoutUnusedEntries(toDictionary(data));
    }
    return rowBytes(data) <= 2 * textSize(texts) ? toPlain(data) : data;
  }

  /** The code of text that stands for itself, with no escapes. */
  codeOfPlain(bytes: Uint8Array, from: number, to: number): number {
    const escaped = encoder.encode(JSON.stringify(decoder.decode(bytes.subarray(from, to))));
    return this.codeOf(escaped, 1, escaped.length - 1);
  }
}

/**
 * The values found at one place in each row, such as one key, before their type is known. A field's
 * cells are numbered as its object's are; the elements of all arrays lie end to end.
 */
export class Cells {
  kinds: Uint8Array<ArrayBuffer> = new Uint8Array(0);
  /** A number, 0 or 1, a code in `strings`, or an index in `spans`. */
  numbers: Float64Array<ArrayBuffer> = new Float64Array(0);
  readonly strings: Strings = new Strings();

  readonly keys: Strings = new Strings();
  /** `null` for a field that is not wanted. */
  readonly fields: Map<string, Cells | null> = new Map();
  readonly fieldsByCode: (Cells | null)[] = [];

  elements: Cells | undefined;
  /** The first element of each array, and then the count of all elements. */
  readonly spans: number[] = [0];

  /** If `verbatim`, a value that is not a string is kept as its JSON text. */
  constructor(readonly verbatim = false) {}

  /** Makes room for cell `index`, and says how many cells that added. */
  grow(index: number): number {
    const before = this.kinds.length, size = Math.ceil(1.5 * index) + 8;
    this.kinds = new Uint8Array(this.kinds.buffer.transfer(size));
    this.numbers = new Float64Array(this.numbers.buffer.transfer(8 * size));
    return size - before;
  }

  kindAt(index: number): number {
    return index >= 0 && index < this.kinds.length ? this.kinds[index] : KIND.absent;
  }
}

/** Stops rows whose keys keep changing from taking memory out of all proportion to their file. */
export class CellBudget {
  #left: number;

  constructor(readonly label: string, fileBytes: number) {
    this.#left = 2 ** 25 + 8 * fileBytes;
  }

  spend(cells: number): void {
    if ((this.#left -= cells) >= 0) return;
    throw new RangeError(
      `Cannot read ${this.label}: its objects have too many different keys, so the frame would be ` +
        "far larger than the file and nearly all missing. The `columns` option picks some",
    );
  }
}
