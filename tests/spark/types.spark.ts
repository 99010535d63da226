import { deepStrictEqual, rejects } from "node:assert";
import {
  column,
  count,
  desc,
  type Frame,
  fromColumns,
  makeTimestamp,
  writeParquet,
} from "../../mod.ts";
import { LEVELS, logicalFrame } from "../support/logical_columns.ts";
import { assertAgrees, testCluster } from "./server.ts";

const frame = logicalFrame();

testCluster("logical types run on Spark, or are refused by name", async (engine, folder) => {
  const queries: Frame[] = [
    frame.sort(desc("factor")),
    frame.groupBy("factor", "binary", "time").aggregate((c) => ({
      n: count(),
      d: c.duration.mean(),
    })),
    frame.derive((c) => ({
      text: c.factor.upper(),
      level: c.factor.cast("string").cast({ factor: LEVELS.toReversed() }),
      bin: c.duration.cut([0]),
      span: c.timestamp.sub(c.date),
      clock: c.time.add(c.duration).cast("string").cast("time"),
      size: c.binary.length(),
    })),
    fromColumns({ u: column([5n, 2n ** 64n - 1n], "u64"), i: [-2, -1] })
      .derive((c) => ({ sum: c.u.add(c.i), rest: c.i.mod(c.u) })),
  ];
  for (const query of queries) await assertAgrees(query, query, engine);
  await rejects(
    fromColumns({ s: ["top"] }).derive((c) => ({ f: c.s.cast({ factor: LEVELS }) })).collect({
      engine,
    }),
    /"top" is not one of the levels/,
  );
  await writeParquet(frame.select("factor"), `${folder}/x.parquet`);
  const scan = await engine.scanParquet(folder);
  deepStrictEqual((await scan.sort("factor").collect()).column("factor").toArray(), [
    "high",
    "low",
    "mid",
    null,
  ]);
  await rejects(
    engine.scanParquet(folder, { types: { factor: { factor: LEVELS } } }),
    /cannot give factor/,
  );
});

testCluster("dates in a zone agree with the local engines", async (engine) => {
  const at = { zone: "America/New_York" };
  const texts = [
    "1800-01-31T12:00Z",
    "2024-03-09T07:30Z",
    "2024-11-03T06:30Z",
    "3000-07-01T00:00Z",
  ];
  const query = fromColumns({ t: [...texts.map((text) => new Date(text)), null] }).derive((c) => ({
    text: c.t.format("%a %F %T %z W%V", at),
    next: c.t.plus(1, "day", at),
    month: c.t.plus(1, "month"),
    start: c.t.truncate("minute", { every: 20, ...at }),
    age: c.t.elapsed("2000-02-29", "year"),
    made: makeTimestamp(c.t.year(), 3, 10, 2, 30, at),
  }));
  // Spark takes most of a minute to plan each way back from local time.
  const some = Deno.env.has("LACUNA_RUNS") ? query : query.drop("start", "made");
  await assertAgrees(some, some, engine);
});

testCluster("quantiles keep infinities, and join keys are not rounded", async (engine) => {
  const medians = fromColumns({
    g: [0, 0, 1, 1, 2, 2],
    x: [-Infinity, 3, 3, Infinity, -1.7e308, 1.7e308],
  })
    .groupBy("g").aggregate((c) => ({ x: c.x.median() }));
  deepStrictEqual((await medians.collect({ engine })).column("x").toArray(), [
    -Infinity,
    Infinity,
    0,
  ]);
  const keys = fromColumns({ k: [2n ** 53n + 1n] }) as Frame;
  await rejects(
    keys.join(fromColumns({ k: [0.5] }), { on: "k", how: "full" }).collect({ engine }),
    /^RangeError: Cannot join on "k"/,
  );
  await rejects(
    keys.join(keys.concat(keys), { on: "k", relationship: "many-to-one" }).collect({ engine }),
    /9007199254740993 is in 2 rows/,
  );
});
