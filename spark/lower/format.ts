import { printExpr } from "../../plan/print_expr.ts";
import { isFloat, MICROS_PER_DAY } from "../../columns/types.ts";
import { Unsupported } from "./context.ts";
import { floorDivide } from "./dates.ts";
import type { Rule } from "./rule.ts";
import { widen } from "./storage.ts";
import { between, cast, choose, fn, INTEGER, strict, STRING, type Term } from "./terms.ts";

/** A number that is not negative, with zeros before it up to `width` digits. */
function pad(value: Term, width: number): Term {
  const digits = cast(value, STRING);
  return fn("lpad", digits, fn("greatest", fn("length", digits), width), "0");
}

function formatDate(date: Term): Term {
  const year = fn("year", date);
  const signed = fn("concat", choose(fn("<", year, 0), "-", "+"), pad(fn("abs", year), 6));
  const yearText = choose(between(year, 0, 9999), pad(year, 4), signed);
  return fn("concat", yearText, "-", pad(fn("month", date), 2), "-", pad(fn("day", date), 2));
}

function formatTime(micros: Term): Term {
  const part = (unit: bigint): Term => pad(fn("%", fn("div", micros, unit), 60), 2);
  const fraction = fn("concat", ".", pad(fn("%", micros, 1_000_000), 6));
  const shortened = fn("regexp_replace", fraction, "\\.000000|000\\z", "");
  return fn(
    "concat",
    part(3_600_000_000n),
    ":",
    part(60_000_000n),
    ":",
    part(1_000_000n),
    shortened,
  );
}

export const formatRule: Rule = ([x], { call, share }) => {
  const { type } = call.args[0];
  // Java picks other digits than JavaScript for some floats.
  if (isFloat(type)) throw new Unsupported(`writing a float as text in ${printExpr(call)}`);
  if (type === "date") return formatDate(x);
  if (type !== "timestamp") return cast(type === "u64" ? widen(x, type) : x, STRING);
  const micros = fn("unix_micros", x);
  const date = share(fn("date_from_unix_date", cast(floorDivide(micros, MICROS_PER_DAY), INTEGER)));
  const time = formatTime(fn("pmod", micros, MICROS_PER_DAY));
  return strict([x], fn("concat", formatDate(date), "T", time, "Z"));
};
