import { checkType } from "../../columns/check_type.ts";
import type { Scalar } from "../../columns/column_data.ts";
import { formatScalar } from "../../columns/format_scalar.ts";
import { type FactorType, isFloat, isNumber, type ScalarType } from "../../columns/types.ts";
import { type Expr, literalExpr } from "../expr.ts";
import { printExpr } from "../print_expr.ts";
import { argumentError, checkChoice, checkOptions } from "./arguments.ts";
import { balanced, type Family, ifElse, operand, safeCast } from "./build.ts";
import { intOp } from "./clock.ts";
import { compare } from "./compare.ts";
import { WITH_CLOCK } from "./dates.ts";
import { adopt, besideType, type Constant, isConstant, literalOf } from "./literals.ts";
import { isNaN } from "./numbers.ts";

const ACTION = "use cut";
const MAX_BREAKS = 1000;

const MEASURED: Family = {
  name: "a number, date, timestamp, time or duration",
  has: (type) => isNumber(type) || type === "duration" || WITH_CLOCK.has(type),
  blank: "i32",
};

function breaksOf(value: Expr, given: unknown): Constant[] {
  const listed = ArrayBuffer.isView(given) ? Array.from(given as Float64Array) : given;
  if (!Array.isArray(listed)) throw argumentError(ACTION, "the breaks as an array", given);
  if (listed.length === 0 || listed.length > MAX_BREAKS) {
    throw new RangeError(
      `Cannot ${ACTION}: it takes 1 to ${MAX_BREAKS} breaks, not ${listed.length}`,
    );
  }
  const breaks = listed.map((item) => {
    const bound = besideType(ACTION, literalOf(ACTION, item), value.type);
    if (isConstant(bound) && !Number.isNaN(bound.value)) return bound;
    throw argumentError(ACTION, "each break as a value", item);
  });
  const size = (bound: Constant): Scalar => adopt(bound, "timestamp")?.value ?? bound.value;
  const at = breaks.findIndex((bound, i) => i > 0 && size(bound) <= size(breaks[i - 1]));
  if (at < 0) return breaks;
  throw new RangeError(
    `Cannot ${ACTION}: the breaks must be sorted in ascending order with no repeats, and ${
      printExpr(breaks[at])
    } follows ${printExpr(breaks[at - 1])}`,
  );
}

/** Levels such as `(-Inf, 18]`, `(18, 65]` and `(65, Inf]`. */
function intervalsOf(breaks: readonly Constant[], closed: "left" | "right"): string[] {
  const ends = [
    "-Inf",
    ...breaks.map(({ value, type }) => formatScalar(value, type as ScalarType)),
    "Inf",
  ];
  const [open, close] = closed === "right" ? "(]" : "[)";
  return ends.slice(1).map((end, i) => `${open}${ends[i]}, ${end}${close}`);
}

export function cut(expr: Expr, given: unknown, options: unknown): Expr {
  const value = operand(ACTION, MEASURED, expr), breaks = breaksOf(value, given);
  const { labels, closed: side = "right" } = checkOptions(ACTION, options, ["labels", "closed"]);
  const closed = checkChoice(ACTION, "closed side", side, ["right", "left"]);
  const type = checkType({ factor: labels ?? intervalsOf(breaks, closed) }) as FactorType;
  if (type.factor.length !== breaks.length + 1) {
    throw new RangeError(
      `Cannot ${ACTION}: ${breaks.length} breaks need ${
        breaks.length + 1
      } labels, not ${type.factor.length}`,
    );
  }
  const passed = breaks.map((bound) =>
    safeCast(compare(closed === "right" ? "gt" : "ge", value, bound), "i32")
  );
  const level = safeCast(balanced(passed, (a, b) => intOp("add", a, b)), "i32");
  const code = isFloat(value.type) ? ifElse(isNaN(value), literalExpr(null, "i32"), level) : level;
  return safeCast(code, type);
}
