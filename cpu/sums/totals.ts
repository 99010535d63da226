import type { FixedData } from "../../columns/column_data.ts";
import type { FixedType, IntegerType } from "../../columns/types.ts";
import { overflowError } from "../../plan/errors.ts";
import type { Expr } from "../../plan/expr.ts";
import { fitInteger } from "../../plan/semantics/cast.ts";
import { type Exact, wholeOf } from "../../plan/semantics/exact.ts";
import { makeNumbers, storeNumbers } from "../numbers.ts";

/** Builds the column of the sums that `expr` gives. A row that is never set is missing. */
export class Totals {
  readonly #values: Float64Array;
  readonly #present: Uint8Array;
  readonly #wideRows: number[] = [];
  readonly #wideValues: bigint[] = [];

  constructor(readonly expr: Expr, length: number) {
    this.#values = new Float64Array(length);
    this.#present = new Uint8Array(length);
  }

  /** Takes a rounded sum, and says whether that is enough. If not, call `setExact`. */
  set(row: number, rounded: number): boolean {
    this.#values[row] = rounded + 0;
    this.#present[row] = 1;
    return this.expr.type === "f64" || Math.abs(rounded) <= Number.MAX_SAFE_INTEGER;
  }

  setExact(row: number, sum: Exact): void {
    const value = fitInteger(wholeOf(sum), this.expr.type as IntegerType);
    if (value === undefined) throw overflowError(this.expr);
    this.#wideRows.push(row);
    this.#wideValues.push(BigInt(value));
  }

  finish(): FixedData {
    const data = storeNumbers(
      makeNumbers(this.expr.type as FixedType, this.#values, this.#present),
    );
    this.#wideRows.forEach((row, i) => data.values[row] = this.#wideValues[i]);
    return data;
  }
}
