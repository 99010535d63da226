// What the quick readbacks assume of Deno. scripts/check-deno runs this file on other releases.

import assert from "node:assert/strict";
import { deviceOf, planOf } from "../../frame/internal.ts";
import { Gpu } from "../../frame/gpu.ts";
import { openGpu } from "../../gpu/mod.ts";
import { openReadbacks } from "../../gpu/runtime/choose_readback.ts";
import { openDevice } from "../../gpu/runtime/device.ts";
import { count, fromColumns, gpu, readCsv } from "../../mod.ts";
import { testShared } from "../support/engines.ts";

const FILL = `@group(0) @binding(0) var<storage, read_write> words: array<u32>;
@group(0) @binding(1) var<uniform> seed: u32;
@compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
  words[id.x] = (id.x + seed) * 0x9e3779b1u;
}`;

/** A device's readbacks, and work whose result is still being made when it is asked for. */
async function opened(kind: "fast" | "canvas") {
  const { device } = await openDevice("portable"), readbacks = await openReadbacks(device, kind);
  assert.equal(readbacks.kind, kind);
  const { STORAGE, UNIFORM, COPY_SRC, COPY_DST } = GPUBufferUsage;
  const words = device.createBuffer({ size: 2 ** 23, usage: STORAGE | COPY_SRC });
  const uniform = device.createBuffer({ size: 16, usage: UNIFORM | COPY_DST });
  const module = device.createShaderModule({ code: FILL });
  const pipeline = device.createComputePipeline({ layout: "auto", compute: { module } });
  const entries = [words, uniform].map((buffer, binding) => ({ binding, resource: { buffer } }));
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  const fill = (bytes: number, seed: number) => (staging: GPUBuffer) => {
    device.queue.writeBuffer(uniform, 0, Uint32Array.of(seed));
    const encoder = device.createCommandEncoder(), pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(Math.ceil(bytes / 1024));
    pass.end();
    encoder.copyBufferToBuffer(words, 0, staging, 0, bytes);
    device.queue.submit([encoder.finish()]);
  };
  const read = async (bytes: number, submit: (staging: GPUBuffer) => void) => {
    const all = new Uint8Array(bytes);
    await readbacks.read(bytes, submit, (part, at) => all.set(new Uint8Array(part), at));
    return all.buffer;
  };
  return { device, fill, read, atOnce: await readbacks.blocking!() };
}

function assertFilled(results: ArrayBuffer[], sizes: number[]) {
  assert.deepEqual(results.map(({ byteLength }) => byteLength), sizes);
  results.forEach((result, seed) => {
    const isRight = (word: number, i: number) => word === Math.imul(i + seed, 0x9e3779b1);
    assert.ok(new Int32Array(result).every(isRight), `read ${seed} is wrong`);
  });
}

// Each staging buffer is used several times over, and all results are kept until the end.
const SIZES = [[8, 200], [4104, 70], [70_000, 35], [2 ** 20 + 8, 8], [2 ** 22, 2]]
  .flatMap(([bytes, times]) => Array<number>(times).fill(bytes));

for (const kind of ["fast", "canvas"] as const) {
  testShared(`the ${kind} readback gives each read its own bytes`, async () => {
    const { device, fill, read, atOnce } = await opened(kind), sizes = [...SIZES, 2 ** 23];
    device.pushErrorScope("validation");
    const results = [];
    for (const [seed, bytes] of sizes.entries()) results.push(await read(bytes, fill(bytes, seed)));
    const more = SIZES.map((bytes, seed) => atOnce(bytes, fill(bytes, seed)));
    await new Promise((resolve) => setTimeout(resolve, 30));
    assert.equal((await device.popErrorScope())?.message, undefined);
    device.destroy();
    assertFilled(results, sizes);
    assertFilled(more, SIZES);
  });

  testShared(`the ${kind} readback does not wait for the event loop`, async () => {
    const { device, fill, read } = await opened(kind);
    await read(8, fill(8, 0));
    let waited = false;
    setTimeout(() => waited = true);
    for (let seed = 0; seed < 20; seed++) await read(8, fill(8, seed));
    assert.equal(waited, false);
    device.destroy();
  });

  testShared(`the ${kind} readback throws once the device is lost`, async () => {
    const { device, fill, read, atOnce } = await opened(kind);
    await read(8, fill(8, 0));
    atOnce(8, fill(8, 0));
    device.destroy();
    for (const bytes of [8, 8, 2 ** 20]) {
      await assert.rejects(read(bytes, fill(bytes, 1)));
      assert.throws(() => atOnce(bytes, fill(bytes, 1)));
    }
  });

  testShared(
    `the ${kind} readback serves queries, and columns that come when looked at`,
    async () => {
      using engine = new Gpu(await openGpu({ readback: kind }));
      const text = Array.from({ length: 5000 }, (_, i) => `k${i % 7},${i / 8}`).join("\n");
      const frame = await readCsv(new Blob([`key,x\n${text}`]));
      const query = frame.groupBy("key").aggregate((c) => ({ n: count(), x: c.x.sum() })).sort("x");
      const expected = await query.collect({ engine: "cpu" });
      assert.deepEqual((await query.collect({ engine })).toRows(), expected.toRows());

      const device = deviceOf(engine), plan = planOf(frame.head(5000));
      const origin = { column: () => assert.fail("the device has the column"), close() {} };
      const { columns } = await device.defer(await device.hold(plan), plan.schema, origin);
      const { values } = columns.get("x") as { values: Float64Array };
      assert.deepEqual([...values], frame.column("x").toArray());
    },
  );
}

testShared("a canvas that hides or changes its bytes leaves the standard readback", async () => {
  const { prototype } = ImageBitmap, name = Symbol.for("Deno_bitmapData");
  const own = Object.getOwnPropertyDescriptor(prototype, name)!;
  const opaque = function (this: ImageBitmap) {
    return own.value.call(this).map((byte: number, i: number) => i % 4 === 3 ? 255 : byte);
  };
  try {
    for (const value of [undefined, opaque]) {
      Object.defineProperty(prototype, name, { ...own, value });
      using engine = await gpu({ readback: "canvas" });
      assert.equal(engine.info.readback, "standard");
      const frame = await fromColumns({ x: [1, 2] }).collect({ engine });
      assert.deepEqual(frame.column("x").toArray(), [1, 2]);
    }
  } finally {
    Object.defineProperty(prototype, name, own);
  }
});
