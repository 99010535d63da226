import type { Expr } from "../../plan/expr.ts";
import { alwaysFitsDouble } from "../numbers.ts";

/** The values of a column that pass a test: those between two bounds, both included. */
export interface Range {
  readonly name: string;
  readonly least: number;
  readonly greatest: number;
  /** Whether NaN passes, as it does when there is no upper bound. */
  readonly nan: boolean;
}

/** The range that `test` stands for, if it compares a column of numbers with a finite constant. */
export function rangeOfTest(test: Expr): Range | undefined {
  if (test.kind !== "call" || test.args.length !== 2) return undefined;
  const [cast, constant] = test.args;
  const widens = cast.kind === "call" && cast.op === "cast" &&
    (cast.type === "f64" || cast.type === "int" && cast.options.implicit);
  const column = widens ? cast.args[0] : cast;
  if (column.kind !== "column" || !alwaysFitsDouble(column.type)) return undefined;
  if (constant.kind !== "literal" || !Number.isFinite(constant.value)) return undefined;
  const value = constant.value as number;
  const all = { name: column.name, least: -Infinity, greatest: Infinity, nan: false };
  switch (test.op) {
    case "eq":
      return { ...all, least: value, greatest: value };
    case "le":
      return { ...all, greatest: value };
    case "lt":
      return { ...all, greatest: -nextAbove(-value) };
    case "ge":
      return { ...all, least: value, nan: true };
    case "gt":
      return { ...all, least: nextAbove(value), nan: true };
  }
}

export function intersect(a: Range, b: Range): Range {
  const least = Math.max(a.least, b.least), greatest = Math.min(a.greatest, b.greatest);
  return { name: a.name, least, greatest, nan: a.nan && b.nan };
}

function nextAbove(value: number): number {
  const double = Float64Array.of(value + 0);
  new BigInt64Array(double.buffer)[0] += value < 0 ? -1n : 1n;
  return double[0];
}
