import type { ColumnData, Scalar } from "../../columns/column_data.ts";
import { missingColumn } from "../../columns/missing.ts";
import { columnOfScalars } from "../../columns/scalars.ts";
import { takeColumn } from "../../columns/take.ts";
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

export function vectorOf(data: ColumnData, scratch?: Float64Array): Vector {
  return data.kind === "fixed" && !isWide(data) ? readNumbers(data, scratch) : data;
}

export function columnOf(vector: Vector): ColumnData {
  return vector.kind === "numbers" ? storeNumbers(vector) : vector;
}

export function presentIn(vector: Vector): Uint8Array | null {
  return vector.kind === "numbers" ? vector.present : presenceOf(vector.validity, vector.length);
}

export function literalVector({ type, value }: LiteralExpr, length: number): Vector {
  if (value === null) return vectorOf(missingColumn(type, length));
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
