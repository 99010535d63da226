import type { ColumnData, FixedData, StructData, Table } from "../columns/column_data.ts";
import { concatColumns } from "../columns/concat.ts";
import { relabel, storageOf } from "../columns/logical.ts";
import { columnOfScalars, scalarReader } from "../columns/scalars.ts";
import { quote, showValue } from "../columns/show_value.ts";
import { takeColumn } from "../columns/take.ts";
import { compareText } from "../columns/text/compare.ts";
import { valueAt } from "../columns/to_values.ts";
import { formatType, isFactor, isNumber } from "../columns/types.ts";
import { groupRows } from "../cpu/keys/groups.ts";
import { addExact, type Exact, EXACT_ZERO, exactOf } from "../plan/semantics/exact.ts";
import { type Coefficient, leastSquares } from "../plan/semantics/least_squares.ts";
import type { Field, Plan } from "../plan/plan.ts";
import { aggregateExpr } from "../plan/typing/aggregates.ts";
import { argumentError, checkOptions } from "../plan/typing/arguments.ts";
import { safeCast } from "../plan/typing/build.ts";
import { aggregateNode, projectNode } from "../plan/verbs/nodes.ts";
import { dropMissingRows } from "../plan/verbs/rows.ts";
import { checkKey, fieldOf, namer, passThrough } from "../plan/verbs/schema.ts";
import { EXACT_SUM } from "../run/steps/partial_aggregates.ts";
import { planBatches } from "./execute.ts";
import { type CollectOptions, RUN_OPTIONS } from "./options.ts";

// `linearModel`. The engine sums the products of the numbers in each cell, which is a group's rows
// with one level of every category. The sums of dummies follow from those, so none is ever made.

const ACTION = "fit a linear model";
const MEASURES = ["estimate", "stdError", "t"] as const;
/** Exact elimination takes time by the fourth power of the terms. */
const MAX_TERMS = 200;

interface Model {
  readonly keys: readonly Field[];
  readonly x: readonly Field[];
  readonly categories: readonly Field[];
  /** Those of `x` that are numbers, and then `y`. */
  readonly numbers: readonly Field[];
}

interface Cell {
  /** Text, or a factor's code, for each category. */
  readonly levels: readonly (string | number)[];
  /** The lower triangle of the sums of products of 1 and the numbers. */
  readonly sums: readonly (readonly Exact[])[];
}

const isCategory = ({ type }: Field): boolean => type === "string" || isFactor(type);

function modelOf({ schema }: Plan, keys: readonly string[], y: unknown, given: unknown): Model {
  const names = typeof given === "string" ? [given] : given;
  if (!Array.isArray(names)) throw argumentError(ACTION, "x as an array of column names", given);
  const response = fieldOf(schema, y, ACTION), x = names.map((of) => fieldOf(schema, of, ACTION));
  const numbers = [...x.filter((field) => !isCategory(field)), response];
  const odd = numbers.find(({ type }) => !isNumber(type) && type !== "bool");
  if (odd) {
    throw new TypeError(
      `Cannot ${ACTION}: ${quote(odd.name)} is ${formatType(odd.type)}, and ` +
        `${
          odd === response ? "y takes numbers" : "x takes numbers, text and factors"
        }. Use cast first`,
    );
  }
  if (x.includes(response)) {
    throw new RangeError(`Cannot ${ACTION}: ${quote(response.name)} is both y and one of x`);
  }
  const clash = keys.find((key) => ["term", ...MEASURES].includes(key));
  if (clash) {
    throw new RangeError(
      `Cannot ${ACTION}: the key ${quote(clash)} has a result's name. Rename it`,
    );
  }
  checkTerms(numbers.length);
  const categories = x.filter(isCategory);
  return {
    keys: keys.map((key) => checkKey(fieldOf(schema, key), ACTION)),
    x,
    categories,
    numbers,
  };
}

function checkTerms(count: number): void {
  if (count <= MAX_TERMS) return;
  throw new RangeError(
    `Cannot ${ACTION}: it would have ${count} terms, and the limit is ${MAX_TERMS}. Each level of ` +
      "text in x is a term, so check that no column of numbers or names is among it",
  );
}

/** Reads the rows of an `exactSum` column, whose last operand is `field`. */
function exactReader(data: ColumnData, { name }: Field): (row: number) => Exact {
  const [special, exponent, ...limbs] = (data as StructData).fields
    .map((field) => (field as FixedData).values as ArrayLike<number>);
  return (row) => {
    if (special[row] !== 0) {
      throw new RangeError(
        `Cannot ${ACTION}: ${quote(name)} holds NaN or an infinity. Filter those rows out first`,
      );
    }
    let i = limbs.length - 1, mantissa = BigInt(limbs[i][row] | 0);
    while (i > 0) mantissa = mantissa << 32n | BigInt(limbs[--i][row]);
    return { mantissa, exponent: exponent[row] };
  };
}

/** Every cell in the order of the keys, and its value of each key. */
async function cellsOf(
  input: Plan,
  { keys, categories, numbers }: Model,
  options: CollectOptions,
): Promise<[Cell[], ColumnData[]]> {
  const complete = dropMissingRows(input, [...categories, ...numbers].map(({ name }) => name));
  const fresh = namer(() => false);
  // A result with a logical type is labelled from its schema, which does not know the sums' limbs.
  const [by, values] = [[...keys, ...categories], numbers].map((fields) =>
    fields.map((field) => ({
      name: fresh(field.name),
      expr: safeCast(passThrough(field).expr, storageOf(field.type)),
    }))
  );
  const rows = projectNode(complete, [...by, ...values]);
  const operands = rows.schema.slice(by.length).map((field) => passThrough(field).expr);
  const count = { name: fresh("rows"), expr: aggregateExpr("count", "int", []) };
  const products = operands.map((value, i) =>
    [[value], ...operands.slice(0, i + 1).map((other) => [other, value])]
      .map((args) => ({ name: fresh("sum"), expr: aggregateExpr("exactSum", EXACT_SUM, args) }))
  );
  const names = by.map(({ name }) => name), cells: Cell[] = [];
  const plan = aggregateNode(rows, names, [count, ...products.flat()], true);
  const parts = keys.map((): ColumnData[] => []);
  for await (const { rowCount, columns } of planBatches(plan, options)) {
    parts.forEach((part, i) => part.push(columns.get(names[i])!));
    const levels = names.slice(keys.length).map((name) => scalarReader(columns.get(name)!));
    const sizeAt = scalarReader(columns.get(count.name)!);
    const readers = [
      [(row: number): Exact => exactOf(sizeAt(row) as number)],
      ...products.map((own, i) =>
        own.map(({ name }) => exactReader(columns.get(name)!, numbers[i]))
      ),
    ];
    for (let row = 0; row < rowCount; row++) {
      const sums = readers.map((own) => own.map((at) => at(row)));
      if (sizeAt(row) !== 0) cells.push({ levels: levels.map((at) => at(row)), sums } as Cell);
    }
  }
  return [cells, parts.map((part, i) => relabel(concatColumns(part), keys[i].type))];
}

/** For a column of the model, where a cell has its sums, or `undefined` where it is all zero. */
type Place = (cell: Cell) => number | undefined;

function sumsOver(cells: readonly Cell[], columns: readonly Place[]): Exact[][] {
  const sums = columns.map((_, i) => new Array<Exact>(i + 1).fill(EXACT_ZERO));
  for (const cell of cells) {
    const places = columns.map((placeIn, i) => [i, placeIn(cell)!]).filter(([, at]) => at >= 0);
    for (const [i, a] of places) {
      for (const [j, b] of places) {
        if (j <= i) sums[i][j] = addExact(sums[i][j], cell.sums[Math.max(a, b)][Math.min(a, b)]);
      }
    }
  }
  return sums;
}

/** The terms of one group. `where` words the group for a message. */
function fit(model: Model, cells: readonly Cell[], where: () => string): [string[], Coefficient[]] {
  const singular = (name: string, cause: string): RangeError =>
    new RangeError(`Cannot ${ACTION}${where()}: it is singular, since ${quote(name)} ${cause}`);
  const columns: Place[] = [() => 0], names = ["(Intercept)"];
  for (const field of model.x) {
    const { name, type } = field, i = model.categories.indexOf(field);
    if (i < 0) {
      const place = 1 + model.numbers.indexOf(field);
      columns.push(() => place);
      names.push(name);
      continue;
    }
    const levels = [...new Set(cells.map(({ levels }) => levels[i]))]
      .sort((a, b) => typeof a === "string" ? compareText(a, b as string) : a - (b as number));
    if (levels.length === 1) throw singular(name, "has only one level");
    for (const level of levels.slice(1)) {
      columns.push(({ levels }) => levels[i] === level ? 0 : undefined);
      names.push(name + (isFactor(type) ? type.factor[level as number] : level));
    }
  }
  checkTerms(names.length);
  columns.push(() => model.numbers.length);

  const sums = model.categories.length === 0 ? cells[0].sums : sumsOver(cells, columns);
  const rows = Number(sums[0][0].mantissa);
  const solved = leastSquares(sums, rows);
  if (typeof solved !== "number") return [names, solved];
  throw singular(
    names[solved],
    rows <= solved
      ? `is term ${solved + 1} and the complete rows number ${rows}`
      : "is constant, or a linear combination of the terms before it. Leave it out of x",
  );
}

export async function fitModels(
  plan: Plan,
  keys: readonly string[],
  given: unknown,
): Promise<Table> {
  const { y, x, ...options } = checkOptions(ACTION, given, ["y", "x", ...RUN_OPTIONS]);
  const model = modelOf(plan, keys, y, x);
  const [cells, keyColumns] = await cellsOf(plan, model, options as CollectOptions);
  if (cells.length === 0 && keys.length === 0) {
    throw new RangeError(`Cannot ${ACTION}: no row has a value for y and for all of x`);
  }
  const { ids } = groupRows(keyColumns, cells.length);
  const rows: number[] = [], terms: string[] = [], fitted: Coefficient[] = [];
  for (let first = 0, end = 0; first < cells.length; first = end) {
    while (end < cells.length && ids[end] === ids[first]) end++;
    const where = (): string =>
      keys.map((key, i) => `${i ? "," : " for"} ${key} ${showValue(valueAt(keyColumns[i], first))}`)
        .join("");
    const [names, coefficients] = fit(model, cells.slice(first, end), where);
    rows.push(...names.map(() => first));
    terms.push(...names);
    fitted.push(...coefficients);
  }

  const picks = Int32Array.from(rows);
  const columns = new Map(keys.map((key, i) => [key, takeColumn(keyColumns[i], picks)]));
  columns.set("term", columnOfScalars(terms, "string"));
  for (const name of MEASURES) {
    const values = fitted.map((coefficient) => coefficient[name]);
    columns.set(name, columnOfScalars(values, "f64"));
  }
  return { rowCount: terms.length, columns };
}
