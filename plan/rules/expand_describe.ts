import { missingColumn } from "../../columns/missing.ts";
import { formatType, isScalar } from "../../columns/types.ts";
import { columnExpr, type Expr, literalExpr } from "../expr.ts";
import type { DescribeNode, Field, Plan } from "../plan.ts";
import { aggregate, quantile } from "../typing/aggregates.ts";
import { safeCast } from "../typing/build.ts";
import { SUMMABLE } from "../typing/families.ts";
import { field, struct } from "../typing/nested.ts";
import { arithmetic } from "../typing/numbers.ts";
import { aggregateRows } from "../verbs/aggregate.ts";
import { type Measure, MEASURES } from "../verbs/describe.ts";
import { projectNode, scanNode } from "../verbs/nodes.ts";
import { lengthen } from "../verbs/pivot.ts";
import { passThrough } from "../verbs/schema.ts";
import { shareExpressions } from "./share_expressions.ts";
import { hasStep, rewritePlan } from "./walk.ts";

/**
 * Spells out each `describe` as aggregates, for an engine that has no step of its own for it.
 *
 * ```text
 * describe              project name, type = value.field("type"), …
 *   scan x, y     =>      unpivot x, y into name, value
 *                           project x = struct(…), y = struct(…)
 *                             aggregate x.count(), x.mean(), …, y.max()
 *                               scan x, y
 * ```
 *
 * It is always legal, and the input is still read once.
 */
export function expandDescribe(plan: Plan): Plan {
  if (!hasStep(plan, "describe")) return plan;
  return shareExpressions(
    rewritePlan(plan, (node) => node.kind === "describe" ? expansionOf(node) : node),
  );
}

const AGGREGATES: Readonly<Record<Measure, (value: Expr) => Expr>> = {
  mean: (value) => aggregate("mean", [value]),
  sd: (value) => aggregate("sd", [value]),
  min: (value) => safeCast(aggregate("min", [value]), "f64"),
  q25: (value) => quantile("describe", value, 0.25),
  median: (value) => quantile("describe", value, 0.5),
  q75: (value) => quantile("describe", value, 0.75),
  max: (value) => safeCast(aggregate("max", [value]), "f64"),
};

function summaryOf({ name, type }: Field, rows: Expr): Expr {
  const value = columnExpr(name, type);
  const present = aggregate("count", [value]);
  const distinct = isScalar(type) ? aggregate("countDistinct", [value]) : literalExpr(null, "int");
  return struct([
    { name: "type", expr: literalExpr(formatType(type), "string") },
    { name: "present", expr: present },
    { name: "missing", expr: arithmetic("sub", rows, present) },
    { name: "distinct", expr: distinct },
    ...MEASURES.map((name) => ({
      name,
      expr: SUMMABLE.has(type) ? AGGREGATES[name](value) : literalExpr(null, "f64"),
    })),
  ]);
}

function expansionOf({ input, schema }: DescribeNode): Plan {
  if (input.schema.length === 0) {
    const columns = new Map(schema.map(({ name, type }) => [name, missingColumn(type, 0)]));
    return scanNode({ kind: "host", table: { rowCount: 0, columns } }, schema);
  }
  const rows = aggregate("count", []);
  const summaries = input.schema.map((of) => ({ name: of.name, expr: summaryOf(of, rows) }));
  const long = lengthen(aggregateRows(input, [], summaries, true), /(?:)/);
  const [label, summary] = long.schema.map(passThrough);
  const parts = schema.slice(1).map(({ name }) => ({ name, expr: field(summary.expr, name) }));
  return projectNode(long, [label, ...parts]);
}
