import { GREATEST_YEAR } from "../../columns/parse_scalar.ts";
import type { DateOp } from "../../plan/operators.ts";
import { builtIn, type Rule, type Site } from "./rule.ts";
import { fit } from "./storage.ts";
import {
  all,
  between,
  cast,
  choose,
  DECIMAL,
  fn,
  INTEGER,
  LONG,
  type Operand,
  type Term,
} from "./terms.ts";

export function floorDivide(a: Term, b: bigint): Term {
  return fn("-", fn("div", a, b), cast(fn("<", fn("%", a, b), 0), INTEGER));
}

/** Days from 1970 as a `long`, or missing for a day that does not exist. */
export function daysOf(year: Operand, month: Operand, day: Operand): Term {
  // The calendar repeats every 400 years, which keeps any year within reach of Spark's dates.
  const date = fn("make_date", fn("pmod", year, 400), month, day);
  return fn("+", fn("unix_date", date), fn("*", floorDivide(cast(year, LONG), 400n), 146_097n));
}

/** Missing beyond the range of a date. */
export function dateOfDays(days: Term): Term {
  return fn("date_from_unix_date", fit(days, "i32"));
}

/** A time of day at `offset` minutes from UTC. No part but `days` and `offset` is negative. */
type Moment = Record<"days" | "hour" | "minute" | "second" | "micros" | "offset", Operand>;

/** Missing for a time that does not exist, or beyond the range of a timestamp. */
export function timestampOf(moment: Moment, share: Site["share"]): Term {
  const { days, hour, minute, second, micros, offset } = moment;
  const carry = (high: Operand, base: bigint, low: Operand): Term =>
    fn("+", fn("*", high, base), low);
  const minutes = fn("-", carry(carry(days, 24n, hour), 60n, minute), offset);
  const total = carry(cast(carry(minutes, 60n, second), DECIMAL), 1_000_000n, micros);
  const exists = all([fn("<=", hour, 23), fn("<=", minute, 59), fn("<=", second, 59)]);
  return fn("timestamp_micros", fit(share(choose(exists, total)), "i64"));
}

export const DATE_RULES: Record<DateOp, Rule> = {
  year: builtIn("year"),
  month: builtIn("month"),
  day: builtIn("dayofmonth"),
  makeDate: ([year, month, day]) =>
    choose(between(year, -GREATEST_YEAR, GREATEST_YEAR), fn("make_date", year, month, day)),
};
