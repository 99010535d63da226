/**
 * WGSL number primitives: all that differs between the native and portable profiles.
 *
 * Every 64-bit value is a `vec2u`, low word first, and results are JavaScript's bit for bit. A
 * kernel that uses native `f64` defines `fn opaque_zero() -> u32`, a zero that the compiler cannot
 * see. llvmpipe silently ends a shader's loops after 65,535 turns in all, so only `f64_mod` and
 * `f64_int_div` (at most 66 turns) and the functions on limbs loop.
 */

import { PARSING } from "../parse/mod.ts";
import { CHECKED } from "./checked.ts";
import { CONVERSIONS } from "./conversions.ts";
import { DATES } from "./dates.ts";
import { DIVISION } from "./division.ts";
import { EXPONENTIALS } from "./exponentials.ts";
import { FLOAT_ARITHMETIC } from "./float_arithmetic.ts";
import { FLOAT_BITS } from "./float_bits.ts";
import { FLOAT_ROUNDING } from "./float_rounding.ts";
import { INTEGERS } from "./integers.ts";
import { LIMBS } from "./limbs.ts";
import { MOMENTS } from "./moments.ts";
import { NATIVE_DIVISION, NATIVE_FLOATS, NATIVE_INTEGERS } from "./native.ts";
import { TRIGONOMETRY } from "./trigonometry.ts";
import { WIDE_INTEGERS } from "./wide_integers.ts";

/** The optional shader types that a device grants. `f64` is used only together with `int64`. */
export interface NumberFeatures {
  readonly f64: boolean;
  readonly int64: boolean;
  /** Its `f64` operations that give wrong results. `sqrt` goes with division. */
  readonly inexact?: "division" | "all";
}

/** Indexes WGSL by name. A blank line before an unindented one separates two definitions. */
function definitionsIn(...sources: string[]): ReadonlyMap<string, string> {
  const definitions = sources.flatMap((source) => source.trim().split(/\n\n(?=\S)/));
  return new Map(definitions.map((text) => [/^(?:fn|struct|const) (\w+)/m.exec(text)![1], text]));
}

const PORTABLE = definitionsIn(
  INTEGERS,
  WIDE_INTEGERS,
  DIVISION,
  CHECKED,
  FLOAT_BITS,
  FLOAT_ARITHMETIC,
  FLOAT_ROUNDING,
  CONVERSIONS,
  EXPONENTIALS,
  TRIGONOMETRY,
  DATES,
  LIMBS,
  MOMENTS,
  ...PARSING,
);
const WITH_INT64 = new Map([...PORTABLE, ...definitionsIn(NATIVE_INTEGERS)]);
const WITH_F64 = new Map([...WITH_INT64, ...definitionsIn(NATIVE_FLOATS)]);
const WITH_DIVISION = new Map([...WITH_F64, ...definitionsIn(NATIVE_DIVISION)]);

function libraryFor({ f64, int64, inexact }: NumberFeatures): ReadonlyMap<string, string> {
  if (!int64) return PORTABLE;
  return !f64 || inexact === "all" ? WITH_INT64 : inexact ? WITH_F64 : WITH_DIVISION;
}

function namesIn(code: string): string[] {
  return code.replace(/\/\/.*/g, "").match(/\b[A-Za-z]\w*/g) ?? [];
}

/** Appends to `code` the library's definitions that it uses, directly or not. */
export function link(code: string, features: NumberFeatures): string {
  const library = libraryFor(features);
  const parts = [code];
  const names = new Set(namesIn(code));
  // Iterating over a set also visits what is added meanwhile.
  for (const name of names) {
    const definition = library.get(name);
    if (definition === undefined) continue;
    parts.push(definition);
    for (const used of namesIn(definition)) names.add(used);
  }
  return parts.join("\n\n");
}
