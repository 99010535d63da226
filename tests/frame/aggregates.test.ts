import assert from "node:assert/strict";
import { column, corr, count, cov, fromColumns, rowNumber } from "../../mod.ts";
import { testEngines } from "../support/engines.ts";
import { assertCases, assertColumns, assertDerives } from "./support.ts";

const T = true, F = false, N = null;

const groups = fromColumns({
  k: ["b", "a", N, "b", "a", "b", "a"],
  x: [N, 1, N, 8, 3, 2, 5],
  y: [9, 2, 1, -16, 6, -4, 10],
  p: [N, T, N, F, T, F, T],
});

testEngines(
  "aggregates by group, in key order",
  (engine) =>
    assertCases((callback) => groups.groupBy("k").aggregate(callback), engine, (c) => ({
      key: [c.k.upper(), ["A", "B", N]],
      rows: [count(), [3, 3, 1], "int"],
      present: [c.x.count(), [3, 2, 0], "int"],
      distinct: [c.p.countDistinct(), [1, 1, 0]],
      sum: [c.x.sum(), [9, 10, N], "int"],
      trues: [c.p.sum(), [3, 0, N], "int"],
      mean: [c.x.mean(), [3, 5, N], "f64"],
      range: [c.x.max().sub(c.x.min()), [4, 6, N]],
      variance: [c.x.variance(), [4, 18, N]],
      sd: [c.x.sd(), [2, Math.sqrt(18), N]],
      median: [c.x.median(), [3, 5, N]],
      quartile: [c.x.quantile(0.25), [2, 3.5, N]],
      first: [c.x.first(), [1, 8, N], "i32"],
      last: [c.x.last(), [5, 2, N]],
      any: [c.p.any(), [T, F, N]],
      all: [c.p.all(), [T, F, N]],
      cov: [cov(c.x, c.y), [8, -36, N]],
      corr: [corr(c.x, c.y).round(9), [1, -1, N]],
      aboveMean: [c.x.gt(c.x.mean()).sum(), [1, 1, N]],
    })),
);

testEngines("skipMissing: false propagates as R does", (engine) => {
  const strict = { skipMissing: false };
  return assertCases((callback) => groups.groupBy("k").aggregate(callback), engine, (c) => ({
    sum: [c.x.sum(strict), [9, N, N]],
    first: [c.x.first(strict), [1, N, N]],
    last: [c.x.last(strict), [5, 2, N]],
    any: [c.p.any(strict), [T, N, N]],
    all: [c.p.all(strict), [T, F, N]],
  }));
});

testEngines("aggregates that other engines got wrong", async (engine) => {
  const frame = fromColumns({
    nan: [3, 8, NaN],
    offset: [1e9 + 1, 1e9 + 2, 1e9 + 3],
    large: [2e9, 2e9, N],
    single: column([16777216, 1, 1], "f32"),
    cancels: [1e100, 1, -1e100],
  });
  await assertCases((callback) => frame.aggregate(callback), engine, (c) => ({
    max: [c.nan.max(), [NaN]],
    variance: [c.offset.variance(), [1]],
    sum: [c.large.sum(), [4e9]],
    mean: [c.large.mean(), [2e9]],
    single: [c.single.sum(), [16777218], "f64"],
    exact: [c.cancels.sum(), [1]],
  }));
  const counts = fromColumns({ k: [0, N, 0] }).groupBy("k").aggregate(() => ({ n: count() }));
  await assertColumns(counts, engine, { k: [0, N], n: [2, 1] });
});

testEngines("no rows give one row without groups, and none with them", async (engine) => {
  const none = groups.head(0);
  const totals = none.aggregate((c) => ({ n: count(), sum: c.x.sum() }));
  await assertColumns(totals, engine, { n: [0], sum: [N] });
  await assertColumns(none.groupBy("k").aggregate(() => ({ n: count() })), engine, {
    k: [],
    n: [],
  });
  const blank = fromColumns({ x: [N, N] }).aggregate((c) => ({ max: c.x.max(), one: 1 }));
  await assertColumns(blank, engine, { max: [N], one: [1] });
});

testEngines("unordered groups are the same groups", async (engine) => {
  const result = await groups.groupBy("k").unordered().aggregate(() => ({ n: count() }))
    .collect({ engine });
  assert.deepEqual(
    new Map(result.toRows().map(({ k, n }) => [k, n])),
    new Map([["a", 3], ["b", 3], [N, 1]]),
  );
});

testEngines(
  "windows in row order",
  (engine) =>
    assertDerives(fromColumns({ x: [N, 3, 1, N, 3, 5] }), engine, (c) => ({
      row: [rowNumber(), [0, 1, 2, 3, 4, 5], "int"],
      lag: [c.x.lag(), [N, N, 3, 1, N, 3], "i32"],
      lead: [c.x.lead(2), [1, N, 3, 5, N, N]],
      cumSum: [c.x.cumSum(), [N, 3, 4, N, 7, 12], "int"],
      cumMin: [c.x.cumMin(), [N, 3, 1, N, 1, 1]],
      cumMax: [c.x.cumMax(), [N, 3, 3, N, 3, 5]],
      forward: [c.x.fillForward(), [N, 3, 1, 1, 3, 5]],
      backward: [c.x.fillBackward(), [3, 3, 1, 3, 3, 5]],
      rank: [c.x.rank(), [N, 2, 1, N, 2, 4]],
      dense: [c.x.denseRank({ descending: true }), [N, 2, 3, N, 2, 1]],
      sum: [c.x.rolling(2).sum(), [N, 3, 4, 1, 3, 8]],
      mean: [c.x.rolling(2).mean(), [N, 3, 2, 1, 3, 4], "f64"],
      min: [c.x.rolling(3).min(), [N, 3, 1, 1, 1, 3]],
      max: [c.x.rolling(3).max(), [N, 3, 3, 3, 3, 5]],
      share: [c.x.div(c.x.sum()), [N, 3 / 12, 1 / 12, N, 3 / 12, 5 / 12]],
    })),
);

testEngines("derive and filter work within groups, and keep row order", async (engine) => {
  await assertCases((callback) => groups.groupBy("k").derive(callback), engine, (c) => ({
    row: [rowNumber(), [0, 0, 0, 1, 1, 2, 2]],
    centred: [c.x.sub(c.x.mean()), [N, -2, N, 3, 0, -3, 2]],
    climbed: [c.x.sub(c.x.lag()).cumSum(), [N, N, N, N, 2, -6, 4]],
  }));
  const greatest = groups.groupBy("k").filter((c) => c.x.eq(c.x.max())).select("k", "x");
  await assertColumns(greatest, engine, { k: ["b", "a"], x: [8, 5] });
});
