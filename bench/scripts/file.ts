// Arguments: read or scan; few, many or load; gpu or host; a CSV or Parquet file.

import { type Frame, readCsv, readParquet, scanCsv, scanParquet } from "../../mod.ts";
import { finish } from "./finish.ts";

const [way, job, place, path] = Deno.args;
const [read, scan]: ((path: string) => Promise<Frame>)[] = path.endsWith(".csv")
  ? [readCsv, scanCsv]
  : [readParquet, scanParquet];
const opened = await (way === "read" ? read : scan)(path);
const x = job !== "load" ? opened : place === "gpu" ? await opened.toGpu() : await opened.collect();
const query = job === "many"
  ? x.groupBy("id3").unordered().aggregate((c) => ({ v1: c.v1.sum(), v3: c.v3.mean() }))
  : x.groupBy("id1").unordered().aggregate((c) => ({ v1: c.v1.sum() }));
const answer = await query.collect();
await finish(async () => (await import("../contenders/lacuna_checksum.ts")).checksumOnHost(answer));
