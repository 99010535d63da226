// Arguments: read or scan; gpu or host; the scale factor; the Parquet file of each table.

import { type DataFrame, readParquet, scanParquet } from "../../mod.ts";
import { QUERIES } from "../tpch/queries.ts";
import { ORDERS } from "../tpch/sql.ts";
import type { Tables } from "../workload.ts";
import { combine, finish } from "./finish.ts";

const [way, place, scale, ...paths] = Deno.args, tables: Tables = {}, answers: DataFrame[] = [];
for (const path of paths) {
  const opened = way === "read" ? await readParquet(path) : await scanParquet(path);
  tables[/(\w+)\.parquet$/.exec(path)![1]] =
    await (place === "gpu" ? opened.toGpu() : opened.collect());
}
for (const query of QUERIES) answers.push(await query(tables, Number(scale)).collect());
await finish(async () => {
  const { checksumOnHost } = await import("../contenders/lacuna_checksum.ts");
  return combine(answers.map((answer, i) => checksumOnHost(answer, ORDERS[i])));
});
