// A device with tiny bindings reaches chunks, bundled inputs and split tables with few rows.

import assert from "node:assert/strict";
import { Gpu } from "../../frame/gpu.ts";
import { openGpu } from "../../gpu/mod.ts";
import { column, count, type DataFrame, fromColumns, type Query, wgsl } from "../../mod.ts";
import { byDepth } from "../queries/depth.ts";
import { assertColumns } from "../support/compare.ts";
import { ENGINE_NAMES, testShared } from "../support/engines.ts";
import { Random, runs, SEED } from "../support/random.ts";
import { checkQuery, randomQuery } from "../support/random_query/mod.ts";

/** 16,384 words in a binding, so an `f64` column has 8,192 rows in a chunk. */
const capabilities = { bindingBytes: 2 ** 16, bufferBytes: 2 ** 17, bindings: 8 };
const devices = new Map<string, Promise<Gpu>>();

function testSmall(title: string, test: (engine: Gpu) => unknown) {
  for (const profile of ENGINE_NAMES.filter((name) => name !== "cpu")) {
    testShared(`${title} [${profile}]`, async () => {
      if (!devices.has(profile)) {
        devices.set(profile, openGpu({ profile, capabilities }).then((device) => new Gpu(device)));
      }
      const engine = await devices.get(profile)!;
      await test(engine);
      assert.equal(engine.bytesInUse, 0);
    });
  }
}

function sample(rows: number): DataFrame {
  const random = new Random(SEED);
  const draw = <T>(value: () => T) =>
    Array.from({ length: rows }, () => random.chance(0.1) ? null : value());
  return fromColumns({
    key: draw(() => random.between(0, 9_000)),
    few: draw(() => random.pick(["a", "b", "c"])),
    x: draw(() => random.fraction() * 200 - 100),
    y: draw(() => random.fraction()),
    big: column(draw(() => BigInt(random.word()) << 20n), "i64"),
    either: column(
      draw(() =>
        random.chance(0.5) ? { tag: "n", value: random.fraction() } : { tag: "s", value: "t" }
      ),
      { union: { n: "f64", s: "string" } },
    ),
  });
}

async function assertLikeCpu(query: Query, engine: Gpu) {
  const expected = await query.collect({ engine: "cpu" });
  const columns = expected.columnNames.map((name) => ({
    name,
    values: expected.column(name).toArray(),
  }));
  assertColumns(await query.collect({ engine }), columns);
}

testSmall("columns of many chunks are filtered, sliced and concatenated", async (engine) => {
  const frame = sample(70_001);
  await assertLikeCpu(frame.filter((c) => c.y.gt(0.3)), engine);
  await assertLikeCpu(frame.slice(8_190, 40_003).concat(frame.head(20_001)), engine);
  using held = await frame.toGpu({ engine });
  using view = held.column("either"), part = view.slice(16_383, 50_000), copy = part.copy();
  assert.deepEqual(
    (await copy.toHost()).toArray(),
    frame.column("either").slice(16_383, 50_000).toArray(),
  );
});

testSmall("a pass reads more columns than there are bindings", async (engine) => {
  await assertLikeCpu(
    sample(40_000).filter((c) => c.key.gt(10).and(c.big.gt(5n)).and(c.either.is("n")))
      .groupBy("few").aggregate((c) => ({
        n: count(),
        total: c.x.mul(c.y).sum(),
        most: c.x.max(),
      })),
    engine,
  );
});

testSmall("a group table larger than a binding is filled in ranges", async (engine) => {
  await assertLikeCpu(
    sample(30_000).groupBy("key").aggregate((c) => ({ mean: c.x.mean(), last: c.few.last() })),
    engine,
  );
});

testSmall("a function reads its neighbours across the edge of a chunk", async (engine) => {
  const next = wgsl({
    args: { xs: { column: "u32" } },
    returns: "u32",
    body: "return xs(row + 1u);",
  });
  const values = Uint32Array.from({ length: 40_000 }, (_, i) => 7 * i);
  const result = await fromColumns({ values }).derive((c) => ({ next: next(c.values) })).collect({
    engine,
  });
  assert.deepEqual(result.column("next").toArray(), [...values.slice(1), 0]);
});

testSmall("a step that needs more than one binding is partitioned", async (engine) => {
  using held = await sample(20_000).select("x").toGpu({ engine });
  const sorted = async (on: Gpu | "cpu") =>
    (await held.sort("x").collect({ engine: on })).column("x").toArray();
  assert.deepEqual(await sorted(engine), await sorted("cpu"));
});

testSmall("random queries over several chunks agree with DuckDB", async (engine) => {
  for (let seed = SEED; seed < SEED + runs(byDepth(engine, 12, 1)); seed++) {
    const query = await randomQuery(seed, { rows: 9_000, without: /join|concat|pivot/ });
    await checkQuery(query, (built) => built.collect({ engine }));
  }
});

for (const profile of ENGINE_NAMES.filter((name) => name !== "cpu")) {
  testShared(
    `groups that outgrow workgroup memory a few times take passes [${profile}]`,
    async () => {
      using engine = new Gpu(await openGpu({ profile, capabilities: { workgroupWords: 256 } }));
      const query = sample(12_000).derive((c) => ({ key: c.key.mod(40) })).groupBy("key")
        .aggregate((c) => ({ sd: c.x.sd(), mean: c.y.mean(), max: c.big.max(), n: c.x.count() }));
      await assertLikeCpu(query, engine);
      assert.doesNotMatch(await query.explain({ engine, analyze: true }), /in device memory/);
    },
  );
}
