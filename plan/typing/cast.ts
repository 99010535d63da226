import { checkType } from "../../columns/check_type.ts";
import { CLOCK, MISSING_TEXTS } from "../../columns/parse_scalar.ts";
import {
  formatType,
  isFactor,
  isInteger,
  isList,
  isNumber,
  isScalar,
  sameType,
  type ScalarType,
} from "../../columns/types.ts";
import { callExpr, type CallOptions, type Expr, literalExpr } from "../expr.ts";
import { printExpr } from "../print_expr.ts";
import { checkChoice, checkOptions } from "./arguments.ts";
import { eachElement, ifElse, refuseText, safeCast, showOperand, test, unless } from "./build.ts";
import { dateOf, microsOf, timeOf } from "./clock.ts";
import { convert, factorAsText, toFactor } from "./convert.ts";
import { durationOfMilliseconds, millisecondsOf } from "./durations.ts";
import { SUMMABLE } from "./families.ts";
import { isBlank, isTemporal, TIME_EXAMPLE } from "./literals.ts";
import { fromLocal, toLocal, type Zone, zoneNamed } from "./zones.ts";

const COUNTED_IN = { date: "i32", timestamp: "i64", time: "i64" } as const;
const EPOCH = "1970-01-01T";

/** The options of a call that converts: what `{ invalid }` stands for, and the `{ zone }`. */
export function conversionOptions(action: string, given: unknown): [CallOptions, Zone | undefined] {
  const { invalid = "throw", zone } = checkOptions(action, given, ["invalid", "zone"]);
  const choice = checkChoice(action, "setting of invalid", invalid, ["throw", "missing"]);
  return [choice === "missing" ? { invalid: choice } : {}, zoneNamed(action, zone)];
}

const text = (value: string): Expr => literalExpr(value, "string");

/** A time of day is read as that of a timestamp. */
function parseTime(given: Expr, { invalid }: CallOptions): Expr {
  const bare = callExpr("trim", "string", [given]);
  const fits = (pattern: RegExp): Expr => callExpr("matches", "bool", [bare], { pattern });
  const start = ifElse(fits(/^\d:/), text(`${EPOCH}0`), text(EPOCH));
  const whole = callExpr("concat", "string", [start, bare]);
  const micros = microsOf(callExpr("parse", "timestamp", [whole], { invalid: "missing" }));
  const isTime = test("and", fits(CLOCK), test("not", test("isMissing", micros)));
  const isFine = test("or", isTime, callExpr("isIn", "bool", [bare], { values: MISSING_TEXTS }));
  const refusal = { subject: `cast ${printExpr(given)} to time`, expected: TIME_EXAMPLE };
  const other = invalid ? literalExpr(null, "i64") : refuseText(isFine, given, "i64", refusal);
  return safeCast(ifElse(isTime, micros, other), "time");
}

/** Well-formed UTF-8, by table 3-7 of the Unicode Standard, with a code point for each byte. */
const UTF_8 =
  /^(?:[^\x80-\xff]|(?:[\xc2-\xdf]|\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|(?:[\xe1-\xec\xee\xef]|\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf])[\x80-\xbf])*$/;

function decoded(binary: Expr, { invalid }: CallOptions): Expr {
  const bytes = safeCast(binary, "string");
  const sound = callExpr("extract", "string", [bytes], { pattern: UTF_8, index: 0 });
  const value = callExpr("decode", "string", [sound]);
  if (invalid) return value;
  const failure = `cast ${printExpr(binary)} to text: a value is not UTF-8. ` +
    'Pass { invalid: "missing" } to make such values missing';
  return unless(test("ne", test("isMissing", sound), test("isMissing", bytes)), failure, value);
}

function fromText(expr: Expr, type: ScalarType, options: CallOptions): Expr {
  if (isFactor(type)) return toFactor(expr, type, options);
  const given = factorAsText(expr);
  if (type === "string") return given;
  if (type === "time") return parseTime(given, options);
  if (type === "binary") return safeCast(callExpr("encode", "string", [given]), type);
  const parsed = callExpr("parse", type === "duration" ? "f64" : type, [given], options);
  return type === "duration" ? durationOfMilliseconds(parsed, options) : parsed;
}

function toText(expr: Expr): Expr {
  if (expr.type === "duration") return toText(millisecondsOf(expr));
  if (expr.type !== "time") return callExpr("format", "string", [expr]);
  const whole = toText(safeCast(microsOf(expr), "timestamp"));
  const clock = callExpr("substring", "string", [whole, literalExpr(EPOCH.length, "int")]);
  return callExpr("replace", "string", [clock, text("Z"), text("")]);
}

function castScalar(
  expr: Expr,
  type: ScalarType,
  options: CallOptions,
  zone?: Zone,
): Expr | undefined {
  const from = expr.type;
  const checked = (value: Expr, to: ScalarType): Expr =>
    value.type === to ? value : callExpr("cast", to, [value], options);
  if (from === "timestamp" && type === "date") return dateOf(toLocal(expr, zone));
  if (from === "timestamp" && type === "time") return timeOf(toLocal(expr, zone));
  if (from === "date" && type === "timestamp") return fromLocal(convert("cast", expr, type), zone);
  if (zone !== undefined) {
    throw new TypeError(
      `Cannot cast ${showOperand(expr)} to ${formatType(type)} in a zone: that applies between a ` +
        "timestamp and a date or time. For text, use format or parseTimestamp",
    );
  }
  if (from === "string" || isFactor(from)) return fromText(expr, type, options);
  if (type === "string" || isFactor(type)) {
    return fromText(from === "binary" ? decoded(expr, options) : toText(expr), type, options);
  }
  if (SUMMABLE.has(from) && SUMMABLE.has(type)) return checked(expr, type);
  if (from === "duration" && isNumber(type)) return checked(millisecondsOf(expr), type);
  if (isNumber(from) && type === "duration") return durationOfMilliseconds(expr, options);
  if ((isTemporal(from) || from === "time") && isInteger(type)) {
    return checked(callExpr("cast", COUNTED_IN[from], [expr]), type);
  }
  if (isInteger(from) && isTemporal(type)) return safeCast(checked(expr, COUNTED_IN[type]), type);
}

export function cast(expr: Expr, target: unknown, given?: unknown): Expr {
  const type = checkType(target), [options, zone] = conversionOptions("cast", given);
  if (sameType(expr.type, type)) return expr;
  if (isBlank(expr)) return literalExpr(null, type);
  if (isList(expr.type) && isList(type) && type.size === undefined) {
    return eachElement(expr, (element) => cast(element, type.list, given));
  }
  const result = isScalar(expr.type) && isScalar(type) && castScalar(expr, type, options, zone);
  if (result) return result;
  throw new TypeError(
    `Cannot cast ${showOperand(expr)} to ${formatType(type)}: no such conversion exists`,
  );
}
