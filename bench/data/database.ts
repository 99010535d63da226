import { type DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";
import { labelSql, quoted } from "./files.ts";
import { codesSql, type ColumnSpec, type TableSpec, type TableSpecs } from "./generate.ts";

const BLOCK = 2 ** 23;
const UNION = "union(a int, b bigint, c float, d double)";

/** An in-memory DuckDB with the tables. Text columns of one name share an ENUM, so joins use it. */
export async function generateDatabase(specs: TableSpecs): Promise<DuckDBConnection> {
  const db = await (await DuckDBInstance.create(":memory:")).connect();
  const tables = Object.values(specs);
  await db.run("set preserve_insertion_order = false");
  // One thread reads a `range`, but all of them read a table.
  const most = Math.min(BLOCK, Math.max(...tables.map(({ rows }) => rows)));
  await db.run(`create table block as select range::ubigint as n from range(${most})`);

  const texts = tables.flatMap(({ columns }) => columns).filter(({ type }) => type === "text");
  for (const [name, uses] of Map.groupBy(texts, (spec) => spec.name)) {
    const codes = `range(${Math.max(...uses.map(({ first, count }) => first + count))})`;
    const label = `printf('id%0${uses[0].digits}d', range)`;
    await db.run(`create type ${name}_enum as enum (select ${label} from ${codes} order by range);
      create table ${name}_labels as
      select range::int as code, ${label}::${name}_enum as label from ${codes}
      union all select -1, null`);
  }
  for (const [name, table] of Object.entries(specs)) {
    await db.run(`create table ${name} as ${tableSql(table)}`);
  }
  return db;
}

/** An in-memory DuckDB with a table for each file. */
export async function loadFiles(paths: [table: string, path: string][]): Promise<DuckDBConnection> {
  const db = await (await DuckDBInstance.create(":memory:")).connect();
  for (const [table, path] of paths) await db.run(`create table ${table} as from ${quoted(path)}`);
  return db;
}

function tableSql({ rows, columns }: TableSpec): string {
  const numbers = `select n + range::ubigint as i from block, range(0, ${rows}, ${BLOCK})
    where i < ${rows}`;
  // Looking labels up is many times as fast as casting text to an ENUM on every row.
  const joins = columns.filter(({ type }) => type === "text")
    .map(({ name }) => `join ${name}_labels on coalesce(${name}, -1) = ${name}_labels.code`);
  const values = columns.map((spec) => `${valueSql(spec)} as ${spec.name}`);
  return `select ${values} from (${codesSql(columns, numbers)}) ${joins.join(" ")}`;
}

function valueSql(spec: ColumnSpec): string {
  const { name, type } = spec;
  if (type === "plain") return labelSql(spec);
  if (type === "i32") return name;
  if (type === "f64") return `${name}::double / 1e6`;
  if (type === "text") return `${name}_labels.label`;
  const value = `(${name} >> 2)`;
  const members = [
    `a := ${value}`,
    `b := ${value}::bigint`,
    `c := (${value} / 4)::float`,
    `d := ${value} / 1e3`,
  ].map((member, i) => `when ${i} then union_value(${member})::${UNION}`);
  return `case ${name} & 3 ${members.join(" ")} end`;
}
