import type { Scalar } from "./column_data.ts";
import { parseScalar } from "./parse_scalar.ts";
import { type FloatType, MICROS_PER_DAY, type ScalarType } from "./types.ts";

// Years here start in March, which puts the leap day last. An era is 400 years.
const ERA_DAYS = 146_097, EPOCH_DAYS = 719_468;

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

/** The calendar date that lies `days` after 1970-01-01. */
export function civilOf(days: number): { year: number; month: number; day: number } {
  const era = Math.floor((days + EPOCH_DAYS) / ERA_DAYS);
  const dayOfEra = days + EPOCH_DAYS - era * ERA_DAYS | 0;
  const leapDays = (dayOfEra / 1460 | 0) - (dayOfEra / 36_524 | 0) + (dayOfEra / 146_096 | 0);
  const yearOfEra = (dayOfEra - leapDays) / 365 | 0;
  const dayOfYear = dayOfEra - (yearOfEra * 365 + (yearOfEra >> 2) - (yearOfEra / 100 | 0));
  const monthFromMarch = (5 * dayOfYear + 2) / 153 | 0;
  return {
    year: era * 400 + yearOfEra + +(monthFromMarch >= 10),
    month: (monthFromMarch + 2) % 12 + 1,
    day: dayOfYear - ((153 * monthFromMarch + 2) / 5 | 0) + 1,
  };
}

function formatDate(days: number): string {
  const { year, month, day } = civilOf(days);
  const yearText = year >= 0 && year <= 9999
    ? pad(year, 4)
    : (year < 0 ? "-" : "+") + pad(Math.abs(year), 6);
  return `${yearText}-${twoDigits(month)}-${twoDigits(day)}`;
}

function formatTimestamp(micros: bigint): string {
  const rest = (micros % MICROS_PER_DAY + MICROS_PER_DAY) % MICROS_PER_DAY;
  const date = formatDate(Number((micros - rest) / MICROS_PER_DAY));
  return `${date}T${formatTime(Number(rest))}Z`;
}

function formatTime(micros: number): string {
  const seconds = Math.floor(micros / 1e6), fraction = micros - 1e6 * seconds;
  const hour = Math.floor(seconds / 3600), minute = Math.floor(seconds / 60) % 60;
  const clock = `${twoDigits(hour)}:${twoDigits(minute)}:${twoDigits(seconds % 60)}`;
  if (fraction === 0) return clock;
  return `${clock}.${fraction % 1000 === 0 ? pad(fraction / 1000, 3) : pad(fraction, 6)}`;
}

const pairs: string[] = [];

function twoDigits(value: number): string {
  return pairs[value] ??= pad(value, 2);
}

function pad(value: number, width: number): string {
  return String(value).padStart(width, "0");
}
