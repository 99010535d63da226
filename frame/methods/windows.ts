import { storageOf } from "../../columns/logical.ts";
import { isFloat, isNumber } from "../../columns/types.ts";
import { type Expr as Node, literalExpr, type WindowExpr } from "../../plan/expr.ts";
import type { WindowOp } from "../../plan/operators.ts";
import { aggregateExpr } from "../../plan/typing/aggregates.ts";
import { argumentError, checkFlag, checkOptions, checkWhole } from "../../plan/typing/arguments.ts";
import {
  caseExpr,
  type Family,
  ifElse,
  operand,
  safeCast,
  test,
  TRUE,
} from "../../plan/typing/build.ts";
import {
  bigOp,
  checkUnit,
  daysOf,
  intOp,
  microsOf,
  microsPer,
  MONTHS,
  type TimeUnit,
} from "../../plan/typing/clock.ts";
import { convert } from "../../plan/typing/convert.ts";
import { keepingUnit, plus } from "../../plan/typing/durations.ts";
import { SCALAR, SUMMABLE, WITH_CLOCK } from "../../plan/typing/families.ts";
import { BLANK, isTemporal } from "../../plan/typing/literals.ts";
import { isPresent } from "../../plan/typing/logic.ts";
import {
  add,
  asFloat,
  div,
  float,
  floatTest,
  isFinite,
  mul,
  sub,
} from "../../plan/typing/numbers.ts";
import {
  fill,
  MAX_SIZE,
  picking,
  rank,
  type Reach,
  rowNumber,
  running,
  windowExpr,
} from "../../plan/typing/windows.ts";
import type { Expr } from "../expr.ts";
import type { Numeric, Plain, Sum, Typed } from "../types/operands.ts";
import type { Missing } from "../types/values.ts";
import type { Summable } from "./aggregates.ts";
import { method, ofOperands } from "./calls.ts";

type Shift = <A>(this: Typed<A>, rows?: number) => Expr<A | null>;
type Same<In> = <A extends In>(this: Typed<A>) => Expr<A>;
type Rank<More = unknown> = <A extends Plain>(
  this: Typed<A>,
  options?: { readonly descending?: boolean } & More,
) => Expr<number | Missing<A>>;

/** Where rows lie in time or along a line: an expression, or a column's name. */
type Position = Typed<Date | Numeric | string | null> | string;

/** The options of a rolling window of rows. */
export interface RollingOptions {
  /** The result is missing where the window has fewer present values than this. */
  readonly min?: number;
  /** Puts each row in the middle of its window, or just after the middle of an even one. */
  readonly centre?: boolean;
}

/** A rolling window that holds the rows in `(t - span, t]`, where `t` is each row's `by`. */
export interface Span extends Pick<RollingOptions, "min"> {
  /** It need not be sorted. A row that lacks it is in no window, and has no result. */
  readonly by: Position;
  /** A count and a unit, or a plain number if `by` is one. */
  readonly span: readonly [count: number, unit: TimeUnit] | number;
}

/** A window around each row, waiting for its aggregate. `Gap` is `null` if it may hold too little. */
export interface Rolling<T, Gap = never> {
  /** The exact sum. */
  readonly sum: [T] extends [Summable] ? () => Expr<Sum<T> | Missing<T> | Gap> : never;
  /** The mean. */
  readonly mean: [T] extends [Summable] ? () => Expr<number | Missing<T> | Gap> : never;
  /** The least value. */
  min(): Expr<T | Gap>;
  /** The greatest value. */
  max(): Expr<T | Gap>;
  /** The sample standard deviation. */
  readonly sd: [T] extends [Summable] ? () => Expr<number | null> : never;
  /** The number of present values. */
  count(): Expr<number | Gap>;
}

function shift(name: "lag" | "lead", expr: Node, rows: unknown): Node {
  const size = Math.min(checkWhole(`use ${name}`, "the offset", rows, 0, Infinity), MAX_SIZE);
  return size === 0 ? expr : picking("lag", expr, { size: name === "lag" ? size : -size });
}

const POSITION: Family = {
  name: "a date, time, duration or number for by",
  has: (type) => isNumber(type) || WITH_CLOCK.has(type) || type === "duration",
  blank: "timestamp",
};

/** A position along which rows lie, as an `i64` or an `f64`. */
function positionOf(action: string, by: Node): Node {
  if (isFloat(by.type)) return safeCast(by, "f64");
  return isNumber(by.type) ? convert(action, by, "i64") : microsOf(by);
}

/** The position of each row, and the one after which its window starts. */
function spanOf(action: string, given: Node, span: unknown): Node[] {
  const by = operand(action, POSITION, given), position = positionOf(action, by);
  if (isNumber(by.type)) {
    if (typeof span !== "number") throw argumentError(action, "span as a number, like by", span);
    if (!(span > 0 && span < 2 ** 53)) {
      throw new RangeError(`Cannot ${action}: the span must be above 0 and finite, not ${span}`);
    }
    if (isFloat(by.type)) return [position, sub(position, span)];
    return [position, bigOp("sub", position, BigInt(Math.ceil(span)))];
  }
  if (!Array.isArray(span) || span.length !== 2) {
    throw argumentError(action, 'span as a count and a unit, such as [7, "day"]', span);
  }
  const count = checkWhole(action, "the span's count", span[0], 1, Number.MAX_SAFE_INTEGER);
  const unit = checkUnit(action, span[1]), micros = BigInt(count) * microsPer(unit);
  if (!MONTHS[unit] && micros >= 2n ** 62n) {
    throw new RangeError(`Cannot ${action}: ${count} ${unit}s is longer than any span of time`);
  }
  if (!isTemporal(by.type) && !MONTHS[unit]) return [position, bigOp("sub", position, micros)];
  const after = plus(action, by, literalExpr(-count, "int"), unit);
  // Days sort in fewer passes than microseconds.
  if (after.type === "date") return [by, after].map((date) => safeCast(daysOf(date), "i64"));
  return [position, microsOf(after)];
}

/** The rows of a rolling window, and how many present values they must hold. */
interface RollingFrame extends Reach {
  readonly min: number;
}

/** From the arguments of `rolling`. `read` turns what was given as `by` into an expression. */
function rollingFrame(
  [first, second]: readonly unknown[],
  read: (by: unknown) => Node,
): RollingFrame {
  const action = "use rolling";
  if (typeof first === "object" && first !== null) {
    const { by, span, min } = checkOptions(action, first, ["by", "span", "min"]);
    const least = min ?? checkOptions(action, second, ["min"]).min ?? 0;
    if (by === undefined) throw argumentError(action, "by, the column of times", by);
    return {
      order: spanOf(action, read(by), span),
      min: checkWhole(action, "min", least, 0, MAX_SIZE),
    };
  }
  const rows = checkWhole(action, "the size", first, 1, Infinity), size = Math.min(rows, MAX_SIZE);
  const { min = 0, centre = false } = checkOptions(action, second, ["min", "centre"]);
  return {
    size,
    ...checkFlag(action, "centre", centre) && size > 2 && { ahead: size - 1 >> 1 },
    min: checkWhole(action, "min", min, 0, size),
  };
}

function alphaOf(action: string, options: unknown): number {
  const { alpha, halfLife } = checkOptions(action, options, ["alpha", "halfLife"]);
  const given = alpha ?? halfLife;
  if (typeof given !== "number" || alpha !== undefined && halfLife !== undefined) {
    throw argumentError(action, "one number, as { alpha } or { halfLife }", options);
  }
  if (given > 0 && (alpha === undefined ? given < Infinity : given <= 1)) {
    return alpha === undefined ? -Math.expm1(-Math.LN2 / given) : given;
  }
  const rule = alpha === undefined ? "halfLife must be finite and" : "alpha must be at most 1 and";
  throw new RangeError(`Cannot ${action}: ${rule} above 0, not ${given}`);
}

/** Windows, in row order, and within each group after `groupBy`. */
export class WindowMethods {
  /** The value `rows` earlier (1 by default). */
  readonly lag: Shift = method(1, (self, [rows = 1]) => shift("lag", self, rows));

  /** The value `rows` later (1 by default). */
  readonly lead: Shift = method(1, (self, [rows = 1]) => shift("lead", self, rows));

  /** The exact sum so far. */
  readonly cumSum: <A extends Summable>(this: Typed<A>) => Expr<Sum<A> | Missing<A>> = ofOperands((
    x,
  ) => running("cumSum", x));

  /** The least value so far. */
  readonly cumMin: Same<Plain> = ofOperands((x) => running("cumMin", x));

  /** The greatest value so far. */
  readonly cumMax: Same<Plain> = ofOperands((x) => running("cumMax", x));

  /** The value, or the last present one before it. */
  readonly fillForward: Same<unknown> = ofOperands((x) => fill("fillForward", x));

  /** The value, or the next present one after it. */
  readonly fillBackward: Same<unknown> = ofOperands((x) => fill("fillBackward", x));

  /**
   * The rank from 1. Ties take the lowest of their ranks, or with `ties: "average"` the mean.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ x: [4, 1, null, 4, 9] });
   * console.log(await data.derive((c) => ({ rank: c.x.rank({ ties: "average" }) })).collect());
   * ```
   */
  readonly rank: Rank<{ readonly ties?: "min" | "average" }> = method(
    1,
    (self, [options]) => rank("rank", self, options),
  );

  /** The rank from 1, with no gap after ties. */
  readonly denseRank: Rank = method(1, (self, [options]) => rank("denseRank", self, options));

  /**
   * Which of `buckets` equal parts of the sorted values holds it, from 1. Ties go by row order.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ x: [4, 1, null, 4, 9] });
   * console.log(await data.derive((c) => ({ half: c.x.ntile(2) })).collect());
   * ```
   */
  readonly ntile: <A extends Plain>(this: Typed<A>, buckets: number) => Expr<number | Missing<A>> =
    method(1, (expr, [given], { action }) => {
      const value = operand(action, SCALAR, expr);
      const buckets = checkWhole(action, "the number of buckets", given, 1, MAX_SIZE);
      const by = storageOf(value.type) === "string" ? rank("rank", value, undefined) : value;
      const counted = ifElse(test("isMissing", value), BLANK, TRUE);
      const before = intOp("sub", running("cumSum", counted, { order: [by] }), 1);
      const rows = aggregateExpr("count", "int", [value]);
      const size = intOp("intDiv", rows, buckets), larger = intOp("mod", rows, buckets);
      const inLarger = intOp("intDiv", before, intOp("add", size, 1));
      const inSmaller = intOp("intDiv", intOp("sub", before, larger), size);
      return intOp("add", ifElse(test("lt", inLarger, larger), inLarger, inSmaller), 1);
    });

  /** A window around each row. Follow it with an aggregate, such as `mean`. */
  readonly rolling: {
    /** This row and up to `size - 1` before it. Follow it with an aggregate, such as `mean`. */
    <A extends Plain>(this: Typed<A>, size: number): Rolling<A>;
    /**
     * A window of `size` rows, which may be centred or need a least number of values.
     *
     * @example
     * ```ts
     * import { fromColumns } from "lacuna";
     *
     * const data = fromColumns({ x: [4, 1, null, 4, 9] });
     * console.log(await data.derive((c) => ({ smooth: c.x.rolling(3, { centre: true, min: 2 }).mean() })).collect());
     * ```
     */
    <A extends Plain>(this: Typed<A>, size: number, options: RollingOptions): Rolling<A, null>;
    /**
     * A window of the rows within a span of time up to each row's own, later rows at that time included.
     *
     * @example
     * ```ts
     * import { fromColumns } from "lacuna";
     *
     * const days = ["2024-03-01", "2024-03-04", "2024-03-09"].map((day) => new Date(day));
     * const weekly = fromColumns({ day: days, rain: [2, 5, 1] })
     *   .derive((c) => ({ week: c.rain.rolling({ by: c.day, span: [7, "day"] }).sum() }));
     * console.log(await weekly.collect());
     * ```
     */
    <A extends Plain>(this: Typed<A>, span: Span): Rolling<A, null>;
  } = method(2, (self, args, { column, wrap }): Rolling<number> => {
    const { min, ...reach } = rollingFrame(args, column);
    const count = running("rollingSum", isPresent(self), reach);
    const ifEnough = (result: Node): Node =>
      ifElse(test("ge", count, literalExpr(min, "int")), result, literalExpr(null, result.type));
    const over = (op: Extract<WindowOp, `rolling${string}`>) => (): Expr => {
      const result = running(op, self, reach);
      return wrap(min > 1 ? ifEnough(result) : result);
    };
    return {
      sum: over("rollingSum"),
      mean: over("rollingMean"),
      min: over("rollingMin"),
      max: over("rollingMax"),
      sd: over("rollingSd"),
      count: () => wrap(min > 0 ? ifEnough(count) : count),
    };
  });

  /**
   * Gaps filled along the line between their neighbours, by row or by the positions `by`. Those
   * before the first value and after the last stay missing.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ t: [0, 1, 4], x: [10, null, 50] });
   * console.log(await data.derive((c) => ({ x: c.x.interpolate({ by: c.t }) })).collect());
   * ```
   */
  readonly interpolate: <A extends Numeric | null>(
    this: Typed<A>,
    options?: { readonly by?: Position },
  ) => Expr<number | Missing<A>> = method(1, (expr, [options], { action, column }) => {
    const { by } = checkOptions(action, options, ["by"]);
    const order = by === undefined
      ? []
      : [positionOf(action, operand(action, POSITION, column(by)))];
    const [here = rowNumber()] = order;
    const distance = (to: Node, from: Node): Node =>
      here.type === "f64"
        ? sub(to, from)
        : safeCast((here.type === "int" ? intOp : bigOp)("sub", to, from), "f64");
    return keepingUnit(expr, (number) => {
      const x = asFloat(action, number);
      const isKnown = order.length > 0 ? test("and", isPresent(x), isPresent(here)) : isPresent(x);
      const [[before, after], [start, end]] = [x, here].map((it) => {
        const known = ifElse(isKnown, it, literalExpr(null, it.type));
        return [fill("fillForward", known, order), fill("fillBackward", known, order)];
      });
      const rise = mul(sub(after, before), distance(here, start));
      return caseExpr([
        { test: isPresent(x), value: x },
        { test: test("or", test("eq", start, end), test("eq", before, after)), value: before },
      ], add(before, div(rise, distance(end, start))));
    });
  });

  /**
   * The exponentially weighted mean so far, as pandas' with `adjust=True`. It stays missing where
   * the value is, and such rows still age the earlier ones. `halfLife` counts rows.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const data = fromColumns({ x: [4, 1, null, 4, 9] });
   * console.log(await data.derive((c) => ({ trend: c.x.ewm({ halfLife: 2 }) })).collect());
   * ```
   */
  readonly ewm: <A extends Summable>(
    this: Typed<A>,
    decay: { readonly alpha: number; readonly halfLife?: never } | {
      readonly halfLife: number;
      readonly alpha?: never;
    },
  ) => Expr<number | Missing<A>> = method(1, (expr, [options], { action }) => {
    const decay = 1 - alphaOf(action, options);
    // A power of two changes no digit, and keeps a sum from growing past its greatest term.
    const weight = 2 ** Math.floor(Math.log2(Math.max(1 - decay, 2 ** -40)));
    const decayed = (counts: Node, value: Node): WindowExpr =>
      windowExpr("decayedSum", "f64", [ifElse(counts, value, float(0))], { decay });
    return keepingUnit(expr, (number) => {
      const x = safeCast(operand(action, SUMMABLE, number), "f64"), finite = isFinite(x);
      if (decay === 0) return x;
      const mean = div(decayed(finite, mul(x, weight)), decayed(finite, float(weight)));
      if (!isFloat(number.type)) return ifElse(isPresent(x), mean, literalExpr(null, "f64"));
      // An infinity or a NaN never fades, though its weight would underflow.
      const special = running("cumSum", ifElse(finite, float(0), x));
      return ifElse(floatTest("eq", special, 0), mean, special);
    });
  });
}
