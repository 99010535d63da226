/**
 * WGSL that reads text as a value, exactly as `columns/parse_scalar.ts` does. `link` adds these
 * definitions to a kernel that uses them, which must define `fn byte_at(at: u32) -> u32`.
 *
 * A span is `vec2u(start, end)`, and no byte outside it is read. A value takes about one loop turn
 * for each byte and 30 more; a float of over 19 digits or far from 1 takes up to 10,000 more.
 */

import { type FixedType, INTEGER_RANGE, type IntegerType } from "../../../columns/types.ts";
import { DECIMALS } from "./decimals.ts";
import { FLOATS } from "./floats.ts";
import { TIMES } from "./times.ts";
import { WORDS } from "./words.ts";

export const PARSING: readonly string[] = [DECIMALS, FLOATS, TIMES, WORDS];

/** The four words that `parse_integer` takes as the limits of `type`. */
export function integerLimits(type: IntegerType): number[] {
  const [least, greatest] = INTEGER_RANGE[type];
  return [-least, greatest].flatMap((limit) => [Number(limit & 0xffffffffn), Number(limit >> 32n)]);
}

/**
 * A WGSL expression that reads `span`, less the spaces round it, as a `Checked` value of `type`.
 * Integers and dates are extended to 64 bits, and an `f32` is in the low word.
 */
export function parseExpression(type: FixedType, span: string): string {
  const bare = `trim_span(${span})`;
  switch (type) {
    case "bool":
    case "date":
    case "timestamp":
      return `parse_${type}(${bare})`;
    case "f32":
    case "f64":
      return `parse_float(${bare}, ${type === "f32"})`;
    default:
      return `parse_integer(${bare}, vec4u(${
        integerLimits(type as IntegerType).map((word) => `${word}u`)
      }))`;
  }
}
