import { isFloat } from "../../columns/types.ts";
import { callExpr, type Expr, literalExpr } from "../expr.ts";
import { checkText, checkWhole } from "./arguments.ts";
import { caseExpr, ifElse, operand, safeCast, test } from "./build.ts";
import { intOp } from "./clock.ts";
import { convert } from "./convert.ts";
import { INTEGER, NUMBER, TEXT } from "./families.ts";
import { isConstant } from "./literals.ts";
import { add, float, floatOp, floatTest, isFinite, mul, sub } from "./maths.ts";
import { concatText, substring, textCall } from "./text.ts";

// Slicing, padding and fixed decimals, in terms of substring, concat and format.

/** The widest that text is padded. */
const MAX_WIDTH = 10_000;
/** The most decimals of `toFixed`, whose power of ten must be an exact `f64`. */
const MAX_DECIMALS = 20;

const text = (value: string): Expr => literalExpr(value, "string");
const int = (value: number): Expr => literalExpr(value, "int");

/** As `String.prototype.slice`, in code points. */
export function sliceText(expr: Expr, given: readonly Expr[]): Expr {
  const action = "use slice", subject = operand(action, TEXT, expr);
  const length = textCall("length", [subject]);
  const [start, end] = given.map((bound) => {
    const at = convert(action, operand(action, INTEGER, bound), "int");
    if (isConstant(at)) return at.value as number < 0 ? intOp("add", length, at) : at;
    return ifElse(test("lt", at, int(0)), intOp("add", length, at), at);
  });
  if (end === undefined) return substring(subject, [start]);
  // `substring` would swap bounds that are the wrong way round.
  if (isConstant(start) && isConstant(end)) {
    return substring(subject, [start, end.value < start.value ? start : end]);
  }
  return substring(subject, [start, ifElse(test("lt", end, start), start, end)]);
}

export function pad(name: "padStart" | "padEnd", expr: Expr, size: unknown, given: unknown): Expr {
  const action = `use ${name}`, subject = operand(action, TEXT, expr);
  const width = checkWhole(action, "the width", size, 0, MAX_WIDTH);
  const points = Array.from(checkText(action, "the filler", given));
  if (points.length === 0 || width === 0) return subject;
  const most = Array.from({ length: width }, (_, i) => points[i % points.length]).join("");
  const lacking = intOp("sub", int(width), textCall("length", [subject]));
  const padding = substring(text(most), [int(0), lacking]);
  return name === "padStart" ? concatText(padding, [subject]) : concatText(subject, [padding]);
}

/** Exactly what `product`, the rounded `a * b`, lacks (Dekker, 1971). */
function productError(a: Expr, b: Expr, product: Expr): Expr {
  const [[a1, a2], [b1, b2]] = [a, b].map((x) => {
    const spread = mul(x, 2 ** 27 + 1), high = sub(spread, sub(spread, x));
    return [high, sub(x, high)];
  });
  return add(add(add(sub(mul(a1, b1), product), mul(a1, b2)), mul(a2, b1)), mul(a2, b2));
}

/** A whole `f64`. It is missing if it is too large, which only a branch not taken can be. */
function wholeOf(x: Expr): Expr {
  return callExpr("cast", "int", [x], { invalid: "missing" });
}

/** The last `count` digits of a whole `f64` under `2 * 10 ** count`, with zeros in front. */
function lastDigits(x: Expr, count: number): Expr {
  return substring(concatText(text(""), [wholeOf(add(x, Number(`1e${count}`)))]), [int(1)]);
}

/** `x + extra`, which may be past exact `f64`s, as its tens of billions and the rest. */
function inTwo(x: Expr, extra: Expr): [high: Expr, low: Expr] {
  const low = add(floatOp("mod", x, 1e10), extra), carry = floatOp("intDiv", low, 1e10);
  return [add(floatOp("intDiv", x, 1e10), carry), sub(low, mul(carry, 1e10))];
}

/** The decimals of a fraction, rounded exactly with halves up, and the 0 or 1 that they carry. */
function decimalsOf(fraction: Expr, digits: number): [parts: Expr[], carry: Expr] {
  const count = (isSo: Expr): Expr => safeCast(isSo, "f64");
  if (digits === 0) return [[], count(floatTest("ge", fraction, 0.5))];
  const scale = float(Number(`1e${digits}`)), product = mul(fraction, scale);
  const error = productError(fraction, scale, product);
  const whole = floatOp("floor", product), rest = sub(product, whole);
  const isUp = ifElse(
    floatTest("eq", rest, 0.5),
    floatTest("ge", error, 0),
    floatTest("gt", rest, 0.5),
  );
  if (digits <= 15) {
    const rounded = add(whole, count(isUp));
    return [[text("."), lastDigits(rounded, digits)], count(floatTest("eq", rounded, scale))];
  }
  // A product that is whole may be too large to show its last digits, which the error then holds.
  const below = floatOp("floor", error);
  const nearest = add(below, count(floatTest("ge", sub(error, below), 0.5)));
  const [high, low] = inTwo(whole, ifElse(floatTest("eq", rest, 0), nearest, count(isUp)));
  // No fraction is near enough to 1 for so many decimals to carry.
  return [[text("."), lastDigits(high, digits - 10), lastDigits(low, 10)], float(0)];
}

/** As `Number.prototype.toFixed`, which rounds the exact value of an `f64`. */
export function toFixed(expr: Expr, given: unknown): Expr {
  const action = "use toFixed", value = operand(action, NUMBER, expr);
  const digits = checkWhole(action, "digits", given, 0, MAX_DECIMALS);
  const zeros = text(digits === 0 ? "" : `.${"0".repeat(digits)}`);
  if (!isFloat(value.type)) return concatText(text(""), [value, zeros]);

  const x = safeCast(value, "f64"), size = floatOp("abs", x), whole = floatOp("floor", size);
  const sign = ifElse(floatTest("lt", x, 0), text("-"), text(""));
  const [decimals, carry] = decimalsOf(sub(size, whole), digits);
  // An engine may compute every branch, and text costs least where it is missing.
  const from = (least: number, it: Expr): Expr =>
    ifElse(floatTest("ge", size, least), it, literalExpr(null, "f64"));
  const [high, low] = inTwo(from(2 ** 53, size), float(0));
  return caseExpr([
    {
      test: floatTest("lt", size, 2 ** 53),
      value: concatText(sign, [wholeOf(add(whole, carry)), ...decimals]),
    },
    {
      test: floatTest("lt", size, 1e21),
      value: concatText(sign, [wholeOf(high), lastDigits(low, 10), zeros]),
    },
    { test: test("isNaN", x), value: text("NaN") },
    { test: floatTest("eq", x, Infinity), value: text("Infinity") },
    { test: test("not", isFinite(x)), value: text("-Infinity") },
  ], concatText(text(""), [from(1e21, x)]));
}
