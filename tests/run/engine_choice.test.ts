import assert from "node:assert/strict";
import { parquetSource } from "../../io/parquet/scan.ts";
import { estimateTimes, loadingTimes } from "../../run/costs.ts";
import { planOf, queryOfSource } from "../../frame/internal.ts";
import { column, count, fromColumns, gpu, wgsl, writeParquet } from "../../mod.ts";
import { gpuOf, testEngines, testShared } from "../support/engines.ts";
import { assertColumns } from "../frame/support.ts";
import { scratch } from "../io/files_support.ts";

const COLD = { deviceIsOpen: false, cores: 16, decoded: new Set<never>() };
const frame = fromColumns({ k: [1, 2, 3], x: [0.5, null, 2], unused: ["a", "b", "c"] });

Deno.test("explain gives the optimised plan, the engine and the reason", async () => {
  const query = frame.derive((c) => ({ y: c.x.mul(2) })).filter((c) => c.k.gt(1)).select("y");
  const text = await query.explain();
  assert.match(
    text,
    /^Optimised plan:\n +project y = x.mul\(2\)\n +filter k.gt\(1\)\n +scan k, x \(/,
  );
  assert.match(text, /Runs on the CPU, because it should take 1 ms on the CPU and \d+ ms on a GPU/);
  assert.match(await query.explain({ engine: "cpu" }), /the CPU, because it was asked for/);
});

Deno.test("the GPU is expected to win only when there is much to do", () => {
  const schema = [{ name: "x", type: "f64" }] as const;
  const gpuWins = (estimatedRows: number, sort: boolean): boolean => {
    const stream = { label: "", schema, estimatedRows, batches: () => assert.fail("read") };
    const scan = queryOfSource({ kind: "stream", stream }, schema);
    const { cpuMs, gpuMs } = estimateTimes(planOf(sort ? scan.sort("x") : scan), COLD);
    return gpuMs < cpuMs;
  };
  assert.deepEqual([gpuWins(1e4, true), gpuWins(1e8, true), gpuWins(1e8, false)], [
    false,
    true,
    false,
  ]);
});

Deno.test("a file goes to the GPU when decoding it there repays the start-up", () => {
  const schema = [{ name: "x", type: "f64" }] as const;
  const gpuWins = (bytes: number, cores: number, decodes: boolean): boolean => {
    const stream = {
      label: "",
      schema,
      estimatedRows: bytes / 200,
      fileSize: () => ({ format: "csv", bytes, converted: 0.5 }),
      batches: () => assert.fail("read"),
    };
    const scan = queryOfSource({ kind: "stream", stream }, schema);
    const decoded = new Set(decodes ? [planOf(scan)] : []);
    const plan = planOf(scan.aggregate((c) => ({ x: c.x.sum() })));
    const { cpuMs, gpuMs } = estimateTimes(plan, { ...COLD, cores, decoded });
    return gpuMs < cpuMs;
  };
  assert.deepEqual([1e4, 1e8, 5e9].map((bytes) => gpuWins(bytes, 16, true)), [false, false, true]);
  assert.deepEqual([gpuWins(5e8, 2, true), gpuWins(2e9, 2, false)], [true, false]);
});

Deno.test("Parquet is weighed by the text that it unpacks to, however well that packs", async () => {
  using files = scratch();
  const note = Array.from({ length: 1000 }, (_, row) => `${row} ${"so on ".repeat(100)}`);
  await writeParquet(fromColumns({ note, n: note.map((_, row) => row) }), files.path("x"));
  const source = await parquetSource([files.path("x")], { types: new Map() });
  const { bytes, textBytes } = source.fileSize!(["note", "n"]);
  assert.ok(bytes < 1e5 && textBytes! > 6e5 && textBytes! < 7e5);
  assert.equal(source.fileSize!(["n"]).textBytes, 0);

  const gpuWins = (decoded: number): boolean => {
    const { cpuMs, gpuMs } = loadingTimes({ format: "parquet", bytes: 1e8 }, decoded, false, 16);
    return gpuMs < cpuMs;
  };
  assert.deepEqual([gpuWins(1e8), gpuWins(1e9)], [false, true]);
});

Deno.test("describe goes to the GPU only for long columns", () => {
  const gpuWins = (rows: number, width: number): boolean => {
    const values = column(new Int8Array(rows));
    const wide = fromColumns(
      Object.fromEntries(Array.from({ length: width }, (_, i) => [i, values])),
    );
    const { cpuMs, gpuMs } = estimateTimes(planOf(wide.describe()), {
      ...COLD,
      deviceIsOpen: true,
    });
    return gpuMs < cpuMs;
  };
  assert.deepEqual([gpuWins(1e6, 1), gpuWins(1e6, 1000), gpuWins(1e7, 1)], [false, false, true]);
});

testShared('"gpu" shares one device, and "auto" sends WGSL there', async () => {
  using a = await frame.select("k").toGpu({ engine: "gpu" });
  using b = await frame.filter((c) => c.k.gt(0)).toGpu({ engine: "cpu" });
  using k = a.column("k"), x = b.column("x");
  using both = fromColumns({ k, x });
  assert.equal(both.rowCount, 3);

  const twice = wgsl({ args: { n: "i32" }, returns: "i32", body: "return 2 * n;" });
  const query = frame.derive((c) => ({ k: twice(c.k) })).select("k");
  await assertColumns(query, "auto", { k: [2, 4, 6] });
  assert.match(await query.explain(), /Runs on the GPU .*because WGSL runs nowhere else/);
});

testShared("a GpuFrame runs on its own device, and moves when another is named", async () => {
  const native = await gpuOf("native"), portable = await gpuOf("portable");
  using here = await frame.toGpu({ engine: portable });
  using there = await frame.select("k").head(2).toGpu({ engine: native });
  const total = here.aggregate((c) => ({ sum: c.x.sum() }));
  for (const engine of ["auto", "gpu"] as const) {
    assert.match(
      await total.explain({ engine }),
      /portable profile\), because its input is on that/,
    );
  }
  assert.match(await total.explain({ engine: "cpu" }), /Downloaded from its GPU first:\n +scan x /);
  await assertColumns(total, "cpu", { sum: [2.5] });
  await assertColumns(there.concat(here.select("k"), frame.select("k")), "auto", {
    k: [1, 2, 1, 2, 3, 1, 2, 3],
  });
  using mine = here.column("k"), theirs = there.column("k");
  assert.throws(() => fromColumns({ mine, theirs }), /on two devices/);
});

testShared("gpu() reports its device, keeps to its limit, and can be disposed", async () => {
  const engine = await gpu({ profile: "portable", memoryLimit: 2 ** 20 });
  assert.deepEqual([engine.info.profile, engine.bytesInUse], ["portable", 0]);
  const large = fromColumns({ x: new Float64Array(2 ** 18).map(Math.random) });
  await assert.rejects(large.toGpu({ engine }), /memoryLimit/);
  const resident = await frame.toGpu({ engine });
  engine.dispose();
  await assert.rejects(frame.collect({ engine }), /disposed/);
  await assert.rejects(resident.collect(), /disposed/);
  resident.dispose();
});

testEngines("signal rejects with its reason, and onProgress reaches the end", async (engine) => {
  const query = frame.aggregate(() => ({ n: count() })), reason = new Error("enough");
  await assert.rejects(query.collect({ engine, signal: AbortSignal.abort(reason) }), reason);
  const controller = new AbortController();
  const running = query.collect({ engine, signal: controller.signal });
  controller.abort(reason);
  await assert.rejects(running, reason);

  const reports: unknown[] = [];
  await query.collect({ engine, onProgress: (progress) => reports.push(progress) });
  assert.deepEqual(reports.at(-1), { done: 3, total: 3, unit: "rows" });
});
