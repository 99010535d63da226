import type { Scalar } from "../../columns/column_data.ts";
import { compareText } from "../../columns/text/compare.ts";
import type { CompareOp, LogicOp } from "../operators.ts";
import type { Rule } from "./rule.ts";

/** Orders two values of one type. NaN equals itself and is greatest; -0 equals 0. */
export function compareScalars(a: Scalar, b: Scalar): number {
  if (typeof a === "string") return compareText(a, b as string);
  if (a < b) return -1;
  if (a > b) return 1;
  return +Number.isNaN(a) - +Number.isNaN(b);
}

function comparison(holds: (order: number) => boolean): Rule {
  return () => (a: Scalar, b: Scalar) => holds(compareScalars(a, b));
}

export const COMPARE_RULES: Record<CompareOp, Rule> = {
  eq: comparison((order) => order === 0),
  ne: comparison((order) => order !== 0),
  lt: comparison((order) => order < 0),
  le: comparison((order) => order <= 0),
  gt: comparison((order) => order > 0),
  ge: comparison((order) => order >= 0),
};

/** Three-valued logic, in which `decisive` decides the result whatever the other operand is. */
function connective(decisive: boolean): Rule {
  return () => (a: boolean | null, b: boolean | null) => {
    if (a === decisive || b === decisive) return decisive;
    return a === null || b === null ? null : !decisive;
  };
}

export const LOGIC_RULES: Record<LogicOp, Rule> = {
  and: connective(false),
  or: connective(true),
  not: () => (a: boolean) => !a,
  isMissing: () => (a: Scalar | null) => a === null,
  isIn: ({ options }) => {
    // A set has the same equality: NaN is itself, and -0 is 0.
    const values = new Set(options.values);
    return (a: Scalar) => values.has(a);
  },
};
