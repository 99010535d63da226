import { packBitmap } from "../../columns/bitmap.ts";
import type { TextData } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { isDictionary, Recoder, textColumn } from "../../columns/text/encodings.ts";
import { NO_TEXTS, textCount, type Texts } from "../../columns/text/texts.ts";
import { isFloat } from "../../columns/types.ts";
import { gatherVector, presentIn, type Vector } from "../expressions/vector.ts";
import { bothPresent, type Numbers } from "../numbers.ts";
import { absentRows } from "../rows.ts";
import { scratch } from "../scratch.ts";

/** The values of one operand that have a place: a dictionary's codes, or a range of integers. */
interface Domain {
  readonly texts?: Texts;
  readonly least: number;
  readonly size: number;
}

const MOST_PLACES = 2 ** 20;
/** If this many tuples have come and hardly any twice, remembering them only adds work. */
const TELLING_TUPLES = 2 ** 17;
const UNKNOWN = 0, MISSING = -1;

/**
 * Remembers, from batch to batch, the text that a call gives for each tuple of dictionary entries
 * and integers. The call must not fail, and must give missing for a missing operand.
 */
export class TextMemo {
  readonly #recoder = new Recoder();
  #texts = NO_TEXTS;
  #domains: readonly Domain[] = [];
  /** For each tuple, one more than the code of its text. The last place is for missing operands. */
  #places = new Int32Array(0);
  #rows = 0;
  #tuples = 0;

  /** `undefined` if there are too many tuples. `compute` gets the rows whose tuples are new. */
  run(
    operands: readonly Vector[],
    compute: (pick: (of: Vector) => Vector) => TextData,
  ): TextData | undefined {
    if (this.#tuples > TELLING_TUPLES && this.#tuples > 0.9 * this.#rows) return undefined;
    const domains = operands.map((operand, i) => domainOf(operand, this.#domains[i]));
    const count = domains.reduce((product, domain) => product * (domain?.size ?? Infinity), 1);
    const { length } = operands[0],
      known = domains.every((domain, i) => domain === this.#domains[i]);
    // A dictionary that changes would have the places cleared for every batch.
    const changes = domains.some((domain, i) =>
      this.#domains[i] && domain?.texts !== this.#domains[i].texts
    );
    if (!(count <= (changes ? length : MOST_PLACES))) return undefined;
    if (!known) {
      [this.#domains, this.#places] = [
        domains as Domain[],
        new Int32Array(count + 1).fill(MISSING, count),
      ];
    }

    const places = this.#places, at = scratch(Int32Array, length).fill(0);
    operands.forEach((operand, i) => {
      const { least, size } = this.#domains[i];
      if (operand.kind === "text") appendCodes(at, operand.codes!, size);
      else appendIntegers(at, (operand as Numbers).values, least, size);
    });
    for (const row of absentRows(operands.map(presentIn).reduce(bothPresent))) at[row] = count;
    const list = claimPlaces(at, places);
    this.#rows += length;
    this.#tuples += list.length;
    if (list.length > 0) {
      const fresh = this.#recoder.recode(
        compute((of) => gatherVector(of, { from: 0, length: list.length, list })),
      );
      const present = presentIn(fresh);
      list.forEach((row, i) => places[at[row]] = present?.[i] === 0 ? MISSING : fresh.codes[i] + 1);
      this.#texts = fresh.texts;
    }
    const present = scratch(Uint8Array, length);
    readPlaces(at, places, present);
    return textColumn(this.#texts, at, packBitmap(present));
  }
}

/** `before` if that still serves. A range of integers doubles as it grows. */
function domainOf(operand: Vector, before?: Domain): Domain | undefined {
  if (operand.kind === "text") {
    if (!isDictionary(operand)) return undefined;
    return before?.texts === operand.texts
      ? before
      : { texts: operand.texts, least: 0, size: textCount(operand.texts) };
  }
  if (operand.kind !== "numbers" || isFloat(operand.type)) return undefined;
  let [least, end] = spanOf(operand);
  if (before === undefined) return least < end ? { least, size: end - least } : undefined;
  if (least >= before.least && end <= before.least + before.size) return before;
  [least, end] = [Math.min(least, before.least), Math.max(end, before.least + before.size)];
  const spare = Math.ceil((end - least) / 2);
  return Math.abs(least) < 2 ** 52
    ? { least: least - spare, size: end - least + 2 * spare }
    : undefined;
}

/** The least present value, and one more than the greatest. */
const spanOf = hot(({ values, present }: Numbers): [least: number, end: number] => {
  let least = Infinity, greatest = -Infinity;
  for (let row = 0; row < values.length; row++) {
    if (present !== null && present[row] === 0) continue;
    if (values[row] < least) least = values[row];
    if (values[row] > greatest) greatest = values[row];
  }
  return [least, greatest + 1];
});

const appendCodes = hot((at: Int32Array, codes: Int32Array, size: number): void => {
  for (let row = 0; row < at.length; row++) at[row] = Math.imul(at[row], size) + codes[row];
});

const appendIntegers = hot(
  (at: Int32Array, values: Float64Array, least: number, size: number): void => {
    for (let row = 0; row < at.length; row++) {
      at[row] = Math.imul(at[row], size) + (values[row] - least | 0);
    }
  },
);

/** The first row of each tuple that is not yet known. */
const claimPlaces = hot((at: Int32Array, places: Int32Array): Int32Array => {
  const rows = scratch(Int32Array, at.length);
  let count = 0;
  for (let row = 0; row < at.length; row++) {
    if (places[at[row]] !== UNKNOWN) continue;
    places[at[row]] = MISSING;
    rows[count++] = row;
  }
  return rows.subarray(0, count);
});

/** Turns each place into its code. */
const readPlaces = hot((at: Int32Array, places: Int32Array, present: Uint8Array): void => {
  for (let row = 0; row < at.length; row++) {
    const code = at[row] = places[at[row]] - 1;
    present[row] = ~code >>> 31;
  }
});
