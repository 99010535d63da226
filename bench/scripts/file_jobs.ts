import type { CollectOptions, Frame } from "../../mod.ts";
import { finish } from "./finish.ts";

/** Runs a job's query over the group-by table, and prints its checksum. */
export async function answerJob(job: string, x: Frame, options?: CollectOptions): Promise<void> {
  const query = job === "many"
    ? x.groupBy("id3").unordered().aggregate((c) => ({ v1: c.v1.sum(), v3: c.v3.mean() }))
    : x.groupBy("id1").unordered().aggregate((c) => ({ v1: c.v1.sum() }));
  const answer = await query.collect(options);
  await finish(async () =>
    (await import("../contenders/lacuna_checksum.ts")).checksumOnHost(answer)
  );
}
