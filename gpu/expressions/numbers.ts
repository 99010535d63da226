import { isWithin } from "../../plan/semantics/intervals.ts";
import type { BitOp, DateOp, NumberOp } from "../../plan/operators.ts";
import { isSigned } from "../storage/layout.ts";
import { boundsOfType, type IntegerBounds } from "../storage/statistics.ts";
import { castOperator } from "./cast.ts";
import type { Operands, Operator, Result } from "./operator.ts";
import { allOf, bitsOf, widened, wordsOf } from "./value.ts";

const U32 = boundsOfType("u32") as IntegerBounds;

function float(name: string): Operator {
  return ({ pass, args }) => {
    return { words: wordsOf(pass, "f64", `f64_${name}(${args.map(bitsOf).join(", ")})`) };
  };
}

/** `onIntegers` takes the operands' bits. */
function arithmetic(
  name: string,
  onIntegers: (operands: Operands, ...bits: string[]) => Result,
): Operator {
  return (operands) =>
    operands.call.type === "f64"
      ? float(name)(operands)
      : onIntegers(operands, ...operands.args.map(bitsOf));
}

/** The result of a library function that gives a `Checked`. */
function checked({ pass, call, bounds }: Operands, expression: string): Result {
  const name = pass.let(expression);
  const ok = allOf(`${name}.ok`, call.type === "int" ? `int_is_safe(${name}.value)` : "true");
  return { words: [`${name}.value.x`, `${name}.value.y`], ok: bounds.fits(call) ? undefined : ok };
}

function exact(op: "add" | "sub" | "mul", operands: Operands, a: string, b: string): Result {
  const { pass, call, bounds } = operands;
  if (bounds.fits(call)) return { words: wordsOf(pass, call.type, `u64_${op}(${a}, ${b})`) };
  return checked(operands, `${call.type === "u64" ? "u64" : "i64"}_${op}_checked(${a}, ${b})`);
}

function division(op: "div" | "mod"): (operands: Operands, a: string, b: string) => Result {
  return (operands, a, b) => {
    const { pass, call, given, bounds } = operands;
    const zero = pass.let(`u64_is_zero(${b})`), present = pass.let(allOf(given, `!${zero}`));
    const divisor = pass.let(`select(${b}, vec2u(1u, 0u), ${zero})`);
    if (call.args.every((arg) => isWithin(bounds.ofInteger(arg), U32))) {
      const low = pass.let(`${a}.x ${op === "div" ? "/" : "%"} ${divisor}.x`);
      return { present, words: [low, "opaque_zero()"] };
    }
    const applied = `${call.type === "u64" ? `u64_${op}` : `i64_${op}_floor`}(${a}, ${divisor})`;
    return op === "div" && call.type !== "u64"
      ? { ...checked(operands, applied), present }
      : { words: wordsOf(pass, call.type, applied), present };
  };
}

/** `apply` takes the left operand's bits and the right one's, at the same width. */
function bitwise(
  apply: (a: string, b: string, wide: boolean, signed: boolean) => string,
): Operator {
  return ({ pass, call, args: [left, right], bounds }) => {
    const count = left.words.length;
    const b = bitsOf({ words: widened(call.args[1].type, right).slice(0, count) });
    const words = wordsOf(pass, call.type, apply(bitsOf(left), b, count > 1, isSigned(call.type)));
    const safe = call.type !== "int" || bounds.fits(call);
    return { words, ok: safe ? undefined : `int_is_safe(${bitsOf({ words })})` };
  };
}

function datePart(component: string): Operator {
  return ({ pass, args: [date] }) => ({
    words: [pass.let(`bitcast<u32>(date_parts(bitcast<i32>(${bitsOf(date)})).${component})`)],
  });
}

export const NUMBER_OPERATORS: Record<NumberOp | BitOp | DateOp, Operator> = {
  add: arithmetic("add", (operands, a, b) => exact("add", operands, a, b)),
  sub: arithmetic("sub", (operands, a, b) => exact("sub", operands, a, b)),
  mul: arithmetic("mul", (operands, a, b) => exact("mul", operands, a, b)),
  neg: arithmetic("neg", (operands, a) => exact("sub", operands, "vec2u()", a)),
  abs: arithmetic("abs", (operands, a) => {
    if (operands.call.type === "u64") return { words: operands.args[0].words };
    return checked(operands, `i64_from_magnitude(i64_magnitude(${a}), false)`);
  }),
  intDiv: arithmetic("int_div", division("div")),
  mod: arithmetic("mod", division("mod")),
  div: float("div"),
  sqrt: float("sqrt"),
  pow: float("pow"),
  exp: float("exp"),
  log: float("log"),
  sin: float("sin"),
  cos: float("cos"),
  farTan: ({ pass, args }) => {
    const x = pass.let(bitsOf(args[0]));
    return { words: wordsOf(pass, "f64", `f64_div(f64_sin(${x}), f64_cos(${x}))`) };
  },
  floor: float("floor"),
  ceil: float("ceil"),
  round: float("round"),
  isNaN: ({ pass, args }) => ({ words: [pass.let(`u32(f64_is_nan(${bitsOf(args[0])}))`)] }),
  cast: castOperator,

  bitAnd: bitwise((a, b) => `${a} & ${b}`),
  bitOr: bitwise((a, b) => `${a} | ${b}`),
  bitXor: bitwise((a, b) => `${a} ^ ${b}`),
  shiftLeft: bitwise((a, b, wide) => wide ? `u64_shl(${a}, ${b}.x)` : `${a} << (${b} & 31u)`),
  shiftRight: bitwise((a, b, wide, signed) => {
    if (wide) return `${signed ? "i64" : "u64"}_shr(${a}, ${b}.x)`;
    return signed ? `bitcast<u32>(bitcast<i32>(${a}) >> (${b} & 31u))` : `${a} >> (${b} & 31u)`;
  }),

  year: datePart("x"),
  month: datePart("y"),
  day: datePart("z"),
  makeDate: ({ pass, args, given }) => {
    const parts = args.map((arg) => `bitcast<i32>(${bitsOf(arg)})`);
    const date = pass.let(`date_from_parts(${parts.join(", ")})`);
    return { present: pass.let(allOf(given, `${date}.ok`)), words: [`${date}.value.x`] };
  },
};
