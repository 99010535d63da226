import { quote } from "../../columns/show_value.ts";
import type { Expr } from "../expr.ts";
import type { Named, Plan } from "../plan.ts";
import { checkText, entriesOf } from "../typing/arguments.ts";
import { checkExprs } from "./check_exprs.ts";
import { liftWindows } from "./lift.ts";
import { keepFields, projectNode } from "./nodes.ts";
import { fieldOf, passThrough, selectFields } from "./schema.ts";

// The verbs that choose, name and compute columns.

export function deriveColumns(
  input: Plan,
  keys: readonly string[],
  outputs: readonly Named<Expr>[],
): Plan {
  const roots = outputs.map(({ expr }) => expr);
  checkExprs("derive", input.schema, roots);
  const { plan, exprs } = liftWindows(input, keys, roots);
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
  for (const [old, name] of entriesOf("rename", '{ old: "new" }', mapping)) {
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
