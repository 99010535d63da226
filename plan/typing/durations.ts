import { isFloat, isNumber, MICROS_PER_DAY } from "../../columns/types.ts";
import { callExpr, type CallOptions, type Expr, literalExpr } from "../expr.ts";
import { printExpr } from "../print_expr.ts";
import { ifElse, operand, safeCast, showOperand, test, unless } from "./build.ts";
import {
  bigOp,
  dateOf,
  dateOfDays,
  daysOf,
  firstOfMonth,
  intOp,
  isClockUnit,
  microsOf,
  microsPer,
  MONTHS,
  monthsOf,
  partOf,
  timeOf,
  type TimeUnit,
} from "./clock.ts";
import { convert } from "./convert.ts";
import { INTEGER, TEMPORAL, WITH_CLOCK } from "./families.ts";
import { besideType, isBlank, isConstant, isTemporal } from "./literals.ts";
import { arithmetic, type ArithmeticOp, floatCall } from "./numbers.ts";
import { fromLocal, toLocal, type Zone } from "./zones.ts";

// A duration is stored in microseconds. Any number that stands for one counts milliseconds.

const THOUSAND = literalExpr(1000, "f64");

/** A number of microseconds as a duration, rounded with halves away from zero. */
export function durationOfMicros(micros: Expr, options?: CallOptions): Expr {
  const whole = isFloat(micros.type) ? callExpr("round", "f64", [micros]) : micros;
  return safeCast(
    whole.type === "i64" ? whole : callExpr("cast", "i64", [whole], options),
    "duration",
  );
}

export function durationOfMilliseconds(count: Expr, options: CallOptions): Expr {
  const micros = isFloat(count.type) || options.invalid
    ? callExpr("mul", "f64", [safeCast(count, "f64"), THOUSAND])
    : bigOp("mul", convert("cast", count, "i64"), 1000n);
  return durationOfMicros(micros, options);
}

export function millisecondsOf(duration: Expr): Expr {
  return floatCall("div", [microsOf(duration), THOUSAND]);
}

/** `rule` of numbers, whose result is in their unit, for a duration too. */
export function keepingUnit(expr: Expr, rule: (value: Expr) => Expr): Expr {
  return expr.type === "duration" ? durationOfMicros(rule(microsOf(expr))) : rule(expr);
}

/** Arithmetic on numbers, durations, dates and times. */
export function calculate(op: ArithmeticOp | "div", left: Expr, right: Expr): Expr {
  const action = `use ${op}`, isSum = op === "add" || op === "sub";
  const onNumbers = (x: Expr, y: Expr): Expr =>
    op === "div" ? floatCall(op, [x, y]) : arithmetic(op, x, y);
  const hasUnit = ({ type }: Expr): boolean => type === "duration" || WITH_CLOCK.has(type);
  if (!hasUnit(left) && !hasUnit(right)) return onNumbers(left, right);

  const beside = (expr: Expr, other: Expr): Expr => {
    if (isBlank(expr)) {
      return literalExpr(null, op === "mul" ? "int" : op === "sub" ? other.type : "duration");
    }
    const isLength = other.type === "duration" && isConstant(expr) && isNumber(expr.type) &&
      op !== "mul" && op !== "div";
    return isLength ? convert(action, expr, "duration") : besideType(action, expr, other.type);
  };
  const a = beside(left, right), b = beside(right, left);
  const [isSpanA, isSpanB] = [a, b].map(({ type }) => type === "duration");
  if (isSpanA && isSpanB && op !== "mul") {
    const result = onNumbers(microsOf(a), microsOf(b));
    if (op === "intDiv") return callExpr("cast", "int", [result]);
    return op === "div" ? result : durationOfMicros(result);
  }
  if (isSpanA && isNumber(b.type) && (op === "mul" || op === "div")) {
    return durationOfMicros(onNumbers(microsOf(a), b));
  }
  if (isSpanB && (op === "mul" && isNumber(a.type))) return calculate(op, b, a);
  if (isSpanA && op === "add" && WITH_CLOCK.has(b.type)) return calculate(op, b, a);
  if (isSpanB && isSum && WITH_CLOCK.has(a.type)) {
    return addMicros(a, op === "add" ? microsOf(b) : callExpr("neg", "i64", [microsOf(b)]));
  }
  const areAlike = isTemporal(a.type) && isTemporal(b.type) ||
    a.type === "time" && b.type === "time";
  if (op === "sub" && areAlike) return durationOfMicros(bigOp("sub", microsOf(a), microsOf(b)));
  throw new TypeError(
    `Cannot ${action} on ${showOperand(left)} and ${showOperand(right)}: expected a number` +
      (isSum
        ? ' with a number, or a duration. Use plus(n, unit), or cast("duration") on milliseconds'
        : " with a number or a duration"),
  );
}

/** The same day of the month numbered `months`, or its last if it has none. */
export function dayIn(months: Expr, day: Expr): Expr {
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
  return local === time
    ? moved
    : ifElse(test("eq", steps, literalExpr(0, "int")), time, fromLocal(moved, zone));
}
