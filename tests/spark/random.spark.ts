import { deepStrictEqual } from "node:assert";
import { runs, SEED } from "../support/random.ts";
import { checkQuery, randomQuery, VERB_NAMES } from "../support/random_query/mod.ts";
import { testCluster } from "./server.ts";

// The local engines are held to the same answers, which are DuckDB's.

testCluster("random queries", async (engine) => {
  const failures: string[] = [];
  for (let seed = SEED; seed < SEED + runs(2 * VERB_NAMES.length) && failures.length < 5; seed++) {
    // Even seeds take each verb in turn, and odd ones a chain.
    const verbs = seed % 2 === 0 ? [VERB_NAMES[seed / 2 % VERB_NAMES.length]] : undefined;
    const query = await randomQuery(seed, { verbs, roundedSums: true });
    await checkQuery(query, (built) => built.collect({ engine }))
      .catch((error) => failures.push(error.message));
  }
  deepStrictEqual(failures.length, 0, failures.join("\n\n"));
});
