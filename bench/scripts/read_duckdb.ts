import { DuckDBInstance, listValue } from "@duckdb/node-api";
import { finish } from "./finish.ts";

const db = await (await DuckDBInstance.create()).connect();
const query = "select id1, sum(v1) as v1 from read_csv($1) group by id1";
finish((await db.runAndReadAll(query, [listValue(Deno.args)])).getColumnsObject());
