import { MISSING_TEXTS } from "../../columns/parse_scalar.ts";
import { formatType, type IntegerType, isInteger, type ScalarType } from "../../columns/types.ts";
import { SPACES } from "../pattern/characters.ts";
import { isFinite } from "./casts.ts";
import { dateOfDays, daysOf, timestampOf } from "./dates.ts";
import { orFail, type Rule, type Site } from "./rule.ts";
import { constant, fit, sparkTypeOf } from "./storage.ts";
import {
  all,
  apply,
  cast,
  choose,
  DECIMAL,
  DOUBLE,
  fn,
  INTEGER,
  NULL,
  type Term,
  termOf,
} from "./terms.ts";

// Text to values by the rules of `columns/parse_scalar.ts`. Spark's own casts take other forms.

type Share = Site["share"];

const NUMBER = String.raw`\A[+-]?(?=\.?\d)(\d*+)\.?+(\d*+)(?:[eE]([+-]?\d++))?\z`;
export const DATE = String.raw`\A(\d{4}|[+-]\d{6,7})-(\d\d)-(\d\d)`;
const MOMENT = DATE +
  String
    .raw`(?:[T ](\d\d):(\d\d)(?::(\d\d)(?:\.(\d{1,6})0*)?)?(?:Z|([+-])(\d\d)(?::?(\d\d))?)?)?\z`;

export const isOneOf = (text: Term, values: readonly string[]): Term =>
  values.length === 0 ? termOf(false) : apply("in", [text, ...values]);

/** A group of the match, or empty text. */
export const groupOf = (text: Term, pattern: string, group: number): Term =>
  fn("regexp_extract", text, pattern, group);

/** Digits as an `integer`, and no digits as 0. */
export const digitsOf = (text: Term): Term => fn("coalesce", cast(text, INTEGER), 0);

/** The digits after a second's point, as microseconds. */
export const fractionOf = (text: Term): Term => cast(fn("rpad", text, 6, "0"), INTEGER);

function parseFloat(text: Term, type: "f32" | "f64"): Term {
  const value = cast(text, sparkTypeOf(type));
  return apply("when", [
    ...[fn("rlike", text, NUMBER), choose(isFinite(value), value)],
    ...[fn("rlike", text, "\\A\\+?(?:Inf|inf|Infinity)\\z"), constant(Infinity, type)],
    ...[fn("rlike", text, "\\A-(?:Inf|inf|Infinity)\\z"), constant(-Infinity, type)],
    ...[isOneOf(text, ["NaN", "nan"]), constant(NaN, type)],
  ]);
}

function parseInteger(text: Term, type: IntegerType, share: Share): Term {
  const [whole, fraction, power] = [1, 2, 3].map((group) => groupOf(text, NUMBER, group));
  const digits = fn("length", fn("rtrim", "0", fn("concat", whole, fraction)));
  const places = fn("+", fn("length", whole), fn("coalesce", cast(power, DOUBLE), 0));
  const value = apply("when", [
    ...[fn("rlike", text, "\\A-?\\d{1,20}\\z"), cast(text, DECIMAL)],
    ...[fn("not", fn("rlike", text, NUMBER)), NULL],
    ...[fn("==", digits, 0), 0],
    ...[fn("<=", digits, places), cast(text, DECIMAL)],
  ]);
  return fit(share(value), type);
}

function parseDays(text: Term, pattern: string, share: Share): Term {
  const [year, month, day] = [1, 2, 3].map((group) => cast(groupOf(text, pattern, group), INTEGER));
  return share(daysOf(year, month, day));
}

function parseTimestamp(text: Term, share: Share): Term {
  const [hour, minute, second, zoneHour, zoneMinute] = [4, 5, 6, 9, 10]
    .map((group) => digitsOf(groupOf(text, MOMENT, group)));
  const zone = fn("+", fn("*", zoneHour, 60), zoneMinute);
  const offset = fn("*", zone, choose(fn("==", groupOf(text, MOMENT, 8), "-"), -1, 1));
  const days = choose(
    all([fn("<=", zoneHour, 23), fn("<=", zoneMinute, 59)]),
    parseDays(text, MOMENT, share),
  );
  const micros = fractionOf(groupOf(text, MOMENT, 7));
  return timestampOf({ days, hour, minute, second, micros, offset }, share);
}

/** Trimmed `text` as a value of `type`, or missing if it is not one. */
export function parseText(text: Term, type: ScalarType, share: Share): Term {
  switch (type) {
    case "string":
      return text;
    case "bool":
      return apply("when", [
        ...[isOneOf(text, ["TRUE", "true", "True"]), true],
        ...[isOneOf(text, ["FALSE", "false", "False"]), false],
      ]);
    case "f32":
    case "f64":
      return parseFloat(text, type);
    case "date":
      return dateOfDays(parseDays(text, `${DATE}\\z`, share));
    case "timestamp":
      return parseTimestamp(text, share);
    default:
      if (isInteger(type)) return parseInteger(text, type, share);
      throw new TypeError(
        `Cannot read text as ${
          formatType(type)
        } in a scan on Spark: read it as "string", and use cast`,
      );
  }
}

/** The rule that reads text as a CSV field: spaces are dropped, and nothing or `NA` is missing. */
export function fieldRule(read: (text: Term, site: Site) => Term): Rule {
  return ([text], site) => {
    const bare = fn("btrim", text, SPACES);
    const field = site.share(choose(isOneOf(bare, MISSING_TEXTS), NULL, bare), true);
    return orFail(read(field, site), [field], site, text);
  };
}
