/** `describe`, with a fixed number of shaders: all columns of numbers are sorted and summed as one. */

import type { ColumnData, Scalar, Table } from "../../columns/column_data.ts";
import { columnOfScalars, scalarAt } from "../../columns/scalars.ts";
import { formatType, isScalar, type ScalarType } from "../../columns/types.ts";
import type { AggregateExpr, Expr } from "../../plan/expr.ts";
import type { AggregateNode, DescribeNode, Field } from "../../plan/plan.ts";
import { aggregate as aggregateOf, aggregateExpr, quantile } from "../../plan/typing/aggregates.ts";
import { safeCast, test } from "../../plan/typing/build.ts";
import { SUMMABLE } from "../../plan/typing/families.ts";
import { isBig } from "../../plan/typing/literals.ts";
import { aggregateNode } from "../../plan/verbs/nodes.ts";
import { passThrough } from "../../plan/verbs/schema.ts";
import { groupRows } from "../aggregate/groups.ts";
import { interpolated } from "../aggregate/quantile.ts";
import { reduceInTables, type TableOptions } from "../aggregate/table.ts";
import { RowPass } from "../passes/row_pass.ts";
import { runPass } from "../passes/run_pass.ts";
import { gatherVector, picksOf } from "../primitives/gather.ts";
import {
  applyFilters,
  hasRow,
  numberedBy,
  type Rows,
  rowsOf,
  storeColumns,
} from "../primitives/rows.ts";
import { sortedOrder } from "../primitives/sort.ts";
import type { Job } from "../runtime/job.ts";
import { roundUp } from "../runtime/memory.ts";
import {
  allocateVector,
  NO_ROW,
  regionsOf,
  regrouped,
  ROW_ALIGNMENT,
  type Vector,
  whole,
} from "../storage/vector.ts";
import { leaf, type Stored, storedOf } from "../storage/stored.ts";
import { prepareResult } from "../transfer/few_rows.ts";
import { uploadColumn } from "../transfer/upload.ts";
import { aggregate } from "./aggregate.ts";

type Summary = Record<string, Scalar | null>;

const QUARTILES = ["min", "q25", "median", "q75", "max"];
/** The values that are sorted together, unless one column has more. */
const MOST_VALUES = 2 ** 23;

function from(vector: Vector, start: number, rows: number): Vector {
  return { ...vector, chunks: regionsOf(vector, start, start + rows) };
}

async function download(job: Job, columns: readonly Stored[]): Promise<ColumnData[]> {
  const { requests, finish } = await prepareResult(job, columns);
  return finish(await job.read(requests));
}

/** The columns end to end, `stride` rows each, with the words that sort them by column and value. */
function stack(
  job: Job,
  columns: readonly Stored[],
  stride: number,
): { values: Stored; words: Vector[] } {
  const count = stride * columns.length;
  const vectors = ([8, 1, 4, 4, 4] as const).map((width) => allocateVector(job, count, width));
  const [payload, selectors, ...words] = vectors;
  columns.forEach((column, i) => {
    const pass = new RowPass(job, "stack columns", stride), [own] = column.payload;
    // The stride may run past the end of the column's vectors.
    const at = pass.let(`min(row, ${pass.param(Math.max(column.length - 1, 0))})`);
    const value = pass.let(pass.readAt(own, at));
    // A column with none missing reads any bytes in place of selectors, and so shares the shader.
    const mark = pass.readAt(
      column.selectors ?? regrouped(own, 1),
      at,
      column.selectors ? undefined : { ...whole(own) },
    );
    const present = pass.let(
      `(row < ${pass.param(column.length)}) & ((${mark} | ${
        pass.param(+!column.selectors)
      }) != 0u)`,
    );
    const key = pass.let(`select(vec2u(${NO_ROW}), f64_key(${value}), ${present})`);
    [value, `u32(${present})`, `${key}.x`, `${key}.y`, pass.param(i)].forEach((word, j) => {
      pass.write(from(vectors[j], i * stride, stride), word);
    });
    runPass(pass);
  });
  return { values: storedOf("f64", count, { payload: [payload], selectors }), words };
}

/** `vector` a row later. Its last row comes first. */
function rotated(job: Job, vector: Vector, count: number): Vector {
  const target = allocateVector(job, count),
    { recorder } = job.runtime,
    { buffer } = whole(target).block;
  recorder.copy(regionsOf(vector, 0, count - 1)[0], buffer, 4);
  recorder.copy(regionsOf(vector, count - 1, count)[0], buffer, 0);
  return target;
}

async function summariseNumbers(job: Job, columns: readonly Stored[]): Promise<Summary[]> {
  // Each column ends in a missing row, so its first value differs from the row before.
  const stride = roundUp(columns[0].length + 1, ROW_ALIGNMENT), count = stride * columns.length;
  const { values, words } = stack(job, columns, stride);
  const bits = 64 + (32 - Math.clz32(columns.length - 1));
  const order = sortedOrder(job, { count, bits, words });
  const [low, high] = words.slice(0, 2).map((word) =>
    gatherVector(job, word, picksOf(order, count))
  );
  const [changesLow, changesHigh] = [low, high].map((word) =>
    test("ne", numberedBy(word, count), numberedBy(rotated(job, word, count), count))
  );
  const isNew = test("and", hasRow(numberedBy(high, count)), test("or", changesLow, changesHigh));

  const statistics = new Map([["", { min: 0n, max: BigInt(columns.length - 1), measured: true }]]);
  const numbers = storedOf("u32", count, { payload: [words[2]], statistics }), value = leaf(values);
  const groups = await groupRows(job, rowsOf(count, [["column", numbers]]), ["column"], true);
  const quartiles = allocateVector(job, 5 * columns.length, 8);
  const alongside: TableOptions["alongside"] = (pass, countOf) => {
    const last = `f64_from_u32(${countOf(value)} - 1u)`;
    pass.do("for (var i = 0u; i < 5u; i++) {");
    const place = pass.let(`f64_mul(${last}, f64_mul(f64_from_u32(i), vec2u(0u, 0x3fd00000u)))`);
    const [a, b] = ["floor", "ceil"].map((rounding) => {
      const at = pass.let(
        `row * ${pass.param(stride)} + u64_from_f64(f64_${rounding}(${place})).value.x`,
      );
      return pass.let(`f64_from_key(vec2u(${pass.readAt(low, at)}, ${pass.readAt(high, at)}))`);
    });
    const found = interpolated(pass, a, b, place);
    pass.do(`${pass.array(whole(quartiles), "write", "vec2u")}[5u * row + i] = ${found}; }`);
  };
  const totals = await reduceInTables(job, groups, [
    aggregateExpr("count", "int", [value]),
    aggregateExpr("sum", "int", [isNew]),
    aggregateExpr("mean", "f64", [value]),
    aggregateExpr("sd", "f64", [value]),
  ], { alongside });

  const [places, ...data] = await download(job, [
    storedOf("f64", 5 * columns.length, { payload: [quartiles] }),
    ...totals,
  ]);
  return columns.map((_, i) => {
    const [present, distinct, mean, sd] = data.map((column) => scalarAt(column, i));
    const measures = QUARTILES.map((
      name,
      j,
    ) => [name, present ? scalarAt(places, 5 * i + j) : null]);
    return { present, distinct, mean, sd, ...Object.fromEntries(measures) };
  });
}

/** The summary of a column that an `f64` cannot hold, by the usual aggregates. */
async function summariseOther(
  job: Job,
  node: DescribeNode,
  rows: Rows,
  field: Field,
): Promise<Summary> {
  const { name, expr } = passThrough(field),
    parts: Record<string, Expr> = { present: aggregateOf("count", [expr]) };
  if (isScalar(expr.type)) parts.distinct = aggregateOf("countDistinct", [expr]);
  if (SUMMABLE.has(expr.type)) {
    for (const op of ["mean", "sd"] as const) parts[op] = aggregateOf(op, [expr]);
    QUARTILES.forEach((name, i) => parts[name] = quantile("describe", expr, i / 4));
  }
  const columns = Object.entries(parts).map(([name, expr]) => ({
    name,
    expr: expr as AggregateExpr,
  }));
  const alone = { ...rows, columns: new Map([[name, rows.columns.get(name)!]]) };
  const result = await aggregate(
    job,
    aggregateNode(node.input, [], columns, false) as AggregateNode,
    alone,
  );
  const data = await download(job, storeColumns(job, 1, [...result.columns.values()]));
  return Object.fromEntries(columns.map(({ name }, i) => [name, scalarAt(data[i], 0)]));
}

/** The result has a row for each column, and is put together on the host. */
export async function summarise(job: Job, node: DescribeNode, input: Rows): Promise<Table> {
  const rows = await applyFilters(job, input), { count } = rows, fields = node.input.schema;
  const fits = 8 * roundUp(count + 1, ROW_ALIGNMENT) <= job.capabilities.bindingBytes;
  const numbers = fields.filter(({ type }) => fits && SUMMABLE.has(type) && !isBig(type));
  const most = Math.min(MOST_VALUES, job.capabilities.bindingBytes / 8);
  const step = Math.max(1, Math.floor(most / roundUp(count + 1, ROW_ALIGNMENT)));
  const summaries = new Map<Field, Summary>(), mark = job.mark();
  for (let first = 0; first < numbers.length; first += step) {
    const some = numbers.slice(first, first + step);
    const columns = some.map(({ name }) =>
      storeColumns(job, count, [safeCast(rows.columns.get(name)!, "f64")])[0]
    );
    (await summariseNumbers(job, columns)).forEach((summary, i) => summaries.set(some[i], summary));
    job.freeSince(mark);
  }
  for (const field of fields) {
    const summary = summaries.get(field) ?? await summariseOther(job, node, rows, field);
    const missing = count - (summary.present as number);
    summaries.set(field, { ...summary, name: field.name, type: formatType(field.type), missing });
    job.freeSince(mark);
  }
  const columns = node.schema.map(({ name, type }) => {
    const values = fields.map((field) => summaries.get(field)![name] ?? null);
    return [name, columnOfScalars(values, type as ScalarType)] as const;
  });
  return { rowCount: fields.length, columns: new Map(columns) };
}

export async function describe(job: Job, node: DescribeNode, input: Rows): Promise<Rows> {
  const { rowCount, columns } = await summarise(job, node, input);
  return rowsOf(rowCount, Array.from(columns, ([name, data]) => [name, uploadColumn(job, data)]));
}
