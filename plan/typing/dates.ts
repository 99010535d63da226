import { MICROS_PER_DAY } from "../../columns/types.ts";
import { callExpr, type Expr, literalExpr } from "../expr.ts";
import { balanced, type Family, ifElse, operand, safeCast, test } from "./build.ts";
import {
  bigOp,
  dateOf,
  daysOf,
  daysSinceMonday,
  intOp,
  MICROS,
  microsOf,
  partOf,
} from "./clock.ts";
import { between, compare } from "./compare.ts";
import { convert } from "./convert.ts";
import { INTEGER, NUMBER, TEMPORAL } from "./families.ts";
import { isTemporal } from "./literals.ts";
import { fromLocal, toLocal, type Zone } from "./zones.ts";

// The fields of dates and times, and dates and times from their fields.

export const WITH_CLOCK: Family = {
  name: "a date, timestamp or time",
  has: (type) => type === "time" || isTemporal(type),
  blank: "date",
};

function daysSinceNewYear(date: Expr): Expr {
  const one = literalExpr(1, "i32");
  const newYear = callExpr("makeDate", "date", [partOf("year", date), one, one]);
  return intOp("sub", daysOf(date), daysOf(newYear));
}

/** An ISO week belongs to the year of its Thursday. */
export function thursdayOf(date: Expr): Expr {
  const days = daysOf(date);
  return safeCast(
    safeCast(intOp("add", intOp("sub", days, daysSinceMonday(days)), 3), "i32"),
    "date",
  );
}

function within(whole: bigint, unit: bigint): (time: Expr) => Expr {
  return (time) => bigOp("intDiv", bigOp("mod", microsOf(time), whole), unit);
}

/** Each field of a date. */
const DATE_FIELDS = {
  year: (date: Expr): Expr => partOf("year", date),
  quarter: (date: Expr): Expr => intOp("intDiv", intOp("add", partOf("month", date), 2), 3),
  month: (date: Expr): Expr => partOf("month", date),
  isoWeek: (date: Expr): Expr =>
    intOp("add", intOp("intDiv", daysSinceNewYear(thursdayOf(date)), 7), 1),
  dayOfYear: (date: Expr): Expr => intOp("add", daysSinceNewYear(date), 1),
  day: (date: Expr): Expr => partOf("day", date),
  weekday: (date: Expr): Expr => intOp("add", daysSinceMonday(daysOf(date)), 1),
};

const CLOCK_FIELDS = {
  hour: within(MICROS_PER_DAY, MICROS.hour),
  minute: within(MICROS.hour, MICROS.minute),
  second: within(MICROS.minute, MICROS.second),
};

export type DateField = keyof typeof DATE_FIELDS | keyof typeof CLOCK_FIELDS;
export const FIELDS = Object.keys({ ...DATE_FIELDS, ...CLOCK_FIELDS }) as DateField[];

export function dateField(name: DateField, expr: Expr, zone?: Zone): Expr {
  const local = (family: Family): Expr => toLocal(operand(`use ${name}`, family, expr), zone);
  const value = name === "hour" || name === "minute" || name === "second"
    ? CLOCK_FIELDS[name](local(WITH_CLOCK))
    : DATE_FIELDS[name](dateOf(local(TEMPORAL)));
  return safeCast(value, "i32");
}

/** Parts too large for `i32` name no day, like any others that are out of range. */
export function makeDate(parts: readonly Expr[], action: string = "use makeDate"): Expr {
  const args = parts.map((given) => {
    const part = operand(action, INTEGER, given);
    return part.type === "i32" ? part : callExpr("cast", "i32", [part], { invalid: "missing" });
  });
  return callExpr("makeDate", "date", args);
}

/** The year, month and day, then perhaps the hour, minute and second, which may have a fraction. */
export function makeTimestamp(parts: readonly Expr[], zone?: Zone): Expr {
  const action = "use makeTimestamp";
  const whole = (value: number): Expr => literalExpr(value, "i32");
  const [, , , hour = whole(0), minute = whole(0), second = whole(0)] = parts;
  const seconds = convert(action, operand(action, NUMBER, second), "f64");
  const exists = balanced([
    between(operand(action, INTEGER, hour), whole(0), whole(23)),
    between(operand(action, INTEGER, minute), whole(0), whole(59)),
    compare("ge", seconds, whole(0)),
    compare("lt", seconds, whole(60)),
  ], (a, b) => test("and", a, b));
  const scaled = callExpr("mul", "f64", [seconds, literalExpr(1e6, "f64")]);
  const micros = balanced([
    microsOf(makeDate(parts.slice(0, 3), action)),
    bigOp("mul", convert(action, hour, "i64"), MICROS.hour),
    bigOp("mul", convert(action, minute, "i64"), MICROS.minute),
    callExpr("cast", "i64", [callExpr("round", "f64", [scaled])]),
  ], (a, b) => bigOp("add", a, b));
  return fromLocal(safeCast(ifElse(exists, micros, literalExpr(null, "i64")), "timestamp"), zone);
}
