import { type DataType, isFloat } from "../../columns/types.ts";
import { isWithin } from "../../plan/semantics/intervals.ts";
import type { RowPass } from "../passes/row_pass.ts";
import { wordCount } from "../storage/layout.ts";
import { boundsOfType, type IntegerBounds } from "../storage/statistics.ts";
import type { Operator, Result } from "./operator.ts";
import { allOf, bitsOf, widened, wordsOf } from "./value.ts";

const I32 = boundsOfType("i32") as IntegerBounds;

/** Whether a 64-bit whole number, signed unless `unsigned`, is a value of `type`. */
export function fitsType(pass: RowPass, bits: string, unsigned: boolean, type: DataType): string {
  if (type === "u64" && unsigned) return "true";
  const { min, max } = boundsOfType(type) as IntegerBounds;
  const low = unsigned ? 0n : min, high = max < 2n ** 63n ? max : 2n ** 63n - 1n;
  const pair = (value: bigint): string => bitsOf({ words: pass.wideParam(value) });
  return `!u64_lt(${pair(high - low)}, u64_sub(${bits}, ${pair(low)}))`;
}

function fromFloat(pass: RowPass, double: string, type: DataType): Result {
  if (type === "f64") return { words: wordsOf(pass, type, double) };
  if (type === "bool") return { words: [pass.let(`u32(!f64_is_zero(${double}))`)] };
  if (type === "f32") {
    const single = pass.let(`f32_from_f64(${double})`);
    return {
      words: [single],
      ok: `(!f64_is_finite(${double}) | ((${single} & 0x7fffffffu) != 0x7f800000u))`,
    };
  }
  const unsigned = type === "u64";
  const whole = pass.let(`${unsigned ? "u64" : "i64"}_from_f64(${double})`);
  return {
    words: [`${whole}.value.x`, `${whole}.value.y`].slice(0, wordCount(type)),
    ok: allOf(`${whole}.ok`, fitsType(pass, `${whole}.value`, unsigned, type)),
  };
}

export const castOperator: Operator = ({ pass, call, args: [value], bounds }) => {
  const { type } = call, from = call.args[0].type;
  if (from === type) return { words: value.words };
  if (isFloat(from)) {
    const bits = bitsOf(value);
    return fromFloat(pass, pass.let(from === "f32" ? `f64_from_f32(${bits})` : bits), type);
  }

  const words = widened(from, value), bits = bitsOf({ words }), unsigned = from === "u64";
  if (type === "bool") return { words: [pass.let(`u32(!u64_is_zero(${bits}))`)] };
  if (isFloat(type)) {
    const converted = type === "f64" && isWithin(bounds.ofInteger(call.args[0]), I32)
      ? `f64_from_i32(bitcast<i32>(${words[0]}))`
      : `${type}_from_${unsigned ? "u64" : "i64"}(${bits})`;
    return { words: wordsOf(pass, type, converted) };
  }
  return {
    words: words.slice(0, wordCount(type)),
    ok: bounds.fits(call) ? undefined : fitsType(pass, bits, unsigned, type),
  };
};
