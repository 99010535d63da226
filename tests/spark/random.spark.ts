import { deepStrictEqual } from "node:assert";
import { runs, SEED } from "../support/random.ts";
import { checkQuery, randomQuery, VERB_NAMES } from "../support/random_query/mod.ts";
import { testCluster } from "./server.ts";

// The local engines are held to the same answers, which are DuckDB's.

testCluster("random queries", async (engine) => {
  const failures: string[] = [];
  for (let seed = SEED; seed < SEED + runs(VERB_NAMES.length + 4) && failures.length < 5; seed++) {
    // Seeds take each verb in turn, and then four chains.
    const verb = VERB_NAMES[seed % (VERB_NAMES.length + 4)], verbs = verb && [verb];
    const query = await randomQuery(seed, { verbs, roundedSums: true });
    await checkQuery(query, (built) => built.collect({ engine }))
      .catch((error) => failures.push(error.message));
  }
  deepStrictEqual(failures.length, 0, failures.join("\n\n"));
});
