// Arguments: read or scan; few, many or load; gpu or host; a CSV or Parquet file.

import { type Frame, readCsv, readParquet, scanCsv, scanParquet } from "../../mod.ts";
import { answerJob } from "./file_jobs.ts";

const [way, job, place, path] = Deno.args;
const [read, scan]: ((path: string) => Promise<Frame>)[] = path.endsWith(".csv")
  ? [readCsv, scanCsv]
  : [readParquet, scanParquet];
const opened = await (way === "read" ? read : scan)(path);
const x = job !== "load" ? opened : place === "gpu" ? await opened.toGpu() : await opened.collect();
await answerJob(job, x);
