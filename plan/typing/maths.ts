import { INTEGER_RANGE, isInteger } from "../../columns/types.ts";
import { callExpr, type Expr, literalExpr } from "../expr.ts";
import type { CompareOp, NumberOp } from "../operators.ts";
import { caseExpr, ifElse, operand, test } from "./build.ts";
import { compare } from "./compare.ts";
import { convert, unify } from "./convert.ts";
import { NUMBER, SCALAR } from "./families.ts";
import { isBlank, isConstant } from "./literals.ts";
import { asFloat } from "./numbers.ts";

// Functions that are written out in IEEE arithmetic, so that every engine gives the same bits.

type Float = Expr | number;

export function float(value: Float): Expr {
  return typeof value === "number" ? literalExpr(value, "f64") : value;
}

export function floatOp(op: NumberOp, ...args: Float[]): Expr {
  return callExpr(op, "f64", args.map(float));
}

export function floatTest(op: CompareOp, a: Float, b: Float): Expr {
  return test(op, float(a), float(b));
}

export const add = (a: Float, b: Float): Expr => floatOp("add", a, b);
export const sub = (a: Float, b: Float): Expr => floatOp("sub", a, b);
export const mul = (a: Float, b: Float): Expr => floatOp("mul", a, b);
export const div = (a: Float, b: Float): Expr => floatOp("div", a, b);

export function isFinite(x: Expr): Expr {
  return floatTest("lt", floatOp("abs", x), Infinity);
}

function either(condition: Expr, value: Float, otherwise: Float): Expr {
  return ifElse(condition, float(value), float(otherwise));
}

/** By Horner's rule. The coefficients start at the constant term. */
function polynomial(x: Expr, coefficients: readonly number[]): Expr {
  const [first, ...rest] = coefficients;
  return rest.length === 0 ? float(first) : add(mul(polynomial(x, rest), x), first);
}

function series(terms: number, coefficient: (power: number) => number): number[] {
  return Array.from({ length: terms }, (_, power) => coefficient(power));
}

/** -1, 0 or 1 in the operand's type. NaN and -0 stay as they are. */
export function signum(expr: Expr): Expr {
  const x = operand("use sign", NUMBER, expr), { type } = x;
  const constant = (value: number): Expr => convert("use sign", literalExpr(value, "i32"), type);
  const isAbove = compare("gt", x, constant(0));
  const above = isInteger(type) ? isAbove : test("and", isAbove, isNumeric(x));
  const branches = [{ test: above, value: constant(1) }];
  if (!isInteger(type) || INTEGER_RANGE[type][0] < 0n) {
    branches.push({ test: compare("lt", x, constant(0)), value: constant(-1) });
  }
  return caseExpr(branches, x);
}

function isNumeric(x: Expr): Expr {
  return test("not", test("isNaN", asFloat("use isNaN", x)));
}

/** A missing bound is no bound. NaN stays NaN, although it compares above every number. */
export function clip(expr: Expr, least: Expr, greatest: Expr): Expr {
  const action = "use clip";
  if (isBlank(expr)) return expr;
  const given = [expr, least, greatest].map((part) => operand(action, SCALAR, part));
  const [x, low, high] = unify(action, given), isFloat = x.type === "f64" || x.type === "f32";
  if (isConstant(low) && isConstant(high) && NUMBER.has(x.type) && low.value > high.value) {
    throw new RangeError(`Cannot ${action}: low (${low.value}) is above high (${high.value})`);
  }
  const branches = [{ test: test("lt", x, low), value: low }, {
    test: isFloat ? test("and", test("gt", x, high), isNumeric(x)) : test("gt", x, high),
    value: high,
  }];
  return caseExpr(branches, x);
}

/** `log10(2)` in two parts, of which the first can be multiplied exactly by any exponent. */
const LOG10_OF_2 = [0.30102999566361177, 3.694239077158931e-13];

/** Each constant is a short head and a small rest, so that exact powers come out exact. */
export function logarithm(name: "log2" | "log10", expr: Expr): Expr {
  const x = asFloat(`use ${name}`, expr), natural = floatOp("log", x);
  // x = (1 + f) * 2^twos, with 1 + f between the roots of 1/2 and 2. The engine's own logarithm
  // gives an exponent that may be one too low, and an exact comparison settles it.
  const guess = floatOp("floor", add(mul(natural, Math.LOG2E), 0.25));
  const low = either(floatTest("gt", guess, 1023), 1023, guess);
  const scaled = div(x, floatOp("pow", 2, low)), isHigh = floatTest("gt", scaled, Math.SQRT2);
  const twos = either(isHigh, add(low, 1), low);
  const f = sub(either(isHigh, mul(scaled, 0.5), scaled), 1);
  // ln(1 + f) = 2 atanh(s) = f - shortfall.
  const s = div(f, add(f, 2)), square = mul(s, s);
  const tail = mul(square, polynomial(square, series(10, (k) => 2 / (2 * k + 3))));
  const shortfall = mul(s, sub(f, tail));
  const finite = name === "log2"
    ? add(twos, add(f, sub(mul(f, 0.4426950408889634), mul(shortfall, Math.LOG2E))))
    : add(
      mul(twos, LOG10_OF_2[0]),
      add(
        mul(f, 0.5),
        add(
          sub(mul(f, -0.06570551809674817), mul(shortfall, Math.LOG10E)),
          mul(twos, LOG10_OF_2[1]),
        ),
      ),
    );
  return ifElse(isFinite(natural), finite, natural);
}

/** A quarter turn in four parts. The first three have 33 bits, so 2^20 times each is exact. */
const QUARTER_TURN = [
  1.5707963267341256,
  6.077100506303966e-11,
  2.0222662487111665e-21,
  8.4784276603689e-32,
];

export function tan(expr: Expr): Expr {
  const x = asFloat("use tan", expr), turns = floatOp("round", mul(x, 2 / Math.PI));
  // The distance from the nearest quarter turn is angle + error.
  const [first, second, third, fourth] = QUARTER_TURN.map((part) => mul(turns, part));
  const near = sub(x, first), high = sub(near, second);
  const low = sub(sub(sub(near, high), second), third), angle = add(high, low);
  const error = sub(sub(low, sub(angle, high)), fourth), square = mul(angle, angle);
  // Lambert's continued fraction to its ninth term, less the angle.
  const excess = div(
    mul(square, polynomial(square, [11486475, -810810, 12870, -44])),
    polynomial(square, [34459425, -16216200, 945945, -13860, 45]),
  );
  const tangent = add(angle, add(mul(angle, excess), mul(error, add(square, 1))));
  const half = mul(turns, 0.5), size = floatOp("abs", x);
  return caseExpr([
    { test: floatTest("lt", size, 2 ** -27), value: x },
    { test: floatTest("gt", size, 2 ** 20), value: div(floatOp("sin", x), floatOp("cos", x)) },
    { test: floatTest("eq", floatOp("floor", half), half), value: tangent },
  ], div(-1, tangent));
}

/** Whether the sign bit is set, as it is in -0. */
function isNegative(x: Expr): Expr {
  return floatTest("lt", add(x, div(1, x)), 0);
}

/** The arc tangent of a ratio from 0 to 1, as that of a whole number of quarters and of the rest. */
function arcTangent(ratio: Expr): Expr {
  const step = mul(floatOp("floor", mul(ratio, 4)), 0.25);
  const known = [0.25, 0.5, 0.75, 1].map((at) => ({
    test: floatTest("eq", step, at),
    value: float(Math.atan(at)),
  }));
  const rest = div(sub(ratio, step), add(mul(ratio, step), 1)), square = mul(rest, rest);
  const tail = polynomial(square, series(13, (k) => (k % 2 === 0 ? -1 : 1) / (2 * k + 3)));
  return add(caseExpr(known, float(0)), add(rest, mul(mul(rest, square), tail)));
}

/** What `Math.PI` lacks. */
const REST_OF_PI = 1.2246467991473532e-16;

export function atan2(up: Expr, along: Expr): Expr {
  const [y, x] = [up, along].map((expr) => asFloat("use atan2", expr));
  const height = floatOp("abs", y), width = floatOp("abs", x);
  const isSteep = floatTest("gt", height, width);
  // Two zeros and two infinities have an angle, though no ratio.
  const ratio = either(
    floatTest("eq", height, width),
    either(
      floatTest("eq", height, Infinity),
      1,
      either(floatTest("eq", height, 0), 0, div(height, width)),
    ),
    div(either(isSteep, width, height), either(isSteep, height, width)),
  );
  const small = arcTangent(ratio), isBehind = isNegative(x);
  const signed = either(test("eq", isSteep, isBehind), small, floatOp("neg", small));
  const halfTurns = either(isSteep, 0.5, either(isBehind, 1, 0));
  const angle = add(mul(halfTurns, Math.PI), add(signed, mul(halfTurns, REST_OF_PI)));
  return either(isNegative(y), floatOp("neg", angle), angle);
}
