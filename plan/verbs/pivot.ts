import { quote } from "../../columns/show_value.ts";
import { isFactor } from "../../columns/types.ts";
import type { Expr } from "../expr.ts";
import type { Field, Plan } from "../plan.ts";
import { aggregateExpr } from "../typing/aggregates.ts";
import { checkOptions, checkText } from "../typing/arguments.ts";
import { convert, unifiedType, unify } from "../typing/convert.ts";
import { cast } from "../typing/cast.ts";
import { rowNumber } from "../typing/windows.ts";
import { deriveColumns } from "./columns.ts";
import { projectNode } from "./nodes.ts";
import { checkKey, fieldOf, indexOf, namer, passThrough, selectFields, valueOf } from "./schema.ts";

export function lengthen(
  input: Plan,
  selectors: unknown,
  given?: unknown,
): Plan {
  const action = "use pivotLonger";
  const options = checkOptions(action, given, ["namesTo", "valuesTo"]);
  const namesTo = checkText(action, "namesTo", options.namesTo ?? "name");
  const valuesTo = checkText(action, "valuesTo", options.valuesTo ?? "value");
  const fields = selectFields(input.schema, [selectors].flat(), action);
  if (fields.length === 0) throw new RangeError(`Cannot ${action}: no column was picked`);
  const picked = new Set(fields);
  const others = input.schema.filter((field) => !picked.has(field));
  const clash = namesTo === valuesTo
    ? namesTo
    : others.find(({ name }) => name === namesTo || name === valuesTo)?.name;
  if (clash !== undefined) {
    throw new RangeError(
      `Cannot ${action}: two columns would be named ${quote(clash)}. ` +
        `Change namesTo or valuesTo`,
    );
  }
  const values = unify(action, fields.map(valueOf));
  const columns = fields.map(({ name }, i) => ({ name, expr: values[i] }));
  const blank = fields.every((field) => field.blank);
  return Object.freeze({
    kind: "unpivot",
    schema: [
      ...others,
      { name: namesTo, type: "string" as const },
      { name: valuesTo, type: values[0].type, ...blank && { blank } },
    ],
    input: projectNode(input, [...others.map(passThrough), ...columns]),
    names: fields.map(({ name }) => name),
    namesTo,
    valuesTo,
  });
}

/** The cells of a wide table, one to a row. Strings here are names of `plan`'s columns. */
export interface Cells {
  readonly plan: Plan;
  /** The columns that identify a row of the result. */
  readonly ids: readonly Field[];
  /** The cell's column, as text. */
  readonly label: string;
  /** The order of the columns, if the labels were a factor. */
  readonly levels?: readonly string[];
  readonly value: string;
  /** What a cell with no row holds: a literal, in the type of the values. */
  readonly fill: Expr;
  /** The numbers of the first cells with the same identifiers, and with the same label. */
  readonly firstOfRow: string;
  readonly firstOfColumn: string;
}

export function cellsOf(input: Plan, namesFrom: unknown, valuesFrom: unknown, fill: Expr): Cells {
  const action = "use pivotWider";
  const label = checkKey(
    fieldOf(input.schema, checkText(action, "namesFrom", namesFrom), action),
    action,
  );
  const value = fieldOf(input.schema, checkText(action, "valuesFrom", valuesFrom), action);
  if (label === value) {
    throw new RangeError(`Cannot ${action}: namesFrom and valuesFrom are the same column`);
  }
  const ids = input.schema.filter((field) => field !== label && field !== value);
  const idNames = ids.map((field) => checkKey(field, action).name);
  const type = unifiedType(action, [valueOf(value), fill]);
  const index = indexOf(input.schema);
  const fresh = namer((name) => index.has(name));
  const [number, firstOfRow, firstOfColumn] = ["cell", "row", "column"].map(fresh);

  const numbered = deriveColumns(input, [], [
    { name: number, expr: cast(rowNumber(), "i32") },
    { name: value.name, expr: convert(action, valueOf(value), type) },
  ]);
  const first = aggregateExpr("min", "i32", [valueOf({ name: number, type: "i32" })]);
  const withRows = deriveColumns(numbered, idNames, [{ name: firstOfRow, expr: first }]);
  return {
    plan: deriveColumns(withRows, [label.name], [
      { name: firstOfColumn, expr: first },
      { name: label.name, expr: cast(valueOf(label), "string") },
    ]),
    ids,
    label: label.name,
    levels: isFactor(label.type) ? label.type.factor : undefined,
    value: value.name,
    fill: convert(action, fill, type),
    firstOfRow,
    firstOfColumn,
  };
}
