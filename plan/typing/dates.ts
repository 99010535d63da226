import { MICROS_PER_DAY } from "../../columns/types.ts";
import { callExpr, type Expr, literalExpr } from "../expr.ts";
import { checkChoice } from "./arguments.ts";
import { ifElse, operand, safeCast, test } from "./build.ts";
import { convert } from "./convert.ts";
import { INTEGER, TEMPORAL } from "./families.ts";
import { besideType } from "./literals.ts";
import type { ArithmeticOp } from "./numbers.ts";

// Engines know only the calendar's three parts. The rest is arithmetic on days and microseconds.

const MICROS = {
  hour: 3_600_000_000n,
  minute: 60_000_000n,
  second: 1_000_000n,
  millisecond: 1000n,
  microsecond: 1n,
} as const;
type ClockUnit = keyof typeof MICROS;
type CalendarUnit = "year" | "quarter" | "month" | "week" | "day";

/** A unit of the calendar or the clock. Weeks start on Monday. */
export type TimeUnit = CalendarUnit | ClockUnit;

const UNITS = ["year", "quarter", "month", "week", "day", ...Object.keys(MICROS)] as TimeUnit[];

function isClockUnit(unit: TimeUnit): unit is ClockUnit {
  return Object.hasOwn(MICROS, unit);
}

function intOp(op: ArithmeticOp, a: Expr, b: Expr | number): Expr {
  const right = typeof b === "number" ? literalExpr(b, "int") : safeCast(b, "int");
  return callExpr(op, "int", [safeCast(a, "int"), right]);
}

function bigOp(op: ArithmeticOp, a: Expr, b: Expr | bigint): Expr {
  return callExpr(op, "i64", [a, typeof b === "bigint" ? literalExpr(b, "i64") : b]);
}

function microsOf(time: Expr): Expr {
  return safeCast(convert("read a time", time, "timestamp"), "i64");
}

function daysOf(time: Expr): Expr {
  if (time.type === "date") return safeCast(time, "i32");
  return safeCast(bigOp("intDiv", microsOf(time), MICROS_PER_DAY), "i32");
}

function dateOfDays(days: Expr): Expr {
  return safeCast(callExpr("cast", "i32", [days]), "date");
}

/** The day on which a date or timestamp falls. */
export function dateOf(time: Expr): Expr {
  return time.type === "date" ? time : safeCast(daysOf(time), "date");
}

export function calendarPart(op: "year" | "month" | "day", expr: Expr): Expr {
  return callExpr(op, "i32", [dateOf(operand(`use ${op}`, TEMPORAL, expr))]);
}

export function clockPart(unit: "hour" | "minute" | "second", expr: Expr): Expr {
  const whole = { hour: MICROS_PER_DAY, minute: MICROS.hour, second: MICROS.minute }[unit];
  const within = bigOp("mod", microsOf(operand(`use ${unit}`, TEMPORAL, expr)), whole);
  return safeCast(bigOp("intDiv", within, MICROS[unit]), "i32");
}

/** Day 0 was a Thursday. */
function daysSinceMonday(days: Expr): Expr {
  return intOp("mod", intOp("add", days, 3), 7);
}

export function weekday(expr: Expr): Expr {
  const days = daysOf(operand("use weekday", TEMPORAL, expr));
  return safeCast(intOp("add", daysSinceMonday(days), 1), "i32");
}

/** Parts too large for `i32` name no day, like any others that are out of range. */
export function makeDate(parts: readonly Expr[]): Expr {
  const args = parts.map((given) => {
    const part = operand("use makeDate", INTEGER, given);
    return part.type === "i32" ? part : callExpr("cast", "i32", [part], { invalid: "missing" });
  });
  return callExpr("makeDate", "date", args);
}

function firstDay(date: Expr, unit: CalendarUnit): Expr {
  if (unit === "day") return date;
  if (unit === "week") {
    const days = daysOf(date);
    return dateOfDays(intOp("sub", days, daysSinceMonday(days)));
  }
  const one = literalExpr(1, "i32");
  let month = unit === "year" ? one : calendarPart("month", date);
  if (unit === "quarter") {
    month = safeCast(intOp("sub", month, intOp("mod", intOp("sub", month, 1), 3)), "i32");
  }
  return callExpr("makeDate", "date", [calendarPart("year", date), month, one]);
}

export function truncate(expr: Expr, given: unknown): Expr {
  const action = "use truncate";
  const time = operand(action, TEMPORAL, expr), unit = checkChoice(action, "unit", given, UNITS);
  if (!isClockUnit(unit)) return convert(action, firstDay(dateOf(time), unit), time.type);
  if (time.type === "date") return time;
  const micros = microsOf(time);
  return safeCast(bigOp("sub", micros, bigOp("mod", micros, MICROS[unit])), "timestamp");
}

export function addDays(expr: Expr, count: Expr): Expr {
  const action = "use addDays";
  const time = operand(action, TEMPORAL, expr), days = operand(action, INTEGER, count);
  if (time.type === "date") {
    return dateOfDays(intOp("add", daysOf(time), convert(action, days, "int")));
  }
  const shift = bigOp("mul", convert(action, days, "i64"), MICROS_PER_DAY);
  return safeCast(bigOp("add", microsOf(time), shift), "timestamp");
}

/** The number of the year, quarter, month or day in which `time` falls. */
function ordinal(time: Expr, unit: Exclude<CalendarUnit, "week">): Expr {
  if (unit === "day") return daysOf(time);
  const date = dateOf(time), year = calendarPart("year", date);
  if (unit === "year") return year;
  const month = intOp("add", intOp("mul", year, 12), intOp("sub", calendarPart("month", date), 1));
  return unit === "month" ? month : intOp("intDiv", month, 3);
}

/** The unit's boundaries crossed from `earlier` to `later`; for weeks, whole runs of seven days. */
export function diff(later: Expr, earlier: Expr, given: unknown): Expr {
  const action = "use diff";
  const [end, start] = [later, earlier]
    .map((time) => operand(action, TEMPORAL, besideType(action, time, "date")));
  const unit = checkChoice(action, "unit", given, UNITS);
  if (isClockUnit(unit)) {
    const [to, from] = [end, start].map((time) => bigOp("intDiv", microsOf(time), MICROS[unit]));
    return callExpr("cast", "int", [bigOp("sub", to, from)]);
  }
  if (unit !== "week") return intOp("sub", ordinal(end, unit), ordinal(start, unit));
  const days = intOp("sub", daysOf(end), daysOf(start));
  const negative = test("lt", days, literalExpr(0, "int"));
  return intOp("intDiv", ifElse(negative, intOp("add", days, 6), days), 7);
}
