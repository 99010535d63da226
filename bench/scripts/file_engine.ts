// Arguments: auto, cpu or gpu; few or many; a CSV or Parquet file.

import { scanCsv, scanParquet } from "../../mod.ts";
import { answerJob } from "./file_jobs.ts";

const [engine, job, path] = Deno.args as ["auto" | "cpu" | "gpu", string, string];
// `scanCsv` chooses for itself where it finds the types, so this makes a machine with no GPU.
if (engine === "cpu") navigator.gpu.requestAdapter = () => Promise.resolve(null);
await answerJob(job, await (path.endsWith(".csv") ? scanCsv(path) : scanParquet(path)), { engine });
