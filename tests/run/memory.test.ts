import { deepStrictEqual, equal, match, ok, rejects } from "node:assert/strict";
import { deviceOf, planOf } from "../../frame/internal.ts";
import { count, desc, fromColumns, gpu, type Query } from "../../mod.ts";
import { CapacityError, type DeviceEngine } from "../../plan/engine.ts";
import { collectOn } from "../../run/query.ts";
import { testGpus } from "../support/engines.ts";
import { assertSameFrame, streamOf } from "./support.ts";
import { brieflyOn } from "../queries/depth.ts";

brieflyOn("portable");

const MEMORY_LIMIT = 4 * 2 ** 20, ROWS = 600_001;

/** About twice the limit. */
const large = () =>
  fromColumns({
    k: Int32Array.from({ length: ROWS }, (_, row) => row * 7 % 101),
    x: Float64Array.from({ length: ROWS }, (_, row) => Math.sin(row) * 1e3),
  });

testGpus("a frame larger than memoryLimit streams through the GPU", async (_, profile) => {
  using engine = await gpu({ profile, memoryLimit: MEMORY_LIMIT });
  const frame = large(), labels = fromColumns({ k: [3, 5, 500], label: ["a", "b", "c"] });
  const queries: Query[] = [
    frame.filter((c) => c.x.gt(-5)).groupBy("k").aggregate((c) => ({
      n: count(),
      x: c.x.sum(),
    })),
    frame.join(labels, { on: "k" }),
    labels.join(frame, { on: "k", how: "left" }),
    frame.topK(5, desc("x")),
    frame.filter((c) => c.x.gt(999)).sort("x"),
  ];
  for (const query of queries) {
    assertSameFrame(await query.collect({ engine }), await query.collect({ engine: "cpu" }));
  }
  match(await queries[0].explain({ engine }), /cut into batches\n +upload/);
  {
    using held = await queries[1].toGpu({ engine });
    assertSameFrame(await held.collect(), await queries[1].collect({ engine: "cpu" }));
  }
  await rejects(frame.toGpu({ engine }), CapacityError);

  const controller = new AbortController(), { signal } = controller;
  await rejects(queries[1].collect({ engine, signal, onProgress: () => controller.abort() }), {
    name: "AbortError",
  });
  ok(deviceOf(engine).peakBytes <= MEMORY_LIMIT);
  equal(engine.bytesInUse, 0);
});

testGpus("batches are downloaded into their places, however narrow", async (_, profile) => {
  using engine = await gpu({ profile, memoryLimit: MEMORY_LIMIT });
  const rows = await large().head(300_001).collect({ engine: "cpu" });
  const narrow = rows.derive((c) => ({ n: c.k.mod(7).sub(3), x: c.x.neg() }));
  const arraysOf = async (query: Query, on: typeof engine | "cpu") =>
    (await query.collect({ engine: on }).then((of) => of.toArrow())).batches[0].data.children
      .map(({ values }) => values);
  const twice = narrow.derive((c) => ({ again: c.n }));
  deepStrictEqual(await arraysOf(twice, engine), await arraysOf(twice, "cpu"));

  // Room was made for every left row, and the few that match must not keep it.
  const [keys] = await arraysOf(rows.join(fromColumns({ k: [3] }), { on: "k" }), engine);
  equal(keys.length, 2970);
  ok(keys.buffer.byteLength <= 2 * keys.byteLength);
});

testGpus("quantiles, distinct counts and many groups work past memoryLimit", async (_, profile) => {
  const length = 20_000, memoryLimit = 300_000;
  using engine = await gpu({ profile, memoryLimit });
  const frame = fromColumns({
    k: Int32Array.from({ length }, (_, row) => row * 7919 % 15_000),
    x: Int32Array.from({ length }, (_, row) => row * 31 % 977),
  });
  for (
    const query of [
      frame.aggregate((c) => ({ q: c.k.quantile(0.3), n: c.k.countDistinct() })),
      frame.groupBy("k").aggregate((c) => ({ x: c.x.max() })),
    ]
  ) {
    match(await query.explain({ engine }), /(spill|partition by k), if/);
    assertSameFrame(await query.collect({ engine }), await query.collect({ engine: "cpu" }));
  }
  equal(engine.bytesInUse, 0);
});

testGpus("a device that runs out unexpectedly gets smaller batches", async (_, profile) => {
  using engine = await gpu({ profile, memoryLimit: MEMORY_LIMIT / 2 });
  const device = deviceOf(engine);
  // Most devices do not tell how much memory they have.
  const silent = {
    kind: "gpu",
    memoryLimit: Infinity,
    bytesInUse: 0,
    info: device.info,
    collect: (plan, options) => device.collect(plan, options),
  } as DeviceEngine;
  const frame = large(), query = frame.derive((c) => ({ x: c.x.neg() }));
  const { columns } = await collectOn(silent, planOf(query)), found = columns.get("x")!;
  deepStrictEqual(
    found.kind === "fixed" && [...found.values],
    frame.column("x").toArray().map((x) => -x!),
  );
  equal(engine.bytesInUse, 0);
});

testGpus("a streamed query can stay on the device", async (engine) => {
  const rows = Array.from({ length: 90 }, (_, row) => row), before = engine.bytesInUse;
  const frame = fromColumns({ x: rows, t: rows.map((row) => row % 7 ? `t${row % 11}` : null) });
  const { query } = streamOf(frame, [25]);
  for (
    const build of [(of: Query) => of.filter((c) => c.x.ne(30)), (of: Query) => of.distinct("t")]
  ) {
    using held = await build(query).toGpu({ engine });
    assertSameFrame(
      await held.collect(),
      await build(frame.select("x", "t")).collect({ engine: "cpu" }),
    );
  }
  equal(engine.bytesInUse, before);
});

testGpus("the partial results of many groups merge on the device, exactly", async (engine) => {
  // Each batch has its own range of exponents.
  const length = 12_000, device = deviceOf(engine), before = engine.bytesInUse;
  const value = (row: number) => Math.sin(row) * 2 ** (row / 200 - 30);
  const frame = fromColumns({
    k: Array.from({ length }, (_, row) => `k${row % 170}`),
    x: Array.from({ length }, (_, row) => row === 7000 ? Infinity : row % 17 ? value(row) : null),
  });
  const query = frame.groupBy("k").aggregate((c) => ({ sum: c.x.sum(), last: c.x.last() }));
  const { collect } = device;
  let downloaded = 0;
  device.collect = async (...args) => {
    const table = await collect.apply(device, args);
    downloaded += table.rowCount;
    return table;
  };
  try {
    const found = await query.collect({ engine, hostMemoryLimit: 250_000 });
    assertSameFrame(found, await query.collect({ engine: "cpu" }));
  } finally {
    device.collect = collect;
  }
  ok(downloaded < 3 * 170, `${downloaded} rows`);
  equal(engine.bytesInUse, before);
});
