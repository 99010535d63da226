import { packBitmap } from "../../columns/bitmap.ts";
import type { TextData } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { daysOfDate } from "../../columns/parse_scalar.ts";
import { textColumn } from "../../columns/text/encodings.ts";
import { TextsBuilder } from "../../columns/text/texts.ts";
import { decodeText, encodeText } from "../../columns/text/utf8.ts";
import { type FixedType, INTEGER_RANGE, isInteger } from "../../columns/types.ts";
import { plainDate, plainFloat, plainInteger, plainTimestamp } from "../../io/csv/plain_values.ts";
import { type CallExpr, spelledType } from "../../plan/expr.ts";
import { tokensOf } from "../../plan/semantics/date_format.ts";
import { attemptFor } from "../expressions/on_scalars.ts";
import { presentIn, type Vector } from "../expressions/vector.ts";
import { makeNumbers } from "../numbers.ts";
import { scratch } from "../scratch.ts";
import { type Spans, spansOf } from "./spans.ts";

// Numbers and dates from bytes, and integers to bytes.

/** Reads the usual spelling of a value. It gives NaN for any other, which the scalar rule then takes. */
type Reader = (bytes: Uint8Array, start: number, end: number) => number;

const ZERO = 0x30, MINUS = 0x2d, POINT = 0x2e;
/** The directives that a format's reader takes, each written in full. */
const FIELDS = ["%Y", "%m", "%d", "%H", "%M", "%S"];
/** The bytes of the longest safe integer. */
const INTEGER_BYTES = 17;

function readerOf(call: CallExpr): Reader | undefined {
  if (call.op !== "parse") return formatReader(call.options.format!, call.op === "parseDate");
  const type = spelledType(call);
  if (type === "f64") return (bytes, start, end) => plainFloat(bytes, start, end, POINT);
  if (!isInteger(type)) {
    return type === "date" ? plainDate : type === "timestamp" ? plainTimestamp : undefined;
  }
  const [least, greatest] = INTEGER_RANGE[type].map(Number);
  return (bytes, start, end) => {
    const value = plainInteger(bytes, start, end);
    return value >= least && value <= greatest ? value + 0 : NaN;
  };
}

function formatReader(format: string, givesDays: boolean): Reader | undefined {
  const tokens = tokensOf(format), directives = tokens.filter((token) => token[0] === "%");
  const known = FIELDS.filter((field) => directives.includes(field));
  if (known.length === 0 || known.length < directives.length) return undefined;
  // For each byte of the text: what it must be, or the complement of the field that it is a digit of.
  const layout = Int32Array.from(
    tokens.flatMap((token) =>
      token[0] === "%"
        ? new Array<number>(token === "%Y" ? 4 : 2).fill(~FIELDS.indexOf(token))
        : [...encodeText(token)]
    ),
  );
  const absent = [1970, 1, 1, 0, 0, 0], fields = new Int32Array(FIELDS.length);
  const initial = Int32Array.from(FIELDS, (token, i) => directives.includes(token) ? 0 : absent[i]);
  return (bytes, start, end) => {
    if (end - start !== layout.length) return NaN;
    for (let i = 0; i < fields.length; i++) fields[i] = initial[i];
    for (let i = 0; i < layout.length; i++) {
      const wanted = layout[i], byte = bytes[start + i];
      if (wanted >= 0 ? byte !== wanted : byte - ZERO >>> 0 > 9) return NaN;
      if (wanted < 0) fields[~wanted] = 10 * fields[~wanted] + byte - ZERO;
    }
    const days = daysOfDate(fields[0], fields[1], fields[2]) ?? NaN;
    if (fields[3] > 23 || fields[4] > 59 || fields[5] > 59) return NaN;
    if (givesDays) return days;
    const seconds = 86_400 * days + 3600 * fields[3] + 60 * fields[4] + fields[5];
    return Math.abs(seconds) < 9e9 ? 1e6 * seconds : NaN;
  };
}

/** Returns how many rows it has listed in `left`. */
const readUsual = hot(
  (read: Reader, { bytes, starts, ends }: Spans, out: Float64Array, left: Int32Array): number => {
    let count = 0;
    for (let row = 0; row < out.length; row++) {
      if (Number.isNaN(out[row] = read(bytes, starts[row], ends[row]))) left[count++] = row;
    }
    return count;
  },
);

const readers = new WeakMap<CallExpr, Reader | undefined>();

/** `undefined` if a row fails, or gives what no double holds. */
export function parse([text]: readonly Vector[], call: CallExpr): Vector | undefined {
  if (!readers.has(call)) readers.set(call, readerOf(call));
  const read = readers.get(call), { length } = text;
  if (read === undefined) return undefined;
  const spans = spansOf(text as TextData), attempt = attemptFor(call);
  const out = scratch(Float64Array, length), left = scratch(Int32Array, length);
  const present = presentIn(text)?.slice() ?? scratch(Uint8Array, length).fill(1);
  for (const row of left.subarray(0, readUsual(read, spans, out, left))) {
    const value = present[row] === 0
      ? null
      : attempt(decodeText(spans.bytes, spans.starts[row], spans.ends[row]));
    out[row] = Number(value);
    if (value === null) present[row] = 0;
    else if (typeof value !== "number" && !Number.isSafeInteger(out[row])) return undefined;
  }
  return makeNumbers(call.type as FixedType, out, present.includes(0) ? present : null);
}

const writeIntegers = hot(
  (out: TextsBuilder, values: Float64Array, present: Uint8Array | null): void => {
    const { bytes } = out;
    for (let row = 0; row < values.length; row++) {
      let at = out.end;
      if (present === null || present[row] === 1) {
        if (values[row] < 0) bytes[at++] = MINUS;
        const size = Math.abs(values[row]), high = size < 1e9 ? 0 : Math.floor(size / 1e9);
        const low = size - 1e9 * high | 0;
        if (high > 0) at = writeDigits(bytes, at, high | 0, digitCount(high));
        at = writeDigits(bytes, at, low, high > 0 ? 9 : digitCount(low));
      }
      out.close(at);
    }
  },
);

function digitCount(value: number): number {
  let count = 1;
  for (let power = 10; power <= value; power *= 10) count++;
  return count;
}

function writeDigits(bytes: Uint8Array, at: number, value: number, count: number): number {
  for (let i = at + count - 1; i >= at; i--, value = value / 10 | 0) bytes[i] = ZERO + value % 10;
  return at + count;
}

/** `undefined` for anything but safe integers. */
export function format([operand]: readonly Vector[], call: CallExpr): Vector | undefined {
  if (operand.kind !== "numbers" || !isInteger(spelledType(call))) return undefined;
  const { length, values, present } = operand;
  const out = new TextsBuilder(length, scratch(Uint8Array, INTEGER_BYTES * length));
  writeIntegers(out, values, present);
  return textColumn(out.snapshot(), null, present && packBitmap(present));
}
