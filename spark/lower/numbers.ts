import { type IntegerType, isInteger } from "../../columns/types.ts";
import { canThrow } from "../../plan/semantics/can_throw.ts";
import type { BitOp, NumberOp } from "../../plan/operators.ts";
import { castRule } from "./casts.ts";
import { builtIn, orFail, type Rule, type Site } from "./rule.ts";
import { bitsOf, fit, fromBits, narrow, widen } from "./storage.ts";
import { cast, choose, differs, double, fn, INTEGER, strict, type Term } from "./terms.ts";

const negative = (x: Term): Term => fn("negative", x);

/** Spark gives null for a zero divisor. The reciprocal of a zero is the infinity of its sign. */
function divide(a: Term, b: Term): Term {
  return choose(fn("==", b, 0), fn("*", a, fn("power", b, -1)), fn("/", a, b));
}

// Spark's own floor and round give a long or go through decimals.
function floor(x: Term): Term {
  const nearest = fn("rint", x);
  return choose(fn(">", nearest, x), fn("-", nearest, 1), nearest);
}

function round(x: Term): Term {
  const nearest = fn("rint", x);
  const tie = fn("==", fn("abs", fn("-", x, nearest)), double(0.5));
  return choose(tie, fn("+", x, fn("*", fn("signum", x), double(0.5))), nearest);
}

/** Whether `rest`, a truncated division's remainder, has the wrong sign for a floored one. */
function overshoots(rest: Term, divisor: Term): Term {
  return fn("and", differs(rest, 0), differs(fn("<", rest, 0), fn("<", divisor, 0)));
}

/** Missing for a zero divisor. */
function modulo(a: Term, b: Term): Term {
  const rest = fn("%", a, b);
  return fn("+", rest, choose(overshoots(rest, b), b, 0));
}

function floatModulo(a: Term, b: Term): Term {
  return choose(fn("==", b, 0), strict([a], double(NaN)), modulo(a, b));
}

function floatIntDiv([a, b]: readonly Term[], { share }: Site): Term {
  const quotient = share(divide(a, b));
  const ordinary = fn(
    "and",
    fn("<", fn("abs", quotient), double(2 ** 52)),
    fn("<", fn("abs", b), double(Infinity)),
  );
  const whole = share(fn("/", fn("-", a, modulo(a, b)), b));
  return choose(ordinary, fn("+", round(whole), 0), floor(quotient));
}

function integerIntDiv([x, y]: readonly Term[], site: Site): Term {
  const type = site.call.type as IntegerType;
  const a = widen(x, type), b = widen(y, type), rest = fn("%", a, b);
  if (type === "u64") return narrow(fn("/", fn("-", a, rest), b), type);
  const floored = fn("-", fn("div", a, b), cast(overshoots(rest, b), INTEGER));
  if (type === "int") return floored;
  // Only the least long over -1 overflows.
  return choose(fn("==", b, -1), orFail(fn("try_subtract", 0, a), [a], site), floored);
}

/** `onIntegers` takes wide values, and gives missing if it overflows a long. */
function arithmetic(onFloats: (...x: Term[]) => Term, onIntegers: (...x: Term[]) => Term): Rule {
  return (args, site) => {
    const { type } = site.call;
    if (!isInteger(type)) return onFloats(...args);
    const wide = onIntegers(...args.map((arg) => widen(arg, type)));
    if (!canThrow(site.call)) return narrow(wide, type);
    return orFail(type === "i64" ? wide : fit(wide, type), args, site);
  };
}

const checkedNegative = (a: Term): Term => fn("try_subtract", 0, a);

export const NUMBER_RULES: Record<NumberOp, Rule> = {
  // Spark takes (a + b) + c and a + (b + c) for the same expression, and likewise products. The
  // negations change no bit, and keep it from computing one in place of the other.
  add: arithmetic((a, b) => fn("-", a, negative(b)), (a, b) => fn("try_add", a, b)),
  mul: arithmetic((a, b) => fn("*", negative(a), negative(b)), (a, b) => fn("try_multiply", a, b)),
  sub: arithmetic((a, b) => fn("-", a, b), (a, b) => fn("try_subtract", a, b)),
  neg: arithmetic(negative, checkedNegative),
  abs: arithmetic((a) => fn("abs", a), (a) => choose(fn("<", a, 0), checkedNegative(a), a)),
  intDiv: (args, site) => (isInteger(site.call.type) ? integerIntDiv : floatIntDiv)(args, site),
  mod: ([a, b], { call: { type } }) =>
    isInteger(type) ? narrow(modulo(widen(a, type), widen(b, type)), type) : floatModulo(a, b),
  div: ([a, b]) => divide(a, b),
  sqrt: builtIn("sqrt"),
  pow: builtIn("power"),
  exp: builtIn("exp"),
  log: ([x]) =>
    fn("when", fn("==", x, 0), double(-Infinity), fn("<", x, 0), double(NaN), fn("ln", x)),
  sin: builtIn("sin"),
  cos: builtIn("cos"),
  farTan: builtIn("tan"),
  floor: ([x]) => floor(x),
  ceil: ([x]) => negative(floor(negative(x))),
  round: ([x]) => round(x),
  isNaN: ([x]) => fn("==", x, double(NaN)),
  cast: castRule,
};

function bitwise(onBits: (a: Term, b: Term, type: IntegerType) => Term): Rule {
  return (args, site) => {
    const type = site.call.type as IntegerType;
    const [a, b] = args.map((arg, i) => bitsOf(arg, site.call.args[i].type));
    const result = fromBits(onBits(a, b, type), type);
    return type === "int" ? orFail(result, args, site) : result;
  };
}

function shiftCount(count: Term, type: IntegerType): Term {
  return cast(fn("&", count, type === "i32" || type === "u32" ? 31n : 63n), INTEGER);
}

export const BIT_RULES: Record<BitOp, Rule> = {
  bitAnd: bitwise((a, b) => fn("&", a, b)),
  bitOr: bitwise((a, b) => fn("|", a, b)),
  bitXor: bitwise((a, b) => fn("^", a, b)),
  shiftLeft: bitwise((a, b, type) => fn("shiftleft", a, shiftCount(b, type))),
  shiftRight: bitwise((a, b, type) =>
    fn(type === "u64" ? "shiftrightunsigned" : "shiftright", a, shiftCount(b, type))
  ),
};
