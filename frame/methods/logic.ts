import type { Scalar } from "../../columns/column_data.ts";
import {
  type DataType,
  type FactorType,
  isFactor,
  isNumber,
  type ScalarType,
} from "../../columns/types.ts";
import { callExpr, type Expr as Node } from "../../plan/expr.ts";
import { argumentError } from "../../plan/typing/arguments.ts";
import { balanced, ifElse, operand, test } from "../../plan/typing/build.ts";
import { cast } from "../../plan/typing/cast.ts";
import { between, compare, mismatch } from "../../plan/typing/compare.ts";
import { commonType, unknownLevel } from "../../plan/typing/convert.ts";
import { BOOLEAN, SCALAR } from "../../plan/typing/families.ts";
import { adopt, besideType, BLANK, isBlank, isConstant } from "../../plan/typing/literals.ts";
import { alternatives, isPresent } from "../../plan/typing/logic.ts";
import { isNaN } from "../../plan/typing/numbers.ts";
import type { Expr } from "../expr.ts";
import type {
  Binary,
  Chosen,
  Like,
  Numeric,
  Plain,
  Possible,
  Result,
  Typed,
  Unary,
  ValueOf,
} from "../types/operands.ts";
import type { AnyRow, IfAny, Missing, ValueOfType } from "../types/values.ts";
import { method, ofOperands } from "./calls.ts";
import type { ZoneOptions } from "./dates.ts";

/** What to do with a value that cannot be converted. */
export interface InvalidOptions {
  /** `"missing"` gives a missing value. The default, `"throw"`, fails the query. */
  readonly invalid?: "throw" | "missing";
}

type Equality = <A extends Plain, const B extends Like<A>>(
  this: Typed<A>,
  other: B & Possible<A, B>,
) => Expr<Result<boolean, A, B>>;
type Order = <A extends Plain, B extends Like<A>>(
  this: Typed<A>,
  other: B,
) => Expr<Result<boolean, A, B>>;

/** True if `eq` is for any candidate, else missing if it is for any, as in SQL. */
function isAmong(expr: Node, candidates: readonly Node[]): Node {
  if (isBlank(operand("use isIn", SCALAR, expr))) return BLANK;
  const values = new Set<Scalar>();
  const others = new Set<Node>();
  for (const given of candidates) {
    const candidate = besideType("use isIn", given, expr.type);
    if (!isConstant(candidate)) {
      others.add(compare("eq", expr, candidate));
      continue;
    }
    const adopted = adopt(candidate, expr.type);
    if (!adopted && isFactor(expr.type) && candidate.type === "string") {
      throw unknownLevel("use isIn", candidate.value as string, expr.type);
    }
    const sameKind = adopted || isNumber(expr.type) && isNumber(candidate.type) ||
      commonType(expr.type, candidate.type) !== undefined;
    if (!sameKind) throw mismatch(expr, candidate);
    // A value that the type cannot hold equals no row.
    if (adopted) values.add(adopted.value!);
  }
  const listed = callExpr("isIn", "bool", [expr], { values: [...values] });
  return balanced([listed, ...others], (a, b) => test("or", a, b));
}

function logic(op: "and" | "or" | "not", ...args: Node[]): Node {
  return test(op, ...args.map((arg) => operand(`use ${op}`, BOOLEAN, arg)));
}

/** Comparisons, logic, missing values and casts. A missing operand gives a missing result. */
export class LogicMethods {
  /** Equal. NaN equals itself; to find missing values, use `isMissing`. */
  readonly eq: Equality = ofOperands((a, b) => compare("eq", a, b));

  /** Not equal. */
  readonly ne: Equality = ofOperands((a, b) => compare("ne", a, b));

  /** Less than. */
  readonly lt: Order = ofOperands((a, b) => compare("lt", a, b));

  /** Less than or equal. */
  readonly le: Order = ofOperands((a, b) => compare("le", a, b));

  /** Greater than. */
  readonly gt: Order = ofOperands((a, b) => compare("gt", a, b));

  /** Greater than or equal. */
  readonly ge: Order = ofOperands((a, b) => compare("ge", a, b));

  /** From `low` to `high`, both included. */
  readonly between: <A extends Plain, B extends Like<A>, C extends Like<A>>(
    this: Typed<A>,
    low: B,
    high: C,
  ) => Expr<Result<boolean, A, B | C>> = ofOperands(between);

  /** Equal to one of `values`. */
  readonly isIn: <A extends Plain, const B extends Like<A>>(
    this: Typed<A>,
    values: Iterable<B> & object & Possible<A, B>,
  ) => Expr<Result<boolean, A, B>> = method(1, (self, [values], { node }) => {
    if (typeof values !== "object" || values === null || !(Symbol.iterator in values)) {
      throw argumentError("use isIn", "an array or a Set of values", values);
    }
    return isAmong(self, Array.from(values as Iterable<unknown>, (value) => node(value)));
  });

  /** Both are true. It is false if either is, even when the other is missing. */
  readonly and: Binary<boolean, boolean, boolean> = ofOperands((a, b) => logic("and", a, b));

  /** Either is true, even when the other is missing. */
  readonly or: Binary<boolean, boolean, boolean> = ofOperands((a, b) => logic("or", a, b));

  /** The opposite. */
  readonly not: Unary<boolean, boolean> = ofOperands((x) => logic("not", x));

  /** Whether the value is missing. NaN is not. */
  readonly isMissing: () => Expr<boolean> = ofOperands((x) => test("isMissing", x));

  /** Whether the value is not missing. */
  readonly isPresent: () => Expr<boolean> = ofOperands(isPresent);

  /** The value, or `filler` where it is missing. */
  readonly fillMissing: <A, B extends Like<A>>(
    this: Typed<A>,
    filler: B,
  ) => Expr<IfAny<A, AnyRow, Chosen<Typed<NonNullable<A>> | B> | Missing<ValueOf<B>>>> = ofOperands(
    (expr, filler) => {
      if (isBlank(expr)) return filler;
      if (isBlank(filler)) return expr;
      const [value, fill] = alternatives("use fillMissing", [expr, filler]);
      return ifElse(test("isMissing", value), fill, value);
    },
  );

  /** Whether the number is NaN. */
  readonly isNaN: Unary<Numeric, boolean> = ofOperands(isNaN);

  /**
   * The value as another type.
   *
   * @example
   * ```ts
   * import { fromColumns } from "lacuna";
   *
   * const runs = fromColumns({ effort: ["high", "low"], start: ["7:30", "13:05"], ms: [9e4, 500] });
   * const typed = runs.derive((c) => ({
   *   effort: c.effort.cast({ factor: ["low", "high"] }),
   *   start: c.start.cast("time"),
   *   took: c.ms.cast("duration"),
   *   bytes: c.effort.cast("binary"),
   * }));
   * console.log(await typed.sort("effort").collect());
   * ```
   */
  readonly cast: {
    /**
     * The value as another type. Text is parsed as CSV is, floats truncate, and binary is UTF-8.
     */
    <A extends Plain, const T extends ScalarType, Invalid extends "throw" | "missing" = "throw">(
      this: Typed<A>,
      type: T,
      options?: { readonly invalid?: Invalid } & ZoneOptions,
    ): Expr<
      | Result<ValueOfType<T>, A>
      | (Invalid extends "missing" ? null : never)
      | (A extends string ? T extends "string" | "binary" | FactorType ? never : null : never)
    >;
    /** A list of any length, with each element cast. */
    <A extends readonly unknown[] | null, const T extends { readonly list: DataType }>(
      this: Typed<A>,
      type: T,
      options?: InvalidOptions & ZoneOptions,
    ): Expr<Result<ValueOfType<T>, A>>;
  } = method(2, (self, [type, options]) => cast(self, type, options));
}
