import { MICROS_PER_DAY } from "../../columns/types.ts";
import { callExpr, type Expr, literalExpr } from "../expr.ts";
import { checkChoice } from "./arguments.ts";
import { safeCast } from "./build.ts";
import { convert } from "./convert.ts";
import type { ArithmeticOp } from "./numbers.ts";

// Engines know only the calendar's three parts. The rest is arithmetic on days and microseconds.

export const MICROS = {
  hour: 3_600_000_000n,
  minute: 60_000_000n,
  second: 1_000_000n,
  millisecond: 1000n,
  microsecond: 1n,
} as const;
export type ClockUnit = keyof typeof MICROS;
export type CalendarUnit = "year" | "quarter" | "month" | "week" | "day";

/** A unit of the calendar or the clock. Weeks start on Monday. */
export type TimeUnit = CalendarUnit | ClockUnit;

export const MONTHS: Readonly<Partial<Record<TimeUnit, number>>> = {
  year: 12,
  quarter: 3,
  month: 1,
};
const UNITS = ["year", "quarter", "month", "week", "day", ...Object.keys(MICROS)] as TimeUnit[];

export function checkUnit(action: string, unit: unknown): TimeUnit {
  return checkChoice(action, "unit", unit, UNITS);
}

export function isClockUnit(unit: TimeUnit): unit is ClockUnit {
  return Object.hasOwn(MICROS, unit);
}

/** The length of a unit other than months, on a clock that is never changed. */
export function microsPer(unit: TimeUnit): bigint {
  return isClockUnit(unit) ? MICROS[unit] : MICROS_PER_DAY * (unit === "week" ? 7n : 1n);
}

export function intOp(op: ArithmeticOp, a: Expr, b: Expr | number): Expr {
  if (b === 1 && (op === "mul" || op === "intDiv")) return safeCast(a, "int");
  const right = typeof b === "number" ? literalExpr(b, "int") : safeCast(b, "int");
  return callExpr(op, "int", [safeCast(a, "int"), right]);
}

export function bigOp(op: ArithmeticOp, a: Expr, b: Expr | bigint): Expr {
  const right = typeof b === "bigint" ? literalExpr(b, "i64") : safeCast(b, "i64");
  return callExpr(op, "i64", [safeCast(a, "i64"), right]);
}

/** The count that stores a timestamp, a duration or a time. A date is its midnight. */
export function microsOf(time: Expr): Expr {
  return safeCast(time.type === "date" ? convert("read a time", time, "timestamp") : time, "i64");
}

export function daysOf(time: Expr): Expr {
  if (time.type === "date") return safeCast(time, "i32");
  return safeCast(bigOp("intDiv", microsOf(time), MICROS_PER_DAY), "i32");
}

export function dateOfDays(days: Expr): Expr {
  return safeCast(callExpr("cast", "i32", [days]), "date");
}

/** The day on which a date or timestamp falls. */
export function dateOf(time: Expr): Expr {
  return time.type === "date" ? time : safeCast(daysOf(time), "date");
}

/** The time of day of a date or timestamp. */
export function timeOf(time: Expr): Expr {
  return safeCast(bigOp("mod", microsOf(time), MICROS_PER_DAY), "time");
}

/** Day 0 was a Thursday. */
export function daysSinceMonday(days: Expr): Expr {
  return intOp("mod", intOp("add", days, 3), 7);
}

export function partOf(op: "year" | "month" | "day", date: Expr): Expr {
  return callExpr(op, "i32", [date]);
}

/** The months from the start of year 0 to the one in which `date` falls. */
export function monthsOf(date: Expr): Expr {
  const years = intOp("mul", partOf("year", date), 12);
  return intOp("add", years, intOp("sub", partOf("month", date), 1));
}

/** The first day of the month that {@link monthsOf} numbers so; missing past any real year. */
export function firstOfMonth(months: Expr): Expr {
  const year = callExpr("cast", "i32", [intOp("intDiv", months, 12)]);
  const month = safeCast(intOp("add", intOp("mod", months, 12), 1), "i32");
  return callExpr("makeDate", "date", [year, month, literalExpr(1, "i32")]);
}
