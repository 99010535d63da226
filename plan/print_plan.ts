import type { Expr } from "./expr.ts";
import { inputsOf, type Named, type Plan, type SortKey, type Source } from "./plan.ts";
import { printExpr, printName } from "./print_expr.ts";
import { graphOf } from "./rules/walk.ts";

/** Deeper steps are indented no further, which keeps the text of a long chain linear in size. */
const MAX_INDENT = 40;

/**
 * A plan as an indented tree, the last step first. A node with several readers is numbered where it
 * first appears, and referred to by that number afterwards.
 */
export function printPlan(plan: Plan): string {
  const { shared } = graphOf(plan);
  const numbers = new Map<Plan, number>();
  const lines: string[] = [];
  const stack = [{ node: plan, depth: 0 }];
  for (let top = stack.pop(); top !== undefined; top = stack.pop()) {
    const { node, depth } = top;
    const indent = "  ".repeat(Math.min(depth, MAX_INDENT));
    if (numbers.has(node)) {
      lines.push(`${indent}same as [${numbers.get(node)}]`);
      continue;
    }
    if (shared.has(node)) numbers.set(node, numbers.size + 1);
    lines.push(`${indent}${shared.has(node) ? `[${numbers.size}] ` : ""}${printStep(node)}`);
    for (const input of inputsOf(node).toReversed()) stack.push({ node: input, depth: depth + 1 });
  }
  return lines.join("\n");
}

/** One node in one line, without its inputs. */
export function printStep(node: Plan): string {
  switch (node.kind) {
    case "scan":
      return `scan ${names(node.schema.map((field) => field.name))} (${printSource(node.source)})`;
    case "filter":
      return `filter ${printExpr(node.predicate)}`;
    case "project":
      return `project ${assignments(node.columns)}`;
    case "aggregate": {
      const order = node.ordered || node.keys.length === 0 ? "" : ", unordered";
      return `aggregate ${assignments(node.columns)}${perGroup(node.keys)}${order}`;
    }
    case "window":
      return `window ${assignments(node.columns)}${perGroup(node.keys)}`;
    case "sort":
      return `sort by ${sortKeys(node.by)}`;
    case "topK":
      return `topK ${node.count} by ${sortKeys(node.by)}${perGroup(node.keys)}`;
    case "slice":
      return `slice ${node.start} to ${node.end === Infinity ? "the end" : node.end}`;
    case "distinct":
      return `distinct ${names(node.keys)}`;
    case "join": {
      const on = node.leftKeys.map((key, i) =>
        `${printName(key)} = ${printName(node.rightKeys[i])}`
      );
      const unique = node.unique && `${node.unique} unique`;
      const notes = [node.relationship, unique, node.ordered === false && "unordered"];
      return `join ${node.how} on ${[...on, ...notes.filter(Boolean)].join(", ")}`;
    }
    case "pair": {
      const test = node.where ? ` where ${printExpr(node.where)}` : "";
      const kept = node.keep ? `, keeping the ${node.keep} rows` : "";
      return `pair with rows ${printName(node.start)} to ${printName(node.end)}${test}${kept}`;
    }
    case "concat":
    case "describe":
      return node.kind;
    case "explode":
      return `explode ${printName(node.name)}`;
    case "unpivot":
      return `unpivot ${names(node.names)} into ${names([node.namesTo, node.valuesTo])}`;
  }
}

function printSource(source: Source): string {
  if (source.kind === "stream") return source.stream.label;
  if (source.kind === "remote") return source.label;
  const { rowCount } = source.table;
  const rows = `${String(rowCount).replace(/\B(?=(\d{3})+$)/g, ",")} row${
    rowCount === 1 ? "" : "s"
  }`;
  return source.kind === "device" ? `${rows} on the GPU` : rows;
}

function assignments(columns: readonly Named<Expr>[]): string {
  return list(
    columns.map(({ name, expr }) =>
      expr.kind === "column" && expr.name === name
        ? printName(name)
        : `${printName(name)} = ${printExpr(expr)}`
    ),
  );
}

function perGroup(keys: readonly string[]): string {
  return keys.length === 0 ? "" : ` per ${names(keys)}`;
}

function sortKeys(keys: readonly SortKey[]): string {
  return list(
    keys.map(({ name, descending }) => descending ? `desc(${printName(name)})` : printName(name)),
  );
}

function names(columns: readonly string[]): string {
  return list(columns.map(printName));
}

function list(items: readonly string[]): string {
  return items.length === 0 ? "no columns" : items.join(", ");
}
