import { nodesOf, operandsOf } from "../../plan/expr.ts";
import { expressionsOf, inputsOf, type Plan, type ScanNode } from "../../plan/plan.ts";
import { printStep } from "../../plan/print_plan.ts";
import { expandDescribe } from "../../plan/rules/expand_describe.ts";
import { foldGraph, graphOf } from "../../plan/rules/walk.ts";
import { encodeTable } from "../arrow/encode.ts";
import type { Message } from "../connect/protocol.ts";
import type { RemoteTable } from "../sources/remote_table.ts";
import { Context, Unsupported } from "./context.ts";
import { Scope } from "./expressions.ts";
import { lowerAggregate, lowerDistinct } from "./groups.ts";
import { lowerJoin } from "./joins.ts";
import { lowerSlice, lowerSort, lowerTopK } from "./ordering.ts";
import { countRows, project, sort } from "./relations.ts";
import { lowerConcat, lowerUnpivot } from "./reshaping.ts";
import { numberedBy, OrderedRelation } from "./rows.ts";
import { alias, attribute } from "./terms.ts";
import { lowerWindow } from "./windows.ts";

/** A step, in the units of `Context.spend`. */
const STEP_COST = 20;

/** The nodes of `plan` as a tree. */
function stepsIn(plan: Plan): number {
  return foldGraph<number>(
    graphOf(plan),
    (node, stepsOf) => inputsOf(node).reduce((sum, input) => sum + stepsOf(input), 1),
  );
}

function lowerScan({ source, schema }: ScanNode, context: Context): OrderedRelation {
  if (source.kind === "remote") return (source.handle as RemoteTable).scan(schema, context);
  if (source.kind !== "host") throw new TypeError(`Cannot send a ${source.kind} source to Spark`);
  const position = context.freshName();
  const sent = schema.map((field) => ({ ...field, as: context.freshName() }));
  const columns = new Map(sent.map(({ name, as }) => [as, source.table.columns.get(name)!]));
  const data = encodeTable({ rowCount: source.table.rowCount, columns }, position);
  const slots = new Map(sent.map(({ name, type, as }) => [name, { term: attribute(as), type }]));
  return new OrderedRelation(
    context,
    { local: { data } },
    slots,
    numberedBy(attribute(position), "i32"),
  );
}

function lowerNode(node: Plan, context: Context): OrderedRelation {
  if (node.kind === "describe") return lowerNode(expandDescribe(node), context);
  const inputs = inputsOf(node).map((input) => lowerNode(input, context)), [rows] = inputs;
  switch (node.kind) {
    case "scan":
      return lowerScan(node, context);
    case "filter":
      rows.keep(new Scope(rows).lower(node.predicate));
      return rows;
    case "project": {
      const scope = new Scope(rows);
      rows.columns = new Map(
        node.columns.map(({ name, expr }) => [name, { term: scope.column(expr), type: expr.type }]),
      );
      return rows;
    }
    case "aggregate":
      return lowerAggregate(node, rows);
    case "window":
      return lowerWindow(node, rows);
    case "sort":
      return lowerSort(node, rows);
    case "topK":
      return lowerTopK(node, rows);
    case "slice":
      return lowerSlice(node, rows);
    case "distinct":
      return lowerDistinct(node, rows);
    case "join":
      return lowerJoin(node, rows, inputs[1]);
    case "pair":
      throw new TypeError(
        "Cannot run a join with where on Spark. Call collect() on its frames first",
      );
    case "concat":
      return lowerConcat(node, inputs);
    case "explode":
      throw new Unsupported(printStep(node));
    case "unpivot":
      return lowerUnpivot(node, rows);
  }
}

/** A relation with the plan's columns, by position, and its rows. With no columns, their count. */
export function lower(plan: Plan, context: Context): Message {
  context.spend(STEP_COST * stepsIn(plan));
  const { relation, order, columns } = lowerNode(plan, context);
  if (plan.schema.length === 0) return countRows(relation);
  const outputs = plan.schema.map(({ name }) =>
    alias(columns.get(name)!.term, context.freshName())
  );
  return project(sort(relation, order === null || order.waived ? [] : order.keys), outputs);
}

/** What Spark cannot compute among the node's own expressions, if anything. */
export function obstacleIn(node: Plan): string | undefined {
  if (node.kind === "explode") return printStep(node);
  const roots = expressionsOf(node)
    .flatMap((expr) => node.kind === "filter" || node.kind === "project" ? expr : operandsOf(expr));
  const slots = [...nodesOf(roots)].filter((expr) => expr.kind === "column")
    .map(({ name, type }) => [name, { term: attribute(name), type }] as const);
  const scope = new Scope(new OrderedRelation(new Context(), {}, new Map(slots), null));
  try {
    for (const root of roots) scope.lower(root);
  } catch (error) {
    if (error instanceof Unsupported) return error.message;
    throw error;
  }
}
