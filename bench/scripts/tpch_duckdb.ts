// Arguments: the scale factor; the Parquet file of each table.

import type { DuckDBResult } from "@duckdb/node-api";
import { loadFiles } from "../data/database.ts";
import { ORDERS, tpchSql } from "../tpch/sql.ts";
import { combine, finish } from "./finish.ts";

const [scale, ...paths] = Deno.args, answers: DuckDBResult[] = [];
const db = await loadFiles(paths.map((path) => [/(\w+)\.parquet$/.exec(path)![1], path]));
for (const sql of tpchSql(Number(scale))) answers.push(await db.run(sql));
await finish(async () => {
  const { checksumOfResult } = await import("../contenders/duckdb_checksum.ts");
  return combine(
    await Promise.all(answers.map((answer, i) => checksumOfResult(answer, ORDERS[i]))),
  );
});
