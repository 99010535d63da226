import { missingColumn } from "../../columns/missing.ts";
import { formatType, isScalar } from "../../columns/types.ts";
import { columnExpr, type Expr, literalExpr } from "../expr.ts";
import type { Field, Plan, Schema } from "../plan.ts";
import { aggregate, quantile } from "../typing/aggregates.ts";
import { safeCast } from "../typing/build.ts";
import { SUMMABLE } from "../typing/families.ts";
import { field, struct } from "../typing/nested.ts";
import { arithmetic } from "../typing/numbers.ts";
import { aggregateRows } from "./aggregate.ts";
import { projectNode, scanNode } from "./nodes.ts";
import { lengthen } from "./pivot.ts";
import { passThrough } from "./schema.ts";

const MEASURES: Readonly<Record<string, (value: Expr) => Expr>> = {
  mean: (value) => aggregate("mean", [value]),
  sd: (value) => aggregate("sd", [value]),
  min: (value) => safeCast(aggregate("min", [value]), "f64"),
  q25: (value) => quantile("describe", value, 0.25),
  median: (value) => quantile("describe", value, 0.5),
  q75: (value) => quantile("describe", value, 0.75),
  max: (value) => safeCast(aggregate("max", [value]), "f64"),
};

const SUMMARY: Schema = [
  ...["name", "type"].map((name): Field => ({ name, type: "string" })),
  ...["present", "missing", "distinct"].map((name): Field => ({ name, type: "int" })),
  ...Object.keys(MEASURES).map((name): Field => ({ name, type: "f64" })),
];

function summaryOf({ name, type }: Field, rows: Expr): Expr {
  const value = columnExpr(name, type);
  const present = aggregate("count", [value]);
  const distinct = isScalar(type) ? aggregate("countDistinct", [value]) : literalExpr(null, "int");
  return struct([
    { name: "type", expr: literalExpr(formatType(type), "string") },
    { name: "present", expr: present },
    { name: "missing", expr: arithmetic("sub", rows, present) },
    { name: "distinct", expr: distinct },
    ...Object.entries(MEASURES).map(([name, measure]) => ({
      name,
      expr: SUMMABLE.has(type) ? measure(value) : literalExpr(null, "f64"),
    })),
  ]);
}

/** Reads the input once: one row with a struct for each column, which is then turned on its side. */
export function describeColumns(input: Plan): Plan {
  if (input.schema.length === 0) {
    const columns = new Map(SUMMARY.map(({ name, type }) => [name, missingColumn(type, 0)]));
    return scanNode({ kind: "host", table: { rowCount: 0, columns } }, SUMMARY);
  }
  const rows = aggregate("count", []);
  const summaries = input.schema.map((of) => ({ name: of.name, expr: summaryOf(of, rows) }));
  const long = lengthen(aggregateRows(input, [], summaries, true), /(?:)/);
  const [label, summary] = long.schema.map(passThrough);
  const parts = SUMMARY.slice(1).map(({ name }) => ({ name, expr: field(summary.expr, name) }));
  return projectNode(long, [label, ...parts]);
}
