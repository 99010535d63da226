import type { Scalar } from "../../columns/column_data.ts";
import { compareText } from "../../columns/text/compare.ts";
import type { Expr } from "../../plan/expr.ts";

/** What is known of a column's values in part of a data set. */
export interface Bounds {
  readonly mayBeMissing: boolean;
  readonly mayBePresent: boolean;
  readonly mayBeNaN: boolean;
  /** Limits on the values other than NaN, which need not be among them. */
  readonly range?: readonly [least: Scalar, greatest: Scalar];
}

/** Whether some row may make a test true, and whether some row may make it false. */
type Outcomes = readonly [mayBeTrue: boolean, mayBeFalse: boolean];

const UNKNOWN: Outcomes = [true, true];

/** For each comparison, whether it holds when its left operand is less, equal and greater. */
const HOLDS: Readonly<Record<string, readonly boolean[]>> = {
  eq: [false, true, false],
  ne: [true, false, true],
  lt: [true, false, false],
  le: [true, true, false],
  gt: [false, false, true],
  ge: [false, true, true],
};

/** False only if no row within the bounds of its columns makes `test` true. */
export function mayPass(test: Expr, boundsOf: (name: string) => Bounds | undefined): boolean {
  const known = new Map<Expr, Outcomes>();
  const boundsAt = (expr: Expr): Bounds | undefined => {
    if (expr.kind === "column") return boundsOf(expr.name);
    // Such a cast keeps each value, unless it rounds 64 bits to a float.
    const exact = expr.kind === "call" && expr.op === "cast" && expr.options.implicit &&
      ["i8", "u8", "i16", "u16", "i32", "u32", "int", "f32"].includes(
        expr.args[0].type as string,
      ) &&
      ["int", "i64", "f64"].includes(expr.type as string);
    return exact ? boundsAt(expr.args[0]) : undefined;
  };
  const visit = (expr: Expr): Outcomes => {
    if (!known.has(expr)) known.set(expr, outcomesOf(expr));
    return known.get(expr)!;
  };
  const outcomesOf = (expr: Expr): Outcomes => {
    if (expr.kind === "column") return compare(boundsAt(expr), HOLDS.eq, true);
    if (expr.kind !== "call") return UNKNOWN;
    const { op, args: [a, b] } = expr;
    if (op === "not") return [visit(a)[1], visit(a)[0]];
    if (op === "and") return [visit(a)[0] && visit(b)[0], visit(a)[1] || visit(b)[1]];
    if (op === "or") return [visit(a)[0] || visit(b)[0], visit(a)[1] && visit(b)[1]];
    const bounds = a && boundsAt(a);
    if (op === "isMissing") return bounds ? [bounds.mayBeMissing, bounds.mayBePresent] : UNKNOWN;
    if (op === "isNaN") return compare(bounds, HOLDS.eq, NaN);
    if (op === "isIn") {
      return [expr.options.values!.some((value) => compare(bounds, HOLDS.eq, value)[0]), true];
    }
    if (!Object.hasOwn(HOLDS, op)) return UNKNOWN;
    if (b.kind === "literal") return compare(bounds, HOLDS[op], b.value);
    return a.kind === "literal" ? compare(boundsAt(b), HOLDS[op].toReversed(), a.value) : UNKNOWN;
  };
  return visit(test)[0];
}

function compare(
  bounds: Bounds | undefined,
  holds: readonly boolean[],
  constant: Scalar | null,
): Outcomes {
  if (constant === null || bounds?.mayBePresent === false) return [false, false];
  if (bounds?.range === undefined) return UNKNOWN;
  const [low, high] = bounds.range.map((limit) => order(limit, constant));
  const possible = [low < 0, low <= 0 && high >= 0, high > 0];
  // Limits leave NaN out, and it is the greatest value.
  if (bounds.mayBeNaN) possible[1 + order(NaN, constant)] = true;
  const outcomes = holds.filter((_, i) => possible[i]);
  return [outcomes.includes(true), outcomes.includes(false)];
}

/** -1, 0 or 1. A number and a bigint compare exactly. */
export function order(a: Scalar, b: Scalar): number {
  if (typeof a === "string") return Math.sign(compareText(a, b as string));
  if (Number.isNaN(a) || Number.isNaN(b)) return +Number.isNaN(a) - +Number.isNaN(b);
  return a < b ? -1 : +(a > b);
}
