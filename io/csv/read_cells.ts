import { ARRAY_OF, type FixedArray, setInteger, wordsOf } from "../../columns/column_data.ts";
import { parseScalar } from "../../columns/parse_scalar.ts";
import { type FixedType, INTEGER_RANGE, isInteger, type ScalarType } from "../../columns/types.ts";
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
  read(type: FixedType | undefined, keep: boolean): number | undefined {
    const { cells } = this, { rows } = cells.records;
    // Under a format, even what looks like a plain date may be another one.
    const formatted = this.spelling?.speller.options.dateFormat !== undefined &&
      (type === "date" || type === "timestamp");
    const form = type === undefined || formatted ? Form.None : FORMS[type] ?? Form.Integer;
    const [least, greatest] = type && isInteger(type)
      ? INTEGER_RANGE[type].map(Number)
      : [-Infinity, Infinity];
    // Narrow types go through 32 bits, so that the loop meets few kinds of array.
    const long = type !== undefined && ARRAY_OF[type].BYTES_PER_ELEMENT === 8;
    const Wide = form === Form.Float ? Float64Array : long ? ARRAY_OF[type] : Int32Array;
    const wide = keep
      ? new Wide(type ? rows : 0)
      : new (Wide as Int32ArrayConstructor)(scratch(rows), 0, rows);
    const floats = wide instanceof Float64Array ? wide : NO_FLOATS, words = wordsOf(wide);
    const single = type === "f32";
    const readRows = (row: number, to: number): number | undefined => {
      for (;; row++) {
        row = form === Form.Float
          ? this.#readFloats(row, to, floats, single)
          : this.#readWholes(row, to, form, words, long, least, greatest);
        if (row === to) return undefined;
        const value = this.#readUnusual(row, type);
        if (value === undefined) return row;
        if (value === null) cells.setMissing(row);
        else if (type === "int") wide[row] = BigInt(value);
        else wide[row] = type === "bool" ? Number(value) : value as number;
      }
    };

    let from = 0;
    const { kernels } = cells, into = keep ? wide : undefined;
    if (kernels && !cells.markers.numeric && (form === Form.Integer || type === "f64")) {
      const range = [Math.max(least, -MAX_SAFE), Math.min(greatest, MAX_SAFE)].map(BigInt);
      // Once most rows are left, the kernel only adds work.
      for (let useful = true; useful && from < rows;) {
        const count = Math.min(kernels.chunkRows, rows - from), mark = this.#plainMark;
        if (type === "f64" && mark === NO_MARK) break;
        const left = type === "f64"
          ? kernels.floats(cells, from, count, into, mark)
          : kernels.integers(cells, from, count, into, long, range);
        for (let i = 0; i < left.length; i++) {
          // The kernel left there what its memory held.
          wide[from + left[i]] = long && type !== "f64" ? 0n : 0;
          const row = readRows(from + left[i], from + left[i] + 1);
          if (row !== undefined) return row;
        }
        from += count;
        useful = 2 * left.length <= count;
      }
    }
    const row = readRows(from, rows), Stored = type && ARRAY_OF[type];
    if (row !== undefined || !keep || !Stored) return row;
    this.values = wide instanceof Stored
      ? wide
      : new (Stored as Int32ArrayConstructor)(wide as Int32Array);
  }

  /** Where either mark may occur, one is plain only after it has been noted. */
  get #plainMark(): number {
    const { decimal, kinds } = this;
    if (decimal !== "either") return decimal.charCodeAt(0);
    return kinds & COMMA ? 0x2c : kinds & POINT ? 0x2e : NO_MARK;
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

  #readFloats(row: number, to: number, values: Float64Array, single: boolean): number {
    const { cells } = this, { stride } = cells, { leads } = cells.markers;
    const { bytes } = cells.data, { bounds } = cells.records, mark = this.#plainMark;
    for (let at = row * stride + cells.index; row < to; row++, at += stride) {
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
    to: number,
    form: Form,
    words: Int32Array,
    long: boolean,
    least: number,
    greatest: number,
  ): number {
    const { cells } = this, { stride } = cells, { leads } = cells.markers;
    const { bytes, view } = cells.data, { bounds } = cells.records;
    // Digits alone need no other test, if any eight of them fit and none marks a missing value.
    const quick = form === Form.Integer && !long && greatest >= 1e8 && !cells.markers.numeric;
    for (let at = row * stride + cells.index; row < to; row++, at += stride) {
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

const NO_FLOATS = new Float64Array(0), MAX_SAFE = Number.MAX_SAFE_INTEGER;
/** A digit, which is never taken for a mark. */
const NO_MARK = 0x30;

let scratchBuffer = new ArrayBuffer(0);

/** Room for `rows` values that nobody will read. */
function scratch(rows: number): ArrayBuffer {
  if (scratchBuffer.byteLength < 8 * rows) scratchBuffer = new ArrayBuffer(16 * rows);
  return scratchBuffer;
}

/** Whether rounding again to `f32` gives what rounding the text once would: it is not near a tie. */
function narrowsSafely(value: number): boolean {
  const single = Math.fround(value * (1 + 2 ** -52));
  return single === Math.fround(value * (1 - 2 ** -52)) && Number.isFinite(single);
}
