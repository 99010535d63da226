import assert from "node:assert/strict";
import { column, desc, type Frame, fromColumns, fromRows } from "../../mod.ts";
import { assertColumns, columnsOf } from "../frame/support.ts";
import { assertSameFrame, streamOf } from "../run/support.ts";
import { testEngines } from "../support/engines.ts";
import { brieflyOn } from "../queries/depth.ts";

brieflyOn("portable");

const N = null;
const pets = fromColumns({
  kind: ["dog", "cat", N, "cat", "dog", "cat"],
  age: [3, -12, 5, 14, -3, 1],
});

testEngines("count, computed keys, and rows by position in each group", async (engine) => {
  const ages = (frame: Frame, age: number[]) => assertColumns(frame.select("age"), engine, { age });
  await assertColumns(pets.count("kind"), engine, { kind: ["cat", "dog", N], n: [3, 2, 1] });
  await assertColumns(pets.count(), engine, { n: [6] });
  await assertColumns(pets.count("kind").count("n"), engine, { n: [1, 2, 3], nn: [1, 1, 1] });
  await assertColumns(pets.groupBy("kind", (c) => ({ old: c.age.gt(2) })).count(), engine, {
    kind: ["cat", "cat", "dog", "dog", N],
    old: [false, true, false, true, true],
    n: [2, 1, 1, 1, 1],
  });
  await ages(pets.sort((c) => [c.age.abs(), desc(c.age.neg())]), [1, -3, 3, 5, -12, 14]);
  await ages(pets.sort("kind", (c) => desc(c.age.abs())), [14, -12, 1, 3, -3, 5]);
  await ages(pets.groupBy("kind").topK(1, (c) => c.age.sub(c.age.mean()).abs()), [1, 3, 5]);
  await ages(pets.groupBy("kind").head(2), [-12, 14, 3, -3, 5]);
  await ages(pets.groupBy("kind").slice(-1), [1, -3, 5]);
  await ages(pets.groupBy("kind").slice(1, -1), [14]);
});

const many = fromColumns({
  i: Array.from({ length: 1000 }, (_, i) => i),
  g: Array.from({ length: 1000 }, (_, i) => i < 3 ? N : i % 2),
});

testEngines(
  "a seed draws the same rows on every engine, and from a stream",
  async (engine, where) => {
    for (const replace of [false, true]) {
      for (const keys of where === "cpu" ? [[], ["g"]] : [replace ? ["g"] : []]) {
        const draw = (frame: Frame) => frame.groupBy(...keys).sample(20, { seed: 9, replace });
        const found = await draw(where === "cpu" ? streamOf(many, [300]).query : many).collect({
          engine,
        });
        assertSameFrame(found, await draw(many).collect({ engine: "cpu" }));
        assert.equal(found.rowCount, keys.length === 0 ? 20 : replace ? 60 : 43);
        assert.ok(found.toRows().every(({ i, g }) => g === (i < 3 ? N : i % 2)));
      }
    }
    assert.deepEqual(await columnsOf(many.head(0).sample(3, { replace: true }), engine), {
      i: [],
      g: [],
    });
  },
);

Deno.test("samples are uniform, and differ by seed", async () => {
  const spread = (counts: number[], mean: number) =>
    counts.reduce((sum, count) => sum + (count - mean) ** 2 / mean, 0) / (counts.length - 1);
  const drawn = await columnsOf(many.sample(50_000, { seed: 1, replace: true }).count("i"), "cpu");
  assert.equal(drawn.n.length, 1000);
  assert.ok(Math.abs(spread(drawn.n as number[], 50) - 1) < 0.2);
  // Two groups of one size draw apart.
  const pairs = await columnsOf(
    many.slice(4, 24).groupBy("g").sample(2000, { seed: 2, replace: true }),
    "cpu",
  );
  const places = (pairs.i as number[]).map((i) => i >> 1);
  const alike = places.slice(0, 2000).filter((place, i) => place === places[2000 + i]).length;
  assert.ok(alike > 150 && alike < 250, `${alike}`);
  // Each of the 24 orders of four rows, by seed.
  const orders = new Map<string, number>();
  for (let seed = 0; seed < 240; seed++) {
    const { i } = await columnsOf(many.head(4).sample(9, { seed }), "cpu");
    assert.deepEqual(i.toSorted(), [0, 1, 2, 3]);
    orders.set(i.join(), (orders.get(i.join()) ?? 0) + 1);
  }
  assert.ok(orders.size === 24 && spread([...orders.values()], 10) < 2.2);
});

testEngines("rename by a function, withColumns and unnest", async (engine) => {
  const frame = fromRows([{ id: 1, at: { x: 1, name: "a" } }, { id: 2, at: N }])
    .withColumns({ id: column([7, 8], "u8"), z: [true, N] });
  await assertColumns(frame.unnest("at").rename((name) => name.toUpperCase()), engine, {
    ID: [7, 8],
    X: [1, N],
    NAME: ["a", N],
    Z: [true, N],
  });
});

testEngines(
  "complete adds every combination, unused levels and missing keys too",
  async (engine) => {
    const sales = fromColumns({
      sold: [5, 7, N, 1],
      size: column(["large", "small", "small", "large"], { factor: ["small", "medium", "large"] }),
      shop: ["", N, "", ""],
      note: ["a", "b", "c", "d"],
    });
    await assertColumns(sales.complete("shop", "size", { fill: { sold: 0 } }), engine, {
      shop: ["", "", "", "", N, N, N],
      size: ["small", "medium", "large", "large", "small", "medium", "large"],
      sold: [0, 0, 5, 1, 7, 0, 0],
      note: ["c", N, "a", "d", "b", N, N],
    });
    await assertColumns(sales.count("size").complete("size", { fill: 0 }), engine, {
      size: ["small", "medium", "large"],
      n: [2, 0, 2],
    });
  },
);

const wide = fromColumns({ id: [1, 2], x_a: [1, N], y_a: ["p", N], x_b: [2.5, 4] });

testEngines("pivotLonger cuts names into parts", async (engine) => {
  await assertColumns(wide.pivotLonger(/_/, { namesTo: [".value", "set"] }), engine, {
    id: [1, 1, 2, 2],
    set: ["a", "b", "a", "b"],
    x: [1, 2.5, N, 4],
    y: ["p", N, N, N],
  });
  const options = { namesTo: ["axis", "set"], separator: /[_.]/, valuesTo: "v", dropMissing: true };
  await assertColumns(wide.drop("y_a").pivotLonger(/_/, options), engine, {
    id: [1, 1, 2],
    axis: ["x", "x", "x"],
    set: ["a", "b", "b"],
    v: [1, 2.5, 4],
  });
  const kept = wide.pivotLonger(/_/, { namesTo: [".value", "set"], dropMissing: true });
  await assertColumns(kept.select("x"), engine, { x: [1, 2.5, 4] });
});

testEngines("pivotWider takes several names and values, and aggregates", async (engine) => {
  const long = fromColumns({
    id: [2, 1, 2, 2],
    k: ["b", "a", "b", "a"],
    year: [24, 24, 24, N],
    x: [1, 2, 3, 4],
    y: [0.5, N, 1, 2],
  });
  const sums = await long.drop("y")
    .pivotWider({ namesFrom: ["k", "year"], valuesFrom: "x", aggregate: (x) => x.sum(), engine });
  await assertColumns(sums, "cpu", { id: [2, 1], b_24: [4, N], a_24: [N, 2], a_NA: [4, N] });
  const both = await long.drop("year").derive((c) => ({ k: c.k.cast({ factor: ["a", "b"] }) }))
    .pivotWider({
      namesFrom: "k",
      valuesFrom: ["x", "y"],
      separator: ".",
      aggregate: (x) => x.max(),
      fill: { x: 0 },
      engine,
    });
  await assertColumns(both, "cpu", {
    id: [2, 1],
    "x.a": [4, 2],
    "x.b": [3, 0],
    "y.a": [2, N],
    "y.b": [1, N],
  });
});

Deno.test("bad arguments of verbs are named", async () => {
  const cases: [() => unknown, RegExp][] = [
    [() => pets.sample(-1), /number of rows must be a whole number from 0/],
    [() => pets.sample(1, { seed: 0.5 }), /seed must be a whole number/],
    [() => pets.rename(() => "same"), /two columns would be named "same"/],
    [() => pets.withColumns({ z: [1] }), /"z" has 1 values and the frame has 6 rows/],
    [() => pets.unnest("age"), /"age" is i32, not a struct/],
    [() => fromRows([{ x: 1, at: { x: 2 } }]).unnest("at"), /two columns would be named "x"/],
    [() => pets.complete(), /no column was named/],
    [() => pets.complete("kind", { fill: { agee: 0 } }), /"age"/],
    [() => pets.complete("kind", { fill: "none" }), /Cannot fill "age"/],
    [() => pets.sort(() => []), /no column to order by/],
    [() => wide.pivotLonger(/./, { namesTo: ["a", "b"] }), /cuts "id" into 1, and namesTo has 2/],
    [() => wide.pivotLonger(/_/, { namesTo: [".value", "x"] }), /two columns would be named "x"/],
    [() => pets.pivotWider({ namesFrom: [], valuesFrom: "age" }), /namesFrom names no column/],
    [
      () => pets.pivotWider({ namesFrom: "kind", valuesFrom: "age", aggregate: (x) => x.abs() }),
      /aggregate gave age.abs\(\)/,
    ],
  ];
  for (const [attempt, message] of cases) {
    await assert.rejects(async () => await attempt(), message);
  }
});
