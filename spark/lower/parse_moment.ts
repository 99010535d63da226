import { MICROS_PER_DAY } from "../../columns/types.ts";
import { datePattern } from "../../plan/semantics/date_format.ts";
import { translatePattern } from "../pattern/translate.ts";
import { dateOfDays, daysOf, floorDivide, timestampOf } from "./dates.ts";
import { digitsOf, fractionOf, groupOf } from "./parse.ts";
import type { Site } from "./rule.ts";
import { all, between, cast, choose, fn, INTEGER, type Operand, type Term } from "./terms.ts";

// Text to a date or timestamp by a format, as `plan/semantics/date_format.ts` reads it.

type Field =
  | "year"
  | "month"
  | "day"
  | "dayOfYear"
  | "hour"
  | "afternoon"
  | "minute"
  | "second"
  | "micros"
  | "offset";

const MONTHS = "jan,feb,mar,apr,may,jun,jul,aug,sep,oct,nov,dec";

const whole = (text: Term): Term => cast(text, INTEGER);
const monthOf = (name: Term): Term => fn("find_in_set", fn("lower", fn("left", name, 3)), MONTHS);
const centuryOf = (year: Term): Term => choose(fn("<", whole(year), 69), 2000, 1900);

function offsetOf(text: Term): Term {
  const digits = fn("replace", text, ":", "");
  const [hours, minutes] = [2, 4].map((from) => digitsOf(fn("substring", digits, from, 2)));
  return fn("*", fn("+", fn("*", hours, 60), minutes), choose(fn("startswith", text, "-"), -1, 1));
}

/** The directives that set a field. The others only match text. */
const DIRECTIVES = new Map<string, readonly [Field, (text: Term) => Term]>([
  ["%Y", ["year", whole]],
  ["%y", ["year", (text) => fn("+", whole(text), centuryOf(text))]],
  ["%m", ["month", whole]],
  ["%b", ["month", monthOf]],
  ["%B", ["month", monthOf]],
  ["%d", ["day", whole]],
  ["%e", ["day", whole]],
  ["%j", ["dayOfYear", whole]],
  ["%H", ["hour", whole]],
  ["%I", ["hour", whole]],
  ["%p", ["afternoon", (text) => fn("==", fn("lower", text), "pm")]],
  ["%M", ["minute", whole]],
  ["%S", ["second", whole]],
  ["%f", ["micros", fractionOf]],
  ["%z", ["offset", offsetOf]],
]);

function dayInYear(year: Operand, dayOfYear: Term): Term {
  const first = daysOf(year, 1, 1), days = fn("+", first, fn("-", dayOfYear, 1));
  return choose(between(days, first, daysOf(year, 12, 31)), days);
}

/** Trimmed `text` as the call's type, or missing if it does not fit the call's format. */
export function parseMoment(text: Term, { call, share }: Site): Term {
  const { pattern, directives } = datePattern(call.options.format!);
  const java = translatePattern(pattern, "groups");
  const fields: Partial<Record<Field, Term>> = {};
  directives.forEach((directive, i) => {
    const [field, read] = DIRECTIVES.get(directive) ?? [];
    if (field) fields[field] = share(read!(groupOf(text, java, i + 1)), true);
  });
  const { year = 1970, month = 1, day = 1, dayOfYear, hour = 0, afternoon } = fields;
  const { minute = 0, second = 0, micros = 0, offset = 0 } = fields;

  const fits = all([fn("rlike", text, java), ...afternoon ? [fn("<=", hour, 12)] : []]);
  const days = choose(fits, dayOfYear ? dayInYear(year, dayOfYear) : daysOf(year, month, day));
  const hourOfDay = afternoon ? fn("+", fn("%", hour, 12), choose(afternoon, 12, 0)) : hour;
  const moment = timestampOf({ days, hour: hourOfDay, minute, second, micros, offset }, share);
  if (call.type === "timestamp") return moment;
  return dateOfDays(floorDivide(share(fn("unix_micros", moment), true), MICROS_PER_DAY));
}
