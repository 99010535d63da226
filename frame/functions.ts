import { isRecord } from "../columns/show_value.ts";
import type { UnionType } from "../columns/types.ts";
import { callExpr, type Expr as Node, literalExpr } from "../plan/expr.ts";
import { aggregate } from "../plan/typing/aggregates.ts";
import { checkFlag, checkOptions } from "../plan/typing/arguments.ts";
import { balanced, caseExpr, ifElse, operand, safeCast, test } from "../plan/typing/build.ts";
import { bigOp, MICROS, microsOf } from "../plan/typing/clock.ts";
import { between, compare } from "../plan/typing/compare.ts";
import { convert, unify } from "../plan/typing/convert.ts";
import { INTEGER, NUMBER, SCALAR } from "../plan/typing/families.ts";
import { fromLocal, type Zone, zoneOption } from "../plan/typing/zones.ts";
import { namedNodes } from "./callbacks.ts";
import { Expr, lowerCall, nodeOf } from "./expr.ts";
import type { AggregateOptions, Summable } from "./methods/aggregates.ts";
import type { ZoneOptions } from "./methods/dates.ts";
import type { Extreme, Extremes } from "./types/many_columns.ts";
import type { Like, Numeric, Operand, Plain, Typed, ValueOf } from "./types/operands.ts";
import type { Outputs, ValuesOf } from "./types/rows.ts";
import type { Missing, ValueOfType } from "./types/values.ts";
import * as nested from "../plan/typing/nested.ts";
import * as windows from "../plan/typing/windows.ts";

function nodesOf(name: string, operands: readonly unknown[]): Node[] {
  return operands.map((operand) => nodeOf(`use ${name}`, operand));
}

/**
 * A constant, for where a plain value has to have methods.
 *
 * @example
 * ```ts
 * import { fromColumns, lit } from "lacuna";
 *
 * console.log(await fromColumns({ x: [2, 4] }).derive((c) => ({ y: lit(1).div(c.x) })).collect());
 * ```
 */
export function lit<T extends Plain>(value: T): Expr<ValueOf<T>> {
  return new Expr(nodeOf("use lit", value));
}

/**
 * The number of rows in the frame or the group.
 *
 * @example
 * ```ts
 * import { count, fromColumns } from "lacuna";
 *
 * const pets = fromColumns({ kind: ["cat", "dog", "cat"] });
 * console.log(await pets.groupBy("kind").aggregate(() => ({ n: count() })).collect());
 * ```
 */
export function count(...none: []): Expr<number> {
  if (none.length === 0) return new Expr(aggregate("count", []));
  throw new TypeError(
    "Cannot use count: it counts rows. For a column's values, use c.name.count()",
  );
}

/**
 * The position of each row in the frame or its group, from 0.
 *
 * @example
 * ```ts
 * import { fromColumns, rowNumber } from "lacuna";
 *
 * console.log(await fromColumns({ x: [7, 8] }).derive(() => ({ i: rowNumber() })).collect());
 * ```
 */
export function rowNumber(): Expr<number> {
  return new Expr(windows.rowNumber());
}

/** The least or greatest operand. It is missing if any is, or with `skipMissing` if all are. */
function extreme(
  name: "least" | "greatest",
  operands: readonly Node[],
  options?: unknown,
): Node {
  const action = `use ${name}`;
  const { skipMissing = false } = checkOptions(action, options, ["skipMissing"]);
  const skips = checkFlag(action, "skipMissing", skipMissing);
  if (operands.length === 0) throw new TypeError(`Cannot ${action}: it was given no values`);
  const unified = unify(action, operands.map((expr) => operand(action, SCALAR, expr)));
  return balanced(unified, (a, b) => {
    const first = test(name === "least" ? "le" : "ge", a, b);
    if (skips) return ifElse(test("or", first, test("isMissing", b)), a, b);
    return caseExpr(
      [{ test: first, value: a }, { test: test("not", first), value: b }],
      literalExpr(null, a.type),
    );
  });
}

function extremeOf(name: "least" | "greatest", args: readonly unknown[]): Expr {
  const last = args.at(-1), hasOptions = isRecord(last) && last.constructor === Object;
  const values = (hasOptions ? args.slice(0, -1) : args).flat(),
    options = hasOptions ? last : undefined;
  return lowerCall(name, undefined, args, (node) => extreme(name, values.map(node), options));
}

/**
 * The least of several values on each row, or missing if any is. With a last argument
 * `{ skipMissing: true }`, it is the least of those that are present.
 *
 * @example
 * ```ts
 * import { fromColumns, least } from "lacuna";
 *
 * console.log(await fromColumns({ x: [1, 9] }).derive((c) => ({ y: least(c.x, 5) })).collect());
 * ```
 */
export function least<A extends Extremes>(...values: A): Expr<Extreme<A>> {
  return extremeOf("least", values);
}

/**
 * The greatest of several values on each row, or missing if any is. With a last argument
 * `{ skipMissing: true }`, it is the greatest of those that are present.
 *
 * @example
 * ```ts
 * import { fromColumns, greatest } from "lacuna";
 *
 * const data = fromColumns({ x: [-1, null, 9] });
 * console.log(await data.derive((c) => ({ y: greatest(c.x, 0, { skipMissing: true }) })).collect());
 * ```
 */
export function greatest<A extends Extremes>(...values: A): Expr<Extreme<A>> {
  return extremeOf("greatest", values);
}

/**
 * Pearson's correlation, over the rows where both values are present.
 *
 * @example
 * ```ts
 * import { corr, fromColumns } from "lacuna";
 *
 * const points = fromColumns({ x: [1, 2, 3], y: [2, 4, 7] });
 * console.log(await points.aggregate((c) => ({ r: corr(c.x, c.y) })).collect());
 * ```
 */
export function corr(
  x: Operand<Summable>,
  y: Operand<Summable>,
  options?: AggregateOptions,
): Expr<number | null> {
  return new Expr(aggregate("corr", nodesOf("corr", [x, y]), options));
}

/**
 * The sample covariance, over the rows where both values are present.
 *
 * @example
 * ```ts
 * import { cov, fromColumns } from "lacuna";
 *
 * const points = fromColumns({ x: [1, 2, 3], y: [2, 4, 7] });
 * console.log(await points.aggregate((c) => ({ cov: cov(c.x, c.y) })).collect());
 * ```
 */
export function cov(
  x: Operand<Summable>,
  y: Operand<Summable>,
  options?: AggregateOptions,
): Expr<number | null> {
  return new Expr(aggregate("cov", nodesOf("cov", [x, y]), options));
}

/** Parts too large for `i32` name no day, like any others that are out of range. */
function dateOfParts(action: string, parts: readonly Node[]): Node {
  const args = parts.map((given) => {
    const part = operand(action, INTEGER, given);
    return part.type === "i32" ? part : callExpr("cast", "i32", [part], { invalid: "missing" });
  });
  return callExpr("makeDate", "date", args);
}

/** The year, month and day, then perhaps the hour, minute and second, which may have a fraction. */
function timestampOfParts(parts: readonly Node[], zone?: Zone): Node {
  const action = "use makeTimestamp";
  const whole = (value: number): Node => literalExpr(value, "i32");
  const [, , , hour = whole(0), minute = whole(0), second = whole(0)] = parts;
  const seconds = convert(action, operand(action, NUMBER, second), "f64");
  const exists = balanced([
    between(operand(action, INTEGER, hour), whole(0), whole(23)),
    between(operand(action, INTEGER, minute), whole(0), whole(59)),
    compare("ge", seconds, whole(0)),
    compare("lt", seconds, whole(60)),
  ], (a, b) => test("and", a, b));
  const scaled = callExpr("mul", "f64", [seconds, literalExpr(1e6, "f64")]);
  const micros = balanced([
    microsOf(dateOfParts(action, parts.slice(0, 3))),
    bigOp("mul", convert(action, hour, "i64"), MICROS.hour),
    bigOp("mul", convert(action, minute, "i64"), MICROS.minute),
    callExpr("cast", "i64", [callExpr("round", "f64", [scaled])]),
  ], (a, b) => bigOp("add", a, b));
  return fromLocal(safeCast(ifElse(exists, micros, literalExpr(null, "i64")), "timestamp"), zone);
}

/**
 * The date of a year, a month from 1 and a day, or missing if there is no such day.
 *
 * @example
 * ```ts
 * import { fromColumns, makeDate } from "lacuna";
 *
 * const years = fromColumns({ year: [2023, 2024] });
 * console.log(await years.derive((c) => ({ leap: makeDate(c.year, 2, 29) })).collect());
 * ```
 */
export function makeDate(
  year: Operand<Numeric>,
  month: Operand<Numeric>,
  day: Operand<Numeric>,
): Expr<Date | null> {
  return new Expr(dateOfParts("use makeDate", nodesOf("makeDate", [year, month, day])));
}

/**
 * The timestamp of a year, month and day, then perhaps an hour, minute and second, which may have a
 * fraction. It is missing where no such time exists. A last argument `{ zone }` says whose clock
 * shows it.
 *
 * @example
 * ```ts
 * import { fromColumns, makeTimestamp } from "lacuna";
 *
 * const starts = fromColumns({ month: [1, 7] }).derive((c) => ({
 *   start: makeTimestamp(2024, c.month, 1, 9, 30, { zone: "America/New_York" }),
 * }));
 * console.log(await starts.collect());
 * ```
 */
export function makeTimestamp(
  year: Operand<Numeric>,
  month: Operand<Numeric>,
  day: Operand<Numeric>,
  ...clock: [...Operand<Numeric>[], ZoneOptions] | Operand<Numeric>[]
): Expr<Date | null> {
  const name = "makeTimestamp", args = [year, month, day, ...clock], last = clock.at(-1);
  const hasOptions = isRecord(last) && !(last instanceof Expr) && !("otherwise" in last);
  const zone = zoneOption(`use ${name}`, hasOptions ? last : undefined);
  const parts = (hasOptions ? args.slice(0, -1) : args).map((part, i) =>
    part === undefined && i > 2 ? 0 : part
  );
  if (parts.length > 6) {
    throw new TypeError(`Cannot use ${name}: it takes at most 6 parts, not ${parts.length}`);
  }
  return lowerCall(name, undefined, args, (node) => timestampOfParts(parts.map(node), zone));
}

/**
 * A struct of the given fields.
 *
 * @example
 * ```ts
 * import { fromColumns, struct } from "lacuna";
 *
 * const points = fromColumns({ x: [1], y: [2] });
 * console.log(await points.derive((c) => ({ at: struct({ x: c.x, y: c.y }) })).collect());
 * ```
 */
export function struct<Fields extends Outputs>(fields: Fields): Expr<ValuesOf<Fields>> {
  return new Expr(nested.struct(namedNodes("use struct", "{ name: value }", fields)));
}

/**
 * A value as the member `tag` of a union type, or missing if the value is.
 *
 * @example
 * ```ts
 * import { fromColumns, tagged, when } from "lacuna";
 *
 * const Answer = { union: { Age: "i32", Refused: "string" } } as const;
 * const answers = fromColumns({ age: [41, -1] }).derive((c) => ({
 *   answer: when(c.age.ge(0), tagged(Answer, "Age", c.age))
 *     .otherwise(tagged(Answer, "Refused", "no reason")),
 * }));
 * console.log(await answers.collect());
 * ```
 */
export function tagged<
  const T extends UnionType,
  Tag extends keyof T["union"] & string,
  Value extends Member<ValueOfType<T["union"][Tag]>>,
>(type: T, tag: Tag, value: Value): Expr<ValueOfType<T> | Missing<ValueOf<Value>>> {
  return new Expr(nested.tagged(type, tag, nodeOf("use tagged", value)));
}

type Member<T> = [T] extends [Plain] ? Like<T> : Typed<{ [K in keyof T]: unknown } | null> | null;
