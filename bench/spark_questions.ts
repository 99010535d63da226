import { deepStrictEqual } from "node:assert";
import type { DuckDBConnection } from "@duckdb/node-api";
import type { DataFrame, Query } from "../mod.ts";
import { generateDatabase } from "./data/database.ts";
import { groupTable } from "./data/shapes.ts";
import type { Question } from "./workload.ts";

// The group-by questions over Parquet files, for Spark's benchmark and tests.

/** Writes the group-by table to `folder` in four partitions. DuckDB reads those files as `x`. */
export async function partitionedTable(
  rows: number,
  missing: number,
  folder: string,
): Promise<DuckDBConnection> {
  const db = await generateDatabase({ whole: groupTable(rows, missing) });
  const path = folder.replaceAll("'", "''");
  await db.run(`copy (select *, rowid % 4 as part from whole) to '${path}'
    (format parquet, partition_by part, overwrite_or_ignore);
    drop table whole;
    create view x as from '${path}/*/*.parquet'`);
  return db;
}

/** The questions are typed for a resident frame, but use only its verbs. */
export function ask(question: Question, x: Query): Query {
  return question.lacuna({ x: x as unknown as DataFrame }, 0);
}

/** Throws unless `result` has DuckDB's rows, in any order. Floats may differ by rounding. */
export async function checkAnswer(
  db: DuckDBConnection,
  question: Question,
  result: DataFrame,
): Promise<void> {
  const names = result.columnNames;
  const answer = await db.runAndReadAll(`from (${[question.sql(0)].flat()[0]}) order by ${names}`);
  deepStrictEqual([names, result.rowCount], [answer.columnNames(), answer.currentRowCount]);
  const sorted = await result.sort(...names).collect({ engine: "cpu" });
  answer.getColumnsJS().forEach((values, i) => {
    const rounds = result.types[names[i]] === "f64";
    sorted.column(names[i]).toArray().forEach((found: unknown, row: number) => {
      const wanted = typeof values[row] === "bigint" ? Number(values[row]) : values[row];
      // The correlation of one pair is missing here, and NaN in DuckDB.
      if (Object.is(found, wanted) || found === null && Number.isNaN(wanted)) return;
      const error = found === null || wanted === null ? NaN : Number(found) - Number(wanted);
      if (rounds && Math.abs(error) <= 1e-12 * Math.max(1, Math.abs(Number(found)))) return;
      throw new Error(`${question.title}: ${names[i]} at row ${row} is ${found}, not ${wanted}`);
    });
  });
}
