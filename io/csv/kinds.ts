import { parseScalar } from "../../columns/parse_scalar.ts";
import type { ScalarType } from "../../columns/types.ts";

// What a column holds is a set of bits, so the blocks of a file can be looked at in any order.

export const BOOL = 1, I32 = 2, INT = 4, I64 = 8, FLOAT = 16, DATE = 32, TIMESTAMP = 64, TEXT = 128;
const WHOLE = I32 | INT | I64, NUMBER = WHOLE | FLOAT, TIME = DATE | TIMESTAMP;
const VALUE = BOOL | NUMBER | TIME | TEXT;
/** A whole number that `f64` would change. */
export const INEXACT = 256;
/** A quoted `""` or `"NA"`, which is missing unless the column turns out to be text. */
export const QUOTED_MISSING = 512;
/** The column labels rows, so it is whole numbers or text. */
export const ROW_NAMES = 1024;
/** Decimal marks, where either may occur. A point such as that of `1.234` could group digits. */
export const COMMA = 2048, POINT = 4096, GROUPING_POINT = 8192;
/** A plus and so many digits that it may be a phone number. */
export const PHONE = 16384;

/** The decimal mark of a file. Semicolons come with both. */
export type Decimal = "." | "," | "either";

/** The type for everything in `kinds`; `undefined` while every value is missing. */
export function typeOfKinds(kinds: number): ScalarType | undefined {
  const only = (allowed: number): boolean => (kinds & VALUE & ~allowed) === 0;
  if (only(0)) return undefined;
  if (only(WHOLE)) return kinds & I64 ? "i64" : kinds & INT ? "int" : "i32";
  if (kinds & (ROW_NAMES | INEXACT)) return "string";
  if (only(NUMBER)) return kinds & COMMA && kinds & (POINT | GROUPING_POINT) ? "string" : "f64";
  if (only(TIME)) return kinds & TIMESTAMP ? "timestamp" : "date";
  return only(BOOL) ? "bool" : "string";
}

/** `text` with a decimal point, as `parseScalar` takes it. */
export function withPoint(text: string, decimal: Decimal): string {
  if (decimal === ".") return text;
  // Under a decimal comma, swapping the marks also stops a point from being read as one.
  return decimal === "," && text.includes(".") && !text.includes(":")
    ? text.replace(".", ",")
    : text.replace(",", ".");
}

/** The kinds of one present value. */
export function kindsOf(text: string, decimal: Decimal): number {
  if (text !== text.trim()) return TEXT;
  const plain = withPoint(text, decimal);
  const number = parseScalar(plain, "f64") as number | undefined;
  if (number === undefined) {
    if (parseScalar(text, "bool") !== undefined) return BOOL;
    if (parseScalar(text, "date") !== undefined) return DATE;
    return parseScalar(plain, "timestamp") === undefined ? TEXT : TIMESTAMP;
  }
  if (/^[+-]?0\d/.test(text)) return TEXT;
  if (/^[+-]?\d+$/.test(text)) {
    const phone = /^\+\d{7,15}$/.test(text) ? PHONE : 0;
    if (Number.isSafeInteger(number)) return (number === (number | 0) ? I32 : INT) | phone;
    const whole = BigInt(text);
    return (BigInt.asIntN(64, whole) === whole ? I64 : FLOAT) |
      (BigInt(number) === whole ? 0 : INEXACT);
  }
  if (decimal !== "either" || !plain.includes(".")) return FLOAT;
  if (plain !== text) return FLOAT | COMMA;
  return FLOAT | (/^[+-]?[1-9]\d{0,2}\.\d{3}$/.test(text) ? GROUPING_POINT : POINT);
}
