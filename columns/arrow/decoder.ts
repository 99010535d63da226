import type { Data } from "apache-arrow";
import { type Bitmap, countMissing, isPresent, sliceBitmap } from "../bitmap.ts";
import { ARRAY_OF, type ColumnData, type FixedArray, type FixedData } from "../column_data.ts";
import { type DataType, type FixedType, isNumber, MICROS_PER_DAY } from "../types.ts";

/** Turns Arrow data of one type into columns. */
export interface Decoder {
  readonly type: DataType;
  /** `validity` has the rows that are present in `data` and in all that encloses it. */
  decode(data: Data, validity: Bitmap | null): ColumnData;
}

/** Why a type or a value cannot be read, worded to follow the column's name. */
export class Refusal extends Error {
  constructor(
    readonly kind: typeof TypeError | typeof RangeError | typeof SyntaxError,
    problem: string,
    /** Types that would read the whole column, each with what it does. */
    readonly ways: readonly (readonly [type: string, effect: string])[] = [],
  ) {
    super(problem);
  }
}

/** Arrow data that breaks the format's own rules. */
export function damage(what: string): Refusal {
  return new Refusal(SyntaxError, `it is damaged (${what})`);
}

/** Decodes `data`, in which a row is missing wherever it is in `outer`. */
export function decodeWithin(decoder: Decoder, data: Data, outer: Bitmap | null): ColumnData {
  return decoder.decode(data, intersect(validityOf(data), outer, data.length));
}

function validityOf(data: Data): Bitmap | null {
  // A slice shifts values but not bits, and a union's nullCount is of no use.
  if (!data.nullBitmap?.length || data.typeIds || data.nullCount === 0) return null;
  if (data.nullBitmap.length * 8 < data.offset + data.length) throw damage("a bitmap is too short");
  return sliceBitmap({ bytes: data.nullBitmap, offset: 0 }, data.offset);
}

function intersect(a: Bitmap | null, b: Bitmap | null, length: number): Bitmap | null {
  if (a === null || b === null) return a ?? b;
  const bytes = new Uint8Array(Math.ceil(length / 8));
  for (let row = 0; row < length; row++) {
    bytes[row >>> 3] |= +(isPresent(a, row) && isPresent(b, row)) << (row & 7);
  }
  return { bytes, offset: 0 };
}

/** Exactly `stride` entries for each row. apache-arrow may store none for missing rows at the end. */
export function storageOf<T extends FixedArray>(
  data: Data,
  validity: Bitmap | null,
  stride = 1,
): T {
  const values = data.values as T, size = data.length * stride;
  if (values.length >= size) return values.subarray(0, size) as T;
  const stored = Math.floor(values.length / stride), rest = data.length - stored;
  if (countMissing(sliceBitmap(validity, stored), rest) < rest) throw damage("values are lacking");
  const padded = new (values.constructor as new (size: number) => T)(size);
  padded.set(values as never);
  return padded;
}

/** Rows `[from, from + length)` of the child of a struct, list or union. */
export function childRows(child: Data, from: number, length: number): Data {
  if (from < 0 || from + length > child.length) throw damage("an offset is out of range");
  return length === child.length ? child : child.slice(from, length);
}

/** `decoder`, giving `wanted` where that is another type of number or time that holds each value. */
export function converting(decoder: Decoder, wanted: DataType | undefined): Decoder {
  const from = decoder.type;
  if (wanted === undefined || wanted === from) return decoder;
  const isTime = (type: DataType): boolean => type === "date" || type === "timestamp";
  if (!(isNumber(from) && isNumber(wanted)) && !(isTime(from) && isTime(wanted))) return decoder;
  const type = wanted as FixedType;
  return {
    type,
    decode(data, validity) {
      const column = decoder.decode(data, validity) as FixedData;
      const values = new ARRAY_OF[type](column.length);
      for (let row = 0; row < values.length; row++) {
        const value = column.values[row];
        if (!isPresent(column.validity, row) || store(values, row, value, type)) continue;
        throw new Refusal(RangeError, `its ${from} ${value} does not fit in ${type}`);
      }
      return { ...column, type, values };
    },
  };
}

/** Says whether the value survived. Between a number and a bigint, `<=` is exact. */
function store(values: FixedArray, row: number, value: number | bigint, type: FixedType): boolean {
  if (type === "date") {
    values[row] = Number(value as bigint / MICROS_PER_DAY);
    return value as bigint % MICROS_PER_DAY === 0n;
  }
  if (type === "timestamp") value = BigInt(value) * MICROS_PER_DAY;
  if (type === "int" && !Number.isSafeInteger(Number(value))) return false;
  if (typeof values[row] === "number") values[row] = Number(value);
  else if (Number.isInteger(Number(value))) values[row] = BigInt(value);
  else return false;
  return values[row] <= value && values[row] >= value || Number.isNaN(values[row]);
}
