import type { Scalar } from "../../columns/column_data.ts";
import { parseScalar } from "../../columns/parse_scalar.ts";
import type { FixedType } from "../../columns/types.ts";
import { formatSpeller, orderOfFormat, spellDate } from "./date_spellings.ts";
import { spellNumber } from "./number_spellings.ts";

/** One way to read every cell of a column. */
export const enum Style {
  Point,
  Comma,
  DayFirst,
  MonthFirst,
  YearFirst,
  Format,
  Boolean,
}

export const STYLE_COUNT = Style.Boolean + 1;
export const NUMBER_STYLES: readonly Style[] = [Style.Point, Style.Comma];
export const DATE_STYLES: readonly Style[] = [Style.DayFirst, Style.MonthFirst, Style.YearFirst];

/** What the caller has said about how values are spelt. */
export interface SpellingOptions {
  readonly spreadsheet: boolean;
  readonly decimal?: "." | ",";
  readonly dateFormat?: string;
  /** The day, counted from 1970, that serial numbers count from. Without it none is a date. */
  readonly dayZero?: number;
}

/** A spreadsheet's number for a day from 1927 to 2173, and perhaps a time. */
export const SERIAL = /^[1-9]\d{4}(?:[.,]\d+)?$/;
export const DAY_ZERO = { from1900: -25_569, from1904: -24_107 } as const;

/** A value is not plain, so its column must be given a style and read again. */
export class UnknownStyle extends TypeError {}

export interface Spelt {
  /** For each style that can read the text, its value as `parseScalar` takes it. */
  readonly plain: readonly (string | undefined)[];
  /** For a number: a currency sign, `%` or nothing. */
  readonly unit?: string;
  /** For a timestamp: whether digits past the microsecond were dropped. */
  readonly tooFine?: boolean;
}

/** No number or date with separators or words is longer. */
const MOST_CHARACTERS = 80;
const MILLISECONDS_PER_DAY = 86_400_000;
const NO_VALUE =
  /^(?:|#?n\/a|n\.?a\.?|null|-+|[–—]|#(?:DIV\/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|SPILL!|CALC!|ERROR!))$/i;

/** Whether `text` is what a spreadsheet, or a person at one, puts where there is no value. */
export function meansNoValue(text: string): boolean {
  return NO_VALUE.test(text.trim());
}

/** `text` with ASCII for full-width characters, and for the spaces and signs of typography. */
function toAscii(text: string): string {
  if (!/[^ -~]/.test(text)) return text;
  return text.replace(/[！-～]/g, (wide) => wide.normalize("NFKC"))
    .replace(/\s/g, " ").replace(/[−–]/g, "-").replaceAll("’", "'");
}

/** Reads text in every style at once. An option that decides a doubt makes its styles agree. */
export class Speller {
  readonly #format: ((text: string) => string | undefined) | undefined;
  readonly #order: number | undefined;

  constructor(readonly options: SpellingOptions) {
    const { dateFormat } = options;
    if (dateFormat === undefined) return;
    this.#format = formatSpeller(dateFormat);
    this.#order = orderOfFormat(dateFormat);
  }

  spell(given: string): Spelt {
    const plain: (string | undefined)[] = new Array(STYLE_COUNT);
    const text = toAscii(given).trim(), { decimal } = this.options;
    const loose = text.length <= MOST_CHARACTERS && /\d/.test(text);
    const formatted = plain[Style.Format] = this.#format?.(given);
    const number = loose ? spellNumber(text) : undefined;
    if (number !== undefined) {
      plain[Style.Point] = decimal === "," ? number.comma : number.point;
      plain[Style.Comma] = decimal === "." ? number.point : number.comma;
    } else if (parseScalar(text, "f64") !== undefined) {
      plain[Style.Point] = text;
      if (!text.includes(".")) plain[Style.Comma] = text;
    } else if (parseScalar(text, "bool") !== undefined) plain[Style.Boolean] = text;

    const date = loose && formatted === undefined ? spellDate(text) : undefined;
    const iso = date === undefined && parseScalar(text, "timestamp") !== undefined;
    const sole = formatted ?? (iso ? text : this.#serialDay(text));
    DATE_STYLES.forEach((style, order) => {
      plain[style] = sole ?? date?.orders[this.#order ?? order];
    });
    return { plain, unit: number?.unit, tooFine: date?.tooFine };
  }

  #serialDay(text: string): string | undefined {
    const { dayZero } = this.options;
    if (dayZero === undefined || !SERIAL.test(text)) return undefined;
    const span = Math.round(Number(text.replace(",", ".")) * MILLISECONDS_PER_DAY);
    return new Date(dayZero * MILLISECONDS_PER_DAY + span).toISOString();
  }

  /** The decimal mark of numbers in `style`. */
  markOf(style: Style): "." | "," {
    return this.options.decimal ?? (style === Style.Comma ? "," : ".");
  }

  /** `text` in `style` as a value of `type`; `undefined` if it is not one. */
  parse(text: string, style: Style, type: FixedType): Scalar | undefined {
    const plain = this.spell(text).plain[style];
    if (plain === undefined) return undefined;
    // A spreadsheet may show a date with the time of its midnight.
    return parseScalar(type === "date" ? plain.replace(/T00:00:00(\.0+)?Z?$/, "") : plain, type);
  }
}
