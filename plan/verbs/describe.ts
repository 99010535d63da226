import { holdsLogical } from "../../columns/logical.ts";
import { missingColumn } from "../../columns/scalars.ts";
import {
  type DataType,
  formatType,
  isScalar,
  partsOf,
  type StructType,
} from "../../columns/types.ts";
import { columnExpr, type Expr, literalExpr } from "../expr.ts";
import type { Field, Named, Plan, Schema } from "../plan.ts";
import { aggregate, quantile } from "../typing/aggregates.ts";
import { safeCast } from "../typing/build.ts";
import { convert } from "../typing/convert.ts";
import { millisecondsOf } from "../typing/durations.ts";
import { SUMMABLE } from "../typing/families.ts";
import { BLANK, isTemporal } from "../typing/literals.ts";
import { field, struct } from "../typing/nested.ts";
import { arithmetic } from "../typing/numbers.ts";
import { aggregateRows } from "./aggregate.ts";
import { projectNode, scanNode } from "./nodes.ts";
import { lengthen } from "./pivot.ts";
import { passThrough } from "./schema.ts";

/** What `describe` gives of numbers and booleans, and leaves missing for other types. */
export const MEASURES = ["mean", "sd", "min", "q25", "median", "q75", "max"] as const;

export type Measure = typeof MEASURES[number];

const SUMMARY: Schema = [
  ...["name", "type"].map((name): Field => ({ name, type: "string" })),
  ...["present", "missing", "distinct"].map((name): Field => ({ name, type: "int" })),
  ...MEASURES.map((name): Field => ({ name, type: "f64" })),
];

/** The engines' own step knows only storage types, so it describes frames that have no others. */
export function describeColumns(input: Plan): Plan {
  if (input.schema.some(({ type }) => holdsLogical(type))) return describeByAggregates(input);
  return Object.freeze({ kind: "describe", schema: SUMMARY, input });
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

function summaryOf({ name, type }: Field, rows: Expr, moment?: DataType): Expr {
  const value = columnExpr(name, type);
  const number = type === "duration" ? millisecondsOf(value) : value;
  const present = aggregate("count", [value]);
  const distinct = isScalar(type) ? aggregate("countDistinct", [value]) : literalExpr(null, "int");
  const extreme = (name: string, op: "min" | "max"): Named<Expr> => ({
    name,
    expr: convert("describe", isTemporal(type) ? aggregate(op, [value]) : BLANK, moment!),
  });
  return struct([
    { name: "type", expr: literalExpr(formatType(type), "string") },
    { name: "present", expr: present },
    { name: "missing", expr: arithmetic("sub", rows, present) },
    { name: "distinct", expr: distinct },
    ...MEASURES.map((name) => ({
      name,
      expr: SUMMABLE.has(number.type) ? AGGREGATES[name](number) : literalExpr(null, "f64"),
    })),
    ...moment === undefined ? [] : [extreme("earliest", "min"), extreme("latest", "max")],
  ]);
}

/** What `describe` gives, spelt out as aggregates over one reading of `input`. */
export function describeByAggregates(input: Plan): Plan {
  if (input.schema.length === 0) {
    const columns = new Map(SUMMARY.map(({ name, type }) => [name, missingColumn(type, 0)]));
    return scanNode({ kind: "host", table: { rowCount: 0, columns } }, SUMMARY);
  }
  const rows = aggregate("count", []);
  const moment = (["timestamp", "date"] as const)
    .find((type) => input.schema.some((of) => of.type === type));
  const summaries = input.schema.map((of) => ({
    name: of.name,
    expr: summaryOf(of, rows, moment),
  }));
  const long = lengthen(aggregateRows(input, [], summaries, true), /(?:)/);
  const [label, summary] = long.schema.map(passThrough);
  const parts = partsOf(summary.expr.type as StructType)
    .map(([name]) => ({ name, expr: field(summary.expr, name) }));
  return projectNode(long, [label, ...parts]);
}
