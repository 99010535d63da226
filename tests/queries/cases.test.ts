import { deepStrictEqual, rejects } from "node:assert/strict";
import * as arrow from "apache-arrow";
import {
  column,
  count,
  desc,
  type Frame,
  fromArrow,
  fromColumns,
  readCsv,
  wgsl,
} from "../../mod.ts";
import { type TestEngine, testEngines, testGpus } from "../support/engines.ts";
import type { Value } from "./edges.ts";
import { brieflyOn } from "./depth.ts";

brieflyOn("native");

// Inputs of the kind that data-frame, CSV and GPU libraries have been reported to get wrong.

const csv = (text: string) => readCsv(new TextEncoder().encode(text));

async function assertResult(frame: Frame, engine: TestEngine, expected: Record<string, unknown[]>) {
  const result = await frame.collect({ engine });
  const columns = result.columnNames.map((name) => [name, result.column(name).toArray()]);
  deepStrictEqual(columns, Object.entries(expected));
}

const FILES: [title: string, text: string, types: object, values: Record<string, unknown[]>][] = [
  ["a quoted NA is text", 'c\n"NA"\nNA\nx', { c: "string" }, { c: ["NA", null, "x"] }],
  ["a leading zero is kept", "zip\n02134\n10001", { zip: "string" }, { zip: ["02134", "10001"] }],
  ["long identifiers stay apart", "id\n9007199254740993\n9007199254740992", { id: "i64" }, {
    id: [9007199254740993n, 9007199254740992n],
  }],
  ["empty text is not missing", 'k,s\n1,""\n2,\n3,a', { k: "i32", s: "string" }, {
    k: [1, 2, 3],
    s: ["", null, "a"],
  }],
  ["empty and repeated headers", '"",v,v\n1,7,8', { rownames: "i32", v: "i32", v_2: "i32" }, {
    rownames: [1],
    v: [7],
    v_2: [8],
  }],
  ["a decimal comma", "a;b\n4,25;1", { a: "f64", b: "i32" }, { a: [4.25], b: [1] }],
  ["NaN is not missing", "x\n2\n-Inf\nNaN\nNA", { x: "f64" }, { x: [2, -Infinity, NaN, null] }],
];

for (const [title, text, types, values] of FILES) {
  testEngines(`CSV: ${title}`, async (engine) => {
    const frame = await csv(text);
    deepStrictEqual({ ...frame.types }, types);
    // Every row is distinct, so this makes the engine tell the values apart.
    await assertResult(frame.distinct(), engine, values);
  });
}

testEngines("CSV: a late fraction makes the column f64", async (engine) => {
  const frame = await csv(`x\n${"1\n".repeat(30_000)}2.5`);
  deepStrictEqual(frame.types.x, "f64");
  await assertResult(frame.aggregate((c) => ({ x: c.x.sum() })), engine, { x: [30_002.5] });
});

testEngines("a missing value is neither equal nor unequal", async (engine) => {
  const frame = fromColumns({ x: [5, 6, null] });
  await assertResult(frame.filter((c) => c.x.ne(6)), engine, { x: [5] });
  await assertResult(frame.filter((c) => c.x.isIn([6]).not()), engine, { x: [5] });
});

testEngines("a missing key is not the zero of its type", async (engine) => {
  const zeros = { i32: 0, u64: 0n, f64: 0, bool: false, string: "", date: new Date(0) };
  for (const [type, zero] of Object.entries(zeros)) {
    const frame = fromColumns({ k: column([zero, null, zero] as Value, type as Value) });
    const counts = frame.groupBy("k").aggregate(() => ({ n: count() }));
    await assertResult(counts, engine, { k: [zero, null], n: [2, 1] });
  }
});

testEngines("missing join keys never match", async (engine) => {
  for (const k of [7, 0.5, "a"] as Value[]) {
    const joined = fromColumns({ k: [k, null, null] }).join(fromColumns({ k: [k, null] }), {
      on: "k",
    });
    await assertResult(joined, engine, { k: [k] });
  }
});

testEngines("missing sorts last in descending order too", async (engine) => {
  const frame = fromColumns({ same: [1, 1, 1], x: [2, null, 9] });
  const orders = [
    frame.sort(desc("x")),
    frame.sort("same", desc("x")),
    frame.sort(desc("x"), "same"),
    frame.topK(3, desc("x")),
  ];
  for (const sorted of orders) await assertResult(sorted.select("x"), engine, { x: [9, 2, null] });
});

testEngines("NaN is the maximum on every path", async (engine) => {
  const frame = fromColumns({ dense: [1, 1, 1], sparse: [0.5, 0.5, 0.5], x: [3, 8, NaN] });
  for (const rows of [frame, frame.groupBy("dense"), frame.groupBy("sparse")] as Value[]) {
    const greatest = (c: Value) => ({ x: c.x.max() });
    await assertResult(rows.aggregate(greatest).select("x"), engine, { x: [NaN] });
    await assertResult(rows.derive(greatest).select("x"), engine, { x: [NaN, NaN, NaN] });
  }
});

testEngines("variance survives a large offset", async (engine) => {
  for (const type of ["i32", "f64"] as const) {
    const frame = fromColumns({ x: column([1e9 + 1, 1e9 + 2, 1e9 + 3], type) });
    await assertResult(frame.aggregate((c) => ({ x: c.x.variance() })), engine, { x: [1] });
  }
});

testEngines("an i32 sum does not wrap", async (engine) => {
  const result = fromColumns({ x: Int32Array.of(2e9, 2e9) })
    .aggregate((c) => ({ sum: c.x.sum(), mean: c.x.mean() }));
  await assertResult(result, engine, { sum: [4e9], mean: [2e9] });
});

testEngines("a sliced Arrow bitmap keeps its place", async (engine) => {
  const values = Array.from({ length: 40 }, (_, row) => row === 35 ? null : row);
  const table = new arrow.Table({ x: arrow.vectorFromArray(values, new arrow.Int32()) });
  const gaps = fromArrow(table.slice(21)).derive((c) => ({ gap: c.x.isMissing() }));
  const gap = Array.from({ length: 19 }, (_, row) => row === 14);
  await assertResult(gaps, engine, { x: values.slice(21), gap });
});

testEngines("an f32 sum is not taken in f32", async (engine) => {
  const sum = fromColumns({ x: Float32Array.of(16777216, 1, 1) }).aggregate((c) => ({
    x: c.x.sum(),
  }));
  for (let run = 0; run < 10; run++) await assertResult(sum, engine, { x: [16777218] });
});

testEngines("a column may be past the default buffer limit", async (engine) => {
  const x = new Int32Array(70_000_000).fill(1);
  const sum = () => fromColumns({ x: x.subarray() }).aggregate((c) => ({ x: c.x.sum() }));
  await assertResult(sum(), engine, { x: [70_000_000] });
  // Ones alone are stored narrow, and so fit after all.
  x.set([1 + 2e9, 1 - 2e9], x.length - 2);
  await assertResult(sum(), engine, { x: [70_000_000] });
});

testGpus("a user shader that does not compile throws the compiler's message", async (engine) => {
  const broken = wgsl({ args: { x: "i32" }, returns: "i32", body: "return x + nowhere;" });
  const frame = fromColumns({ x: [1, 2] });
  await rejects(frame.derive((c) => ({ y: broken(c.x) })).collect({ engine }), /nowhere/);
  await assertResult(frame.filter((c) => c.x.gt(1)), engine, { x: [2] });
});
