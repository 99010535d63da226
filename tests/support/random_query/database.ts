import * as duck from "@duckdb/node-api";
import type { ExpectedColumn } from "../compare.ts";
import type { Field, Kind, Sample } from "./frames.ts";

// DuckDB's tables have no order, so each carries its row numbers in the column `o`.

const DAY = 86_400_000;
const POINT = duck.STRUCT({ n: duck.HUGEINT, s: duck.VARCHAR });

export const DUCK_TYPES: Readonly<Record<Kind, duck.DuckDBType>> = {
  bool: duck.BOOLEAN,
  int: duck.HUGEINT,
  i64: duck.HUGEINT,
  u64: duck.HUGEINT,
  float: duck.DOUBLE,
  text: duck.VARCHAR,
  date: duck.DATE,
  timestamp: duck.TIMESTAMP,
  union: duck.UNION({ Whole: duck.HUGEINT, Real: duck.DOUBLE, Word: duck.VARCHAR, Point: POINT }),
  struct: POINT,
  list: duck.LIST(duck.HUGEINT),
};

const MEMBERS: Record<string, Kind> = {
  Whole: "int",
  Real: "float",
  Word: "text",
  Point: "struct",
};

/** Float sums are taken exactly, as big integers, and rounded once by way of their digits. */
const MACROS = `
  create macro fixed(x) as if(isfinite(x), x * pow(2, 400), 0)::bignum;
  create macro special(x) as if(isfinite(x), 0, x);
  create macro rounded(n) as n::varchar::double;
  create macro unfixed(total, special) as rounded(total) / pow(2, 400) + special;
  create macro floor_mod(a, b) as (a % nullif(b, 0) + b) % nullif(b, 0);
  create macro between_ranks(a, b, h) as
    if(h = 0 or a = b, a, if(isfinite(b - a), a + (b - a) * h, a * (1 - h) + b * h)) + 0;
  create macro at_rank(xs, r) as between_ranks(xs[floor(r)::int + 1], xs[ceil(r)::int + 1], r - floor(r));
  create macro type7(xs, p) as at_rank(list_sort(xs), (len(xs) - 1) * p::double);`;

export async function openDatabase(): Promise<duck.DuckDBConnection> {
  const db = await (await duck.DuckDBInstance.create(":memory:", { threads: "1" })).connect();
  await db.run(MACROS);
  return db;
}

export async function loadTable(
  db: duck.DuckDBConnection,
  name: string,
  columns: readonly Sample[],
): Promise<void> {
  const types = columns.map(({ kind }) => DUCK_TYPES[kind]), rows = columns[0].values.length;
  const list = columns.map((column, i) => `${column.name} ${types[i]}`);
  await db.run(`create or replace table ${name} (${list}, o int)`);
  const appender = await db.createAppender(name);
  for (let start = 0; start < rows; start += 2048) {
    const length = Math.min(2048, rows - start);
    const chunk = duck.DuckDBDataChunk.create([...types, duck.INTEGER], length);
    chunk.setColumns([
      ...columns.map(({ kind, values }) =>
        values.slice(start, start + length).map((value) => toDuck(value, kind))
      ),
      Array.from({ length }, (_, i) => start + i),
    ]);
    appender.appendDataChunk(chunk);
  }
  appender.closeSync();
  // The client writes a missing union as a present one with no tag.
  for (const { name: union } of columns.filter(({ kind }) => kind === "union")) {
    await db.run(`create or replace table ${name} as
      select * replace (if(union_tag(${union}) is null, null, ${union}) as ${union}) from ${name}`);
  }
}

/** A table's columns in row order, as the values that Lacuna gives. */
export async function readTable(
  db: duck.DuckDBConnection,
  name: string,
  fields: readonly Field[],
): Promise<ExpectedColumn[]> {
  const result = await db.runAndReadAll(
    `select ${fields.map((f) => f.name)} from ${name} order by o`,
  );
  const columns = result.getColumns();
  return fields.map(({ name, kind }, i) => (
    { name, values: (columns[i] ?? []).map((value) => fromDuck(value, kind)) }
  ));
}

// deno-lint-ignore no-explicit-any
type Loose = any;

function toDuck(value: Loose, kind: Kind): duck.DuckDBValue {
  if (value === null) return null;
  switch (kind) {
    case "int":
      return BigInt(value);
    case "date":
      return duck.dateValue(value.getTime() / DAY);
    case "timestamp":
      return duck.timestampValue(BigInt(value.getTime()) * 1000n);
    case "union":
      return duck.unionValue(value.tag, toDuck(value.value, MEMBERS[value.tag]));
    case "struct":
      return duck.structValue({ n: toDuck(value.n, "int"), s: value.s });
    case "list":
      return duck.listValue(value.map((item: Loose) => toDuck(item, "int")));
    default:
      return value;
  }
}

function fromDuck(value: Loose, kind: Kind): unknown {
  if (value === null) return null;
  switch (kind) {
    case "int":
    case "float":
      return Number(value);
    case "i64":
    case "u64":
      return BigInt(value);
    case "date":
      return new Date(value.days * DAY);
    case "timestamp":
      return new Date(Number(value.micros / 1000n));
    case "union":
      return { tag: value.tag, value: fromDuck(value.value, MEMBERS[value.tag]) };
    case "struct":
      return { n: fromDuck(value.entries.n, "int"), s: value.entries.s };
    case "list":
      return value.items.map((item: Loose) => fromDuck(item, "int"));
    default:
      return value;
  }
}
