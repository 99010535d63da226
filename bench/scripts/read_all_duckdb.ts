import { DuckDBInstance } from "@duckdb/node-api";
import { finish } from "./finish.ts";

const db = await (await DuckDBInstance.create()).connect();
await db.run("create table x as from read_csv($1)", Deno.args);
finish(
  (await db.runAndReadAll("select id1, sum(v1) as v1 from x group by id1")).getColumnsObject(),
);
