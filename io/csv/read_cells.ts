import { ARRAY_OF, type FixedArray } from "../../columns/column_data.ts";
import { parseScalar } from "../../columns/parse_scalar.ts";
import { type FixedType, INTEGER_RANGE, isInteger, type ScalarType } from "../../columns/types.ts";
import { setInteger, wordsOf } from "../../columns/words.ts";
import { type Cells, PRESENT, QUOTED_MARKER } from "./cells.ts";
import {
  COMMA,
  type Decimal,
  GROUPING_POINT,
  INEXACT,
  kindsOf,
  POINT,
  QUOTED_MISSING,
  typeOfKinds,
  withPoint,
} from "./kinds.ts";
import {
  fewDigits,
  plainBoolean,
  plainDate,
  plainFloat,
  plainInteger,
  plainLong,
  plainTimestamp,
} from "./plain_values.ts";
import { meansNoValue, type Speller, type Style } from "./spellings.ts";
import { SPACE } from "./split.ts";

type Value = number | bigint | boolean;

const enum Form {
  None,
  Integer,
  Float,
  Boolean,
  Date,
  Timestamp,
}

const FORMS: Partial<Record<FixedType, Form>> = {
  f64: Form.Float,
  f32: Form.Float,
  bool: Form.Boolean,
  date: Form.Date,
  timestamp: Form.Timestamp,
};

/** Reads cells as values of fixed width, and learns their kinds unless the type is declared. */
export class ValueReader {
  /** The first row with a point that could group digits. */
  groupingRow: number | undefined;
  /** The values read last; `undefined` if all are missing. */
  values: FixedArray | undefined;

  constructor(
    readonly cells: Cells,
    readonly decimal: Decimal,
    readonly declared: ScalarType | undefined,
    public kinds: number,
    readonly spelling?: { readonly speller: Speller; readonly style: Style },
  ) {}

  get type(): FixedType | "string" | undefined {
    return (this.declared ?? typeOfKinds(this.kinds)) as FixedType | "string" | undefined;
  }

  /** Reads every row as `type`, or returns the first row that is not one. */
  read(type: FixedType | undefined): number | undefined {
    const { rows } = this.cells.records;
    // Under a format, even what looks like a plain date may be another one.
    const formatted = this.spelling?.speller.options.dateFormat !== undefined &&
      (type === "date" || type === "timestamp");
    const form = type === undefined || formatted ? Form.None : FORMS[type] ?? Form.Integer;
    const [least, greatest] = type && isInteger(type)
      ? INTEGER_RANGE[type].map(Number)
      : [-Infinity, Infinity];
    // Narrow types go through 32 bits, so that the loop meets few kinds of array.
    const bits = type === undefined ? 0 : Math.max(32, ARRAY_OF[type].BYTES_PER_ELEMENT * 8);
    const wide = form === Form.Float
      ? new Float64Array(rows)
      : bits === 64
      ? new ARRAY_OF[type!](rows)
      : new Int32Array(bits && rows);
    const floats = wide instanceof Float64Array ? wide : NO_FLOATS, words = wordsOf(wide);
    const single = type === "f32";
    for (let row = 0;; row++) {
      row = form === Form.Float
        ? this.#readFloats(row, floats, single)
        : this.#readWholes(row, form, words, bits === 64, least, greatest);
      if (row === rows) break;
      const value = this.#readUnusual(row, type);
      if (value === undefined) return row;
      if (value === null) this.cells.setMissing(row);
      else if (type === "int") wide[row] = BigInt(value);
      else wide[row] = type === "bool" ? Number(value) : value as number;
    }
    const Stored = type && ARRAY_OF[type];
    this.values = !Stored || wide instanceof Stored
      ? Stored && wide
      : new (Stored as Int32ArrayConstructor)(wide as Int32Array);
  }

  /** `null` for a spreadsheet's word for no value. */
  #readUnusual(row: number, type: FixedType | undefined): Value | null | undefined {
    const { cells, spelling } = this;
    // Once one is inexact, long integers can teach nothing more.
    if (type === "i64" && (this.declared !== undefined || this.kinds & INEXACT)) {
      cells.narrowTo(row);
      const long = plainLong(cells.data.bytes, cells.start, cells.end);
      if (long !== undefined) return long;
    }
    const text = cells.textAt(row);
    if (spelling !== undefined) {
      const { speller, style } = spelling;
      if (speller.options.spreadsheet && meansNoValue(text)) return null;
      return speller.parse(text, style, type!) as Value | undefined;
    }
    if (this.declared === undefined || this.decimal === "either") {
      this.kinds |= kindsOf(text, this.decimal);
      if (this.kinds & GROUPING_POINT) this.groupingRow ??= row;
      if (this.type !== type) return undefined;
    }
    return parseScalar(withPoint(text, this.decimal), type!) as Value | undefined;
  }

  /** Whether the field is missing. If not, `cells` says where its value is. */
  #isMissing(row: number, start: number, end: number): boolean {
    const found = this.cells.narrow(start, end);
    if (found === PRESENT) return false;
    if (found === QUOTED_MARKER) this.kinds |= QUOTED_MISSING;
    this.cells.setMissing(row);
    return true;
  }

  // The next two read from `row` for as long as values are plain, and return where they stopped.

  #readFloats(row: number, values: Float64Array, single: boolean): number {
    const { cells, decimal, kinds } = this, { stride } = cells, { leads } = cells.markers;
    const { bytes } = cells.data, { bounds, rows } = cells.records;
    // Where either mark may occur, one is plain only after it has been noted.
    const noted = kinds & COMMA ? "," : kinds & POINT ? "." : "0";
    const mark = (decimal === "either" ? noted : decimal).charCodeAt(0);
    for (let at = row * stride + cells.index; row < rows; row++, at += stride) {
      let start = bounds[at] + 1, end = bounds[at + 1];
      if (start === end || leads[bytes[start]] === 1 || bytes[end - 1] === SPACE) {
        if (this.#isMissing(row, start, end)) continue;
        ({ start, end } = cells);
      }
      const value = plainFloat(bytes, start, end, mark);
      if (value !== value || (single && !narrowsSafely(value))) break;
      values[row] = value;
    }
    return row;
  }

  #readWholes(
    row: number,
    form: Form,
    words: Int32Array,
    long: boolean,
    least: number,
    greatest: number,
  ): number {
    const { cells } = this, { stride } = cells, { leads } = cells.markers;
    const { bytes, view } = cells.data, { bounds, rows } = cells.records;
    // Digits alone need no other test, if any eight of them fit and none marks a missing value.
    const quick = form === Form.Integer && !long && greatest >= 1e8 && !cells.markers.numeric;
    for (let at = row * stride + cells.index; row < rows; row++, at += stride) {
      let start = bounds[at] + 1, end = bounds[at + 1], value = NaN;
      if (quick && (words[row] = fewDigits(view, start, end)) >= 0) continue;
      if (start === end || leads[bytes[start]] === 1 || bytes[end - 1] === SPACE) {
        if (this.#isMissing(row, start, end)) continue;
        ({ start, end } = cells);
      }
      if (form === Form.Integer) value = plainInteger(bytes, start, end);
      else if (form === Form.Boolean) value = plainBoolean(view, start, end);
      else if (form === Form.Date) value = plainDate(bytes, start, end);
      else if (form === Form.Timestamp) value = plainTimestamp(bytes, start, end);
      if (!(value >= least && value <= greatest)) break;
      if (long) setInteger(words, row, value);
      else words[row] = value;
    }
    return row;
  }
}

const NO_FLOATS = new Float64Array(0);

/** Whether rounding again to `f32` gives what rounding the text once would: it is not near a tie. */
function narrowsSafely(value: number): boolean {
  const single = Math.fround(value * (1 + 2 ** -52));
  return single === Math.fround(value * (1 - 2 ** -52)) && Number.isFinite(single);
}
