import { Interner } from "../../columns/text/interner.ts";
import { textCount, type Texts } from "../../columns/text/texts.ts";
import { allocate } from "./memory.ts";
import type { ColumnPart } from "./parse_block.ts";

/** What an entry takes beside its bytes. */
const ENTRY_BYTES = 24;

/** What turns one parser's codes into those of a dictionary. */
interface Recoding {
  readonly interner: Interner;
  readonly codes: Int32Array;
}

/** One dictionary for the text that several parsers have each given codes of their own. */
export class TextMerger {
  #interner = new Interner();
  #bytes = 0;
  readonly #byParser = new Map<number, Recoding>();
  readonly #byPart = new WeakMap<ColumnPart, Recoding>();

  /** Past `mostBytes`, a parser that starts its codes again also starts a new dictionary. */
  constructor(readonly shared: boolean, readonly mostBytes = Infinity) {}

  /** Every part must come here in its parser's order, even if it is then thrown away. */
  absorb(parser: number, part: ColumnPart): void {
    if (part.text?.codes === undefined) return;
    const { first, texts } = part.text, count = first + textCount(texts);
    if (first === 0 && this.#bytes > this.mostBytes) {
      [this.#interner, this.#bytes] = [new Interner(), 0];
    }
    let recoding = first === 0 ? undefined : this.#byParser.get(parser);
    if (recoding === undefined || recoding.codes.length < count) {
      const codes = allocate("string", 2 * count + 1, this.shared) as Int32Array;
      if (recoding) codes.set(recoding.codes);
      recoding = { interner: recoding?.interner ?? this.#interner, codes };
      this.#byParser.set(parser, recoding);
    }
    const { interner, codes } = recoding, known = interner.count;
    codes.set(interner.codesOf(texts), first);
    // Entries that are new to the dictionary are as long as the others, near enough.
    this.#bytes += (interner.count - known) *
      (ENTRY_BYTES + texts.bytes.length / (count - first || 1));
    this.#byPart.set(part, recoding);
  }

  /** For each of the part's codes, that in its dictionary. */
  recodingOf(part: ColumnPart): Int32Array | undefined {
    return this.#byPart.get(part)?.codes;
  }

  /** The dictionary so far of `part`, or of all parts if there is no limit on its size. */
  dictionary(part?: ColumnPart): Texts {
    return part ? this.#byPart.get(part)!.interner.snapshot() : this.#interner.finish();
  }
}
