import { type Bitmap, isPresent, packBitmap } from "../columns/bitmap.ts";
import {
  ARRAY_OF,
  type ColumnData,
  type FixedArray,
  type FixedData,
  integerAt,
  type NumberArray,
  setInteger,
  wordsOf,
} from "../columns/column_data.ts";
import { hot } from "../columns/hot.ts";
import { sliceColumn } from "../columns/take.ts";
import type { DataType, FixedType } from "../columns/types.ts";
import { KNOWN_ABSENT, missingRows } from "./rows.ts";
import { scratch } from "./scratch.ts";

/** Rows worked on at once: few enough that a handful of vectors stay in the processor's cache. */
export const BLOCK_ROWS = 8192;

/**
 * Values of a fixed type as doubles, so that each loop sees one class of array. Integers are safe
 * and never -0. What `values` holds at a missing row is arbitrary.
 */
export interface Numbers {
  readonly kind: "numbers";
  readonly type: FixedType;
  readonly length: number;
  readonly values: Float64Array;
  /** One byte per row, 0 or 1. None means that every row is present. */
  readonly present: Uint8Array | null;
}

export function makeNumbers(
  type: FixedType,
  values: Float64Array,
  present: Uint8Array | null,
): Numbers {
  return { kind: "numbers", type, length: values.length, values, present };
}

export function presenceOf(validity: Bitmap | null, length: number): Uint8Array | null {
  if (validity === null) return null;
  const present = scratch(Uint8Array, length).fill(1), missing = missingRows(validity, length);
  for (let i = 0; i < missing.length; i++) present[missing[i]] = 0;
  KNOWN_ABSENT.set(present, missing);
  return present;
}

/** The rows that are present in both. */
export const bothPresent = hot((a: Uint8Array | null, b: Uint8Array | null): Uint8Array | null => {
  if (a === null || b === null || a === b) return a ?? b;
  const both = scratch(Uint8Array, a.length);
  for (let i = 0; i < both.length; i++) both[i] = a[i] & b[i];
  return both;
});

function hasWords(type: FixedType): boolean {
  return type === "int" || type === "i64" || type === "u64";
}

/** Whether a double can stand for every value of `type`. */
export function alwaysFitsDouble(type: DataType): boolean {
  return typeof type === "string" && type in ARRAY_OF &&
    (type === "int" || !hasWords(type as FixedType));
}

/** Whether `data` holds an integer that no double can stand for. */
export const isWide = hot(({ type, values, validity, length }: FixedData): boolean => {
  if (!hasWords(type) || type === "int") return false;
  const words = wordsOf(values), least = type === "u64" ? 0 : -Number.MAX_SAFE_INTEGER;
  for (let row = 0; row < length; row++) {
    const value = integerAt(words, row);
    if ((value < least || value > Number.MAX_SAFE_INTEGER) && isPresent(validity, row)) return true;
  }
  return false;
});

/** A column that is not {@link isWide}, as doubles. They are written to `room` if need be. */
export function readNumbers(data: FixedData, room?: Float64Array): Numbers {
  const { type, length } = data, present = presenceOf(data.validity, length);
  if (type === "f64") return makeNumbers(type, data.values as Float64Array, present);
  const values = room?.subarray(0, length) ?? scratch(Float64Array, length);
  if (hasWords(type)) {
    widenPairs(wordsOf(data.values), values);
  } else {
    values.set(data.values as NumberArray);
  }
  return makeNumbers(type, values, present);
}

const widenPairs = hot((words: Int32Array, to: Float64Array): void => {
  for (let row = 0; row < to.length; row++) to[row] = integerAt(words, row);
});

/** Visits a column that is not {@link isWide} block by block. A block is valid during its visit. */
export function forEachBlock(data: FixedData, visit: (block: Numbers, from: number) => void): void {
  const room = scratch(Float64Array, Math.min(BLOCK_ROWS, data.length));
  for (let from = 0; from < data.length; from += BLOCK_ROWS) {
    const block = sliceColumn(data, from, Math.min(from + BLOCK_ROWS, data.length));
    visit(readNumbers(block as FixedData, room), from);
  }
}

/** Copies doubles into the storage of a type that they fit. */
export const writeNumbers = hot((values: Float64Array, to: FixedArray): void => {
  if (to instanceof BigInt64Array || to instanceof BigUint64Array) {
    const words = wordsOf(to);
    for (let row = 0; row < values.length; row++) setInteger(words, row, values[row]);
  } else {
    to.set(values);
  }
});

/** `values` with `value` at each of `rows`. */
export function filled(values: Float64Array, rows: Int32Array, value: number): Float64Array {
  if (rows.length === 0) return values;
  const copy = scratch(Float64Array, values.length);
  copy.set(values);
  for (let i = 0; i < rows.length; i++) copy[rows[i]] = value;
  return copy;
}

/** A copy of `numbers` as a column of their type. */
export function storeNumbers({ type, length, values, present }: Numbers): FixedData {
  const stored = new ARRAY_OF[type](length);
  writeNumbers(values, stored);
  return { kind: "fixed", type, length, validity: present && packBitmap(present), values: stored };
}

/** `data` with 0 for -0, as keys and aggregates give it. */
export function withoutNegativeZero(data: ColumnData): ColumnData {
  if (data.kind !== "fixed" || data.type !== "f32" && data.type !== "f64") return data;
  const values = (data.values as Float32Array | Float64Array).slice();
  for (let row = 0; row < values.length; row++) values[row] += 0;
  return { ...data, values };
}

/** The point `h` of the way from `a` to `b`, as a quantile gives it. */
export function interpolate(a: number, b: number, h: number): number {
  if (h === 0 || a === b) return a + 0;
  // Weights keep an infinity, and cannot overflow as the difference can.
  return (Number.isFinite(b - a) ? a + (b - a) * h : a * (1 - h) + b * h) + 0;
}
