import { AssertionError } from "node:assert";
import { inspect, isDeepStrictEqual } from "node:util";
import type { DataFrame } from "../../mod.ts";

/** Whether a number that is not the expected one is near enough. */
export type Nearness = (found: number, expected: number, row: number) => boolean;

export interface ExpectedColumn {
  readonly name: string;
  readonly values: readonly unknown[];
  /** Without it, values must be identical: 0 is not -0. */
  readonly near?: Nearness;
}

export function show(value: unknown): string {
  return inspect(value, { depth: 6, breakLength: Infinity, compact: true, maxArrayLength: 40 });
}

/** Within `relative` of the expected value, or within `absolute`. */
export function within(relative: number, absolute = 0): Nearness {
  return (found, expected) =>
    Number.isFinite(expected) &&
    Math.abs(found - expected) <= Math.max(absolute, relative * Math.abs(expected));
}

/** The first way in which `frame` differs from `expected`, in words. `about` describes a row. */
export function firstDifference(
  frame: DataFrame,
  expected: readonly ExpectedColumn[],
  about = (row: number): string =>
    `expected row ${show(Object.fromEntries(expected.map((c) => [c.name, c.values[row]])))}`,
): string | undefined {
  const names = expected.map(({ name }) => name), rows = expected[0].values.length;
  if (!isDeepStrictEqual([...frame.columnNames], names)) {
    return `the columns are ${show(frame.columnNames)}, not ${show(names)}`;
  }
  const size = frame.rowCount === rows ? "" : `there are ${frame.rowCount} rows, not ${rows}; `;
  const shared = Math.min(rows, frame.rowCount);
  for (const { name, values, near } of expected) {
    const found: unknown[] = frame.column(name).toArray();
    let first = -1, count = 0;
    for (let row = 0; row < shared; row++) {
      const a = found[row], b = values[row];
      if (Object.is(a, b) || typeof a === "object" && isDeepStrictEqual(a, b)) continue;
      if (typeof a === "number" && typeof b === "number" && near?.(a, b, row)) continue;
      if (count++ === 0) first = row;
    }
    if (count > 0) {
      return `${size}${name} at row ${first} is ${show(found[first])}, not ${
        show(values[first])
      } ` +
        `(${count} of its ${shared} rows differ); ${about(first)}`;
    }
  }
  return size === "" ? undefined : `${size}the rows that both have agree`;
}

export function assertColumns(
  frame: DataFrame,
  expected: readonly ExpectedColumn[],
  context = "",
  about?: (row: number) => string,
): void {
  const difference = firstDifference(frame, expected, about);
  if (difference !== undefined) throw new AssertionError({ message: `${context}: ${difference}` });
}
