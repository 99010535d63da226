import { isFloat, isNumber } from "../../columns/types.ts";
import { type Expr, literalExpr, type WindowExpr } from "../expr.ts";
import { argumentError, checkFlag, checkOptions, checkWhole } from "./arguments.ts";
import { caseExpr, type Family, ifElse, operand, safeCast, test } from "./build.ts";
import { bigOp, checkUnit, daysOf, intOp, microsOf, microsPer, MONTHS } from "./clock.ts";
import { convert } from "./convert.ts";
import { plus } from "./date_steps.ts";
import { WITH_CLOCK } from "./dates.ts";
import { keepingUnit } from "./durations.ts";
import { SUMMABLE } from "./families.ts";
import { isTemporal } from "./literals.ts";
import { isPresent } from "./logic.ts";
import { add, div, float, floatTest, isFinite, mul, sub } from "./maths.ts";
import { asFloat } from "./numbers.ts";
import { fill, MAX_SIZE, type Reach, rowNumber, running, windowExpr } from "./windows.ts";

// Windows that look at a row's neighbours: rolling aggregates, interpolation and decaying means.

const POSITION: Family = {
  name: "a date, time, duration or number for by",
  has: (type) => isNumber(type) || WITH_CLOCK.has(type) || type === "duration",
  blank: "timestamp",
};

/** A position along which rows lie, as an `i64` or an `f64`. */
function positionOf(action: string, by: Expr): Expr {
  if (isFloat(by.type)) return safeCast(by, "f64");
  return isNumber(by.type) ? convert(action, by, "i64") : microsOf(by);
}

/** The position of each row, and the one after which its window starts. */
function spanOf(action: string, given: Expr, span: unknown): Expr[] {
  const by = operand(action, POSITION, given), position = positionOf(action, by);
  if (isNumber(by.type)) {
    if (typeof span !== "number") throw argumentError(action, "span as a number, like by", span);
    if (!(span > 0 && span < 2 ** 53)) {
      throw new RangeError(`Cannot ${action}: the span must be above 0 and finite, not ${span}`);
    }
    if (isFloat(by.type)) return [position, sub(position, span)];
    return [position, bigOp("sub", position, BigInt(Math.ceil(span)))];
  }
  if (!Array.isArray(span) || span.length !== 2) {
    throw argumentError(action, 'span as a count and a unit, such as [7, "day"]', span);
  }
  const count = checkWhole(action, "the span's count", span[0], 1, Number.MAX_SAFE_INTEGER);
  const unit = checkUnit(action, span[1]), micros = BigInt(count) * microsPer(unit);
  if (!MONTHS[unit] && micros >= 2n ** 62n) {
    throw new RangeError(`Cannot ${action}: ${count} ${unit}s is longer than any span of time`);
  }
  if (!isTemporal(by.type) && !MONTHS[unit]) return [position, bigOp("sub", position, micros)];
  const after = plus(action, by, literalExpr(-count, "int"), unit);
  // Days sort in fewer passes than microseconds.
  if (after.type === "date") return [by, after].map((date) => safeCast(daysOf(date), "i64"));
  return [position, microsOf(after)];
}

/** The rows of a rolling window, and how many present values they must hold. */
export interface RollingFrame extends Reach {
  readonly min: number;
}

/** From the arguments of `rolling`. `read` turns what was given as `by` into an expression. */
export function rollingFrame(
  [first, second]: readonly unknown[],
  read: (by: unknown) => Expr,
): RollingFrame {
  const action = "use rolling";
  if (typeof first === "object" && first !== null) {
    const { by, span, min } = checkOptions(action, first, ["by", "span", "min"]);
    const least = min ?? checkOptions(action, second, ["min"]).min ?? 0;
    if (by === undefined) throw argumentError(action, "by, the column of times", by);
    return {
      order: spanOf(action, read(by), span),
      min: checkWhole(action, "min", least, 0, MAX_SIZE),
    };
  }
  const rows = checkWhole(action, "the size", first, 1, Infinity), size = Math.min(rows, MAX_SIZE);
  const { min = 0, centre = false } = checkOptions(action, second, ["min", "centre"]);
  return {
    size,
    ...checkFlag(action, "centre", centre) && size > 2 && { ahead: size - 1 >> 1 },
    min: checkWhole(action, "min", min, 0, size),
  };
}

export const ROLLING = ["sum", "mean", "min", "max", "sd", "count"] as const;
const OPS = {
  sum: "rollingSum",
  mean: "rollingMean",
  min: "rollingMin",
  max: "rollingMax",
  sd: "rollingSd",
} as const;

export function rolling(name: typeof ROLLING[number], expr: Expr, frame: RollingFrame): Expr {
  const { min, ...reach } = frame, count = running("rollingSum", isPresent(expr), reach);
  const result = name === "count" ? count : running(OPS[name], expr, reach);
  if (min <= (name === "count" ? 0 : 1)) return result;
  return ifElse(test("ge", count, literalExpr(min, "int")), result, literalExpr(null, result.type));
}

/** Fills each gap along the line between the present values on either side of it. */
export function interpolate(expr: Expr, options: unknown, read: (by: unknown) => Expr): Expr {
  const action = "use interpolate", { by } = checkOptions(action, options, ["by"]);
  const order = by === undefined ? [] : [positionOf(action, operand(action, POSITION, read(by)))];
  const [here = rowNumber()] = order;
  const distance = (to: Expr, from: Expr): Expr =>
    here.type === "f64"
      ? sub(to, from)
      : safeCast((here.type === "int" ? intOp : bigOp)("sub", to, from), "f64");
  return keepingUnit(expr, (number) => {
    const x = asFloat(action, number);
    const isKnown = order.length > 0 ? test("and", isPresent(x), isPresent(here)) : isPresent(x);
    const [[before, after], [start, end]] = [x, here].map((it) => {
      const known = ifElse(isKnown, it, literalExpr(null, it.type));
      return [fill("fillForward", known, order), fill("fillBackward", known, order)];
    });
    const rise = mul(sub(after, before), distance(here, start));
    return caseExpr([
      { test: isPresent(x), value: x },
      { test: test("or", test("eq", start, end), test("eq", before, after)), value: before },
    ], add(before, div(rise, distance(end, start))));
  });
}

function alphaOf(action: string, options: unknown): number {
  const { alpha, halfLife } = checkOptions(action, options, ["alpha", "halfLife"]);
  const given = alpha ?? halfLife;
  if (typeof given !== "number" || alpha !== undefined && halfLife !== undefined) {
    throw argumentError(action, "one number, as { alpha } or { halfLife }", options);
  }
  if (given > 0 && (alpha === undefined ? given < Infinity : given <= 1)) {
    return alpha === undefined ? -Math.expm1(-Math.LN2 / given) : given;
  }
  const rule = alpha === undefined ? "halfLife must be finite and" : "alpha must be at most 1 and";
  throw new RangeError(`Cannot ${action}: ${rule} above 0, not ${given}`);
}

/** The mean of the values so far, each weighted by `1 - alpha` to the power of its age in rows. */
export function ewm(expr: Expr, options: unknown): Expr {
  const action = "use ewm", decay = 1 - alphaOf(action, options);
  // A power of two changes no digit, and keeps a sum from growing past its greatest term.
  const weight = 2 ** Math.floor(Math.log2(Math.max(1 - decay, 2 ** -40)));
  const decayed = (counts: Expr, value: Expr): WindowExpr =>
    windowExpr("decayedSum", "f64", [ifElse(counts, value, float(0))], { decay });
  return keepingUnit(expr, (number) => {
    const x = safeCast(operand(action, SUMMABLE, number), "f64"), finite = isFinite(x);
    if (decay === 0) return x;
    const mean = div(decayed(finite, mul(x, weight)), decayed(finite, float(weight)));
    if (!isFloat(number.type)) return ifElse(isPresent(x), mean, literalExpr(null, "f64"));
    // An infinity or a NaN never fades, though its weight would underflow.
    const special = running("cumSum", ifElse(finite, float(0), x));
    return ifElse(floatTest("eq", special, 0), mean, special);
  });
}
