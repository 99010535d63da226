import type { Scalar } from "./column_data.ts";
import { parseScalar } from "./parse_scalar.ts";
import { type FloatType, MICROS_PER_DAY, type ScalarType } from "./types.ts";

const DAYS_PER_400_YEARS = 146_097;

/** The shortest text that `parseScalar` reads back as an equal value. Both zeros give `0`. */
export function formatScalar(value: Scalar, type: ScalarType): string {
  switch (type) {
    case "f32":
    case "f64":
      return formatFloat(value as number, type);
    case "date":
      return formatDate(value as number);
    case "timestamp":
      return formatTimestamp(value as bigint);
    case "time":
      return formatTime(Number(value));
    case "duration":
      return formatFloat(Number(value) / 1000, "f64");
    case "binary":
      return btoa(value as string);
    default:
      return String(value);
  }
}

function formatFloat(value: number, type: FloatType): string {
  if (!Number.isFinite(value)) return value > 0 ? "Inf" : value < 0 ? "-Inf" : "NaN";
  let shortest = value;
  for (let digits = 1; type === "f32" && digits <= 9; digits++) {
    shortest = Number(value.toPrecision(digits));
    if (Math.fround(shortest) === value && parseScalar(String(shortest), type) === value) break;
  }
  // A long run of digits alone would read back as an identifier.
  return Math.abs(shortest) > Number.MAX_SAFE_INTEGER ? shortest.toExponential() : String(shortest);
}

function formatDate(days: number): string {
  // The calendar repeats every 400 years, which brings any day within the range of `Date`.
  const cycles = Math.floor(days / DAYS_PER_400_YEARS);
  const date = new Date((days - cycles * DAYS_PER_400_YEARS) * 86_400_000);
  const year = date.getUTCFullYear() + cycles * 400;
  const yearText = year >= 0 && year <= 9999
    ? pad(year, 4)
    : (year < 0 ? "-" : "+") + pad(Math.abs(year), 6);
  return `${yearText}-${pad(date.getUTCMonth() + 1, 2)}-${pad(date.getUTCDate(), 2)}`;
}

function formatTimestamp(micros: bigint): string {
  const rest = (micros % MICROS_PER_DAY + MICROS_PER_DAY) % MICROS_PER_DAY;
  const date = formatDate(Number((micros - rest) / MICROS_PER_DAY));
  return `${date}T${formatTime(Number(rest))}Z`;
}

function formatTime(micros: number): string {
  const seconds = Math.floor(micros / 1e6), fraction = micros % 1e6;
  const clock = `${pad(Math.floor(seconds / 3600), 2)}:${pad(Math.floor(seconds / 60) % 60, 2)}:${
    pad(seconds % 60, 2)
  }`;
  if (fraction === 0) return clock;
  return `${clock}.${fraction % 1000 === 0 ? pad(fraction / 1000, 3) : pad(fraction, 6)}`;
}

function pad(value: number, width: number): string {
  return String(value).padStart(width, "0");
}
