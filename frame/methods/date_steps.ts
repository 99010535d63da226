import { MICROS_PER_DAY } from "../../columns/types.ts";
import { callExpr, type Expr as Node, literalExpr } from "../../plan/expr.ts";
import { checkOptions, checkWhole } from "../../plan/typing/arguments.ts";
import { ifElse, operand, safeCast, test } from "../../plan/typing/build.ts";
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
} from "../../plan/typing/clock.ts";
import { convert } from "../../plan/typing/convert.ts";
import { dayIn, plus } from "../../plan/typing/durations.ts";
import { TEMPORAL, WITH_CLOCK } from "../../plan/typing/families.ts";
import { besideType } from "../../plan/typing/literals.ts";
import {
  fromLocal,
  offsetAt,
  toLocal,
  type Zone,
  zoneNamed,
  zoneOption,
} from "../../plan/typing/zones.ts";
import type { Expr } from "../expr.ts";
import type { Numeric, Operand, Result, Typed } from "../types/operands.ts";
import { method } from "./calls.ts";
import type { Clocked, ZoneOptions } from "./dates.ts";

type Span = <A extends Date | null, B extends Operand<Date> | string>(
  this: Typed<A>,
  earlier: B,
  unit: TimeUnit,
  options?: ZoneOptions,
) => Expr<Result<number, A, B>>;

const MAX_EVERY = 1_000_000;
const ZERO = literalExpr(0, "int");

function roundDown(value: Node, step: number): Node {
  return step === 1 ? value : intOp("sub", value, intOp("mod", value, step));
}

function firstDay(date: Node, unit: CalendarUnit, every: number): Node {
  const months = MONTHS[unit];
  if (months) return firstOfMonth(roundDown(monthsOf(date), months * every));
  if (unit === "day") return every === 1 ? date : dateOfDays(roundDown(daysOf(date), every));
  // Weeks are counted from 1970's first Monday, which was day 4.
  return dateOfDays(intOp("add", roundDown(intOp("sub", daysOf(date), 4), 7 * every), 4));
}

/** The two ends of a span. Beside a timestamp, a date is its midnight in `zone`. */
function endsOf(action: string, ends: readonly Node[], zone: Zone | undefined): Node[] {
  const times = ends.map((end) => operand(action, TEMPORAL, besideType(action, end, "date")));
  if (zone === undefined) return times;
  return times.map((time) =>
    time.type === "date" ? fromLocal(convert(action, time, "timestamp"), zone) : time
  );
}

/** A quotient rounded toward zero. */
function wholeSteps(span: Node, step: bigint): Node {
  const wide = safeCast(span, "i64"), isNegative = test("lt", wide, literalExpr(0n, "i64"));
  const steps = bigOp("intDiv", ifElse(isNegative, bigOp("add", wide, step - 1n), wide), step);
  return callExpr("cast", "int", [steps]);
}

/** The most months that can be added to `start` without passing `end`, which is not before it. */
function monthsPassed(end: Node, start: Node): Node {
  const [last, first] = [dateOf(end), dateOf(start)];
  const anniversary = dayIn(monthsOf(last), partOf("day", first));
  const due = bigOp("add", bigOp("mul", anniversary, MICROS_PER_DAY), timeOf(start));
  const isShort = safeCast(test("lt", microsOf(end), due), "int");
  return intOp("sub", intOp("sub", monthsOf(last), monthsOf(first)), isShort);
}

/** A method of an operand, a unit and perhaps `{ zone }`. */
function byUnit<Signature>(
  rule: (self: Node, other: Node, unit: TimeUnit, zone?: Zone) => Node,
): Signature {
  return method(
    3,
    (self, [other, unit, options], { action, node }) =>
      rule(self, node(other), checkUnit(action, unit), zoneOption(action, options)),
  );
}

/**
 * Moving by units, and counting them. Those of the calendar follow the local clock, and those of
 * the clock are lengths of time.
 */
export class DateStepMethods {
  /**
   * The start of the `unit`, or of the run of `every` units, in which it falls.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const frame = fromColumns({ at: [new Date("2024-01-31T02:20:00Z")] });
   * console.log(await frame.derive((c) => ({ y: c.at.truncate("minute", { every: 15 }) })).collect());
   * ```
   */
  readonly truncate: <A extends Clocked | null>(
    this: Typed<A>,
    unit: TimeUnit,
    options?: ZoneOptions & { readonly every?: number },
  ) => Expr<A> = method(2, (expr, [given, options], { action }) => {
    const unit = checkUnit(action, given);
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
    const less = (from: Node): Node => safeCast(bigOp("sub", microsOf(from), excess), time.type);
    const start = less(time);
    if (zone === undefined || time.type === "time") return start;
    // An hour that the clocks repeat is two hours, each with its own start.
    const unchanged = test("eq", offsetAt(start, zone), offsetAt(time, zone));
    return ifElse(unchanged, start, fromLocal(less(local), zone));
  });

  /** That many days later. */
  readonly addDays: <A extends Date | null, B extends Operand<Numeric>>(
    this: Typed<A>,
    days: B,
    options?: ZoneOptions,
  ) => Expr<Result<Date, A, B>> = method(
    2,
    (self, [days, options], { action, node }) =>
      plus(action, self, node(days), "day", zoneOption(action, options)),
  );

  /**
   * That many units later. A month after 31 January is February's last day.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const frame = fromColumns({ at: [new Date("2024-01-31T02:20:00Z")] });
   * console.log(await frame.derive((c) => ({ y: c.at.plus(1, "month") })).collect());
   * ```
   */
  readonly plus: <A extends Clocked | null, B extends Operand<Numeric>>(
    this: Typed<A>,
    count: B,
    unit: TimeUnit,
    options?: ZoneOptions,
  ) => Expr<Result<A, A, B>> = byUnit((...args) => plus("use plus", ...args));

  /** The boundaries of `unit` crossed from `earlier` to this; for weeks, whole runs of 7 days. */
  readonly diff: Span = byUnit((later, earlier, unit, zone) => {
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
  });

  /**
   * The whole units that have passed since `earlier`, as for an age.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const frame = fromColumns({ at: [new Date("2024-01-31T02:20:00Z")] });
   * console.log(await frame.derive((c) => ({ y: c.at.elapsed("1990-06-15", "year") })).collect());
   * ```
   */
  readonly elapsed: Span = byUnit((later, earlier, unit, zone) => {
    const [end, start] = endsOf("use elapsed", [later, earlier], zone)
      .map((time) => isClockUnit(unit) ? time : toLocal(time, zone));
    const span = bigOp("sub", microsOf(end), microsOf(start)), months = MONTHS[unit];
    if (!months) return wholeSteps(span, microsPer(unit));
    const isBack = test("lt", span, literalExpr(0n, "i64"));
    const [a, b] = [end, start].map((time) => safeCast(microsOf(time), "timestamp"));
    const steps = intOp("intDiv", monthsPassed(ifElse(isBack, b, a), ifElse(isBack, a, b)), months);
    return ifElse(isBack, intOp("sub", ZERO, steps), steps);
  });
}
