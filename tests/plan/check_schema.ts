import { deepStrictEqual, ok } from "node:assert/strict";
import { isList } from "../../columns/types.ts";
import { type Expr, nodesOf } from "../../plan/expr.ts";
import { expressionsOf, type Named, type Plan, type Schema } from "../../plan/plan.ts";
import { printStep } from "../../plan/print_plan.ts";
import { graphOf } from "../../plan/rules/walk.ts";
import { describeColumns } from "../../plan/verbs/describe.ts";

/** Names and types, without the marks that only verbs read. */
export function plain(schema: Schema): Schema {
  return schema.map(({ name, type }) => ({ name, type }));
}

/** Asserts that every node's schema follows from its inputs, and that all it reads is there. */
export function checkSchemas(plan: Plan): void {
  for (const node of graphOf(plan).nodes) {
    const step = printStep(node);
    ok(Object.isFrozen(node), `${step} is not frozen`);
    deepStrictEqual(plain(node.schema), plain(schemaOf(node)), step);
    deepStrictEqual(new Set(node.schema.map(({ name }) => name)).size, node.schema.length, step);
    for (const expr of nodesOf(expressionsOf(node))) {
      if (expr.kind !== "column" || !("input" in node)) continue;
      deepStrictEqual(pick(node.input, [expr.name])[0].type, expr.type, step);
    }
  }
}

function pick({ schema }: Plan, names: readonly string[]): Schema {
  return names.map((name) => {
    const field = schema.find((each) => each.name === name);
    ok(field, `${name} is read, and is not in the input`);
    return field;
  });
}

function outputs(columns: readonly Named<Expr>[]): Schema {
  return columns.map(({ name, expr }) => ({ name, type: expr.type }));
}

function schemaOf(node: Plan): Schema {
  if ("keys" in node) pick(node.input, node.keys);
  if ("by" in node) pick(node.input, node.by.map(({ name }) => name));
  switch (node.kind) {
    case "scan": {
      const { source } = node;
      ok(source.kind === "host");
      return node.schema.map(({ name }) => ({ name, type: source.table.columns.get(name)!.type }));
    }
    case "project":
      return outputs(node.columns);
    case "aggregate":
      return [...pick(node.input, node.keys), ...outputs(node.columns)];
    case "window":
      return [...node.input.schema, ...outputs(node.columns)];
    case "concat":
      for (const input of node.inputs) deepStrictEqual(plain(input.schema), plain(node.schema));
      return node.schema;
    case "describe":
      return describeColumns(node.input).schema;
    case "explode":
      return node.input.schema.map(({ name, type }) => {
        return { name, type: name === node.name && isList(type) ? type.list : type };
      });
    case "unpivot":
      return [
        ...node.input.schema.filter(({ name }) => !node.names.includes(name)),
        { name: node.namesTo, type: "string" },
        { name: node.valuesTo, type: pick(node.input, node.names)[0].type },
      ];
    case "join": {
      const { left, right, how } = node, typesOf = (fields: Schema) => fields.map((f) => f.type);
      deepStrictEqual(typesOf(pick(left, node.leftKeys)), typesOf(pick(right, node.rightKeys)));
      return how === "semi" || how === "anti" ? left.schema : [...left.schema, ...right.schema];
    }
    case "pair":
      return node.keep ? node[node.keep].schema : [...node.left.schema, ...node.right.schema];
    default:
      return node.input.schema;
  }
}
