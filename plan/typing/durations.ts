import { isFloat, isNumber } from "../../columns/types.ts";
import { callExpr, type CallOptions, type Expr, literalExpr } from "../expr.ts";
import { safeCast, showOperand } from "./build.ts";
import { bigOp, microsOf } from "./clock.ts";
import { convert } from "./convert.ts";
import { addMicros } from "./date_steps.ts";
import { WITH_CLOCK } from "./dates.ts";
import { besideType, isBlank, isConstant, isTemporal } from "./literals.ts";
import { arithmetic, type ArithmeticOp, floatCall } from "./numbers.ts";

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
