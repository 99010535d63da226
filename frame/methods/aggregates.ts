import { type Expr as Node, literalExpr } from "../../plan/expr.ts";
import {
  aggregate,
  aggregateExpr,
  countOfEqual,
  lacksAny,
  measure,
  type PublicOp,
  quantile,
  skipsMissing,
} from "../../plan/typing/aggregates.ts";
import { ifElse, operand, safeCast, test } from "../../plan/typing/build.ts";
import { keepingUnit } from "../../plan/typing/durations.ts";
import { SCALAR } from "../../plan/typing/families.ts";
import { BLANK, isBlank } from "../../plan/typing/literals.ts";
import { div, float, floatTest, mul } from "../../plan/typing/numbers.ts";
import type { Expr } from "../expr.ts";
import type { Numeric, Operand, Plain, Sum, Typed, Wide } from "../types/operands.ts";
import { method } from "./calls.ts";

/** The options of every aggregate. */
export interface AggregateOptions {
  /** With `false`, a missing value makes the result missing, as in R. */
  readonly skipMissing?: boolean;
}

/** What can be added up. Booleans count as 0 and 1. */
export type Summable = Numeric | boolean | null;

type Counter<In> = <Skip extends boolean = true>(
  this: Typed<In>,
  options?: { readonly skipMissing?: Skip },
) => Expr<Skip extends false ? number | null : number>;
type Measure = (this: Typed<Summable>, options?: AggregateOptions) => Expr<number | null>;
type Picker<In> = <A extends In>(this: Typed<A>, options?: AggregateOptions) => Expr<A | null>;
type Reducer<In> = <A extends In | null>(
  this: Typed<A>,
  options?: AggregateOptions,
) => Expr<Wide<A> | null>;

/** An aggregate that engines know by the same name. */
function direct<Signature>(op: PublicOp): Signature {
  return method(1, (self, [options]) => aggregate(op, [self], options));
}

/** `result`, which skips the rows that lack one of `args`, or missing if it was told not to. */
function unlessIncomplete(action: string, result: Node, args: Node[], options: unknown): Node {
  if (skipsMissing(action, options)) return result;
  return ifElse(lacksAny(args), literalExpr(null, result.type), result);
}

/** Aggregates. They skip missing values; over none, counts are 0 and the rest are missing. */
export class AggregateMethods {
  /** The number of present values. */
  readonly count: Counter<unknown> = direct("count");

  /** The number of different present values. */
  readonly countDistinct: Counter<Plain> = direct("countDistinct");

  /** The exact sum, rounded once if it is of floats. */
  readonly sum: <A extends Summable>(
    this: Typed<A>,
    options?: AggregateOptions,
  ) => Expr<Sum<A> | null> = direct("sum");

  /** The exact sum divided by the count. */
  readonly mean: Measure = direct("mean");

  /**
   * The mean with each value counted by its weight, over the rows that have both.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ mark: [60, 90], credits: [1, 2] });
   * console.log(await data.aggregate((c) => ({ mean: c.mark.weightedMean(c.credits) })).collect());
   * ```
   */
  readonly weightedMean: (
    this: Typed<Summable>,
    weight: Operand<Summable>,
    options?: AggregateOptions,
  ) => Expr<number | null> = method(2, (expr, [given, options], { action, node }) => {
    const weight = node(given);
    // As in R, a value of no weight is left out, even an infinite one.
    const w = safeCast(measure(action, weight), "f64");
    return keepingUnit(expr, (number) => {
      const x = safeCast(measure(action, number), "f64");
      const used = ifElse(test("isMissing", x), literalExpr(null, "f64"), w);
      const [top, bottom] = [ifElse(floatTest("eq", used, 0), float(0), mul(x, w)), used]
        .map((term) => aggregateExpr("sum", "f64", [term]));
      return unlessIncomplete(action, div(top, bottom), [x, w], options);
    });
  });

  /**
   * The commonest value, and of several the least.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ x: [4, 1, null, 4, 9] });
   * console.log(await data.aggregate((c) => ({ usual: c.x.mode() })).collect());
   * ```
   */
  readonly mode: Picker<Plain> = method(1, (expr, [options], { action }) => {
    const value = operand(action, SCALAR, expr), count = countOfEqual(value);
    const isCommonest = test("eq", count, aggregateExpr("max", "int", [count]));
    const candidate = ifElse(isCommonest, value, literalExpr(null, value.type));
    const least = aggregateExpr("min", value.type, [candidate]);
    const result = unlessIncomplete(action, least, [value], options);
    return isBlank(expr) ? BLANK : result;
  });

  /** The least value. */
  readonly min: Picker<Plain> = direct("min");

  /** The greatest value. NaN is above every number. */
  readonly max: Picker<Plain> = direct("max");

  /** The sample variance, by n - 1. */
  readonly variance: Measure = direct("variance");

  /** The sample standard deviation. */
  readonly sd: Measure = direct("sd");

  /** The middle value, or the mean of the two. */
  readonly median: Measure = method(
    1,
    (self, [options], { action }) => quantile(action, self, 0.5, options),
  );

  /** The value `fraction` of the way through, interpolated as R's type 7. */
  readonly quantile: (
    this: Typed<Summable>,
    fraction: number,
    options?: AggregateOptions,
  ) => Expr<number | null> = method(
    2,
    (self, [fraction, options], { action }) => quantile(action, self, fraction, options),
  );

  /** The first present value in row order. */
  readonly first: Picker<unknown> = direct("first");

  /** The last present value in row order. */
  readonly last: Picker<unknown> = direct("last");

  /** Whether any value is true. */
  readonly any: Reducer<boolean> = direct("any");

  /** Whether every value is true. */
  readonly all: Reducer<boolean> = direct("all");

  /** The bits set in any value. */
  readonly bitOrAll: Reducer<Numeric> = direct("bitOrAll");

  /** The bits set in every value. */
  readonly bitAndAll: Reducer<Numeric> = direct("bitAndAll");
}
