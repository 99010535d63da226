import assert from "node:assert/strict";
import { Gpu } from "../../frame/gpu.ts";
import { GpuEngine } from "../../gpu/engine.ts";
import { openDevice } from "../../gpu/runtime/device.ts";
import { runJob } from "../../gpu/runtime/job.ts";
import { openReadbacks, usualReadback } from "../../gpu/runtime/choose_readback.ts";
import { Runtime } from "../../gpu/runtime/runtime.ts";
import { count, fromColumns, gpu, type GpuFrame } from "../../mod.ts";
import { gpuOf, testGpus, testShared } from "../support/engines.ts";
import { brieflyOn } from "../queries/depth.ts";

brieflyOn("native");

const frame = fromColumns({
  key: Array.from({ length: 300 }, (_, i) => i % 3),
  x: Array.from({ length: 300 }, (_, i) => i % 10 === 0 ? null : i + 0.5),
});

function sumAbove(source: Pick<GpuFrame, "filter">, threshold: number) {
  return source.filter((c) => c.x.gt(threshold)).aggregate((c) => ({ total: c.x.sum() }));
}

const values = frame.column("x").toArray() as (number | null)[];
function expectedAbove(threshold: number) {
  return [{
    total: values.reduce((sum: number, x) => x !== null && x > threshold ? sum + x : sum, 0),
  }];
}

/** An engine whose WebGPU device the test can watch and break. */
async function exposed(profile: "native" | "portable", readback = usualReadback()) {
  const { device, capabilities } = await openDevice(profile);
  const { info } = await gpuOf(profile);
  const runtime = new Runtime(device, capabilities, {
    memoryLimit: Infinity,
    readbacks: await openReadbacks(device, readback),
  });
  return { device, runtime, engine: new Gpu(new GpuEngine(runtime, info)) };
}

function countCalls(target: object, name: string) {
  const methods = target as Record<string, (...args: unknown[]) => unknown>,
    original = methods[name];
  const calls = { count: 0 };
  methods[name] = (...args) => (calls.count++, original.apply(target, args));
  return calls;
}

testShared("1,000 queries with new thresholds compile nothing more and leak nothing", async () => {
  const { device, engine } = await exposed("native");
  using _ = engine, held = await frame.toGpu({ engine });
  await sumAbove(held, 0.1).collect();
  const resident = engine.bytesInUse;
  const made = ["createComputePipeline", "createBuffer"].map((name) => countCalls(device, name));
  const submits = countCalls(device.queue, "submit");
  for (let run = 0; run < 1000; run++) {
    const threshold = run / 4;
    assert.deepEqual(
      (await sumAbove(held, threshold).collect()).toRows(),
      expectedAbove(threshold),
    );
  }
  assert.deepEqual(made, [{ count: 0 }, { count: 0 }]);
  assert.equal(submits.count, 1000);
  assert.equal(engine.bytesInUse, resident);
});

testGpus("concurrent queries, copies and failures on one device stay apart", async (engine) => {
  const before = engine.bytesInUse;
  {
    using held = await frame.toGpu({ engine }), x = held.column("x");
    await Promise.all(Array.from({ length: 60 }, async (_, i) => {
      for (let turn = 0; turn < i % 7; turn++) await Promise.resolve();
      if (i % 5 === 0) {
        using copy = x.copy();
        assert.deepEqual((await copy.toHost()).toArray(), values);
      } else if (i % 5 === 1) {
        await assert.rejects(held.derive((c) => ({ x: c.x.cast("i8") })).collect(), RangeError);
      } else {
        const source = i % 2 ? held : frame;
        assert.deepEqual(
          (await sumAbove(source, i).collect({ engine })).toRows(),
          expectedAbove(i),
        );
      }
    }));
  }
  assert.equal(engine.bytesInUse, before);
});

testGpus("the standard readback gives the same, also in several pieces", async (_, profile) => {
  const wide = fromColumns({ x: Float64Array.from({ length: 4_500_001 }, (_, i) => i / 3) });
  for (const readback of ["standard", undefined] as const) {
    using engine = await gpu({ profile, readback });
    assert.deepEqual((await sumAbove(frame, 7).collect({ engine })).toRows(), expectedAbove(7));
    const back = (await wide.collect({ engine })).column("x");
    for (const row of [0, 4_194_303, 4_194_304, 4_500_000]) assert.equal(back.at(row), row / 3);
  }
});

testGpus("a validation error is an exception, and the device goes on", async (_, profile) => {
  const { runtime, engine } = await exposed(profile);
  using _engine = engine;
  await assert.rejects(
    runJob(runtime, { inputs: [] }, (job) => {
      runtime.recorder.clear({ ...job.allocate(16), bytes: 2 ** 20 });
      return job.read([]);
    }),
    /Cannot run the query on the GPU: .*buffer/is,
  );
  assert.deepEqual((await sumAbove(frame, 7).collect({ engine })).toRows(), expectedAbove(7));
});

testGpus("a lost device is an exception, and the host frame stays usable", async (_, profile) => {
  for (const readback of [usualReadback(), "canvas", "standard"] as const) {
    const { device, engine } = await exposed(profile, readback);
    using held = await frame.toGpu({ engine });
    await sumAbove(held, 7).collect();
    device.destroy();
    await assert.rejects(sumAbove(held, 8).collect(), /GPU.*(lost|destroyed)/is);
    assert.deepEqual(
      (await sumAbove(frame, 8).collect({ engine: "cpu" })).toRows(),
      expectedAbove(8),
    );
  }
});

testGpus(
  "a failed allocation names its size and the limit, and frees the rest",
  async (_, profile) => {
    using engine = await gpu({ profile, memoryLimit: 2 ** 20 });
    const large = fromColumns({ a: new Float64Array(100_000), b: new Float64Array(100_000) });
    await assert.rejects(
      large.toGpu({ engine }),
      /Cannot allocate [\d.]+ KiB on the GPU.*memoryLimit is 1 MiB/,
    );
    assert.equal(engine.bytesInUse, 0);
    assert.equal(large.column("b").at(99_999), 0);
  },
);

testGpus("a join that cannot fit gives its row count first", async (_, profile) => {
  using engine = await gpu({ profile, memoryLimit: 2 ** 28 });
  for (
    const [rows, message] of [[100_000, /10,000,000,000 rows/], [
      20_000,
      /400,000,000 rows/,
    ]] as const
  ) {
    const same = fromColumns({ key: new Int32Array(rows), x: new Float64Array(rows) });
    await assert.rejects(same.join(same, { on: "key" }).collect({ engine }), message);
  }
});

testGpus("filter, derive and aggregate are one pass over the rows", async (engine) => {
  using held = await frame.toGpu({ engine });
  const text = await held.filter((c) => c.x.gt(3)).derive((c) => ({ y: c.x.mul(2) }))
    .groupBy("key").aggregate((c) => ({ n: count(), y: c.y.sum() })).explain({ analyze: true });
  const passes = Array.from(text.matchAll(/pass \d+: ([a-z ]+) \(/g), (match) => match[1]);
  assert.deepEqual(passes, [
    "filter and aggregate in workgroup memory",
    "round exact sums",
    "finish aggregates",
  ]);
  assert.match(text, /finish aggregates \([\d.]+ ms, [\d.]+ (Ki)?B\)/);
});

testGpus("integers and text are stored as narrowly as their range allows", async (engine) => {
  const rows = 2 ** 16,
    cycle = <T>(...some: T[]) => Array.from({ length: rows }, (_, i) => some[i % some.length]);
  for (
    const [some, bytes] of [[[-128, 127], 1], [[0, 65_535], 2], [[-1, 65_535], 4], [[
      "a",
      "b",
      null,
    ], 2], [[1n, 2n], 1]] as const
  ) {
    const before = engine.bytesInUse, x = cycle<unknown>(...some);
    using held = await fromColumns({ x: x as never[] }).toGpu({ engine });
    assert.equal(engine.bytesInUse - before, bytes * rows);
    assert.deepEqual((await held.collect()).column("x").toArray(), x);
  }
});

testGpus("a device that refuses memory is an exception, and is used again", async (_, profile) => {
  const { device, engine } = await exposed(profile);
  using _engine = engine;
  // As WebGPU does, this gives an unusable buffer and reports to the innermost scope.
  const create = device.createBuffer.bind(device), pop = device.popErrorScope.bind(device);
  let refused = false;
  device.createBuffer = (descriptor) => {
    refused = descriptor.size > 2 ** 24;
    return create(refused ? { ...descriptor, size: 4 } : descriptor);
  };
  device.popErrorScope = () => {
    const popped = pop(), reported = refused;
    refused = false;
    return reported ? Promise.resolve({ message: "no memory" }) : popped;
  };

  const large = fromColumns({ x: new Float64Array(3_000_000) });
  await assert.rejects(
    large.toGpu({ engine }),
    /Cannot allocate 23 MiB on the GPU: it is out of memory/,
  );
  const same = fromColumns({ key: new Int32Array(3_000), x: new Float64Array(3_000) });
  await assert.rejects(same.join(same, { on: "key" }).toGpu({ engine }), /9,000,000 rows/);
  assert.equal(engine.bytesInUse, 0);
  device.createBuffer = create;
  assert.equal((await large.collect({ engine })).column("x").at(2_999_999), 0);
  using joined = await same.join(same.head(100), { on: "key" }).toGpu({ engine });
  assert.equal(joined.rowCount, 300_000);
});
