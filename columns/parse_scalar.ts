import type { Scalar } from "./column_data.ts";
import { levelsOf } from "./text_types.ts";
import { INTEGER_RANGE, type IntegerType, isFactor, type ScalarType } from "./types.ts";

/** What CSV reads as missing unless told otherwise. */
export const MISSING_TEXTS: readonly string[] = ["", "NA"];

const BOOLEANS = new Map([
  ["TRUE", true],
  ["true", true],
  ["True", true],
  ["FALSE", false],
  ["false", false],
  ["False", false],
]);
const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?$/;
const INFINITY = /^[+-]?(?:Inf|inf|Infinity)$/;
const DATE = /^(\d{4}|[+-]\d{6,7})-(\d\d)-(\d\d)/;
const TIME = /^[T ](\d\d):(\d\d)(?::(\d\d)(?:\.(\d{1,6})0*)?)?(?:Z|([+-])(\d\d)(?::?(\d\d))?)?$/;

/** A time of day. It has no zone. */
export const CLOCK: RegExp = /^\d\d?:[\d:.]+$/;
const BASE64 = /^[A-Za-z\d+/]*={0,2}$/;

/** Milliseconds as a `duration`, with halves away from zero; `undefined` if they do not fit. */
export function microsOf(milliseconds: number): bigint | undefined {
  const size = Math.round(Math.abs(milliseconds) * 1000);
  return size < 2 ** 63 ? BigInt(milliseconds < 0 ? -size : size) : undefined;
}

/** `text`, less the spaces round it, as a value of `type`; `undefined` if it is not one. */
export function parseScalar(text: string, type: ScalarType): Scalar | undefined {
  if (type === "string") return text;
  if (isFactor(type)) return levelsOf(type).codes.has(text) ? text : undefined;
  const bare = text.trim();
  switch (type) {
    case "bool":
      return BOOLEANS.get(bare);
    case "f64":
      return parseDouble(bare);
    case "f32":
      return parseSingle(bare);
    case "date":
      return parseDate(bare);
    case "timestamp":
      return parseTimestamp(bare);
    case "time":
      return CLOCK.test(bare)
        ? parseTimestamp(`1970-01-01T${bare.replace(/^\d:/, "0$&")}`)
        : undefined;
    case "duration":
      return microsOf(parseDouble(bare) ?? NaN);
    case "binary":
      return BASE64.test(bare) && bare.length % 4 === 0 ? atob(bare) : undefined;
    default:
      return parseInteger(bare, type);
  }
}

function parseDouble(text: string): number | undefined {
  if (DECIMAL.test(text)) {
    const value = Number(text);
    return Number.isFinite(value) ? value : undefined;
  }
  if (INFINITY.test(text)) return text[0] === "-" ? -Infinity : Infinity;
  return text === "NaN" || text === "nan" ? NaN : undefined;
}

/** The magnitude of a decimal as `digits * 10 ** exponent`, with no zero at either end. */
function significand(text: string): { digits: string; exponent: number } | undefined {
  const parts = DECIMAL.exec(text);
  if (parts === null) return undefined;
  const [, , whole, fraction = "", power = "0"] = parts;
  const all = whole + fraction;
  let from = 0, to = all.length;
  while (from < to && all[from] === "0") from++;
  while (to > from && all[to - 1] === "0") to--;
  return {
    digits: all.slice(from, to),
    exponent: from === to ? 0 : Number(power) - fraction.length + all.length - to,
  };
}

/** Takes `1e+05` and `3.0` too, which is how R and pandas write whole numbers. */
function parseInteger(text: string, type: IntegerType): number | bigint | undefined {
  const parts = significand(text);
  if (parts === undefined || parts.exponent < 0) return undefined;
  if (parts.digits.length + parts.exponent > 20) return undefined;
  const magnitude = BigInt(parts.digits + "0".repeat(parts.exponent));
  const value = text[0] === "-" ? -magnitude : magnitude;
  const [least, greatest] = INTEGER_RANGE[type];
  if (value < least || value > greatest) return undefined;
  return type === "i64" || type === "u64" ? value : Number(value);
}

function parseSingle(text: string): number | undefined {
  const double = parseDouble(text);
  if (double === undefined || !Number.isFinite(double)) return double;
  let single = Math.fround(double);
  const below = Math.fround(double * (1 - 2 ** -52)), above = Math.fround(double * (1 + 2 ** -52));
  if (below !== above) {
    // Rounding twice goes wrong beside a tie, so compare the text itself with the double.
    const side = compareMagnitude(text, double);
    const tie = Number.isFinite(above) ? (below + above) / 2 : below * (1 + 1 / (2 ** 25 - 2));
    if (double === tie && side !== 0) single = side < 0 ? below : above;
  }
  return Number.isFinite(single) ? single : undefined;
}

/** Compares exactly with a double in the range of `f32`, which is a multiple of `2 ** -210`. */
function compareMagnitude(text: string, double: number): number {
  const { digits } = significand(text)!;
  const exact = significand(String(BigInt(Math.abs(double) * 2 ** 210) * 5n ** 210n))!.digits;
  return digits === exact ? 0 : digits < exact ? -1 : 1;
}

function daysIn(year: number, month: number): number {
  if (month !== 2) return 30 + (month + (month >> 3) & 1);
  return year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 29 : 28;
}

/**
 * Days from 1970 in the proleptic Gregorian calendar; `undefined` if there is no such day. The year
 * has at most seven digits.
 */
export function daysOfDate(year: number, month: number, day: number): number | undefined {
  if (month < 1 || month > 12 || day < 1 || day > 28 && day > daysIn(year, month)) return undefined;
  // Years that start in March end with their leap day. Masks choose, as months come in any order.
  const early = month - 3 >> 31, years = year + early;
  const centuries = ((years + 1e7 | 0) / 100 | 0) - 1e5;
  const leapDays = (years >> 2) - centuries + (centuries >> 2);
  return years * 365 + leapDays + ((153 * (month - 3 + (12 & early)) + 2) / 5 | 0) + day - 719469;
}

function parseDate(text: string): number | undefined {
  const parts = DATE.exec(text);
  if (parts === null || parts[0].length !== text.length) return undefined;
  const days = daysOfDate(+parts[1], +parts[2], +parts[3]);
  return days !== undefined && days === (days | 0) ? days : undefined;
}

function parseTimestamp(text: string): bigint | undefined {
  const date = DATE.exec(text);
  if (date === null) return undefined;
  const days = daysOfDate(+date[1], +date[2], +date[3]);
  const time = TIME.exec(text.slice(date[0].length) || "T00:00");
  if (days === undefined || time === null) return undefined;
  const [, hour, minute, second = "0", fraction = "", sign, zoneHour = "0", zoneMinute = "0"] =
    time;
  if (+hour > 23 || +minute > 59 || +second > 59 || +zoneHour > 23 || +zoneMinute > 59) {
    return undefined;
  }
  const zone = (sign === "-" ? -60 : 60) * (+zoneHour * 60 + +zoneMinute);
  const seconds = days * 86400 + +hour * 3600 + +minute * 60 + +second - zone;
  const micros = BigInt(seconds) * 1_000_000n + BigInt(fraction.padEnd(6, "0"));
  return BigInt.asIntN(64, micros) === micros ? micros : undefined;
}

/** `makeDate` gives missing for a year further from 0 than this. */
export const GREATEST_YEAR = 271_820;

/** Days from 1970-01-01, or `null` for a day that does not exist. */
export function daysOf(year: number, month: number, day: number): number | null {
  return Math.abs(year) > GREATEST_YEAR ? null : daysOfDate(year, month, day) ?? null;
}
