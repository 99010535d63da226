import {
  type DataType,
  INTEGER_RANGE,
  type IntegerType,
  isFloat,
  isInteger,
} from "../../columns/types.ts";
import { orFail, type Rule } from "./rule.ts";
import { fit, fromBits, narrow, sparkTypeOf, U64_BIAS, widen } from "./storage.ts";
import { cast, choose, differs, DOUBLE, double, FLOAT, fn, LONG, type Term } from "./terms.ts";

export const isFinite = (x: Term): Term => fn("<", fn("abs", x), double(Infinity));

/** Any number or `bool` as the nearest `double`. */
export function toDouble(term: Term, type: DataType): Term {
  return cast(type === "u64" ? widen(term, type) : term, DOUBLE);
}

/** Truncates a `double`, or gives missing if it does not fit. */
function truncate(x: Term, type: IntegerType): Term {
  const [least, greatest] = INTEGER_RANGE[type];
  // The double nearest to one below the least long is that long itself.
  const above = fn(type === "i64" ? ">=" : ">", x, double(Number(least - 1n)));
  const fits = fn("and", above, fn("<", x, double(Number(greatest + 1n))));
  if (type !== "u64") return choose(fits, cast(cast(x, LONG), sparkTypeOf(type)));
  const bias = double(Number(U64_BIAS));
  const high = cast(fn("-", x, bias), LONG);
  return choose(fits, choose(fn(">=", x, bias), high, fromBits(cast(x, LONG), type)));
}

function contains(outer: IntegerType, inner: DataType): boolean {
  if (!isInteger(inner)) return true;
  const [least, greatest] = INTEGER_RANGE[outer], [from, to] = INTEGER_RANGE[inner];
  return least <= from && to <= greatest;
}

export const castRule: Rule = ([x], site) => {
  const to = site.call.type, from = site.call.args[0].type;
  if (to === from) return x;
  if (from === "date") return fn("unix_date", x);
  if (from === "timestamp") return fn("unix_micros", x);
  if (to === "date") return fn("date_from_unix_date", x);
  if (to === "timestamp") return fn("timestamp_micros", x);
  if (to === "f64") return toDouble(x, from);
  if (isFloat(from)) {
    if (isInteger(to)) return orFail(truncate(cast(x, DOUBLE), to), [x], site);
    if (to === "bool") return differs(fn("+", x, 0), 0);
    const single = cast(x, FLOAT);
    return orFail(choose(fn("==", isFinite(x), isFinite(single)), single), [x], site);
  }
  const wide = widen(x, from);
  if (!isInteger(to)) return to === "bool" ? differs(wide, 0) : cast(wide, FLOAT);
  return contains(to, from) ? narrow(wide, to) : orFail(fit(wide, to), [x], site);
};
