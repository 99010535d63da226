import { deepStrictEqual, rejects } from "node:assert";
import fc from "fast-check";
import { missingColumn } from "../../columns/scalars.ts";
import { frameOfTable } from "../../frame/internal.ts";
import type { AnyRow } from "../../frame/types/values.ts";
import * as lacuna from "../../mod.ts";
import { arbitraryColumn, SCALAR_TYPES } from "../support/arbitrary_columns.ts";
import { concatColumns } from "../../columns/concat.ts";
import { SEED } from "../support/random.ts";
import { assertAgrees, testCluster } from "./server.ts";

const { column, corr, count, cov, desc, fromColumns, rowNumber, struct, tagged, when } = lacuna;

const Shape = { union: { Circle: { struct: { r: "u8" } }, Note: "string" } } as const;
const circle = (r: number | null) => ({ tag: "Circle", value: { r } });
const note = (value: string) => ({ tag: "Note", value });

const rows: lacuna.DataFrame = fromColumns({
  g: ["b", "😀", null, "b", "\uffff", "b", null, "😀", "b"],
  k: [0, NaN, null, -0, Infinity, NaN, 0, null, 2.5],
  x: [1e9 + 1, 2, null, 1e9 + 2, null, 1e9 + 3, -0, 0.1, null],
  n: column([2e9, -3, 5, 2e9, null, 7, null, -3, 1], "i32"),
  u: column([2n ** 63n, 1n, null, 5n, 0n, 2n ** 62n, 3n, 1n, null], "u64"),
  b: [true, false, null, true, null, false, true, false, null],
  shape: column(
    [null, circle(255), note(""), circle(null), null, note("x"), circle(1), null, null],
    Shape,
  ),
}) as lacuna.DataFrame;
const other: lacuna.DataFrame = fromColumns({
  k: [NaN, null, 0, 7, -0, 7],
  g: ["b", null, "b", "z", null, "a"],
  y: [1, 2, 3, 4, 5, 6],
}) as lacuna.DataFrame;

function testQueries(title: string, queries: Record<string, () => lacuna.Frame>): void {
  testCluster(title, async (cluster) => {
    for (const [label, build] of Object.entries(queries)) {
      await assertAgrees(build(), build(), cluster, label);
    }
  });
}

testCluster("columns of every type go to Spark and come back as they were", async (engine) => {
  const scalars = SCALAR_TYPES.map((type) => fc.constant(type));
  const samples = [
    ...scalars.flatMap((type) => fc.sample(arbitraryColumn(type), { seed: SEED, numRuns: 2 })),
    ...fc.sample(arbitraryColumn(), { seed: SEED, numRuns: 40 }),
  ];
  const padded = samples.map(({ data }, i) =>
    [`\`${i}\`.*`, concatColumns([data, missingColumn(data.type, 40 - data.length)])] as const
  );
  const frame = frameOfTable({ rowCount: 40, columns: new Map(padded) });
  for (const part of [frame, await frame.slice(3).collect(), await frame.head(0).collect()]) {
    const back = await part.collect({ engine });
    deepStrictEqual([back.types, back.toRows()], [part.types, part.toRows()]);
  }
});

const summaries = (c: lacuna.Columns<AnyRow>) => ({
  rows: count(),
  shapes: c.shape.count(),
  kinds: c.k.countDistinct(),
  ...Object.fromEntries(
    ["x", "n", "u", "b", "k"].flatMap((name) =>
      (["sum", "mean", "min", "max"] as const).map((
        op,
      ) => [`${op} ${name}`, (c[name] as AnyRow)[op]()])
    ),
  ),
  least: c.g.min(),
  first: c.shape.first(),
  last: c.x.last(),
  end: c.x.last({ skipMissing: false }),
  any: c.b.any(),
  all: c.b.all({ skipMissing: false }),
  or: c.u.bitOrAll(),
  and: c.n.bitAndAll(),
  variance: c.x.variance(),
  sd: c.k.sd(),
  cov: cov(c.k, c.n),
  corr: corr(c.n, c.b),
  median: c.n.median(),
  quantile: c.k.quantile(0.7),
});

testQueries("aggregates", {
  whole: () => rows.aggregate(summaries),
  "of no rows": () => rows.filter((c) => c.n.eq(99)).aggregate(summaries),
  "by text": () => rows.derive((c) => ({ key: c.g })).groupBy("key").aggregate(summaries),
  "by floats": () => rows.groupBy("k", "u").aggregate(() => ({})),
  "after a sort": () =>
    rows.sort(desc("g"), "k").groupBy("b").aggregate((c) => ({ n: c.n.first(), x: c.x.last() })),
  "as windows": () => rows.groupBy("g").derive(summaries),
  describe: () => rows.select("x", "g", "shape").describe(),
});

const windows = (c: lacuna.Columns<AnyRow>) => ({
  row: rowNumber(),
  lag: c.shape.lag(),
  lead: c.n.lead(2),
  far: c.n.lead(2 ** 40),
  forward: c.x.fillForward(),
  backward: c.shape.fillBackward(),
  rank: c.k.rank({ descending: true }),
  dense: c.g.denseRank(),
  total: c.n.cumSum(),
  least: c.k.cumMin(),
  most: c.g.cumMax(),
  sum: c.u.rolling(2).sum(),
  mean: c.x.rolling(3).mean(),
  min: c.n.rolling(1).min(),
  max: c.k.rolling(2 ** 40).max(),
});

testQueries("windows", {
  whole: () => rows.derive(windows),
  grouped: () => rows.sort(desc("n")).groupBy("g").derive(windows),
  "of one row": () => rows.aggregate(() => ({ n: count() })).derive((c) => ({ m: c.n.cumSum() })),
  filter: () => rows.groupBy("g").filter((c) => c.n.gt(c.n.mean())),
});

testQueries("row order", {
  stable: () => rows.sort(desc("u")).sort(desc("k"), "b"),
  top: () => rows.topK(4, desc("g")),
  "top of groups": () => rows.groupBy("g").topK(2, desc("k")),
  "more than a heap holds": () => rows.sort("n").head(200_000),
  distinct: () => rows.sort(desc("n")).distinct("k"),
  "distinct unions": () => rows.select("shape").distinct(),
  "no columns": () => rows.filter((c) => c.b).select(),
  ...Object.fromEntries(
    [[2, 5], [3, Infinity], [-3, Infinity], [-5, -2], [1, -2], [-7, 4], [5, 2], [-Infinity, 2]]
      .map(([start, end]) => [`slice ${start} ${end}`, () => rows.slice(start, end)]),
  ),
});

testQueries("joins", {
  ...Object.fromEntries(
    (["inner", "left", "right", "full", "semi", "anti"] as const)
      .map((how) => [how, () => rows.join(other.sort(desc("y")), { on: "k", how })]),
  ),
  "on two keys": () => rows.join(other, { on: ["g", "k"], how: "full" }).slice(2, -1),
  "with itself": () => rows.join(rows, { on: { u: "n" } }),
  checked: () =>
    rows.join(other.filter((c) => c.y.gt(1)), { on: "g", relationship: "many-to-one" }),
});

testQueries("reshaping and unions", {
  concat: () => rows.sort("g").concat(other.sort(desc("g")), rows.head(2), other),
  longer: () =>
    rows.sort("b").pivotLonger(["x", "n", "k"], { namesTo: "__proto__", valuesTo: "v" }),
  unions: () =>
    rows.derive((c) => ({
      tag: c.shape.tag(),
      isNote: c.shape.is("Note"),
      size: c.shape.match({ Circle: (s: AnyRow) => s.field("r").mul(2), _: () => -1 }),
      pair: struct({ a: c.u, b: c.shape }),
      built: when(c.b, tagged(Shape, "Note", c.g)).otherwise(c.shape),
    })),
});

testCluster("long queries run, and those past the limits are refused", async (engine) => {
  const repeat = (times: number, step: (query: lacuna.Frame) => lacuna.Query) =>
    Array.from({ length: times }).reduce<lacuna.Frame>(step, rows.select("x"));
  const doubled = repeat(110, (query) => query.derive((c) => ({ x: c.x.add(c.x) })));
  await assertAgrees(doubled, doubled, engine);
  const long = repeat(900, (query) => query.derive((c) => ({ x: c.x.add(c.x) })));
  await rejects(long.collect({ engine }), /too many steps/);
  await rejects(
    repeat(30, (query) => query.concat(query).head(3)).collect({ engine }),
    /too large/,
  );
});

testCluster("pivotWider spreads what Spark computed", async (engine) => {
  const options = { namesFrom: "g", valuesFrom: "n" } as const;
  const long = rows.groupBy("k", "g").aggregate(() => ({ n: count() }));
  const wide = await long.pivotWider({ ...options, engine });
  deepStrictEqual(wide.toRows(), (await long.pivotWider({ ...options, engine: "cpu" })).toRows());
});

testCluster("queries throw what they throw locally, and only then", async (engine) => {
  const big = fromColumns({ v: [2n ** 62n, 2n ** 62n, -(2n ** 62n)], text: ["1", "x", "3"] });
  for (
    const query of [
      big.head(2).aggregate((c) => ({ total: c.v.sum() })),
      big.derive((c) => ({ total: c.v.cumSum() })),
      rows.head(0).join(other, { on: "k", relationship: "many-to-one" }),
      rows.join(other.head(2), { on: "k", relationship: "one-to-one" }),
    ]
  ) {
    const error = await query.collect({ engine: "cpu" }).catch((error) => error);
    await rejects(query.collect({ engine }), error);
  }
  const numbers = big.slice(0, 3).join(fromColumns({ text: ["1", "3"] }), { on: "text" });
  for (
    const query of [
      big.aggregate((c) => ({ total: c.v.sum(), mean: c.v.abs().mean() })),
      numbers.filter((c) => c.text.cast("i32").gt(1)),
    ]
  ) await assertAgrees(query, query, engine);
});
