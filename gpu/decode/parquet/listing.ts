import { Interner } from "../../../columns/text/interner.ts";
import { textAt, textSize } from "../../../columns/text/texts.ts";
import { isUtf8 } from "../../../columns/text/utf8.ts";
import { ByteValues } from "../../../io/parquet/decode/byte_values.ts";
import { Cursor } from "../../../io/parquet/decode/cursor.ts";
import { bodyOf, ENCODING, type Page } from "../../../io/parquet/pages.ts";
import { type Listed, listed, MOST_LISTED, NO_TEXT } from "../../storage/dictionaries.ts";
import { lowerBound } from "../../storage/listed_texts.ts";

const MOST_BYTES = 2 ** 18;

/**
 * The values of a text column, for as long as its dictionaries hold only a few. The engine does best
 * with those listed on the host, and the column's rows are then like any dictionary's of numbers.
 */
export class Listing {
  readonly #interner = new Interner();
  readonly #values: string[] = [];
  #sorted: { dictionary: Listed; ranks: Int32Array } = {
    dictionary: NO_TEXT,
    ranks: new Int32Array(),
  };
  #ended = false;

  /** The numbers of the chunk's entries among all so far, if it has a small dictionary and no more. */
  add([first, ...rest]: readonly Page[], bytes: Uint8Array): Int32Array | undefined {
    if (
      first.kind !== "dictionary" || rest.some(({ encoding }) => encoding !== ENCODING.dictionary)
    ) return undefined;
    if (this.#ended || first.count > MOST_LISTED || first.fullSize > MOST_BYTES) return undefined;
    const page = new ByteValues(0, first.fullSize), interner = this.#interner;
    page.readDictionary(new Cursor(bodyOf(first, bytes)), first.count);
    const { texts } = page.finish(null), numbers = interner.codesOf(texts);
    if (interner.count === this.#values.length) return numbers;

    const all = interner.snapshot();
    this.#ended = interner.count > MOST_LISTED || textSize(all) > MOST_BYTES || !isUtf8(texts);
    if (this.#ended) return undefined;
    while (this.#values.length < interner.count) {
      this.#values.push(textAt(all, this.#values.length));
    }
    return numbers;
  }

  /** The dictionary so far, and the code in it of each number. It changes only when it gains a value. */
  get sorted(): { dictionary: Listed; ranks: Int32Array } {
    if (this.#sorted.ranks.length === this.#values.length) return this.#sorted;
    const dictionary = listed(this.#values);
    const ranks = Int32Array.from(this.#values, (value) => lowerBound(dictionary.values, value));
    return this.#sorted = { dictionary, ranks };
  }
}
