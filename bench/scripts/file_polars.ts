// Arguments: few, many or load; a CSV or Parquet file.

import pl from "nodejs-polars";
import { finish } from "./finish.ts";

const [job, path] = Deno.args, engine = "streaming";
const file = path.endsWith(".csv") ? pl.scanCSV(path) : pl.scanParquet(path);
const x = job === "load" ? file.collectSync({ engine }).lazy() : file;
const query = job === "many"
  ? x.groupBy("id3", false).agg(pl.col("v1").sum(), pl.col("v3").mean())
  : x.groupBy("id1", false).agg(pl.col("v1").sum());
const answer = query.collectSync({ engine });
await finish(async () => (await import("../contenders/polars.ts")).checksumOf(answer));
