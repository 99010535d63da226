import assert from "node:assert/strict";
import { column, desc, fromColumns } from "../../mod.ts";
import { testEngines } from "../support/engines.ts";
import { assertColumns } from "./support.ts";

const N = null;
const frame = fromColumns({ k: ["b", "a", "b", N, "a"], x1: [2, N, 9, 2, 4], x2: [0, 1, 2, 3, N] });

testEngines("filter keeps only true, and derive replaces in place", async (engine) => {
  const query = frame.filter((c) => c.x1.ne(9))
    .derive((c) => ({ old: c.x1, x1: c.x1.mul(10), unit: "g" }));
  await assertColumns(query, engine, {
    k: ["b", N, "a"],
    x1: [20, 20, 40],
    x2: [0, 3, N],
    old: [2, 2, 4],
    unit: ["g", "g", "g"],
  });
});

testEngines("select, drop, rename, head and slice", async (engine) => {
  await assertColumns(frame.select("x2", /^x/g).head(2), engine, { x2: [0, 1], x1: [2, N] });
  await assertColumns(frame.drop(/x/, /absent/).slice(-2), engine, { k: [N, "a"] });
  const swapped = frame.rename({ x1: "x2", x2: "x1" }).drop("k").slice(1, 3);
  await assertColumns(swapped, engine, { x2: [N, 9], x1: [1, 2] });
  assert.equal((await frame.drop(/./).slice(1, 99).collect({ engine })).rowCount, 4);
});

testEngines("dropMissing and distinct", async (engine) => {
  await assertColumns(frame.dropMissing().select("x2"), engine, { x2: [0, 2] });
  await assertColumns(frame.dropMissing(/x/).select("x2"), engine, { x2: [0, 2, 3] });
  await assertColumns(frame.distinct("k"), engine, {
    k: ["b", "a", N],
    x1: [2, N, 2],
    x2: [0, 1, 3],
  });
  const points = [{ a: 1 }, N, { a: N }, { a: 1 }, N];
  await assertColumns(fromColumns({ points }).distinct(), engine, { points: points.slice(0, 3) });
});

testEngines("sort and topK are stable, with missing last", async (engine) => {
  await assertColumns(frame.sort(desc("x1")).select("x2"), engine, { x2: [2, N, 0, 3, 1] });
  await assertColumns(frame.sort("k", desc("x1")).select("x2"), engine, { x2: [N, 1, 2, 0, 3] });
  await assertColumns(frame.topK(3, desc("x1")).select("x2"), engine, { x2: [2, N, 0] });
  const best = frame.groupBy("k").topK(1, desc("x1")).drop("x2");
  await assertColumns(best, engine, { k: ["a", "b", N], x1: [4, 9, 2] });
});

testEngines("the six joins", async (engine) => {
  const left = fromColumns({ id: [7, N, 8, N], v: [1, 2, 3, 4] });
  const right = fromColumns({ v: ["w", "x", "y", "z"], key: [9, 7, N, 7] });
  const expected = {
    inner: { id: [7, 7], v: [1, 1], v_right: ["x", "z"] },
    left: { id: [7, 7, N, 8, N], v: [1, 1, 2, 3, 4], v_right: ["x", "z", N, N, N] },
    right: { id: [7, 7, 9, N], v: [1, 1, N, N], v_right: ["x", "z", "w", "y"] },
    full: {
      id: [7, 7, N, 8, N, 9, N],
      v: [1, 1, 2, 3, 4, N, N],
      v_right: ["x", "z", N, N, N, "w", "y"],
    },
    semi: { id: [7], v: [1] },
    anti: { id: [N, 8, N], v: [2, 3, 4] },
  };
  for (const how of Object.keys(expected) as (keyof typeof expected)[]) {
    await assertColumns(left.join(right, { on: { id: "key" }, how }), engine, expected[how]);
  }
  const checked = left.join(right, { on: { id: "key" }, relationship: "many-to-one" });
  await assert.rejects(checked.collect({ engine }), /many-to-one: a value of id repeats/);
});

testEngines("keys of different types join by their values", async (engine) => {
  const left = fromColumns({ n: [2n ** 53n + 1n, 2n, 2n], s: ["a", "a", "b"], v: [1, 2, 3] });
  const right = fromColumns({ s: ["b", "a", "a"], n: [2, 2 ** 53, 2.5], v: [4, 5, 6] });
  const joined = left.join(right, { on: ["n", "s"], suffix: "2" });
  await assertColumns(joined, engine, { n: [2n], s: ["b"], v: [3], v2: [4] });
});

testEngines("concat matches names, widens types and fills with missing", async (engine) => {
  const joined = fromColumns({ a: [1], none: [N] })
    .concat(fromColumns({ b: ["x"], a: [0.5] }), fromColumns({ none: ["y"] }));
  await assertColumns(joined, engine, { a: [1, 0.5, N], none: [N, N, "y"], b: [N, "x", N] });
});

testEngines("pivotLonger, and pivotWider back", async (engine) => {
  const wide = fromColumns({ id: ["q", N], lo: [1, N], hi: [2.5, 4] });
  const long = wide.pivotLonger(["lo", /^h/], { namesTo: "end", valuesTo: "v" });
  await assertColumns(long, engine, {
    id: ["q", "q", N, N],
    end: ["lo", "hi", "lo", "hi"],
    v: [1, 2.5, N, 4],
  });
  const options = { namesFrom: "end", valuesFrom: "v", engine };
  assert.deepEqual((await long.pivotWider(options)).toRows(), wide.toRows());
  // `fill` is for cells with no row, not for missing values.
  assert.deepEqual((await long.slice(1).pivotWider({ ...options, fill: 0 })).toRows(), [
    { id: "q", hi: 2.5, lo: 0 },
    { id: N, hi: 4, lo: N },
  ]);
  await assert.rejects(long.concat(long).pivotWider(options), {
    name: "RangeError",
    message: /the cell for id "q", end "lo" repeats, in rows 0 and 4/,
  });
});

testEngines("describe", (engine) =>
  assertColumns(
    fromColumns({ name: [1, 3, N, 5], value: ["a", "a", "b", N] }).describe(),
    engine,
    {
      name: ["name", "value"],
      type: ["i32", "string"],
      present: [3, 3],
      missing: [1, 1],
      distinct: [3, 2],
      mean: [3, N],
      sd: [2, N],
      min: [1, N],
      q25: [2, N],
      median: [3, N],
      q75: [4, N],
      max: [5, N],
    },
  ));

testEngines("any text is an ordinary name", async (engine) => {
  const odd = fromColumns({ ["__proto__"]: [1, 1], "": [2, 3], "a */ b": column([4, 5], "u8") })
    .groupBy("__proto__")
    .aggregate((c) => ({ constructor: c[""].add(c["a */ b"]).add(c.__proto__).sum() }));
  const [row] = (await odd.collect({ engine })).toRows();
  assert.deepEqual(Object.entries(row), [["__proto__", 1], ["constructor", 16]]);
});

Deno.test("pivotWider names columns by any scalar, and refuses a clash or a vast result", async () => {
  const options = { namesFrom: "k", valuesFrom: "v" };
  const years = await fromColumns({ k: [2001, N, 2000], v: [1, 2, 3] }).pivotWider(options);
  assert.deepEqual(years.columnNames, ["2001", "NA", "2000"]);
  await assert.rejects(
    fromColumns({ id: [1], k: ["id"], v: [1] }).pivotWider(options),
    /two columns would be named "id"/,
  );
  const each = Int32Array.from({ length: 30_000 }, (_, i) => i);
  await assert.rejects(
    fromColumns({ id: each, k: each, v: each }).pivotWider({ ...options, engine: "cpu" }),
    /30000 rows by 30000 columns is past the limits/,
  );
});
