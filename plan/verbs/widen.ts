import { isRecord, quote } from "../../columns/show_value.ts";
import { isFactor } from "../../columns/types.ts";
import { type Expr, nodesOf } from "../expr.ts";
import type { Field, Plan } from "../plan.ts";
import { printExpr } from "../print_expr.ts";
import { aggregateExpr } from "../typing/aggregates.ts";
import { checkChoice, checkText, entriesOf } from "../typing/arguments.ts";
import { cast } from "../typing/cast.ts";
import { convert, unifiedType } from "../typing/convert.ts";
import { literalOf } from "../typing/literals.ts";
import { rowNumber } from "../typing/windows.ts";
import { aggregateRows } from "./aggregate.ts";
import { deriveColumns } from "./columns.ts";
import { keepFields } from "./nodes.ts";
import { sortRows } from "./rows.ts";
import { checkKey, fieldOf, indexOf, namer, namesOf, selectFields, valueOf } from "./schema.ts";

// The part of `pivotWider` that an engine runs.

const ACTION = "use pivotWider";

/** The cells of a wide table, one to a row. Strings here are names of `plan`'s columns. */
export interface Cells {
  readonly plan: Plan;
  /** The columns that identify a row of the result. */
  readonly ids: readonly Field[];
  /** The parts of the cell's column name, as text. One that was a factor has `levels`. */
  readonly labels: readonly { readonly name: string; readonly levels?: readonly string[] }[];
  /** `fill` is what a cell with no row holds: a literal, in the type of the values. */
  readonly values: readonly { readonly name: string; readonly fill: Expr }[];
  readonly separator: string;
  /** The numbers of the first cells with the same identifiers, and with the same labels. */
  readonly firstOfRow: string;
  readonly firstOfColumn: string;
}

export interface Widening {
  readonly namesFrom: unknown;
  readonly valuesFrom: unknown;
  readonly fill: unknown;
  readonly separator: unknown;
  readonly aggregate?: (value: Expr) => Expr;
}

function fieldsFrom(input: Plan, option: string, given: unknown): Field[] {
  const names = Array.isArray(given) ? given : [checkText(ACTION, option, given)];
  const fields = selectFields(input.schema, names, ACTION);
  if (fields.length === 0) throw new RangeError(`Cannot ${ACTION}: ${option} names no column`);
  return fields;
}

/** The number of the first of some rows, as `numbered` holds it. */
function firstOf(numbered: string): Expr {
  return aggregateExpr("min", "i32", [valueOf({ name: numbered, type: "i32" })]);
}

function withNumbers(input: Plan, name: string): Plan {
  return deriveColumns(input, [], [{ name, expr: cast(rowNumber(), "i32") }]);
}

/** One row for each cell, in order of appearance. */
function merged(input: Plan, values: Field[], name: string, aggregate: (x: Expr) => Expr): Plan {
  const outputs = values.map((field) => {
    const expr = aggregate(valueOf(field));
    if (field.blank || nodesOf([expr]).values().some(({ kind }) => kind === "aggregate")) {
      return { name: field.name, expr };
    }
    throw new TypeError(
      `Cannot ${ACTION}: aggregate gave ${printExpr(expr)}, where one such as x.sum() is needed`,
    );
  });
  const keys = namesOf(input.schema.filter((field) => !values.includes(field)));
  const first = { name, expr: firstOf(name) };
  const cells = aggregateRows(withNumbers(input, name), keys, [...outputs, first], false);
  return keepFields(sortRows(cells, [{ name, descending: false }]), cells.schema.slice(0, -1));
}

/** The fill of each of `names`, from one value for all or from `{ name: value }`. */
function fillsOf(names: readonly string[], fill: unknown): Expr[] {
  if (!isRecord(fill)) return names.map(() => literalOf(ACTION, fill));
  const given = new Map(entriesOf(ACTION, "fill as a value or { name: value }", fill));
  for (const name of given.keys()) checkChoice(ACTION, "column of values", name, names);
  return names.map((name) => literalOf(ACTION, given.get(name) ?? null));
}

export function cellsOf(input: Plan, options: Widening): Cells {
  const labels = fieldsFrom(input, "namesFrom", options.namesFrom);
  const sources = fieldsFrom(input, "valuesFrom", options.valuesFrom);
  const both = labels.find((label) => sources.includes(checkKey(label, ACTION)));
  if (both) {
    throw new RangeError(
      `Cannot ${ACTION}: namesFrom and valuesFrom are the same column, ${quote(both.name)}`,
    );
  }
  const ids = input.schema.filter((field) => !labels.includes(field) && !sources.includes(field));
  const idNames = ids.map((field) => checkKey(field, ACTION).name);
  const fresh = namer((name) => indexOf(input.schema).has(name));
  const [number, firstOfRow, firstOfColumn] = ["cell", "row", "column"].map(fresh);

  const cells = options.aggregate ? merged(input, sources, number, options.aggregate) : input;
  const values = fillsOf(namesOf(sources), options.fill).map((fill, i) => {
    const { name } = sources[i], value = valueOf(fieldOf(cells.schema, name));
    const type = unifiedType(ACTION, [value, fill]);
    return { name, expr: convert(ACTION, value, type), fill: convert(ACTION, fill, type) };
  });
  const numbered = withNumbers(deriveColumns(cells, [], values), number);
  const withRows = deriveColumns(numbered, idNames, [{ name: firstOfRow, expr: firstOf(number) }]);
  return {
    plan: deriveColumns(withRows, namesOf(labels), [
      { name: firstOfColumn, expr: firstOf(number) },
      ...labels.map((label) => ({ name: label.name, expr: cast(valueOf(label), "string") })),
    ]),
    ids,
    labels: labels.map(({ name, type }) =>
      isFactor(type) ? { name, levels: type.factor } : { name }
    ),
    values,
    separator: checkText(ACTION, "the separator", options.separator),
    firstOfRow,
    firstOfColumn,
  };
}
