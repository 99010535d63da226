import { AssertionError } from "node:assert";
import { type TestEngine, testEngines } from "../support/engines.ts";
import { runs, SEED } from "../support/random.ts";
import {
  checkQuery,
  type QueryOptions,
  randomQuery,
  VERB_NAMES,
  type VerbName,
} from "../support/random_query/mod.ts";
import { brieflyOn, byDepth, testInDepth } from "./depth.ts";

brieflyOn("portable");

// Every engine must give DuckDB's answer bit for bit, and so agrees with the others.
// To repeat one failure: LACUNA_SEED=<its seed> LACUNA_RUNS=1, with --filter and the test's name.

/** Tries `count` seeds, and reports several failures. On the GPU, odd seeds start there. */
async function checkSeeds(
  engine: TestEngine,
  first: number,
  count: number,
  options?: QueryOptions,
) {
  const failures: string[] = [];
  for (let seed = first; seed < first + count && failures.length < 5; seed++) {
    const query = await randomQuery(seed, options), resident = engine !== "cpu" && seed % 2 === 1;
    using x = resident ? await query.frames.x.toGpu({ engine }) : undefined;
    using y = resident ? await query.frames.y.toGpu({ engine }) : undefined;
    // The second run on resident frames is of a kept program.
    for (let run = 0; run < (resident ? 2 : 1); run++) {
      await checkQuery(query, (built) => built.collect({ engine }), x && y && { x, y })
        .catch((error) => failures.push(error.message));
    }
  }
  if (failures.length > 0) throw new AssertionError({ message: failures.join("\n\n") });
}

/** Tests start at different seeds, and so have different frames, unless one is asked for. */
const startOf = (index: number) => Deno.env.has("LACUNA_SEED") ? SEED : 1001 * (index + 1);

VERB_NAMES.forEach((verb, i) => {
  testEngines(
    `random ${verb}`,
    (engine) => checkSeeds(engine, startOf(i), runs(byDepth(engine, 8, 1)), { verbs: [verb] }),
  );
});

testEngines(
  "random chains of verbs",
  (engine) => checkSeeds(engine, SEED, runs(byDepth(engine, 60, 3))),
);

const LARGE: VerbName[][] = [["filter", "aggregate"], ["join", "topK"], ["groupedDerive", "sort"]];

LARGE.forEach((verbs, i) => {
  testInDepth(
    `large random ${verbs.join(", ")}`,
    false,
    (engine) => checkSeeds(engine, startOf(i), Math.ceil(runs(1) / 20), { verbs, rows: 140_003 }),
  );
});
