import { checkType } from "../../columns/check_type.ts";
import type { Scalar } from "../../columns/column_data.ts";
import { formatScalar } from "../../columns/format_scalar.ts";
import {
  type FactorType,
  INTEGER_RANGE,
  isFloat,
  isNumber,
  type ScalarType,
} from "../../columns/types.ts";
import { callExpr, type Expr as Node, literalExpr } from "../../plan/expr.ts";
import type { BitOp } from "../../plan/operators.ts";
import { printExpr } from "../../plan/print_expr.ts";
import {
  argumentError,
  checkChoice,
  checkOptions,
  checkWhole,
} from "../../plan/typing/arguments.ts";
import {
  balanced,
  caseExpr,
  type Family,
  ifElse,
  operand,
  safeCast,
  test,
} from "../../plan/typing/build.ts";
import { intOp } from "../../plan/typing/clock.ts";
import { compare } from "../../plan/typing/compare.ts";
import { convert } from "../../plan/typing/convert.ts";
import { calculate, keepingUnit } from "../../plan/typing/durations.ts";
import { INTEGER, NUMBER, WITH_CLOCK } from "../../plan/typing/families.ts";
import {
  adopt,
  besideType,
  type Constant,
  isConstant,
  literalOf,
} from "../../plan/typing/literals.ts";
import {
  add,
  asBits,
  float,
  floatOp,
  floatTest,
  isFinite,
  isNaN,
  mul,
  sub,
  wideType,
} from "../../plan/typing/numbers.ts";
import { concatText, substring } from "../../plan/typing/text.ts";
import type { Expr } from "../expr.ts";
import type {
  Arithmetic,
  Binary,
  Numeric,
  Operand,
  Result,
  Typed,
  Wide,
} from "../types/operands.ts";
import type { Missing } from "../types/values.ts";
import { method, ofOperands } from "./calls.ts";

type Exact<Extra = never> = <A extends Numeric | null, const B extends Operand<Numeric>>(
  this: Typed<A>,
  other: B,
) => Expr<Arithmetic<A, B> | Extra>;
/** A date, timestamp or time, moved by a duration. */
type Moved = <A extends Date | string | null, B extends Typed<number | null>>(
  this: Typed<A>,
  duration: B,
) => Expr<Result<A, A, B>>;
/** The duration from one date, timestamp or time to another. */
type Between = <A extends Date | string | null, B extends Operand<Date | string>>(
  this: Typed<A>,
  earlier: B,
) => Expr<Result<number, A, B>>;
type SameKind = <A extends Numeric | null>(this: Typed<A>) => Expr<Wide<A>>;
type Bitwise = <A extends Numeric | null, B extends Operand<Numeric>>(
  this: Typed<A>,
  other: B,
) => Expr<Result<Wide<A>, A, B>>;

function sign(op: "neg" | "abs", expr: Node): Node {
  const type = wideType(operand(`use ${op}`, NUMBER, expr).type);
  return callExpr(op, type, [convert(`use ${op}`, expr, type)]);
}

/** Integers are whole already, and keep their type. */
function toWhole(op: "floor" | "ceil" | "round", expr: Node): Node {
  const value = operand(`use ${op}`, NUMBER, expr);
  return isFloat(value.type) ? callExpr(op, "f64", [safeCast(value, "f64")]) : value;
}

/** Scales, rounds and scales back. A value that this would overflow has no such digits to lose. */
function roundFloat(value: Node, digits: number): Node {
  const scale = literalExpr(Number(`1e${Math.abs(digits)}`), "f64");
  const [there, back] = digits > 0 ? ["mul", "div"] as const : ["div", "mul"] as const;
  const whole = callExpr("round", "f64", [callExpr(there, "f64", [value, scale])]);
  const rounded = callExpr(back, "f64", [whole, scale]);
  const finite = test("lt", callExpr("abs", "f64", [rounded]), literalExpr(Infinity, "f64"));
  return ifElse(finite, rounded, value);
}

function roundInteger(integer: Node, zeros: number): Node {
  const type = wideType(integer.type) as "int" | "i64" | "u64";
  const step = 10n ** BigInt(zeros);
  if (step > INTEGER_RANGE[type][1]) {
    throw new RangeError(`Cannot round to ${-zeros} digits: 1e${zeros} does not fit in ${type}`);
  }
  const constant = (n: bigint): Node => literalExpr(type === "int" ? Number(n) : n, type);
  const value = safeCast(integer, type);
  const steps = callExpr("intDiv", type, [value, constant(step)]);
  const rest = callExpr("mod", type, [value, constant(step)]);
  // `intDiv` floors, which for a negative half is away from zero already.
  const half = constant(step / 2n);
  const up = ifElse(
    test("lt", value, constant(0n)),
    test("gt", rest, half),
    test("ge", rest, half),
  );
  return callExpr("mul", type, [
    callExpr("add", type, [steps, safeCast(up, type)]),
    constant(step),
  ]);
}

function bits(op: BitOp, a: Node, b: Node): Node {
  const left = asBits(`use ${op}`, a);
  return callExpr(op, left.type, [left, operand(`use ${op}`, INTEGER, b)]);
}
const MAX_BREAKS = 1000;

const MEASURED: Family = {
  name: "a number, date, timestamp, time or duration",
  has: (type) => isNumber(type) || type === "duration" || WITH_CLOCK.has(type),
  blank: "i32",
};

function breaksOf(action: string, value: Node, given: unknown): Constant[] {
  const listed = ArrayBuffer.isView(given) ? Array.from(given as Float64Array) : given;
  if (!Array.isArray(listed)) throw argumentError(action, "the breaks as an array", given);
  if (listed.length === 0 || listed.length > MAX_BREAKS) {
    throw new RangeError(
      `Cannot ${action}: it takes 1 to ${MAX_BREAKS} breaks, not ${listed.length}`,
    );
  }
  const breaks = listed.map((item) => {
    const bound = besideType(action, literalOf(action, item), value.type);
    if (isConstant(bound) && !Number.isNaN(bound.value)) return bound;
    throw argumentError(action, "each break as a value", item);
  });
  const size = (bound: Constant): Scalar => adopt(bound, "timestamp")?.value ?? bound.value;
  const at = breaks.findIndex((bound, i) => i > 0 && size(bound) <= size(breaks[i - 1]));
  if (at < 0) return breaks;
  throw new RangeError(
    `Cannot ${action}: the breaks must be sorted in ascending order with no repeats, and ${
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

/** The most decimals of `toFixed`, whose power of ten must be an exact `f64`. */
const MAX_DECIMALS = 20;

const text = (value: string): Node => literalExpr(value, "string");

/** Exactly what `product`, the rounded `a * b`, lacks (Dekker, 1971). */
function productError(a: Node, b: Node, product: Node): Node {
  const [[a1, a2], [b1, b2]] = [a, b].map((x) => {
    const spread = mul(x, 2 ** 27 + 1), high = sub(spread, sub(spread, x));
    return [high, sub(x, high)];
  });
  return add(add(add(sub(mul(a1, b1), product), mul(a1, b2)), mul(a2, b1)), mul(a2, b2));
}

/** A whole `f64`. It is missing if it is too large, which only a branch not taken can be. */
function wholeOf(x: Node): Node {
  return callExpr("cast", "int", [x], { invalid: "missing" });
}

/** The last `count` digits of a whole `f64` under `2 * 10 ** count`, with zeros in front. */
function lastDigits(x: Node, count: number): Node {
  return substring(concatText(text(""), [wholeOf(add(x, Number(`1e${count}`)))]), [
    literalExpr(1, "int"),
  ]);
}

/** `x + extra`, which may be past exact `f64`s, as its tens of billions and the rest. */
function inTwo(x: Node, extra: Node): [high: Node, low: Node] {
  const low = add(floatOp("mod", x, 1e10), extra), carry = floatOp("intDiv", low, 1e10);
  return [add(floatOp("intDiv", x, 1e10), carry), sub(low, mul(carry, 1e10))];
}

/** The decimals of a fraction, rounded exactly with halves up, and the 0 or 1 that they carry. */
function decimalsOf(fraction: Node, digits: number): [parts: Node[], carry: Node] {
  const count = (isSo: Node): Node => safeCast(isSo, "f64");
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

/** Arithmetic and bits. Integers throw on overflow and never wrap. */
export class NumberMethods {
  /** The sum. A duration adds to a date, a timestamp or a time. */
  readonly add: Exact & Moved = ofOperands((a, b) => calculate("add", a, b));

  /**
   * The difference. That of two dates, timestamps or times is a duration.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const frame = fromColumns({ at: [new Date("2024-01-31T02:20:00Z")] });
   * console.log(await frame.derive((c) => ({ y: c.at.sub("2024-01-01") })).collect());
   * ```
   */
  readonly sub: Exact & Moved & Between = ofOperands((a, b) => calculate("sub", a, b));

  /** The product. */
  readonly mul: Exact = ofOperands((a, b) => calculate("mul", a, b));

  /** The quotient, as `f64`. That of a duration by a number is a duration. */
  readonly div: Binary<Numeric, Numeric, number> = ofOperands((a, b) => calculate("div", a, b));

  /** The quotient rounded down. For integers, a zero divisor gives missing. */
  readonly intDiv: Exact<null> = ofOperands((a, b) => calculate("intDiv", a, b));

  /** The remainder, with the divisor's sign. For integers, a zero divisor gives missing. */
  readonly mod: Exact<null> = ofOperands((a, b) => calculate("mod", a, b));

  /** The opposite. */
  readonly neg: SameKind = ofOperands((x) => keepingUnit(x, (number) => sign("neg", number)));

  /** The absolute value. */
  readonly abs: SameKind = ofOperands((x) => keepingUnit(x, (number) => sign("abs", number)));

  /** Rounded down. */
  readonly floor: SameKind = ofOperands((x) => toWhole("floor", x));

  /** Rounded up. */
  readonly ceil: SameKind = ofOperands((x) => toWhole("ceil", x));

  /** Rounded to `digits` decimals (0 by default, or negative), with halves away from zero. */
  readonly round: <A extends Numeric | null>(this: Typed<A>, digits?: number) => Expr<Wide<A>> =
    method(1, (expr, [places = 0]) => {
      const digits = checkWhole("use round", "digits", places, -308, 308);
      if (digits === 0) return toWhole("round", expr);
      const value = operand("use round", NUMBER, expr);
      if (isFloat(value.type)) return roundFloat(safeCast(value, "f64"), digits);
      return digits > 0 ? value : roundInteger(value, -digits);
    });

  /**
   * As text with `digits` decimals (0 by default, at most 20), rounded as by JavaScript's `toFixed`.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ x: [-2.5, 0, 1000] });
   * console.log(await data.derive((c) => ({ shown: c.x.toFixed(2) })).collect());
   * ```
   */
  readonly toFixed: <A extends Numeric | null>(
    this: Typed<A>,
    digits?: number,
  ) => Expr<string | Missing<A>> = method(1, (expr, [given = 0], { action }) => {
    const value = operand(action, NUMBER, expr);
    const digits = checkWhole(action, "digits", given, 0, MAX_DECIMALS);
    const zeros = text(digits === 0 ? "" : `.${"0".repeat(digits)}`);
    if (!isFloat(value.type)) return concatText(text(""), [value, zeros]);

    const x = safeCast(value, "f64"), size = floatOp("abs", x), whole = floatOp("floor", size);
    const sign = ifElse(floatTest("lt", x, 0), text("-"), text(""));
    const [decimals, carry] = decimalsOf(sub(size, whole), digits);
    // An engine may compute every branch, and text costs least where it is missing.
    const from = (least: number, it: Node): Node =>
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
  });

  /**
   * The interval between `breaks` in which it lies, as a factor with a level more than there are
   * breaks. Intervals are closed on the right by default. NaN gives missing.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const labels = ["child", "adult", "senior"] as const;
   * const people = fromColumns({ age: [7, 40, 81] });
   * console.log(await people.derive((c) => ({ stage: c.age.cut([17, 64], { labels }) })).collect());
   * ```
   */
  readonly cut: <A extends Numeric | Date | string | null, const Label extends string = string>(
    this: Typed<A>,
    breaks: ArrayLike<Numeric | Date | string>,
    options?: { readonly labels?: readonly Label[]; readonly closed?: "right" | "left" },
  ) => Expr<Label | null> = method(2, (expr, [given, options], { action }) => {
    const value = operand(action, MEASURED, expr), breaks = breaksOf(action, value, given);
    const { labels, closed: side = "right" } = checkOptions(action, options, ["labels", "closed"]);
    const closed = checkChoice(action, "closed side", side, ["right", "left"]);
    const type = checkType({ factor: labels ?? intervalsOf(breaks, closed) }) as FactorType;
    if (type.factor.length !== breaks.length + 1) {
      throw new RangeError(
        `Cannot ${action}: ${breaks.length} breaks need ${
          breaks.length + 1
        } labels, not ${type.factor.length}`,
      );
    }
    const passed = breaks.map((bound) =>
      safeCast(compare(closed === "right" ? "gt" : "ge", value, bound), "i32")
    );
    const level = safeCast(balanced(passed, (a, b) => intOp("add", a, b)), "i32");
    const code = isFloat(value.type)
      ? ifElse(isNaN(value), literalExpr(null, "i32"), level)
      : level;
    return safeCast(code, type);
  });

  /** The bits set in both. */
  readonly bitAnd: Bitwise = ofOperands((a, b) => bits("bitAnd", a, b));

  /** The bits set in either. */
  readonly bitOr: Bitwise = ofOperands((a, b) => bits("bitOr", a, b));

  /** The bits set in just one. */
  readonly bitXor: Bitwise = ofOperands((a, b) => bits("bitXor", a, b));

  /** Shifted left, discarding bits. The count is taken modulo the width. */
  readonly shiftLeft: Bitwise = ofOperands((a, b) => bits("shiftLeft", a, b));

  /** Shifted right, copying the sign of a signed type. */
  readonly shiftRight: Bitwise = ofOperands((a, b) => bits("shiftRight", a, b));
}
