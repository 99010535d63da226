import { ARRAY_OF } from "../../columns/column_data.ts";
import { type DataType, type FixedType, type IntegerType, isFloat } from "../../columns/types.ts";
import { overflowError } from "../../plan/errors.ts";
import type { AggregateExpr, WindowExpr } from "../../plan/expr.ts";
import type { AggregateOp } from "../../plan/operators.ts";
import { printExpr } from "../../plan/print_expr.ts";
import { toDouble } from "./casts.ts";
import { over } from "./relations.ts";
import type { OrderedRelation } from "./rows.ts";
import { bitsOf, canonical, fit, fromBits, U64_BIAS } from "./storage.ts";
import {
  all,
  apply,
  cast,
  choose,
  DECIMAL,
  decimal,
  DOUBLE,
  double,
  fn,
  LONG,
  present,
  strict,
  type Term,
} from "./terms.ts";

/** The groups over which `expr` is computed, by an aggregate node or a window. */
export interface Groups {
  readonly expr: AggregateExpr | WindowExpr;
  readonly rows: OrderedRelation;
  readonly keys: readonly Term[];
  readonly windowed: boolean;
  /** A column that holds the result of a call of one of Spark's aggregate functions. */
  reduce(call: Term): Term;
}

/** Gives a term over the columns that `reduce` gave. Its operands are plain columns. */
type Reducer = (args: readonly Term[], groups: Groups) => Term;

const typeOf = ({ expr }: Groups, position = 0): DataType => expr.args[position].type;

function orOverflow(attempt: Term, total: Term, { expr, rows }: Groups): Term {
  return fn("coalesce", attempt, strict([total], rows.context.fail(() => overflowError(expr))));
}

/** The exact sum, as a `decimal`. Sums of 16-bit limbs cannot wrap, and are far faster. */
function integerTotal(x: Term, groups: Groups): Term {
  const type = typeOf(groups) as FixedType, value = cast(x, LONG);
  const limbs = Math.ceil(ARRAY_OF[type].BYTES_PER_ELEMENT / 2);
  const weighted = (sum: Term, weight: bigint): Term =>
    fn("*", cast(groups.reduce(sum), DECIMAL), decimal(weight));
  const parts = Array.from({ length: limbs }, (_, i) => {
    const shifted = fn("shiftright", value, 16 * i);
    const limb = i === limbs - 1 ? shifted : fn("&", shifted, 0xffffn);
    return weighted(fn("sum", limb), 1n << BigInt(16 * i));
  });
  if (type === "u64") parts.push(weighted(fn("count", x), U64_BIAS));
  return parts.reduce((a, b) => fn("+", a, b));
}

function floatTotal(x: Term, groups: Groups): Term {
  if (!isFloat(typeOf(groups))) return cast(integerTotal(x, groups), DOUBLE);
  return groups.reduce(fn("sum", cast(x, DOUBLE)));
}

const unsigned = (x: Term): Term => canonical(x, "f64");

function extreme(name: "min" | "max"): Reducer {
  return ([x], groups) => groups.reduce(fn(name, canonical(x, typeOf(groups))));
}

function byPosition(name: string): Reducer {
  return ([x], { expr, rows, reduce }) => {
    const position = rows.positionFor(printExpr(expr));
    const eligible = (expr as AggregateExpr).keepMissing ? position : strict([x], position);
    return reduce(fn(name, canonical(x, expr.type), eligible));
  };
}

function bitwise(name: string): Reducer {
  return ([x], groups) => {
    const type = groups.expr.type as IntegerType;
    const bits = groups.reduce(fn(name, bitsOf(x, type)));
    return type === "int" ? orOverflow(fromBits(bits, type), bits, groups) : fromBits(bits, type);
  };
}

/** The operands as doubles. Infinities become NaN, which Spark's formulas would not always give. */
function measures(args: readonly Term[], groups: Groups): Term[] {
  return args.map((arg, i) => {
    const x = toDouble(arg, typeOf(groups, i));
    return isFloat(typeOf(groups, i)) ? fn("-", x, fn("-", x, x)) : x;
  });
}

function moment(name: string): Reducer {
  return (args, groups) => unsigned(groups.reduce(apply(name, measures(args, groups))));
}

function correlation(args: readonly Term[], groups: Groups): Term {
  const pairs = groups.reduce(fn("count_if", all(args.map(present))));
  // Spark gives missing for a constant, and can stray past 1.
  const r = fn("coalesce", moment("corr")(args, groups), double(NaN));
  return choose(fn(">=", pairs, 2), choose(fn(">", fn("abs", r), 1), fn("signum", r), r));
}

/** Picks both neighbours by rank. Spark's `percentile` rounds differently, and cannot spill. */
function quantile([x]: readonly Term[], { expr, rows, keys, reduce }: Groups): Term {
  const rank = rows.define(over(fn("row_number"), keys, [{ term: x }]));
  const count = rows.define(over(fn("count", x), keys));
  const positionOf = (n: Term): Term =>
    fn("*", cast(fn("-", n, 1), DOUBLE), double((expr as AggregateExpr).fraction!));
  const [a, b] = [1, 2].map((step) =>
    reduce(fn("max", choose(fn("==", rank, fn("+", cast(positionOf(count), LONG), step)), x)))
  );
  const h = fn("%", positionOf(reduce(fn("count", x))), double(1));
  const settled = fn("or", fn("==", h, 0), fn("==", a, b));
  const gap = fn("-", b, a), stepped = fn("+", a, fn("*", gap, h));
  const weighted = fn("+", fn("*", a, fn("-", double(1), h)), fn("*", b, h));
  const between = choose(fn("<", fn("abs", gap), double(Infinity)), stepped, weighted);
  return unsigned(choose(settled, a, between));
}

function countDistinct([x]: readonly Term[], groups: Groups): Term {
  const { rows, keys, reduce } = groups, value = rows.define(canonical(x, typeOf(groups)));
  if (!groups.windowed) return reduce(apply("count", [value], true));
  // Spark has no distinct windows.
  const rank = rows.define(over(fn("dense_rank"), keys, [{ term: value }]));
  return cast(reduce(fn("max", choose(present(value), rank, 0))), LONG);
}

export const REDUCERS: Record<AggregateOp, Reducer> = {
  count: ([x], { reduce }) => reduce(fn("count", x ?? 1)),
  countDistinct,
  list: (_, { expr }) => {
    throw new TypeError(
      `Cannot run the query on Spark: Spark cannot compute ${printExpr(expr)}. ` +
        "Call collect() or toGpu() before it",
    );
  },
  sum: ([x], groups) => {
    if (groups.expr.type === "f64") return unsigned(floatTotal(x, groups));
    const total = integerTotal(x, groups);
    return orOverflow(fit(total, groups.expr.type as IntegerType), total, groups);
  },
  mean: ([x], groups) => unsigned(fn("/", floatTotal(x, groups), groups.reduce(fn("count", x)))),
  min: extreme("min"),
  max: extreme("max"),
  first: byPosition("min_by"),
  last: byPosition("max_by"),
  any: extreme("max"),
  all: extreme("min"),
  bitOrAll: bitwise("bit_or"),
  bitAndAll: bitwise("bit_and"),
  variance: moment("var_samp"),
  sd: moment("stddev_samp"),
  cov: moment("covar_samp"),
  corr: correlation,
  quantile,
  exactSum: () => {
    throw new TypeError(
      "Cannot run linearModel on Spark: it has no exact sums. Call collect() first",
    );
  },
};
