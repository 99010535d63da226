import { quote } from "../../columns/show_value.ts";
import { formatType, isStruct } from "../../columns/types.ts";
import type { Expr } from "../expr.ts";
import type { Named, Plan } from "../plan.ts";
import { checkText, entriesOf } from "../typing/arguments.ts";
import { fieldExpr } from "../typing/convert.ts";
import { liftGroups } from "./aggregate.ts";
import { checkExprs, keepFields, projectNode } from "./nodes.ts";
import { fieldOf, indexOf, passThrough, selectFields } from "./schema.ts";

// The verbs that choose, name and compute columns.

export function deriveColumns(
  input: Plan,
  keys: readonly string[],
  outputs: readonly Named<Expr>[],
): Plan {
  const roots = outputs.map(({ expr }) => expr);
  checkExprs("derive", input.schema, roots);
  const { plan, exprs } = liftGroups(input, keys, roots);
  // A map keeps a replaced column in its place.
  const columns = new Map(input.schema.map((field) => [field.name, passThrough(field)]));
  outputs.forEach(({ name }, i) => columns.set(name, { name, expr: exprs[i] }));
  return projectNode(plan, [...columns.values()]);
}

export function selectColumns(input: Plan, selectors: readonly unknown[]): Plan {
  return keepFields(input, selectFields(input.schema, selectors, "select"));
}

export function dropColumns(input: Plan, selectors: readonly unknown[]): Plan {
  const dropped = new Set(selectFields(input.schema, selectors, "drop"));
  return keepFields(input, input.schema.filter((field) => !dropped.has(field)));
}

export function renameColumns(input: Plan, mapping: unknown): Plan {
  const renamed = new Map<string, string>();
  const entries = typeof mapping === "function"
    ? input.schema.map(({ name }) => [name, mapping(name)])
    : entriesOf("rename", '{ old: "new" } or a function', mapping);
  for (const [old, name] of entries) {
    renamed.set(fieldOf(input.schema, old, "rename").name, checkText("rename", "a new name", name));
  }
  const seen = new Set<string>();
  const columns = input.schema.map((field) => {
    const name = renamed.get(field.name) ?? field.name;
    if (seen.has(name)) {
      throw new RangeError(`Cannot rename: two columns would be named ${quote(name)}`);
    }
    seen.add(name);
    return { name, expr: passThrough(field).expr };
  });
  return projectNode(input, columns);
}

/** A column for each field of a struct, in its place. */
export function unnestColumn(input: Plan, given: unknown): Plan {
  const field = fieldOf(input.schema, given, "unnest"), { type } = field;
  if (!isStruct(type)) {
    throw new TypeError(
      `Cannot unnest: ${quote(field.name)} is ${
        formatType(type)
      }, not a struct. For a list, use explode`,
    );
  }
  const parts = Object.keys(type.struct).map((name) => {
    if (name !== field.name && indexOf(input.schema).has(name)) {
      throw new RangeError(
        `Cannot unnest: two columns would be named ${quote(name)}. Rename one first`,
      );
    }
    return { name, expr: fieldExpr(passThrough(field).expr, name) };
  });
  return projectNode(input, input.schema.flatMap((of) => of === field ? parts : passThrough(of)));
}
