import { columnExpr, columnsOf, type Expr } from "../expr.ts";
import { expressionsOf, inputsOf, type Named, type Plan, type Schema } from "../plan.ts";
import { foldGraph, graphOf } from "./walk.ts";

type Names = ReadonlySet<string>;

/**
 * Drops every column that the result does not depend on, down to the scans.
 *
 * ```text
 * project a                              sort by a
 *   sort by a                              project a
 *     filter b.gt(0)               =>        filter b.gt(0)
 *       project a, b, d = c.sqrt()             scan a, b
 *         scan a, b, c
 * ```
 *
 * A step that moves whole rows is given only the columns that it needs. A node with several readers
 * keeps what any of them reads. Steps that decide which rows exist stay, even with no column left.
 */
export function pruneColumns(plan: Plan): Plan {
  const graph = graphOf(plan);
  const wanted = new Map<Plan, Set<string>>([[plan, new Set(plan.schema.map(nameOf))]]);
  const asked = new Map<Plan, Names[]>();
  for (const node of graph.nodes.toReversed()) {
    const needs = needsOf(node, wanted.get(node)!);
    asked.set(node, needs);
    inputsOf(node).forEach((input, i) => {
      const names = wanted.get(input) ?? new Set();
      for (const name of needs[i]) names.add(name);
      wanted.set(input, names);
    });
  }

  return foldGraph<Plan>(graph, (node, resultOf) => {
    const inputs = inputsOf(node).map(resultOf);
    return rebuild(node, wanted.get(node)!, inputs, asked.get(node)!);
  });
}

/** The columns that `node` needs from each of its inputs to give `wanted`. */
function needsOf(node: Plan, wanted: Names): Names[] {
  const passing = (input: Plan, reads: Iterable<string>): Set<string> => {
    const names = new Set(reads);
    for (const { name } of input.schema) if (wanted.has(name)) names.add(name);
    return names;
  };
  const operands = (columns: readonly Named<Expr>[]): Set<string> =>
    columnsOf(only(columns, wanted).map((column) => column.expr));

  switch (node.kind) {
    case "scan":
      return [];
    case "filter":
      return [passing(node.input, columnsOf([node.predicate]))];
    case "project":
      return [operands(node.columns)];
    case "aggregate":
      return [new Set([...node.keys, ...operands(node.columns)])];
    case "window":
      if (only(node.columns, wanted).length === 0) return [wanted];
      return [passing(node.input, [...node.keys, ...operands(node.columns)])];
    case "sort":
      return [passing(node.input, node.by.map(nameOf))];
    case "topK":
      return [passing(node.input, node.keys.concat(node.by.map(nameOf)))];
    case "distinct":
      return [passing(node.input, node.keys)];
    case "unpivot":
      return [passing(node.input, node.names)];
    case "explode":
      return [passing(node.input, [node.name])];
    case "describe":
      return [new Set(node.input.schema.map(nameOf))];
    case "slice":
    case "concat":
      return inputsOf(node).map(() => wanted);
    case "join":
      return [passing(node.left, node.leftKeys), passing(node.right, node.rightKeys)];
    case "pair": {
      const read = new Set([...wanted, node.start, node.end, ...columnsOf(expressionsOf(node))]);
      return inputsOf(node).map(({ schema }) => new Set(only(schema, read).map(nameOf)));
    }
  }
}

/** `node` over pruned `inputs`, giving at least the columns `wanted`, in their old order. */
function rebuild(node: Plan, wanted: Names, inputs: Plan[], needs: Names[]): Plan {
  const narrowed = (i: number): Plan => narrow(inputs[i], needs[i]);
  switch (node.kind) {
    case "scan":
      return Object.freeze({ ...node, schema: only(node.schema, wanted) });
    case "filter":
      return Object.freeze({ ...node, input: inputs[0], schema: inputs[0].schema });
    case "project":
      return project(inputs[0], only(node.columns, wanted), only(node.schema, wanted));
    case "aggregate": {
      const schema = only(node.schema, new Set([...wanted, ...node.keys]));
      return Object.freeze({
        ...node,
        input: inputs[0],
        columns: only(node.columns, wanted),
        schema,
      });
    }
    case "window": {
      const columns = only(node.columns, wanted);
      if (columns.length === 0) return inputs[0];
      const input = narrowed(0);
      const added = only(node.schema.slice(node.input.schema.length), wanted);
      return Object.freeze({ ...node, input, columns, schema: input.schema.concat(added) });
    }
    case "sort":
    case "topK":
    case "slice":
    case "distinct": {
      const input = narrowed(0);
      return Object.freeze({ ...node, input, schema: input.schema });
    }
    case "explode":
      return Object.freeze({ ...node, input: narrowed(0), schema: only(node.schema, needs[0]) });
    case "unpivot": {
      const schema = only(node.schema, new Set([...wanted, node.namesTo, node.valuesTo]));
      return Object.freeze({ ...node, input: narrowed(0), schema });
    }
    case "describe":
      return Object.freeze({ ...node, input: narrowed(0) });
    case "concat":
      return Object.freeze({
        ...node,
        inputs: inputs.map((_, i) => narrowed(i)),
        schema: only(node.schema, wanted),
      });
    case "pair": {
      const sides = { left: narrowed(0), right: narrowed(1) };
      const schema = node.keep
        ? sides[node.keep].schema
        : sides.left.schema.concat(sides.right.schema);
      return Object.freeze({ ...node, ...sides, schema });
    }
    case "join": {
      const left = narrowed(0), right = narrowed(1);
      const leftOnly = node.how === "semi" || node.how === "anti";
      const schema = leftOnly ? left.schema : left.schema.concat(right.schema);
      return Object.freeze({ ...node, left, right, schema });
    }
  }
}

/** `plan` with none but the columns `names`. */
function narrow(plan: Plan, names: Names): Plan {
  const schema = only(plan.schema, names);
  if (schema.length === plan.schema.length) return plan;
  const columns = schema.map(({ name, type }) => ({ name, expr: columnExpr(name, type) }));
  return project(plan, columns, schema);
}

/** A projection, or `input` itself where it would change nothing. */
function project(input: Plan, columns: readonly Named<Expr>[], schema: Schema): Plan {
  const unchanged = columns.length === input.schema.length &&
    columns.every(({ name, expr }, i) =>
      expr.kind === "column" && expr.name === name && input.schema[i].name === name
    );
  return unchanged ? input : Object.freeze({ kind: "project", schema, input, columns });
}

function only<T extends { readonly name: string }>(items: readonly T[], names: Names): T[] {
  return items.filter((item) => names.has(item.name));
}

function nameOf(item: { readonly name: string }): string {
  return item.name;
}
