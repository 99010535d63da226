import { type DataType, isFloat } from "../../columns/types.ts";
import type { CompareOp, LogicOp } from "../../plan/operators.ts";
import { builtIn, type Rule } from "./rule.ts";
import { constant } from "./storage.ts";
import { apply, fn, strict, type Term } from "./terms.ts";

/**
 * Adding zero turns -0 into 0. It also keeps the test from Parquet's statistics, which leave NaN
 * out and tell the zeros apart.
 */
function comparable(term: Term, type: DataType): Term {
  return isFloat(type) ? fn("+", term, constant(0, type)) : term;
}

function comparison(name: string): Rule {
  return (args, { call }) => apply(name, args.map((arg) => comparable(arg, call.args[0].type)));
}

export const LOGIC_RULES: Record<CompareOp | LogicOp, Rule> = {
  eq: comparison("=="),
  ne: (args, site) => fn("not", comparison("==")(args, site)),
  lt: comparison("<"),
  le: comparison("<="),
  gt: comparison(">"),
  ge: comparison(">="),
  and: builtIn("and"),
  or: builtIn("or"),
  not: builtIn("not"),
  isMissing: builtIn("isnull"),
  isIn: ([x], { call: { args: [{ type }], options } }) => {
    const values = options.values!.map((value) => constant(value === 0 ? 0 : value, type));
    if (values.length === 0) return strict([x], false);
    // A long list is one set to Spark, and must not stop the test from reaching the files.
    return { ...apply("in", [comparable(x, type), ...values]), size: x.size + 1 };
  },
};
