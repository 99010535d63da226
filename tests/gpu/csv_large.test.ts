// What scanCsv and readCsv do with a large file on a real GPU, here with small files on any device.

import assert from "node:assert/strict";
import type { TextData } from "../../columns/column_data.ts";
import { dataOf } from "../../frame/column.ts";
import { deviceOf, frameOfTable, queryOfSource } from "../../frame/internal.ts";
import { surveyCsv } from "../../gpu/decode/csv/survey.ts";
import { keepStaging } from "../../gpu/decode/upload.ts";
import { openDevice } from "../../gpu/runtime/device.ts";
import { openReadbacks } from "../../gpu/runtime/choose_readback.ts";
import { runJob } from "../../gpu/runtime/job.ts";
import { Runtime } from "../../gpu/runtime/runtime.ts";
import { readTable } from "../../io/csv/read.ts";
import { scanFiles } from "../../io/csv/scan.ts";
import {
  column,
  count,
  type CsvOptions,
  type Frame,
  type Gpu,
  gpu,
  readCsv,
  scanCsv,
  writeCsv,
} from "../../mod.ts";
import type { Progress } from "../../plan/engine.ts";
import { readOn } from "../../run/large_csv.ts";
import { scratch } from "../io/files_support.ts";
import { testGpus, testShared } from "../support/engines.ts";
import { brieflyOn } from "../queries/depth.ts";

brieflyOn("native");

const ROWS = 3000;
const TEXT = "key,note,n,x,ok,day,none\n" +
  Array.from(
    { length: ROWS },
    (_, i) =>
      `k${i % 7},"é ""${i}""\n",${i % 5 ? i - 900 : "NA"},${i / 8},${i % 3 === 0},2024-02-1${
        i % 9
      },\n`,
  ).join("");

function written(files: ReturnType<typeof scratch>, text = TEXT, name = "rows.csv"): string {
  Deno.writeTextFileSync(files.path(name), text);
  return files.path(name);
}

const sums = (frame: Frame) =>
  frame.groupBy("key").aggregate((c) => ({ n: c.n.sum(), x: c.x.sum() }));

async function surveyed(engine: Gpu, path: string) {
  const sizes = { batchBytes: 2 ** 15, keptBytes: 2 ** 20 };
  const stream = await scanFiles(
    [path],
    {},
    undefined,
    (it) => deviceOf(engine).surveyCsv(it, sizes),
  );
  return queryOfSource({ kind: "stream", stream }, stream.schema);
}

async function deferred(engine: Gpu, path: string, options: CsvOptions = {}) {
  return frameOfTable(
    await readTable(
      path,
      options,
      undefined,
      (_file, _columns, settings) => readOn(deviceOf(engine), path, options, settings),
    ),
  );
}

/** Takes nearly all that the device may hold, for a moment. */
async function crowd(engine: Gpu, limit: number): Promise<void> {
  (await column(new Float64Array(limit / 8 * 31 / 32)).toGpu({ engine })).dispose();
}

testShared("a surveyed file is sent once, until memory is short or the file changes", async () => {
  using files = scratch(), engine = await gpu({ memoryLimit: 2 ** 21 });
  const path = written(files), expected = (await sums(await readCsv(path)).collect()).toRows();
  // Another file of the same size and time shows which bytes a query read.
  const time = new Date(2e12),
    swap = (text: string) => Deno.utimeSync(written(files, text), time, time);
  swap(TEXT);
  const scan = await surveyed(engine, path);
  assert.ok(engine.bytesInUse > TEXT.length);
  swap(TEXT.replaceAll("k1", "k9"));
  for (let i = 0; i < 2; i++) {
    assert.deepEqual((await sums(scan).collect({ engine })).toRows(), expected);
  }
  await crowd(engine, 2 ** 21);
  assert.equal(engine.bytesInUse, 0);
  assert.ok((await sums(scan).collect({ engine })).column("key").toArray().includes("k9"));
  assert.equal(engine.bytesInUse, 0);

  const again = await surveyed(engine, path);
  written(files, `${TEXT}k0,a,1,1,true,,\n`);
  await assert.rejects(sums(again).collect({ engine }), /has changed since scanCsv/);
});

testShared(
  "a frame that was read on the device is queried there, and outlives its copy",
  async () => {
    using files = scratch(), engine = await gpu({ memoryLimit: 2 ** 22 });
    const path = written(files), host = await readCsv(path), frame = await deferred(engine, path);
    const untouched = await deferred(engine, path);
    Deno.removeSync(path);
    assert.deepEqual(frame.types, host.types);
    if (engine.info.readback === "fast") {
      assert.match(
        await sums(frame).explain(),
        /decoded on that device/,
      );
    }
    const expected = (await sums(host).collect()).toRows();
    for (const choice of ["auto", engine, "cpu"] as const) {
      assert.deepEqual((await sums(frame).collect({ engine: choice })).toRows(), expected);
    }
    assert.deepEqual(frame.toRows(), host.toRows());
    await crowd(engine, 2 ** 22);
    assert.equal(engine.bytesInUse, 0);
    assert.deepEqual(untouched.toRows(), host.toRows());
    assert.deepEqual((await sums(untouched).collect({ engine })).toRows(), expected);
  },
);

testShared(
  "a frame outlives the device that read it, unless its file is written over",
  async () => {
    using files = scratch(), engine = await gpu();
    const long = `k0,"${"a\n".repeat(2 ** 21 + 9)}",1,1,true,,\n`,
      text = TEXT + long + "k1,b,1,1,true,,";
    const path = written(files, text),
      host = await readCsv(path),
      other = written(files, TEXT, "b.csv");
    const frame = await deferred(engine, path), spoilt = await deferred(engine, other);
    await writeCsv(host.head(1), path);
    written(files, `${TEXT}k1,b,1,1,true,,`, "b.csv");
    engine.dispose();
    assert.deepEqual((await sums(frame).collect()).toRows(), (await sums(host).collect()).toRows());
    assert.deepEqual(frame.toRows(), host.toRows());
    assert.throws(
      () => spoilt.toRows(),
      /b.csv.* again: the GPU .* was lost, and the file has been/,
    );
  },
);

testShared("a long upload keeps two small staging buffers, until memory is short", async () => {
  const { device, capabilities } = await openDevice("portable"), create = device.createBuffer;
  const live = new Set<GPUBuffer>();
  device.createBuffer = (descriptor) => {
    const buffer = create.call(device, descriptor), { destroy } = buffer;
    if (descriptor.usage === GPUBufferUsage.MAP_WRITE) live.add(buffer);
    buffer.destroy = () => (live.delete(buffer), destroy.call(buffer));
    return buffer;
  };
  const runtime = new Runtime(device, { ...capabilities, software: false }, {
    memoryLimit: 2 ** 20,
    readbacks: await openReadbacks(device, "standard"),
  });
  await runJob(runtime, { inputs: [] }, async (job) => {
    const sizes = [2 ** 20, 2 ** 30, 2 ** 30].map((bytes) => {
      keepStaging(job, bytes);
      return [...live].map(({ size }) => size);
    });
    assert.deepEqual(sizes, [[], [256, 256], [256, 256]]);
    assert.throws(() => job.allocate(2 ** 21), /memoryLimit/);
    await job.read([]);
  });
  assert.equal(live.size, 0);
  runtime.dispose();
});

testShared("a survey that fills the device lets its windows go, and goes on", async () => {
  const { device, capabilities } = await openDevice("portable"), create = device.createBuffer;
  let windows = 0, refusing = false;
  // The fourth window is refused, as by a device that is full.
  device.createBuffer = (descriptor) => {
    if (descriptor.size === 2 ** 15 && ++windows === 4) refusing = true;
    return create.call(device, descriptor);
  };
  const pop = device.popErrorScope;
  device.popErrorScope = () => {
    const outcome = pop.call(device), refused = refusing;
    refusing = false;
    return refused ? Promise.resolve({ message: "full" } as GPUError) : outcome;
  };
  const runtime = new Runtime(device, capabilities, {
    memoryLimit: Infinity,
    readbacks: await openReadbacks(device, "standard"),
  });
  using files = scratch();
  const path = written(files, `x\n${"12345678\n".repeat(23_000)}0.5\n`), seen: number[] = [];
  const onProgress = ({ done }: Progress) => seen.push(done);
  const sizes = { batchBytes: 2 ** 15, keptBytes: Infinity };
  const source = await scanFiles(
    [path],
    { onProgress },
    undefined,
    (it) => surveyCsv(runtime, it, sizes),
  );
  assert.ok(windows >= 4);
  assert.deepEqual([source.schema[0].type, source.estimatedRows], ["f64", 23_001]);
  assert.deepEqual(seen, seen.toSorted((a, b) => a - b));
  assert.equal(runtime.memory.bytesInUse, 0);
  runtime.dispose();
});

testShared("text that repeats across batches comes to the host as one dictionary", async () => {
  using files = scratch(), engine = await gpu({ memoryLimit: 2 ** 20 });
  const keys = Array.from({ length: 20_000 }, (_, i) => `a rather long key ${i % 7}`);
  const frame = await deferred(engine, written(files, `key\n${keys.join("\n")}\n`));
  const { texts } = dataOf(frame.column("key")) as TextData;
  assert.deepEqual([texts.distinct, texts.offsets.length], [true, 8]);
  assert.deepEqual(frame.column("key").toArray(), keys);
});

testGpus("reading on the device warns once, and throws the host's first error", async (engine) => {
  using files = scratch();
  const lines = Array.from({ length: 200 }, (_, i) => `${i},${i === 150 ? "n/a" : i}\n`).join("");
  const outcome = async (read: typeof deferred, path: string, options: CsvOptions) => {
    const said: string[] = [];
    await read(engine, path, { ...options, onWarning: (text) => said.push(text) })
      .catch((error) => said.push(String(error)));
    return said;
  };
  for (const [tail, options] of [["", {}], ["1,2,3\n", { types: { b: "i32" } }]] as const) {
    const path = written(files, `a,b\n${lines}${tail}`);
    const expected = await outcome((_, ...rest) => readCsv(...rest), path, options);
    assert.match(expected.join(), /line 152/);
    assert.deepEqual(await outcome(deferred, path, options), expected);
  }
});

testGpus(
  "long records and loose spellings go to the host, and explain names rare dialects",
  async (engine) => {
    using files = scratch();
    const long = `"${"a,\n".repeat(120_000)}"`, short = "1,x\n".repeat(50_000);
    const path = written(files, `n,text\n${short}2,${long}\n${short}"1,000",y\n`);
    const query = (frame: Frame) =>
      frame.aggregate((c) => ({ rows: count(), n: c.n.sum(), size: c.text.length().sum() }));
    const scan = await scanCsv(path, { types: { n: "i32" } });
    assert.deepEqual((await query(scan).collect({ engine })).toRows(), [{
      rows: 100_002,
      n: 101_002,
      size: 460_001,
    }]);
    const longOnly = await scanCsv(written(files, `n,text\n1,${long}\n`, "long.csv"));
    assert.match(
      await longOnly.explain({ engine, analyze: true }),
      /host reads the rows near a very/,
    );
    const plain = written(files, TEXT, "plain.csv");
    assert.match(await sums(await scanCsv(plain)).explain({ engine }), /decode.* on the GPU/i);
    const rare = await scanCsv(plain, { spreadsheet: true });
    assert.match(await sums(rare).explain({ engine }), /spelt as in a spreadsheet/);
  },
);
