// Queries and types far larger than most, which must compile within WGSL's own limits.

import assert from "node:assert/strict";
import { column, fromColumns, type Gpu, type Query, wgsl, when } from "../../mod.ts";
import { testGpus } from "../support/engines.ts";
import { brieflyOn } from "../queries/depth.ts";

brieflyOn("portable");

const small = fromColumns({ x: [3, null, -2, 7], s: ["a", "b", null, "a"] });

async function assertLikeCpu(query: Query, engine: Gpu) {
  assert.deepEqual(
    (await query.collect({ engine })).toRows(),
    (await query.collect({ engine: "cpu" })).toRows(),
  );
}

testGpus("an expression at the limit of depth", async (engine) => {
  await assertLikeCpu(
    small.groupBy("s").aggregate((c) => {
      let sum = c.x.add(1);
      for (let i = 0; i < 1450; i++) sum = sum.add(c.x);
      return { total: sum.sum() };
    }),
    engine,
  );
});

testGpus("text through branches at the limit of depth", async (engine) => {
  await assertLikeCpu(
    small.derive((c) => {
      const positive = c.x.gt(0);
      let text = when(positive, c.s).otherwise("none");
      for (let i = 0; i < 1450; i++) text = when(positive, text).otherwise(c.s);
      return { text };
    }),
    engine,
  );
});

testGpus("hundreds of verbs, branches and nested branches", async (engine) => {
  let query: Query = small.filter((c) => c.x.isPresent());
  for (let i = 0; i < 300; i++) {
    query = query.derive((c) => ({ x: c.x.bitXor(i) })).filter((c) => c.x.ne(-9999));
  }
  await assertLikeCpu(query, engine);
  await assertLikeCpu(
    small.derive((c) => {
      let chain = when(c.x.eq(-3), "first"), nested = c.x.add(0);
      for (let i = -2; i < 200; i++) chain = chain.when(c.x.eq(i), `is ${i}`);
      for (let i = 0; i < 150; i++) nested = when(c.x.ne(i), nested).otherwise(-i);
      return { chain: chain.otherwise(c.s), nested };
    }),
    engine,
  );
});

testGpus("hundreds of columns, aggregates and keys", async (engine) => {
  const names = Array.from({ length: 120 }, (_, i) => `c${i}`);
  const wide = fromColumns(
    Object.fromEntries(names.map((name, i) => [name, [i, null, 1e6 * i, i]])),
  );
  await assertLikeCpu(
    wide.aggregate((c) => Object.fromEntries(names.map((name) => [name, c[name].sum()]))),
    engine,
  );
  await assertLikeCpu(wide.dropMissing().distinct(...names.slice(0, 24)), engine);
  await assertLikeCpu(
    wide.groupBy(...names.slice(0, 12)).derive((c) => ({ rank: c.c99.rank() })),
    engine,
  );
});

testGpus("a match over 127 members, and over members nested in members", async (engine) => {
  const tags = Array.from({ length: 127 }, (_, i) => `m${i}`);
  const type = { union: Object.fromEntries(tags.map((tag) => [tag, "i32" as const])) };
  const u = column([...tags.map((tag, value) => ({ tag, value })), null], type);
  await assertLikeCpu(
    fromColumns({ u }).derive((c) => ({
      tag: c.u.tag(),
      y: c.u.match(Object.fromEntries(tags.map((tag, i) => [tag, () => c.u.as(tag).add(i)]))),
    })),
    engine,
  );
  await assertLikeCpu(
    fromColumns({ u }).derive((c) => {
      let y = c.u.as("m0").add(0);
      for (let i = 1; i < 100; i++) {
        const inner = y;
        y = c.u.match({ [`m${i}`]: () => inner.fillMissing(i), _: () => inner });
      }
      return { y };
    }),
    engine,
  );
});

testGpus("a long loop gives its whole result or an error, never a part", async (engine) => {
  const triangle = wgsl({
    args: { n: "u32" },
    returns: "u32",
    body: "var sum = 0u; for (var i = 0u; i < n; i++) { sum = 3u * sum + i; } return sum;",
  });
  const run = (n: number) =>
    fromColumns({ n: Uint32Array.of(n) }).derive((c) => ({ n: triangle(c.n) })).collect({ engine });
  const expected = (
    n: number,
  ) => [{ n: Array.from({ length: n }).reduce((sum: number, _, i) => 3 * sum + i >>> 0, 0) }];
  assert.deepEqual((await run(1000)).toRows(), expected(1000));
  await run(100_000).then(
    (result) => assert.deepEqual(result.toRows(), expected(100_000)),
    (error) =>
      assert.ok(
        engine.info.software && /too long for this software adapter/.test(error.message),
        error,
      ),
  );
});
