import { equal, ok, rejects } from "node:assert/strict";
import { deviceOf } from "../../frame/internal.ts";
import {
  column,
  count,
  type DataFrame,
  desc,
  fromColumns,
  gpu,
  type Query,
  rowNumber,
} from "../../mod.ts";
import { randomDouble } from "../cpu/support.ts";
import { brieflyOn, byDepth, testInDepth } from "../queries/depth.ts";
import { type TestEngine, testEngines, testGpus } from "../support/engines.ts";
import { Random, SEED } from "../support/random.ts";
import { assertSameFrame, streamOf } from "./support.ts";

brieflyOn("portable");

const ROWS = 400;
/** A batch holds about 60 rows, and host memory about 200, so the rest go to a file. */
const hostMemoryLimit = 9000;
const random = new Random(SEED);

function some<T>(make: (row: number) => T, missing = 0.15): (T | null)[] {
  return Array.from({ length: ROWS }, (_, row) => random.chance(missing) ? null : make(row));
}

const frame: DataFrame = fromColumns({
  row: Int32Array.from({ length: ROWS }, (_, row) => row),
  // One key and the missing one each have more rows than a batch.
  k: some(() => random.chance(0.5) ? 7 : random.between(0, 150), 0.3),
  t: some(() =>
    random.chance(0.4) ? "common" : `${random.pick(["\uffff", "😀", ""])}${random.word()}`
  ),
  x: some(() => randomDouble(random, -60, 60)),
  odd: some(() => random.pick([NaN, Infinity, -Infinity, 0, -0, 1.5])),
  rare: some((row) => row, 0.99),
  u: column(
    some((row) =>
      row % 3 ? { tag: "n" as const, value: row } : { tag: "t" as const, value: `t${row}` }
    ),
    { union: { n: "i32", t: "string" } },
  ),
});

type Build = (from: DataFrame | Query) => Query;

/** Checks each query in small batches against the CPU's answer in one. */
async function check(engine: TestEngine, ...builds: Build[]): Promise<void> {
  const before = engine === "cpu" ? 0 : engine.bytesInUse;
  for (const build of builds) {
    const expected = await build(frame).collect({ engine: "cpu" });
    for (const from of engine === "cpu" ? [frame, streamOf(frame, [90, 7]).query] : [frame]) {
      assertSameFrame(await build(from).collect({ engine, hostMemoryLimit }), expected, `${build}`);
    }
  }
  equal(engine === "cpu" ? 0 : engine.bytesInUse, before);
}

testEngines(
  "a sort past memory is stable",
  (engine) => check(engine, (from) => from.select("k", "row").sort(desc("k"))),
);

testEngines(
  "a window past memory keeps row order and exact sums",
  (engine) =>
    check(
      engine,
      (from) => from.select("k", "x").groupBy("k").derive((c) => ({ s: c.x.cumSum() })),
    ),
);

const other = fromColumns({
  k: Array.from({ length: 300 }, (_, row) => row < 3 ? 7 : row % 4 === 0 ? null : 40 + row % 170),
  label: Int32Array.from({ length: 300 }, (_, row) => row),
});

testEngines(
  "a join of two sides past memory keeps its order",
  (engine) =>
    check(
      engine,
      (from) => from.select("k", "row").join(other, { on: "k", how: "full" }),
      (from) => from.select("k", "row").join(other, { on: "k", how: "left" }),
    ),
);

testInDepth("rows of every kind are sorted and picked past memory", false, (engine) =>
  check(
    engine,
    (from) => from.select("t", "odd", "u").sort("t", desc("odd")),
    (from) => from.select("odd", "row").sort("odd").head(300),
    (from) => from.select("t", "row").distinct("t"),
    (from) => from.select("k", "odd", "row").groupBy("k").topK(70, desc("odd")),
    (from) => from.select("row", "t").slice(-300),
    (from) => from.select("row", "t").slice(10, -10),
  ));

testInDepth("groups past memory give every aggregate", false, (engine) => {
  const measures = (from: Query) =>
    from.aggregate((c) => ({
      n: count(),
      q: c.x.quantile(0.3),
      odd: c.odd.median(),
      values: c.odd.countDistinct(),
      texts: c.t.countDistinct(),
      sum: c.x.sum(),
      last: c.row.last(),
    }));
  return check(
    engine,
    (from) => measures(from as Query),
    (from) => measures(from.groupBy("k") as unknown as Query),
    (from) => from.groupBy("t", "odd").aggregate((c) => ({ x: c.x.mean(), u: c.u.first() })),
    (from) => from.filter((c) => c.x.isMissing()).aggregate((c) => ({ m: c.x.median() })),
    (from) => from.select("k", "t").describe().drop("sd"),
  );
});

for (const keys of [[], ["k"]]) {
  const by = (from: DataFrame | Query) => (keys.length > 0 ? from.groupBy(...keys) : from) as Query;
  testInDepth(`every window by [${keys}] works past memory`, false, (engine) =>
    check(
      engine,
      (from) =>
        by(from.select("k", "t", "rare")).derive((c) => ({
          n: rowNumber(),
          lag: c.t.lag(3),
          lead: c.t.lead(90),
          forward: c.rare.fillForward(),
          backward: c.rare.fillBackward(),
          least: c.t.cumMin(),
          total: c.rare.cumSum(),
        })),
      (from) =>
        by(from.select("k", "x", "odd")).derive((c) => ({
          sum: c.x.cumSum(),
          special: c.odd.cumSum(),
          rank: c.odd.rank(),
          dense: c.k.denseRank({ descending: true }),
          rolling: c.x.rolling(5).mean(),
          long: c.x.rolling(150).max(),
          share: c.x.div(c.x.sum()),
          median: c.x.median(),
        })),
      (from) => by(from).derive((c) => ({ y: c.x.lag() })).aggregate((c) => ({ y: c.y.sum() })),
    ));
}

Deno.test("a running sum comes back from beyond the largest float", async () => {
  const x = Array.from(
    { length: 400 },
    (_, row) => row === 0 ? 5e-324 : row <= 150 ? 1e308 : row <= 300 ? -1e308 : 0,
  );
  const query = fromColumns({ x }).derive((c) => ({ s: c.x.cumSum() }));
  const found = await query.collect({ engine: "cpu", hostMemoryLimit: 4000 });
  assertSameFrame(found, await query.collect({ engine: "cpu" }));
  equal(found.column("s").toArray().at(-1), 5e-324);
});

testEngines("a rolling sum past memory overflows only if a whole window does", async (engine) => {
  // Any three in a row add up to 0, and two of them can overflow.
  const big = 2n ** 62n, cycle = [big, -2n * big, big];
  const x = Array.from({ length: 150 }, (_, row) => cycle[row % 3]);
  const input = fromColumns({ x, t: Int32Array.from(x.keys()) });
  const options = { engine, hostMemoryLimit: 4000 };
  const sums = input.derive((c) => ({
    trailing: c.x.rolling(3).sum(),
    centred: c.x.rolling(6, { centre: true }).sum(),
    span: c.x.rolling({ by: c.t, span: 3 }).sum(),
  }));
  for (const name of byDepth(engine, sums.columnNames.slice(2), ["centred"])) {
    const query = sums.select(name);
    assertSameFrame(await query.collect(options), await query.collect({ engine: "cpu" }), name);
  }
  if (byDepth(engine, false, true)) return;
  await rejects(input.derive((c) => ({ y: c.x.rolling(2).sum() })).collect(options), {
    message: "Cannot compute x.rolling(2).sum(): a result does not fit in i64",
  });
});

testInDepth("every join works with both sides past memory", false, async (engine) => {
  for (const how of ["inner", "left", "right", "full", "semi", "anti"] as const) {
    await check(
      engine,
      (from) => from.select("k", "row").join(other, { on: "k", how }),
      (from) => other.join(from.select("k", "t"), { on: "k", how }),
      (from) => from.join(other, { on: "k", how }).aggregate((c) => ({ n: count(), x: c.x.sum() })),
    );
  }
  const rows = frame.select("row"), options = { engine, hostMemoryLimit };
  await check(
    engine,
    (from) => from.select("row", "t").join(rows, { on: "row", relationship: "one-to-one" }),
  );
  const ids = rows.rename({ row: "k" }), keys = frame.select("k");
  await rejects(
    ids.join(keys, { on: "k", relationship: "many-to-one" }).collect(options),
    /right frame/,
  );
  await rejects(
    keys.join(ids, { on: "k", relationship: "one-to-one" }).collect(options),
    /left frame/,
  );
});

Deno.test("one key may be past memory on both sides of a join", () =>
  check("cpu", (from) => from.select("k", "row").join(from.select("k", "x"), { on: "k" })));

Deno.test("a partitioned join keeps the keys of both sides as they were", () => {
  const keys = fromColumns({ z: Float64Array.from({ length: 200 }, (_, row) => -row) });
  const zeroUp = (from: DataFrame | Query) => from.derive((c) => ({ z: c.row.cast("f64") }));
  return check(
    "cpu",
    (from) => from.select("k", "row").join(other, { on: "k", keepKeys: true }),
    (from) => keys.join(zeroUp(from).select("z"), { on: "z", keepKeys: true }),
  );
});

Deno.test("more runs than one merge takes are merged in turns", async () => {
  const query = frame.select("k", "row").sort("k");
  const found = await query.collect({ engine: "cpu", hostMemoryLimit: 200 });
  assertSameFrame(found, await query.collect({ engine: "cpu" }));
});

testGpus(
  "a sort, a window and a join of 4 times memoryLimit stay within it",
  async (_, profile) => {
    const length = 90_000, memoryLimit = length * 12 / 4;
    using engine = await gpu({ profile, memoryLimit });
    const large = fromColumns({
      k: Int32Array.from({ length }, (_, row) => row * 7919 % 60_000),
      x: Float64Array.from({ length }, (_, row) => Math.sin(row)),
    });
    const few = large.head(400).derive((c) => ({ k: c.k.mod(2) }));
    for (
      const query of [
        large.sort("x"),
        large.groupBy("k").derive((c) => ({ y: c.x.lag() })),
        large.join(large.rename({ x: "y" }), { on: "k" }),
        // The inputs fit, and only the result does not.
        few.join(few.rename({ x: "y" }), { on: "k" }),
      ]
    ) {
      assertSameFrame(await query.collect({ engine }), await query.collect({ engine: "cpu" }));
    }
    ok(deviceOf(engine).peakBytes <= memoryLimit);
    equal(engine.bytesInUse, 0);
  },
);
