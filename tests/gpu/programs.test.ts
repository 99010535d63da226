import { deepStrictEqual, match, ok, rejects } from "node:assert/strict";
import { Job } from "../../gpu/runtime/job.ts";
import { count, desc, type Frame, fromColumns, type Gpu, gpu, type Query } from "../../mod.ts";
import { testGpus } from "../support/engines.ts";
import { brieflyOn } from "../queries/depth.ts";

brieflyOn("portable");

/** How often `work` calls a method. */
async function callsOf(owner: object, name: string, work: () => Promise<unknown>): Promise<number> {
  const methods = owner as Record<string, (...args: unknown[]) => unknown>,
    original = methods[name];
  let calls = 0;
  methods[name] = function (...args) {
    calls++;
    return original.apply(this, args);
  };
  try {
    await work();
  } finally {
    methods[name] = original;
  }
  return calls;
}

const rows = <T>(length: number, value: (row: number) => T) =>
  Array.from({ length }, (_, i) => value(i));
const sales = fromColumns({
  buyer: rows(900, (i) => i * 7 % 31),
  shop: rows(900, (i) => i % 5),
  price: rows(900, (i) => i % 11 === 0 ? null : (i % 40 - 8) / 4),
});
const buyers = fromColumns({ buyer: rows(30, (i) => 29 - i), town: rows(30, (i) => i % 4) });
// A function's result is plain text, which toGpu lists for so small a table.
const shops = fromColumns({ shop: rows(5, (i) => i), name: rows(5, (i) => ` shop ${i}`) })
  .derive((c) => ({ name: c.name.trim() }));

const takings = (least: number, [sales, buyers, shops]: Frame[]) =>
  sales.join(buyers, { on: "buyer" }).join(shops, { on: "shop" })
    .filter((c) => c.price.gt(least).and(c.town.isIn([0, 2, 3]))).groupBy("name")
    .aggregate((c) => ({ n: count(), total: c.price.mul(least < 3 ? 2 : 3).sum() }))
    .sort(desc("total")).head(3);

testGpus(
  "joins, a grouping and a sort take one readback, and are described once",
  async (engine) => {
    using held = new DisposableStack();
    const host = [sales, buyers, shops], tables: Frame[] = [];
    for (const frame of host) tables.push(held.use(await frame.toGpu({ engine })));
    const check = (least: number) => async () =>
      deepStrictEqual(
        (await takings(least, tables).collect({ engine })).toRows(),
        (await takings(least, host).collect({ engine: "cpu" })).toRows(),
      );
    await check(0.5)();
    const { bytesInUse } = engine;
    deepStrictEqual(await callsOf(Job.prototype, "read", check(0.75)), 1);
    deepStrictEqual(await callsOf(Job.prototype, "dispatch", check(1.25)), 0);
    // A sign, or a constant in arithmetic, may call for other passes.
    for (const least of [-1.5, 4.5]) ok(await callsOf(Job.prototype, "dispatch", check(least)) > 0);
    for (const least of [-0.25, 2, 100.5, NaN, 0.5]) await check(least)();
    deepStrictEqual(engine.bytesInUse, bytesInUse);
  },
);

testGpus(
  "a kept program fails only on the rows that its new constant lets through",
  async (engine) => {
    using held = await fromColumns({ n: [1, 2, 300] }).toGpu({ engine });
    const total = (limit: number) =>
      held.filter((c) => c.n.lt(limit)).aggregate((c) => ({ n: c.n.cast("u8").sum() })).collect();
    deepStrictEqual((await total(2)).toRows(), [{ n: 1 }]);
    await rejects(total(400), RangeError);
    deepStrictEqual((await total(3)).toRows(), [{ n: 3 }]);
  },
);

testGpus("explain prints the pipelines, and runs no pass for them", async (engine) => {
  let text = "";
  const explain = async () => text = await takings(1, [sales, buyers, shops]).explain({ engine });
  deepStrictEqual(await callsOf(Job.prototype, "read", explain), 0);
  match(text, /pipeline 3: scan buyer, shop, price .*\n +upload\n +filter price.gt\(1\)\n/);
  match(text, /join inner on shop = .*: looks up pipeline \d\n/);
});

testGpus(
  "describe takes at most ten shaders, however many columns there are",
  async (_, profile) => {
    using engine = await gpu({ profile });
    const frameOf = (width: number) =>
      fromColumns(Object.fromEntries(rows(width, (j) => [
        `x${j}`,
        rows(200, (i) => j % 2 === 1 && i % 9 === j % 9 ? null : (i * (j + 3) % 101) / 8 - 2.125),
      ])));
    const shaders = await callsOf(GPUDevice.prototype, "createComputePipeline", async () => {
      const frame = frameOf(40);
      const [found, expected] = [
        await frame.describe().collect({ engine }),
        await frame.describe().collect({ engine: "cpu" }),
      ];
      const exact = (summary: typeof found) =>
        summary.toRows().map(({ sd, ...rest }) => ({ ...rest, sd: sd!.toPrecision(11) }));
      deepStrictEqual(exact(found), exact(expected));
    });
    ok(shaders <= 10, `${shaders} shaders`);
  },
);

const SPARSE = 1_000_003;
const events = fromColumns({
  key: Int32Array.from(rows(40_000, (i) => i * 7 % 2000 * SPARSE)),
  x: Int32Array.from(rows(40_000, (i) => i * 31 % 1000)),
});
/** Each key leads to another. No statistic shows that such sparse keys are unique. */
const links = (repeats: number) =>
  fromColumns({
    key: Int32Array.from(rows(1990 + repeats, (i) => i % 1990 * SPARSE)),
    next: Int32Array.from(rows(1990 + repeats, (i) => (i + 3) % 2000 * SPARSE)),
  });

/** Runs `query` over resident tables, checks it against the CPU, and gives the number of reads. */
async function resident(
  engine: Gpu,
  held: DisposableStack,
  host: Frame[],
  query: (limit: number, tables: Frame[]) => Query,
) {
  const tables: Frame[] = [];
  for (const frame of host) tables.push(held.use(await frame.toGpu({ engine })));
  // Planning asks once for each column's statistics.
  await query(1, tables).explain({ engine });
  return async (limit: number) => {
    const expected = (await query(limit, host).collect({ engine: "cpu" })).toRows();
    return await callsOf(Job.prototype, "read", async () => {
      deepStrictEqual((await query(limit, tables).collect({ engine })).toRows(), expected);
    });
  };
}

const followed = (limit: number, [events, ...steps]: Frame[]) =>
  steps.reduce(
    (query: Query, step) => query.join(step, { on: "key" }).drop("key").rename({ next: "key" }),
    events.filter((c) => c.x.lt(limit)),
  ).groupBy("key").aggregate((c) => ({ n: count(), kinds: c.x.countDistinct() }));

testGpus("seven joins take four readbacks at most, and then one", async (engine) => {
  using held = new DisposableStack();
  const run = await resident(engine, held, [events, ...rows(7, () => links(0))], followed);
  const reads = await run(100);
  ok(reads <= 4, `${reads} readbacks`);
  deepStrictEqual(await run(100), 1);
});

testGpus("a late join whose keys repeat, against expectation, gives every pair", async (engine) => {
  using held = new DisposableStack();
  const tables = [events, ...rows(3, () => links(0)), links(50)];
  const run = await resident(engine, held, tables, followed);
  for (const limit of [100, 100, 300]) await run(limit);
  const [first, ...steps] = tables;
  const strict = steps.reduce(
    (query: Query, step) =>
      query.join(step.select("key"), { on: "key", relationship: "many-to-one" }),
    first.filter((c) => c.x.lt(9)),
  );
  await rejects(strict.collect({ engine }), /many-to-one/);
});

testGpus(
  "a kept program serves a constant until more rows pass than it has room for",
  async (engine) => {
    using held = new DisposableStack();
    const run = await resident(
      engine,
      held,
      [events],
      (limit, [events]) =>
        events.filter((c) => c.x.lt(limit)).groupBy("key").aggregate((c) => ({ x: c.x.sum() })),
    );
    await run(100);
    for (const limit of [110, 0, 3]) deepStrictEqual(await run(limit), 1);
    for (const limit of [200, 1000]) ok(await run(limit) > 1);
    deepStrictEqual(await run(100), 1);
  },
);

testGpus("a kept plan or program serves only the same query", async (engine) => {
  const host = fromColumns({ n: [1n, 5n, 9n], x: [0.5, NaN, -Infinity], t: ["ß", "a", "A"] });
  using held = await host.toGpu({ engine });
  const queries: ((from: Frame) => Query)[] = [
    ...[1n, 5n, 1n].map((gap) => (from: Frame) =>
      from.select("n").join(from.select("n").rename({ n: "m" }), {
        where: (a, b) => a.n.lt(b.m).and(b.m.sub(a.n).ne(gap + 3n)),
      })
    ),
    ...[Infinity, -Infinity, NaN].map((limit) => (from: Frame) =>
      from.select("n", "x").join(from.select("n", "x").rename({ n: "m", x: "y" }), {
        where: (a, b) => a.n.le(b.m).and(a.x.add(b.y).lt(limit)),
      })
    ),
    ...[2, 2, 6].map((least) => (from: Frame) => from.filter((c) => c.n.gt(least).and(c.n.lt(6)))),
    ...[Infinity, -Infinity].map((end) => (from: Frame) =>
      from.filter((c) => c.n.gt(0)).slice(0, end)
    ),
    (from) => from.groupBy("t").aggregate(() => ({ n: count() })),
    (from) =>
      from.derive((c) => ({ t: c.t.upper() })).groupBy("t").aggregate(() => ({ n: count() })),
    (from) =>
      from.derive((c) => ({ t: c.t.lower() })).groupBy("t").aggregate(() => ({ n: count() })),
  ];
  for (const build of [...queries, ...queries]) {
    deepStrictEqual(
      (await build(held).collect({ engine })).toRows(),
      (await build(host).collect({ engine: "cpu" })).toRows(),
    );
  }
});
