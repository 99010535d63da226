import assert from "node:assert/strict";
import { column, type Frame, fromColumns, meanOf } from "../../mod.ts";
import { assertAgrees, testCluster } from "./server.ts";

const rows: Frame = fromColumns({
  g: ["b", "a", null, "b", "a", "b", null, "b"],
  level: column(["x", "z", "x", null, "z", "x", "z", "z"], { factor: ["z", "y", "x"] }),
  t: [5, 1, 3, 2, null, 9, 4, 2],
  x_1: [1000, 0.125, null, null, -2.5, 8, 1.005, 8],
  y_1: ["a.b..", "aaa", "", "😀.é", null, "a", ".", "b.c"],
  at: [-1, -2, -1, -2, 0, -9, 1, -(2 ** 40)],
}) as Frame;

const QUERIES: Record<string, Frame> = {
  numbers: rows.derive((c) => ({
    a: c.x_1.log10(),
    b: c.x_1.tan(),
    c: c.x_1.atan2(c.at),
    d: c.x_1.clip(-1, c.t).sign(),
    e: meanOf(c.x_1, c.t),
  })),
  text: rows.derive((c) => ({
    a: c.y_1.splitPart(".", c.at),
    b: c.y_1.splitPart("aa", -1),
    c: c.y_1.splitPart("", c.at),
    d: c.y_1.slice(c.at, -1).padStart(4, "é-"),
    e: c.x_1.toFixed(2),
    f: c.y_1.cast("binary").length(),
    g: c.y_1.cast("binary").cast("string"),
  })),
  windows: rows.groupBy("g").derive((c) => ({
    a: c.x_1.ntile(2),
    b: c.x_1.rank({ ties: "average" }),
    c: c.x_1.rolling(3, { centre: true, min: 2 }).sd(),
    d: c.x_1.interpolate({ by: c.t }),
  })),
  aggregates: rows.groupBy("g")
    .aggregate((c) => ({ a: c.level.mode(), b: c.x_1.weightedMean(c.t) })),
  slice: rows.groupBy("g").slice(-2),
  sample: rows.sample(3, { seed: 1 }),
  replace: rows.groupBy("g").sample(3, { seed: 1, replace: true }),
  complete: rows.complete("g", "level", { fill: { t: 0 } }),
  longer: rows.pivotLonger(/_/, { namesTo: [".value", "wave"] }),
};

for (const [label, query] of Object.entries(QUERIES)) {
  testCluster(
    `analysis agrees with the CPU: ${label}`,
    (cluster) => assertAgrees(query, query, cluster),
  );
}

testCluster("windows that Spark lacks are refused by name", async (engine) => {
  const bySpan = rows.derive((c) => ({ y: c.x_1.rolling({ by: c.t, span: 2 }).sum() }));
  await assert.rejects(bySpan.collect({ engine }), /Cannot run rolling\(\{ by, span \}\) on Spark/);
  const decaying = rows.derive((c) => ({ y: c.x_1.ewm({ alpha: 0.5 }) }));
  await assert.rejects(decaying.collect({ engine }), /Cannot run ewm on Spark/);
});
