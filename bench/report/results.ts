import { mismatch } from "../checksum.ts";
import { type Contender, isPeer, type Result, rowKey } from "../workload.ts";

/** The results of one question at one size, by contender. */
export type Row = ReadonlyMap<Contender, Result>;

/** The median of the later runs, or the first. */
export type Run = "ms" | "firstMs";

export function formatMs(ms: number): string {
  return ms >= 100 ? Math.round(ms).toLocaleString("en-US") : ms.toPrecision(3);
}

/** Any result of a row, for what they have in common. */
export function headOf(row: Row): Result {
  return row.values().next().value!;
}

/** Results from any number of runs. A later one replaces an earlier one of the same thing. */
export class Results {
  readonly #rows = new Map<string, Map<Contender, Result>>();

  add(result: Result): void {
    const key = rowKey(result);
    this.#rows.set(key, (this.#rows.get(key) ?? new Map()).set(result.contender, result));
  }

  get rows(): Row[] {
    return [...this.#rows.values()].sort((a, b) => headOf(a).position - headOf(b).position);
  }

  get all(): Result[] {
    return this.rows.flatMap((row) => [...row.values()]);
  }

  /** The row that differs from `row` by `changes`. */
  beside(row: Row, changes: Partial<Result>): Row | undefined {
    return this.#rows.get(rowKey({ ...headOf(row), ...changes }));
  }

  isChecked(result: Result): boolean {
    return result.contender !== "duckdb" && this.#expected(result) !== undefined;
  }

  /** Why a result does not count: it failed, or its answer is not DuckDB's. */
  faultOf(result: Result): string | undefined {
    if (result.error !== undefined) return `FAILED: ${result.error.split("\n")[0]}`;
    const expected = this.#expected(result);
    // Polars sums no values to 0, and Arquero to undefined.
    const wrong = expected && mismatch(result.checksum!, expected, isPeer(result.contender));
    return wrong && `WRONG: ${wrong}`;
  }

  /** A contender's time, if it counts. */
  msOf(row: Row | undefined, contender: Contender, run: Run = "ms"): number | undefined {
    const result = row?.get(contender);
    return result && this.faultOf(result) === undefined ? result[run] : undefined;
  }

  #expected(result: Result): Result["checksum"] {
    return this.#rows.get(rowKey(result))?.get("duckdb")?.checksum;
  }
}
