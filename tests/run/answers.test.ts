import { deepStrictEqual, rejects } from "node:assert/strict";
import {
  column,
  corr,
  count,
  cov,
  type DataFrame,
  desc,
  fromColumns,
  type Query,
} from "../../mod.ts";
import { randomDouble } from "../cpu/support.ts";
import { brieflyOn, testInDepth } from "../queries/depth.ts";
import { type TestEngine, testEngines } from "../support/engines.ts";
import { Random, runs, SEED } from "../support/random.ts";
import { checkQuery, randomQuery } from "../support/random_query/mod.ts";
import { assertSameFrame, streamOf } from "./support.ts";

brieflyOn("portable");

const SIZES = [13, 0, 1, 50];
/** Too little to load these streams whole. */
const SMALL = 12_000;
const random = new Random(SEED);

function some<T>(length: number, make: (row: number) => T): (T | null)[] {
  return Array.from({ length }, (_, row) => random.chance(0.15) ? null : make(row));
}

const ROWS = 150;
const frame: DataFrame = fromColumns({
  row: Int32Array.from({ length: ROWS }, (_, row) => row),
  k: some(ROWS, (row) => `k${random.between(0, 2 + row / 40)}`),
  i: some(ROWS, () => random.between(-9, 9)),
  x: some(ROWS, () => randomDouble(random, -30, 30)),
  wide: some(ROWS, () => randomDouble(random, -1023, 1023)),
  odd: some(ROWS, () => random.chance(0.03) ? random.pick([NaN, Infinity, -Infinity]) : -0),
  big: column(some(ROWS, () => BigInt(random.word()) << 24n | 1n), "i64"),
  u: column(
    some(
      ROWS,
      (row) =>
        row % 3 ? { tag: "n" as const, value: row } : { tag: "t" as const, value: `t${row}` },
    ),
    { union: { n: "i32", t: "string" } },
  ),
});

/** Checks that the query gives on a stream what it gives on the CPU in one piece. */
async function check(engine: TestEngine, build: (frame: DataFrame | Query) => Query, of = frame) {
  const { query, log } = streamOf(of, SIZES), expected = await build(of).collect({ engine: "cpu" });
  const found = await build(query).collect({ engine, hostMemoryLimit: SMALL });
  assertSameFrame(found, expected, String(build));
  deepStrictEqual(log.open, 0);
}

testEngines(
  "streamed sums and moments give the bits of one pass",
  (engine) =>
    check(engine, (from) => from.groupBy("k").aggregate((c) => ({ x: c.x.mean(), i: c.i.sd() }))),
);

for (const keys of [[], ["k"], ["i"]]) {
  const by = (from: DataFrame | Query) => (keys.length > 0 ? from.groupBy(...keys) : from) as Query;
  testInDepth(
    `every streamed aggregate by [${keys}] gives the bits of one pass`,
    false,
    async (engine) => {
      await check(engine, (from) =>
        by(from).aggregate((c) => ({
          n: count(),
          ...Object.fromEntries(["i", "x", "wide", "odd", "big"].flatMap((name) => [
            [`sum ${name}`, c[name].sum()],
            [`mean ${name}`, c[name].mean()],
          ])),
        })));
      await check(engine, (from) =>
        by(from).aggregate((c) => ({
          variance: c.x.variance(),
          sd: c.big.sd(),
          odd: c.odd.sd(),
          cov: cov(c.i, c.x),
          corr: corr(c.x, c.i),
        })));
      await check(
        engine,
        (from) =>
          by(from.filter((c) => c.row.between(20, 100))).aggregate((c) => ({
            first: c.u.first(),
            last: c.x.last(),
            firstRow: c.row.first({ skipMissing: false }),
            lastRow: c.row.last({ skipMissing: false }),
            least: c.k.min(),
            most: c.odd.max(),
            any: c.i.gt(8).any(),
            all: c.i.lt(9).all({ skipMissing: false }),
            bits: c.big.bitOrAll(),
          })),
      );
    },
  );
}

Deno.test("a stream whose groups are few at first, and then many, gives the bits of one pass", async () => {
  const rows = 6000, key = (row: number) => random.between(0, row < rows / 2 ? 3 : 120);
  const mixed = fromColumns({
    t: some(rows, (row) => `é${key(row)}`),
    x: some(rows, () => randomDouble(random, -30, 30)),
    i: some(rows, () => random.between(-9, 9)),
  });
  const build = (from: DataFrame | Query) =>
    from.groupBy("t").aggregate((c) => ({
      n: count(),
      present: c.i.count(),
      mean: c.x.mean(),
      corr: corr(c.x, c.i),
      last: c.i.last({ skipMissing: false }),
    }));
  const { query, log } = streamOf(mixed, [300, 7]);
  const found = await build(query).collect({ engine: "cpu", hostMemoryLimit: 150_000 });
  assertSameFrame(found, await build(mixed).collect({ engine: "cpu" }));
  deepStrictEqual(log.requests.length, 1);
});

testEngines("a stream with no rows still gives its one row of aggregates", async (engine) => {
  const empty = await frame.head(0).collect();
  await check(engine, (from) => from.aggregate((c) => ({ n: count(), x: c.x.sum() })), empty);
  await check(engine, (from) => from.select("k", "u"), empty);
});

testEngines("only the total of a streamed sum can overflow", async (engine) => {
  const most = Number.MAX_SAFE_INTEGER;
  const streamed = (x: number[]) => streamOf(fromColumns({ x: column(x, "int") }), [2]).query;
  const sum = (x: number[]) =>
    streamed(x).aggregate((c) => ({ y: c.x.sum() })).collect({ engine, hostMemoryLimit: 200 });
  deepStrictEqual((await sum([most, most, -most, -1])).toRows(), [{ y: most - 1 }]);
  await rejects(sum([most, 0, 1]), /^RangeError: Cannot compute x.sum\(\)/);
  const and = (x: number[]) =>
    streamed(x).aggregate((c) => ({ y: c.x.bitAndAll() })).collect({
      engine,
      hostMemoryLimit: 200,
    });
  deepStrictEqual((await and([-most, -2, 7])).toRows(), [{ y: 0 }]);
  await rejects(and([-most, -1, -2]), /^RangeError: Cannot compute x.bitAndAll\(\)/);
});

testEngines("streamed rows are picked as in one pass", async (engine) => {
  const ranges = [[0, 0], [5, 70], [64, Infinity], [-20, Infinity], [-70, -3], [3, -3], [-99, 60]];
  for (const [start, end] of ranges) {
    await check(engine, (from) => from.select("row", "u").slice(start, end));
  }
  await check(engine, (from) => from.select("k", "i", "u").distinct("k", "i"));
  await check(engine, (from) => from.select("k", "i", "row").groupBy("k").topK(3, desc("i")));
  await check(engine, (from) => from.select("i", "row").sort("i").head(20));
  await check(engine, (from) => from.select("k", "x", "odd").pivotLonger(["x", "odd"], {}));
  await check(
    engine,
    (from) => from.select("k").concat(frame.select("k").head(2), from.select("k")),
  );
});

testEngines("a stream joins on either side, in every way", async (engine) => {
  const other = fromColumns({ k: ["k4", "none", "k1", null, "k1"], label: [1, 2, 3, 4, 5] });
  for (const how of ["inner", "left", "right", "full", "semi", "anti"] as const) {
    await check(engine, (from) => from.select("k", "row").join(other, { on: "k", how }));
    await check(engine, (from) => other.join(from.select("k", "row"), { on: "k", how }));
  }
  const twice = streamOf(fromColumns({ k: ["k4", "b", "k4"] }), [1]).query, once = other.head(2);
  const on = "k";
  await rejects(
    twice.join(once, { on, relationship: "one-to-one" }).collect({ engine }),
    /left frame/,
  );
  await rejects(
    twice.join(other, { on, relationship: "many-to-one" }).collect({ engine }),
    /right frame/,
  );
});

testInDepth("steps that need all their input take a stream", false, async (engine) => {
  await check(engine, (from) => from.select("k", "x").sort("x"));
  await check(
    engine,
    (from) => from.select("k", "i").groupBy("k").derive((c) => ({ s: c.i.cumSum() })),
  );
  await check(
    engine,
    (from) => from.aggregate((c) => ({ m: c.x.median(), n: c.k.countDistinct() })),
  );
});

testInDepth("random queries over streams agree with DuckDB", false, async (engine) => {
  for (let seed = SEED; seed < SEED + runs(engine === "cpu" ? 40 : 15); seed++) {
    const query = await randomQuery(seed), { x, y } = query.frames;
    const hostMemoryLimit = seed % 3 === 0 ? undefined : 2000 + 150 * x.rowCount;
    const sizes = [Math.ceil(x.rowCount / 5), 0, 3];
    await checkQuery(query, (built) => built.collect({ engine, hostMemoryLimit }), {
      x: seed % 4 === 0 ? x : streamOf(x, sizes).query,
      y: seed % 2 === 0 ? streamOf(y, sizes).query : y,
    });
  }
});
