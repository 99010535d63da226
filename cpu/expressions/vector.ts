import type { ColumnData, Scalar } from "../../columns/column_data.ts";
import { hot } from "../../columns/hot.ts";
import { columnOfScalars, missingColumn } from "../../columns/scalars.ts";
import { gather, selectColumn, sliceColumn, takeColumn, takeValidity } from "../../columns/take.ts";
import type { FixedType, ScalarType } from "../../columns/types.ts";
import type { CallExpr, LiteralExpr } from "../../plan/expr.ts";
import {
  isWide,
  makeNumbers,
  type Numbers,
  presenceOf,
  readNumbers,
  storeNumbers,
} from "../numbers.ts";
import { keep, scratch } from "../scratch.ts";

/** An expression's values over a block of rows: doubles wherever they can hold them. */
export type Vector = Numbers | ColumnData;

/** A call that failed on a row. It is thrown only if the row's result depends on it. */
export interface Fault {
  readonly call: CallExpr;
  readonly operand: Scalar | null;
}

/** Faults by row. */
export type Faults = (Fault | undefined)[];

/** A vector in which each row with a fault is missing or arbitrary. */
export interface Value {
  readonly vector: Vector;
  readonly faults?: Faults;
}

export function vectorOf(data: ColumnData): Vector {
  return data.kind === "fixed" && !isWide(data) ? readNumbers(data) : data;
}

export function columnOf(vector: Vector): ColumnData {
  return vector.kind === "numbers" ? storeNumbers(vector) : vector;
}

/** The rows `from + list[i]`, or with no list the `length` rows from `from`. */
export interface Selection {
  readonly from: number;
  readonly length: number;
  readonly list: Int32Array | null;
  /** Whether the list may hold -1, for a missing row. Then `from` is 0. */
  readonly gaps?: boolean;
}

export const writeRows = hot(
  ({ from, length, list }: Selection, to: Int32Array, at: number): void => {
    if (list === null) { for (let i = 0; i < length; i++) to[at + i] = from + i; }
    else for (let i = 0; i < length; i++) to[at + i] = from + list[i];
  },
);

/** Some rows of a vector, of the same kind, over its own storage or in scratch memory. */
export function gatherVector(vector: Vector, { from, length, list, gaps }: Selection): Vector {
  const to = list === null ? from + length : vector.length;
  if (vector.kind !== "numbers") {
    if (list === null) return sliceColumn(vector, from, to);
    if (vector.kind === "text" && vector.codes === null) {
      // Its texts stay the same object, which is how they are recognised.
      const codes = scratch(Int32Array, length);
      writeRows({ from, length, list }, codes, 0);
      return { ...vector, length, codes, validity: takeValidity(vector.validity, codes, !!gaps) };
    }
    return selectColumn(sliceColumn(vector, from, to), list, !!gaps, scratch);
  }
  if (list === null && length === vector.length) return vector;
  const values = vector.values.subarray(from, to),
    present = vector.present?.subarray(from, to) ?? null;
  if (list === null) return makeNumbers(vector.type, values, present);
  let marks = present && gather(present, list, scratch(Uint8Array, length));
  if (gaps) {
    marks ??= scratch(Uint8Array, length).fill(1);
    for (let i = 0; i < length; i++) marks[i] &= ~list[i] >>> 31;
  }
  return makeNumbers(vector.type, gather(values, list, scratch(Float64Array, length)), marks);
}

export function presentIn(vector: Vector): Uint8Array | null {
  return vector.kind === "numbers" ? vector.present : presenceOf(vector.validity, vector.length);
}

export function literalVector({ type, value }: LiteralExpr, length: number): Vector {
  if (value === null) return keep(vectorOf(missingColumn(type, length)));
  if (type === "string" || typeof value === "bigint" && !Number.isSafeInteger(Number(value))) {
    return takeColumn(columnOfScalars([value], type as ScalarType), new Int32Array(length));
  }
  const number = type === "f64" || type === "f32" ? value as number : Number(value) + 0;
  return makeNumbers(type as FixedType, new Float64Array(length).fill(number), null);
}

/** For each row, its fault in `first`, or else that in `second`. */
export function mergeFaults(first?: Faults, second?: Faults): Faults | undefined {
  if (first === undefined || second === undefined || first === second) return first ?? second;
  const merged = first.slice();
  for (let row = 0; row < merged.length; row++) merged[row] ??= second[row];
  return merged;
}
