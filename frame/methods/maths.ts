import { INTEGER_RANGE, isInteger } from "../../columns/types.ts";
import { type Expr as Node, literalExpr } from "../../plan/expr.ts";
import { caseExpr, ifElse, operand, test } from "../../plan/typing/build.ts";
import { compare } from "../../plan/typing/compare.ts";
import { convert, unify } from "../../plan/typing/convert.ts";
import { NUMBER, SCALAR } from "../../plan/typing/families.ts";
import { isBlank, isConstant } from "../../plan/typing/literals.ts";
import {
  add,
  asFloat,
  div,
  type Float,
  float,
  floatCall,
  floatOp,
  floatTest,
  isFinite,
  mul,
  sub,
} from "../../plan/typing/numbers.ts";
import type { Expr } from "../expr.ts";
import type { Binary, Like, Numeric, Plain, Typed, Unary, Wide } from "../types/operands.ts";
import type { AnyRow, IfAny } from "../types/values.ts";
import { ofOperands } from "./calls.ts";

function either(condition: Node, value: Float, otherwise: Float): Node {
  return ifElse(condition, float(value), float(otherwise));
}

/** By Horner's rule. The coefficients start at the constant term. */
function polynomial(x: Node, coefficients: readonly number[]): Node {
  const [first, ...rest] = coefficients;
  return rest.length === 0 ? float(first) : add(mul(polynomial(x, rest), x), first);
}

function series(terms: number, coefficient: (power: number) => number): number[] {
  return Array.from({ length: terms }, (_, power) => coefficient(power));
}

function isNumeric(x: Node): Node {
  return test("not", test("isNaN", asFloat("use isNaN", x)));
}

/** `log10(2)` in two parts, of which the first can be multiplied exactly by any exponent. */
const LOG10_OF_2 = [0.30102999566361177, 3.694239077158931e-13];

/** Each constant is a short head and a small rest, so that exact powers come out exact. */
function logarithm(name: "log2" | "log10", expr: Node): Node {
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

/** Whether the sign bit is set, as it is in -0. */
function isNegative(x: Node): Node {
  return floatTest("lt", add(x, div(1, x)), 0);
}

/** The arc tangent of a ratio from 0 to 1, as that of a whole number of quarters and of the rest. */
function arcTangent(ratio: Node): Node {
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

/** Functions of numbers. Most are written out in IEEE arithmetic, so all engines give the same bits. */
export class MathsMethods {
  /**
   * The value, kept from `low` to `high`. A missing bound is no bound, and NaN stays NaN.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ x: [-2.5, 0, 1000] });
   * console.log(await data.derive((c) => ({ y: c.x.clip(0, 100) })).collect());
   * ```
   */
  readonly clip: <A extends Plain>(
    this: Typed<A>,
    low: Like<A>,
    high: Like<A>,
  ) => Expr<IfAny<A, AnyRow, Wide<A>>> = ofOperands((expr, least, greatest) => {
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
  });

  /**
   * -1, 0 or 1, in the same type.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ x: [-2.5, 0, 1000] });
   * console.log(await data.derive((c) => ({ y: c.x.sign() })).collect());
   * ```
   */
  readonly sign: <A extends Numeric | null>(this: Typed<A>) => Expr<Wide<A>> = ofOperands(
    (expr) => {
      const x = operand("use sign", NUMBER, expr), { type } = x;
      const constant = (value: number): Node =>
        convert("use sign", literalExpr(value, "i32"), type);
      const isAbove = compare("gt", x, constant(0));
      const above = isInteger(type) ? isAbove : test("and", isAbove, isNumeric(x));
      const branches = [{ test: above, value: constant(1) }];
      if (!isInteger(type) || INTEGER_RANGE[type][0] < 0n) {
        branches.push({ test: compare("lt", x, constant(0)), value: constant(-1) });
      }
      return caseExpr(branches, x);
    },
  );

  /** The square root. */
  readonly sqrt: Unary<Numeric, number> = ofOperands((x) => floatCall("sqrt", [x]));

  /** e to this power. */
  readonly exp: Unary<Numeric, number> = ofOperands((x) => floatCall("exp", [x]));

  /** The natural logarithm. */
  readonly log: Unary<Numeric, number> = ofOperands((x) => floatCall("log", [x]));

  /** The sine of an angle in radians. */
  readonly sin: Unary<Numeric, number> = ofOperands((x) => floatCall("sin", [x]));

  /** The cosine of an angle in radians. */
  readonly cos: Unary<Numeric, number> = ofOperands((x) => floatCall("cos", [x]));

  /** This to the power of `other`, as `f64`. */
  readonly pow: Binary<Numeric, Numeric, number> = ofOperands((a, b) => floatCall("pow", [a, b]));

  /**
   * The logarithm to base 10, which is exact for a power of 10.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ x: [-2.5, 0, 1000] });
   * console.log(await data.derive((c) => ({ y: c.x.log10() })).collect());
   * ```
   */
  readonly log10: Unary<Numeric, number> = ofOperands((x) => logarithm("log10", x));

  /**
   * The logarithm to base 2, which is exact for a power of 2.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ x: [0.5, 8] });
   * console.log(await data.derive((c) => ({ y: c.x.log2() })).collect());
   * ```
   */
  readonly log2: Unary<Numeric, number> = ofOperands((x) => logarithm("log2", x));

  /**
   * The tangent of an angle in radians.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ x: [-2.5, 0, 1000] });
   * console.log(await data.derive((c) => ({ y: c.x.tan() })).collect());
   * ```
   */
  readonly tan: Unary<Numeric, number> = ofOperands((expr) => {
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
      { test: floatTest("gt", size, 2 ** 20), value: floatOp("farTan", x) },
      { test: floatTest("eq", floatOp("floor", half), half), value: tangent },
    ], div(-1, tangent));
  });

  /**
   * As `y.atan2(x)`, the angle of the point (x, y) in radians, from -π to π.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ x: [1, -1], y: [1, 0] });
   * console.log(await data.derive((c) => ({ angle: c.y.atan2(c.x) })).collect());
   * ```
   */
  readonly atan2: Binary<Numeric, Numeric, number> = ofOperands((up, along) => {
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
  });
}
