// Arguments: few, many or load; a CSV or Parquet file.

import { DuckDBInstance } from "@duckdb/node-api";
import { finish } from "./finish.ts";

const [job, path] = Deno.args;
const db = await (await DuckDBInstance.create()).connect();
await db.run("set preserve_insertion_order = false");
const file = `${path.endsWith(".csv") ? "read_csv" : "read_parquet"}($1)`;
if (job === "load") {
  await db.run(`create table x as from ${file}`, [path]);
  await db.run("create table answer as select id1, sum(v1) as v1 from x group by id1");
} else {
  const columns = job === "many" ? "id3, sum(v1) as v1, mean(v3) as v3" : "id1, sum(v1) as v1";
  await db.run(`create table answer as select ${columns} from ${file} group by all`, [path]);
}
await finish(async () => (await import("../contenders/duckdb_checksum.ts")).checksumOfAnswer(db));
