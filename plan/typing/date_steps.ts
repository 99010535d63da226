import { MICROS_PER_DAY } from "../../columns/types.ts";
import { callExpr, type Expr, literalExpr } from "../expr.ts";
import { printExpr } from "../print_expr.ts";
import { checkOptions, checkWhole } from "./arguments.ts";
import { ifElse, operand, safeCast, test, unless } from "./build.ts";
import {
  bigOp,
  type CalendarUnit,
  checkUnit,
  dateOf,
  dateOfDays,
  daysOf,
  firstOfMonth,
  intOp,
  isClockUnit,
  MICROS,
  microsOf,
  microsPer,
  MONTHS,
  monthsOf,
  partOf,
  timeOf,
  type TimeUnit,
} from "./clock.ts";
import { convert } from "./convert.ts";
import { WITH_CLOCK } from "./dates.ts";
import { INTEGER, TEMPORAL } from "./families.ts";
import { besideType } from "./literals.ts";
import { fromLocal, offsetAt, toLocal, type Zone, zoneNamed } from "./zones.ts";

// Moving by units, and counting them. Those of the calendar follow the local clock, and those of
// the clock are lengths of time.

const MAX_EVERY = 1_000_000;
const ZERO = literalExpr(0, "int");

function roundDown(value: Expr, step: number): Expr {
  return step === 1 ? value : intOp("sub", value, intOp("mod", value, step));
}

function firstDay(date: Expr, unit: CalendarUnit, every: number): Expr {
  const months = MONTHS[unit];
  if (months) return firstOfMonth(roundDown(monthsOf(date), months * every));
  if (unit === "day") return every === 1 ? date : dateOfDays(roundDown(daysOf(date), every));
  // Weeks are counted from 1970's first Monday, which was day 4.
  return dateOfDays(intOp("add", roundDown(intOp("sub", daysOf(date), 4), 7 * every), 4));
}

export function truncate(expr: Expr, given: unknown, options?: unknown): Expr {
  const action = "use truncate", unit = checkUnit(action, given);
  const settings = checkOptions(action, options, ["every", "zone"]);
  const every = checkWhole(action, "every", settings.every ?? 1, 1, MAX_EVERY);
  const zone = zoneNamed(action, settings.zone);
  const time = operand(action, isClockUnit(unit) ? WITH_CLOCK : TEMPORAL, expr);
  const local = toLocal(time, zone);
  if (!isClockUnit(unit)) {
    return fromLocal(convert(action, firstDay(dateOf(local), unit, every), time.type), zone);
  }
  if (time.type === "date") return time;
  const excess = bigOp("mod", microsOf(local), MICROS[unit] * BigInt(every));
  const less = (from: Expr): Expr => safeCast(bigOp("sub", microsOf(from), excess), time.type);
  const start = less(time);
  if (zone === undefined || time.type === "time") return start;
  // An hour that the clocks repeat is two hours, each with its own start.
  const unchanged = test("eq", offsetAt(start, zone), offsetAt(time, zone));
  return ifElse(unchanged, start, fromLocal(less(local), zone));
}

/** The same day of the month numbered `months`, or its last if it has none. */
function dayIn(months: Expr, day: Expr): Expr {
  const wanted = intOp("add", daysOf(firstOfMonth(months)), intOp("sub", day, 1));
  const last = intOp("sub", daysOf(firstOfMonth(intOp("add", months, 1))), 1);
  return ifElse(test("gt", wanted, last), last, wanted);
}

function addMonths(time: Expr, count: Expr): Expr {
  const date = dateOf(time), months = intOp("add", monthsOf(date), count);
  const days = dayIn(months, partOf("day", date));
  const isLost = test("and", test("isMissing", days), test("not", test("isMissing", months)));
  const checked = unless(isLost, `add months to ${printExpr(time)}: a year is out of range`, days);
  if (time.type === "date") return dateOfDays(checked);
  return safeCast(bigOp("add", bigOp("mul", checked, MICROS_PER_DAY), timeOf(time)), "timestamp");
}

/** `time` after a length of time. A time of day goes round the clock. */
export function addMicros(time: Expr, micros: Expr): Expr {
  const sum = bigOp("add", microsOf(time), micros);
  return time.type === "time" ? timeOf(sum) : safeCast(sum, "timestamp");
}

export function plus(action: string, expr: Expr, given: Expr, unit: TimeUnit, zone?: Zone): Expr {
  const time = operand(action, isClockUnit(unit) ? WITH_CLOCK : TEMPORAL, expr);
  const count = operand(action, INTEGER, given), months = MONTHS[unit];
  const micros = (): Expr => bigOp("mul", convert(action, count, "i64"), microsPer(unit));
  if (isClockUnit(unit)) {
    const start = time.type === "date" ? fromLocal(convert(action, time, "timestamp"), zone) : time;
    return addMicros(start, micros());
  }
  const local = toLocal(time, zone), steps = convert(action, count, "int");
  const moved = months
    ? addMonths(local, intOp("mul", steps, months))
    : time.type === "date"
    ? dateOfDays(intOp("add", daysOf(time), intOp("mul", steps, unit === "week" ? 7 : 1)))
    : addMicros(local, micros());
  // No step at all must not take the later of two like times to the earlier.
  return local === time ? moved : ifElse(test("eq", steps, ZERO), time, fromLocal(moved, zone));
}

/** The two ends of a span. Beside a timestamp, a date is its midnight in `zone`. */
function endsOf(action: string, ends: readonly Expr[], zone: Zone | undefined): Expr[] {
  const times = ends.map((end) => operand(action, TEMPORAL, besideType(action, end, "date")));
  if (zone === undefined) return times;
  return times.map((time) =>
    time.type === "date" ? fromLocal(convert(action, time, "timestamp"), zone) : time
  );
}

/** A quotient rounded toward zero. */
function wholeSteps(span: Expr, step: bigint): Expr {
  const wide = safeCast(span, "i64"), isNegative = test("lt", wide, literalExpr(0n, "i64"));
  const steps = bigOp("intDiv", ifElse(isNegative, bigOp("add", wide, step - 1n), wide), step);
  return callExpr("cast", "int", [steps]);
}

/** The unit's boundaries crossed from `earlier` to `later`; for weeks, whole runs of seven days. */
export function diff(later: Expr, earlier: Expr, unit: TimeUnit, zone?: Zone): Expr {
  const ends = endsOf("use diff", [later, earlier], zone);
  if (isClockUnit(unit)) {
    const [to, from] = ends.map((time) => {
      // Only the part of an offset that is less than the unit moves its boundaries.
      const offset = zone && bigOp("mul", offsetAt(time, zone), MICROS.second);
      const micros = offset
        ? bigOp("add", microsOf(time), bigOp("mod", offset, MICROS[unit]))
        : microsOf(time);
      return bigOp("intDiv", micros, MICROS[unit]);
    });
    return callExpr("cast", "int", [bigOp("sub", to, from)]);
  }
  const [to, from] = ends.map((time) => {
    const date = dateOf(toLocal(time, zone)), months = MONTHS[unit];
    if (unit === "year") return partOf("year", date);
    return months ? intOp("intDiv", monthsOf(date), months) : daysOf(date);
  });
  return unit === "week" ? wholeSteps(intOp("sub", to, from), 7n) : intOp("sub", to, from);
}

/** The most months that can be added to `start` without passing `end`, which is not before it. */
function monthsPassed(end: Expr, start: Expr): Expr {
  const [last, first] = [dateOf(end), dateOf(start)];
  const anniversary = dayIn(monthsOf(last), partOf("day", first));
  const due = bigOp("add", bigOp("mul", anniversary, MICROS_PER_DAY), timeOf(start));
  const isShort = safeCast(test("lt", microsOf(end), due), "int");
  return intOp("sub", intOp("sub", monthsOf(last), monthsOf(first)), isShort);
}

/** The whole units from `earlier` to `later`, negative if that is before it. */
export function elapsed(later: Expr, earlier: Expr, unit: TimeUnit, zone?: Zone): Expr {
  const [end, start] = endsOf("use elapsed", [later, earlier], zone)
    .map((time) => isClockUnit(unit) ? time : toLocal(time, zone));
  const span = bigOp("sub", microsOf(end), microsOf(start)), months = MONTHS[unit];
  if (!months) return wholeSteps(span, microsPer(unit));
  const isBack = test("lt", span, literalExpr(0n, "i64"));
  const [a, b] = [end, start].map((time) => safeCast(microsOf(time), "timestamp"));
  const steps = intOp("intDiv", monthsPassed(ifElse(isBack, b, a), ifElse(isBack, a, b)), months);
  return ifElse(isBack, intOp("sub", ZERO, steps), steps);
}
