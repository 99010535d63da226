import { DuckDBInstance } from "@duckdb/node-api";
import { finish } from "./finish.ts";

const db = await (await DuckDBInstance.create()).connect();
await db.run("create table x as from read_csv($1, nullstr = 'NA')", Deno.args);
console.log((await db.runAndReadAll("summarize x")).getRowObjectsJson());
await finish(async () => {
  const counts = await db.runAndReadAll(
    "select count(columns(*)) from x union all select count(distinct columns(*)) from x",
  );
  return Object.fromEntries(
    counts.getRows().flatMap((row, at) =>
      row.map((count, i) => [`${at === 0 ? "present" : "distinct"} ${i}`, Number(count)])
    ),
  );
});
