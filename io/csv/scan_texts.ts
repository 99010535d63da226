import { NO_TEXTS, type Texts, TextsBuilder } from "../../columns/text/texts.ts";
import type { ColumnPart } from "./parse_block.ts";
import { release } from "./release.ts";
import { decodeEntries } from "./text_table.ts";

interface Remembered {
  dictionary: Texts;
  readonly builder: TextsBuilder;
  readonly undecoded: Int32Array[];
}

/**
 * The dictionaries of one column's batches. Each follows a parser's own codes, so text that repeats
 * is decoded once, and batches that add no text share a dictionary.
 */
export class ScanTexts {
  readonly #byParser = new Map<number, Remembered>();
  readonly #byPart = new WeakMap<ColumnPart, Remembered>();

  /** Every part must come here in its parser's order, even if it is then thrown away. */
  absorb(parser: number, part: ColumnPart): void {
    if (part.texts === undefined) return;
    const { first, entries } = part.texts;
    if (first === 0) {
      this.#byParser.set(parser, {
        dictionary: NO_TEXTS,
        builder: new TextsBuilder(),
        undecoded: [],
      });
    }
    const remembered = this.#byParser.get(parser)!;
    if (entries.length > 0) remembered.undecoded.push(entries);
    this.#byPart.set(part, remembered);
  }

  /** Throws a `TypeError` if a text is not UTF-8. */
  dictionaryOf(part: ColumnPart): Texts {
    const remembered = this.#byPart.get(part)!;
    for (const entries of remembered.undecoded.splice(0)) {
      for (const text of decodeEntries(entries)) remembered.builder.addString(text);
      remembered.dictionary = remembered.builder.snapshot(true);
      release(entries);
    }
    return remembered.dictionary;
  }
}
