import type { ColumnData, TextData } from "../../columns/column_data.ts";
import { isDictionary, Recoder, suitsDictionary } from "../../columns/text/encodings.ts";
import { textCount, type Texts } from "../../columns/text/texts.ts";

/** Gives the batches of a computed column one dictionary, for as long as their values repeat. */
export class TextCoder {
  #recoder: Recoder | undefined = new Recoder();
  /** The states that its dictionary has been in, each of which starts the next. */
  readonly #states = new WeakSet<Texts>();
  #latest: Texts | undefined;
  #rows = 0;

  /** `total` is about how many rows the column will have. */
  constructor(readonly total: number) {}

  /** Codes text, or that in lists. Any other column stays as it is. */
  encode(data: ColumnData): ColumnData {
    if (data.kind === "list") return { ...data, elements: this.encode(data.elements) };
    if (data.kind !== "text" || this.#recoder === undefined || isDictionary(data as TextData)) {
      return data;
    }
    const coded = this.#recoder.recode(data);
    this.#states.add(this.#latest = coded.texts);
    if (
      !suitsDictionary(
        textCount(coded.texts),
        this.#rows += data.length,
        Math.max(this.total, this.#rows),
      )
    ) {
      this.#recoder = undefined;
    }
    return coded;
  }

  /** Points those of `parts` that it coded at the latest dictionary, so that they join cheaply. */
  update(parts: ColumnData[]): ColumnData[] {
    for (const part of parts) {
      if (part.kind === "list") this.update([part.elements]);
      if (part.kind === "text" && this.#states.has(part.texts)) {
        Object.assign(part, { texts: this.#latest });
      }
    }
    return parts;
  }
}
