import { quote } from "../columns/show_value.ts";
import type { DataType } from "../columns/types.ts";
import { type Expr as Node, literalExpr } from "../plan/expr.ts";
import { argumentError, checkOptions, checkText } from "../plan/typing/arguments.ts";
import { balanced, ifElse, operand, safeCast, test } from "../plan/typing/build.ts";
import { calculate } from "../plan/typing/durations.ts";
import { SUMMABLE } from "../plan/typing/families.ts";
import { BLANK, isBlank } from "../plan/typing/literals.ts";
import { coalesced, isPresent } from "../plan/typing/logic.ts";
import { selectFields, valueOf } from "../plan/verbs/schema.ts";
import { schemaOfColumns } from "./callbacks.ts";
import { checkOperators, Expr, lowerCall, nodeOf } from "./expr.ts";
import type { Summable } from "./methods/aggregates.ts";
import type { Across, Coalesced, Picked, Picker, Several } from "./types/many_columns.ts";
import type { AnyOperand, Operand, Sum, ValueOf } from "./types/operands.ts";

// Functions that treat many columns alike, or combine them along each row.

function picked(action: string, c: unknown, names: unknown): [name: string, column: Expr][] {
  const schema = schemaOfColumns(action, c);
  const fields = typeof names === "function"
    ? schema.filter(({ name, type }) => (names as (n: string, t: DataType) => boolean)(name, type))
    : selectFields(schema, [names].flat(), action);
  return fields.map((field) => {
    const column = new Expr(valueOf(field));
    // It was not asked for as a test, so it may go unused.
    nodeOf(action, column);
    return [field.name, column];
  });
}

/**
 * The columns that names, patterns or a test of each name and type pick, as an array.
 *
 * @example
 * ```ts
 * import { fromColumns, greatest, pick } from "lacuna";
 *
 * const marks = fromColumns({ id: [1, 2], q1: [3, 5], q2: [4, 2] });
 * console.log(await marks.derive((c) => ({ best: greatest(...pick(c, /^q/)) })).collect());
 * ```
 */
export function pick<C extends object, const Names extends Picker<C>>(
  c: C,
  names: Names,
): Picked<C, Names>[] {
  return picked("use pick", c, names).map(([, column]) => column as Picked<C, Names>);
}

/**
 * The same computation on several columns, as an object for `derive` or `aggregate`. Each result has
 * its column's name, unless `name` gives another: a function, or text in which `{name}` stands for it.
 *
 * @example
 * ```ts
 * import { across, fromColumns } from "lacuna";
 *
 * const marks = fromColumns({ id: [1, 2], q1: [3, 5], q2: [4, 2] });
 * const means = marks.aggregate((c) => across(c, /^q/, (x) => x.mean(), { name: (q) => `${q}_mean` }));
 * console.log(await means.collect());
 * ```
 */
export function across<C extends object, const Names extends Picker<C>, Value extends AnyOperand>(
  c: C,
  names: Names,
  compute: (column: Picked<C, Names>, name: string) => Value,
): Across<Names, Value>;
/** The same, under other names. */
export function across<C extends object, const Names extends Picker<C>, Value extends AnyOperand>(
  c: C,
  names: Names,
  compute: (column: Picked<C, Names>, name: string) => Value,
  options: { readonly name?: string | ((name: string) => string) },
): { [name: string]: Value };
export function across(c: object, names: unknown, compute: unknown, options?: unknown): object {
  const action = "use across",
    { name: naming = "{name}" } = checkOptions(action, options, ["name"]);
  if (typeof compute !== "function") throw argumentError(action, "(x, name) => …", compute);
  checkOperators(action, compute, "expression");
  const results = new Map<string, unknown>();
  for (const [old, column] of picked(action, c, names)) {
    const name = typeof naming === "function"
      ? checkText(action, "a new name", naming(old))
      : checkText(action, "name", naming).replace(/\{(?:name|\.?col)?\}/g, () => old);
    if (results.has(name)) {
      throw new RangeError(`Cannot ${action}: two columns would be named ${quote(name)}`);
    }
    results.set(name, compute(column, old));
  }
  return Object.fromEntries(results);
}

function alongRow(name: string, given: readonly unknown[], rule: (values: Node[]) => Node): Expr {
  const values = given.flat();
  if (values.length === 0) throw new TypeError(`Cannot use ${name}: it was given no values`);
  return lowerCall(name, undefined, values, (node) => rule(values.map(node)));
}

/** Terms are added from the left in runs of this many, so that thousands stay shallow. */
const RUN = 64;

function total(terms: readonly Node[]): Node {
  const add = (a: Node, b: Node): Node => calculate("add", a, b), runs: Node[] = [];
  for (let i = 0; i < terms.length; i += RUN) runs.push(terms.slice(i, i + RUN).reduce(add));
  return balanced(runs, add);
}

/** `finish` takes the sum of the present values and their number. With none, it is missing. */
function ofPresent(action: string, given: Node[], finish: (sum: Node, count: Node) => Node): Node {
  const values = given.filter((value) => !isBlank(value))
    .map((value) => value.type === "duration" ? value : operand(action, SUMMABLE, value))
    .map((value) => value.type === "bool" ? safeCast(value, "i32") : value);
  if (values.length === 0) return BLANK;
  const zero = literalExpr(0, "i32");
  const sum = total([...values.map((value) => coalesced(action, [value, zero])), zero]);
  const count = total(values.map((value) => safeCast(isPresent(value), "int")));
  const result = finish(sum, count);
  return ifElse(test("eq", count, literalExpr(0, "int")), literalExpr(null, result.type), result);
}

/**
 * The sum along each row of the values that are present, or missing if none is.
 *
 * @example
 * ```ts
 * import { fromColumns, sumOf } from "lacuna";
 *
 * const marks = fromColumns({ q1: [3, null], q2: [4, 2] });
 * console.log(await marks.derive((c) => ({ total: sumOf(c.q1, c.q2) })).collect());
 * ```
 */
export function sumOf<A extends readonly Several<Operand<Summable>>[]>(
  ...values: A
): Expr<Sum<ValueOf<FlatArray<A, 1>>> | null> {
  return alongRow("sumOf", values, (nodes) => ofPresent("use sumOf", nodes, (sum) => sum));
}

/**
 * The mean along each row of the values that are present, or missing if none is.
 *
 * @example
 * ```ts
 * import { fromColumns, meanOf, pick } from "lacuna";
 *
 * const marks = fromColumns({ q1: [3, null], q2: [4, 2] });
 * console.log(await marks.derive((c) => ({ mean: meanOf(...pick(c, /^q/)) })).collect());
 * ```
 */
export function meanOf(...values: readonly Several<Operand<Summable>>[]): Expr<number | null> {
  const mean = (sum: Node, count: Node): Node => calculate("div", sum, count);
  return alongRow("meanOf", values, (nodes) => ofPresent("use meanOf", nodes, mean));
}

/**
 * The first of the values that is present on each row.
 *
 * @example
 * ```ts
 * import { coalesce, fromColumns } from "lacuna";
 *
 * const phones = fromColumns({ mobile: ["07", null, null], home: [null, "01", null] });
 * console.log(await phones.derive((c) => ({ best: coalesce(c.mobile, c.home, "none") })).collect());
 * ```
 */
export function coalesce<A extends readonly Several<AnyOperand>[]>(
  ...values: A
): Expr<Coalesced<A>> {
  return alongRow("coalesce", values, (nodes) => coalesced("use coalesce", nodes));
}
