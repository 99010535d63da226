// Back ends that cannot run here, as the real adapter under their names, features and faults.

import assert from "node:assert/strict";
import { Gpu } from "../../frame/gpu.ts";
import { deviceOf } from "../../frame/internal.ts";
import { openGpu, type OpenOptions } from "../../gpu/mod.ts";
import { corr, desc, fromColumns, gpu, type Query } from "../../mod.ts";
import { ENGINE_NAMES, testShared } from "../support/engines.ts";

const F64 = "wgpu-shader-f64", INT64 = "wgpu-shader-int64", GIB = 2 ** 30;

interface Pretence {
  info?: Partial<GPUAdapterInfo>;
  lacks?: string[];
  /** What its compiler makes of a shader. */
  compile?: (code: string) => string;
}

/** An engine on an adapter that passes for another, with all the shaders that it is given. */
async function openAs({ info, lacks = [], compile }: Pretence, options?: OpenOptions) {
  const { requestAdapter } = navigator.gpu, shaders: string[] = [];
  let device!: GPUDevice;
  navigator.gpu.requestAdapter = async (options) => {
    const adapter = (await requestAdapter.call(navigator.gpu, options))!;
    const requestDevice = async (descriptor: GPUDeviceDescriptor) => {
      if ([...descriptor.requiredFeatures!].some((name) => lacks.includes(name))) {
        throw new TypeError("requiredFeatures must be a subset of the adapter features");
      }
      const own = await adapter.requestDevice(descriptor), { createShaderModule } = own;
      own.createShaderModule = ({ code }) => {
        shaders.push(code);
        return createShaderModule.call(own, { code: compile?.(code) ?? code });
      };
      return device = own;
    };
    const features = new Set([...adapter.features].filter((name) => !lacks.includes(name)));
    return { info: info ?? adapter.info, features, limits: adapter.limits, requestDevice } as never;
  };
  try {
    return { engine: new Gpu(await openGpu(options)), shaders, device };
  } finally {
    navigator.gpu.requestAdapter = requestAdapter;
  }
}

function test(title: string, fn: () => unknown) {
  if (ENGINE_NAMES.includes("native")) testShared(title, fn);
}

async function assertAgrees(engine: Gpu, queries: Query[]) {
  for (const query of queries) {
    const expected = await query.collect({ engine: "cpu" });
    assert.deepEqual((await query.collect({ engine })).toRows(), expected.toRows());
  }
}

const ROWS = 5000;
const NAMES = Array.from({ length: 40 }, (_, i) => `x${i}`);
const rows = <T>(value: (row: number) => T) => Array.from({ length: ROWS }, (_, row) => value(row));
const wide: Query = fromColumns({
  few: rows((row) => row % 5),
  many: rows((row) => row * 7919 % 1000 * 2 ** 30),
  text: rows((row) => `item ${row % 2000}`),
  vast: rows((row) => Math.sin(row) * 10 ** (row % 300 - 150)),
  ...Object.fromEntries(
    NAMES.map((name, i) => [name, rows((row) => row % 9 ? row / 4 + i : null)]),
  ),
}).head(ROWS);
const spread = wide.groupBy("few").aggregate((c) => ({ mean: c.x0.mean(), sd: c.x0.sd() }));
const sorted = wide.select("text", "x0").filter((c) => c.text.contains("1"))
  .sort(desc("text"), "x0");

test("Apple silicon gets int64 alone, and at most 256 threads and 29 buffers", async () => {
  const info = { vendor: "0", description: "Apple M2", isFallbackAdapter: true };
  const { engine, shaders } = await openAs({ info, lacks: [F64] });
  using _ = engine;
  assert.deepEqual(engine.info.features, [INT64]);
  await assertAgrees(engine, [
    spread,
    sorted,
    wide.select(...NAMES.slice(0, 6)).describe().drop("sd"),
    wide.derive((c) => ({ total: NAMES.map((name) => c[name]).reduce((a, b) => a.add(b)) }))
      .select("total"),
    wide.groupBy("few").aggregate((c) => Object.fromEntries(NAMES.map((n) => [n, c[n].sum()]))),
    wide.groupBy("many").aggregate((c) => ({ r: corr(c.x0, c.x1).round(6), m: c.x2.median() })),
    wide.join(wide.distinct("many"), { on: "many", how: "full" }),
  ]);
  const threads = shaders.map((code) => {
    const size = /@workgroup_size\(([^)]*)\)/.exec(code)![1];
    return parseInt(new RegExp(`const ${size}\\b[^=]*= *(\\d+)`).exec(code)?.[1] ?? size);
  });
  assert.equal(Math.max(...threads), 256);
  // The wide queries use all that they may.
  assert.equal(Math.max(...shaders.map((code) => code.split("var<storage").length - 1)), 29);
  assert.match(shaders.join(), /-> u64/);
  assert.doesNotMatch(shaders.join(), /-> f64/);
});

test("OpenGL and FXC get small workgroup arrays, on either profile", async () => {
  for (const profile of ["native", "portable"] as const) {
    const { engine, shaders } = await openAs({ lacks: [F64, INT64, "shader-f16"] }, { profile });
    using _ = engine;
    const more = [spread, sorted, wide.select("many", "x0").sort("many").head(9)];
    await assertAgrees(engine, [
      wide.groupBy("many").aggregate((c) => ({ x: c.x0.sum() })),
      ...profile === "native" ? more : [],
    ]);
    const words = shaders.join().matchAll(/var<workgroup> \w+: array<(.+), (\d+)>/g)
      .map(([, element, length]) => +length * (element === "vec4u" ? 4 : 1));
    const most = Math.max(...words);
    assert.ok(most > 128 && most <= 512, `${most} words`);
    if (profile === "portable") continue;
    // One group's sums are longer than such an array.
    await assertAgrees(engine, [
      wide.groupBy("few").aggregate((c) => ({ r: corr(c.vast, c.vast.neg()) })),
    ]);
  }
});

test("a device that shares the host's memory has a memoryLimit", async () => {
  const limitOn = async (description: string, options?: OpenOptions) => {
    using engine = (await openAs({ info: { description } }, options)).engine;
    return deviceOf(engine).memoryLimit;
  };
  const { systemMemoryInfo } = Deno, memory = Deno.systemMemoryInfo();
  Deno.systemMemoryInfo = () => ({ ...memory, total: 2 * GIB });
  try {
    const sharing = ["Apple M2", "Intel(R) Iris(R) Xe Graphics", "AMD Radeon 780M", "llvmpipe"];
    for (const name of sharing) assert.equal(await limitOn(name), GIB, name);
    for (const name of ["NVIDIA H100", "Intel(R) Arc(TM) A770 Graphics", "AMD Radeon RX 6800M"]) {
      assert.equal(await limitOn(name), Infinity, name);
    }
    assert.equal(await limitOn("Apple M2", { memoryLimit: 9 * GIB }), 9 * GIB);
  } finally {
    Deno.systemMemoryInfo = systemMemoryInfo;
  }
});

test("f64 operations that give wrong results give way to the portable ones", async () => {
  const info = { description: "Unknown", isFallbackAdapter: true };
  const query = wide.select("x0", "x1").derive((c) => ({
    q: c.x0.div(c.x1),
    r: c.x0.sqrt(),
    tiny: c.x0.mul(1e-320),
  }));
  const DIVISION = "native_left(a) / native_right(b)", PRODUCT = "native_left(a) * native_right(b)";
  const faults = [
    ["", "", [DIVISION, PRODUCT]],
    [DIVISION, "native_left(a) * native_left(native_bits(1.0lf / native_right(b)))", [PRODUCT]],
    ["sqrt(native_left(a))", "native_left(a) / sqrt(native_right(a))", [PRODUCT]],
    [PRODUCT, `select(${PRODUCT}, 0.0lf, abs(${PRODUCT}) < 2.2e-308lf)`, []],
  ] as const;
  for (const [right, wrong, kept] of faults) {
    const compile = (code: string) => code.replace(right, wrong);
    const { engine, shaders } = await openAs({ info, compile });
    using _ = engine;
    assert.equal(shaders.splice(0).length, 1);
    await assertAgrees(engine, [query]);
    assert.deepEqual([DIVISION, PRODUCT].filter((it) => shaders.join().includes(it)), kept);
  }
  const { engine, shaders } = await openAs({ info: { description: "NVIDIA H200" } });
  using _ = engine;
  assert.equal(shaders.length, Deno.build.os === "linux" ? 0 : 1);
});

test("no submit holds more than its bound of work, nor does a kept program's", async () => {
  const { engine, device } = await openAs({}, { capabilities: { submitWork: 2 ** 14 } });
  using _ = engine;
  const frame = fromColumns({ x: Int32Array.from({ length: 2 ** 17 }, (_, row) => row) });
  using held = await frame.toGpu({ engine });
  const { prototype } = GPUComputePassEncoder, { dispatchWorkgroups } = prototype;
  const { submit } = device.queue;
  let groups = [0];
  prototype.dispatchWorkgroups = function (count) {
    groups[0] += count;
    return dispatchWorkgroups.call(this, count);
  };
  device.queue.submit = (commands) => (groups.unshift(0), submit.call(device.queue, commands));
  try {
    for (const step of [1, 1]) {
      groups = [0];
      const next = await held.derive((c) => ({ x: c.x.add(step) })).collect();
      assert.ok(next.column("x").toArray().every((x, row) => x === row + step));
      // Of so few rows, a software adapter's threads take four each.
      assert.equal(Math.max(...groups) * (engine.info.software ? 1024 : 256), 2 ** 14);
    }
  } finally {
    prototype.dispatchWorkgroups = dispatchWorkgroups;
  }
});

test("a lost device rejects running, waiting and later queries with the cause", async () => {
  const query = wide.select("x0").filter((c) => c.x0.gt(9));
  for (const readback of [undefined, "canvas", "standard"] as const) {
    const { engine, device } = await openAs({}, { readback }), { submit } = device.queue;
    using held = await query.toGpu({ engine });
    device.queue.submit = (commands) => (submit.call(device.queue, commands), device.destroy());
    const outcomes = await Promise.allSettled([held.head(2).collect(), held.head(3).collect()]);
    outcomes.push(...await Promise.allSettled([query.collect({ engine })]));
    const { message } = await device.lost;
    for (const outcome of outcomes) {
      const error = (outcome as PromiseRejectedResult).reason;
      assert.match(error.message, /^Cannot use the GPU: the device was lost/);
      assert.ok(message && error.message.includes(message), error.message);
      assert.equal(error.cause.reason, "destroyed");
    }
  }
  using next = await gpu();
  await assertAgrees(next, [query]);
});
