import { countMissing, isPresent } from "../../columns/bitmap.ts";
import type { ColumnData, Table } from "../../columns/column_data.ts";
import { quote } from "../../columns/show_value.ts";
import { formatType, isList, isScalar } from "../../columns/types.ts";
import type { DeviceTable } from "../engine.ts";
import { columnExpr, type Expr } from "../expr.ts";
import type { Field, Named, Schema } from "../plan.ts";
import { argumentError, checkText, unknownName } from "../typing/arguments.ts";
import { BLANK } from "../typing/literals.ts";

const indexes = new WeakMap<Schema, ReadonlyMap<string, Field>>();

/** The fields of `schema` by name. */
export function indexOf(schema: Schema): ReadonlyMap<string, Field> {
  let index = indexes.get(schema);
  if (index === undefined) {
    index = new Map(schema.map((field) => [field.name, field]));
    indexes.set(schema, index);
  }
  return index;
}

export function namesOf(schema: Schema): string[] {
  return schema.map((field) => field.name);
}

/** The field that a user names. */
export function fieldOf(schema: Schema, name: unknown, action: string = "find a column"): Field {
  const text = checkText(action, "a column name", name);
  const field = indexOf(schema).get(text);
  if (field === undefined) throw unknownName(action, "column", text, namesOf(schema));
  return field;
}

/** The fields that names and patterns pick, each once, in the order picked. */
export function selectFields(
  schema: Schema,
  selectors: readonly unknown[],
  action: string,
): Field[] {
  const picked = selectors.flatMap((selector) => {
    if (typeof selector === "string") return fieldOf(schema, selector, action);
    // Unlike `test`, `search` ignores where a global pattern last stopped.
    if (selector instanceof RegExp) return schema.filter(({ name }) => name.search(selector) >= 0);
    throw argumentError(action, "a column name or a RegExp", selector);
  });
  return [...new Set(picked)];
}

/** `field`, which is to be a key of a grouping, an order or a join. */
export function checkKey(field: Field, action: string, takesLists = false): Field {
  if (isScalar(field.type) || takesLists && isList(field.type)) return field;
  throw new TypeError(
    `Cannot ${action}: ${quote(field.name)} is ${formatType(field.type)}, and a key has ` +
      `no parts. Derive one with tag, as, match, field or get`,
  );
}

/** What an expression reads from `field`. A blank column is the missing value of any type. */
export function valueOf(field: Field): Expr {
  return field.blank ? BLANK : columnExpr(field.name, field.type);
}

/** `field` as a column of a projection that leaves it unchanged. */
export function passThrough({ name, type }: Field): Named<Expr> {
  return { name, expr: columnExpr(name, type) };
}

/** A source of names that differ from each other and from every name for which `isTaken` holds. */
export function namer(isTaken: (name: string) => boolean): (stem: string) => string {
  const given = new Set<string>();
  let serial = 1;
  return (stem) => {
    let name = stem;
    while (given.has(name) || isTaken(name)) name = `${stem}#${++serial}`;
    given.add(name);
    return name;
  };
}

function isBlankData(data: ColumnData): boolean {
  if (data.type !== "bool") return false;
  const { length, validity } = data;
  if (length > 0 && isPresent(validity, 0)) return false;
  return countMissing(validity, length) === length;
}

export function schemaOfTable(table: Table): Schema {
  return Array.from(
    table.columns,
    ([name, data]) =>
      isBlankData(data) ? { name, type: "bool", blank: true } : { name, type: data.type },
  );
}

/** A device holds storage types, so the logical ones are given beside its table. */
export function schemaOfDeviceTable(table: DeviceTable, types?: Schema): Schema {
  return Array.from(table.columns, ([name, column]) => {
    const { type } = types ? indexOf(types).get(name)! : column;
    return type === "bool" && column.missingOnly ? { name, type, blank: true } : { name, type };
  });
}
