// The real adapter, under the name that Metal gives, must be asked for no more than Metal can do.

import assert from "node:assert/strict";
import { corr, desc, fromColumns, gpu, type Query } from "../../mod.ts";
import { testGpus } from "../support/engines.ts";

const ROWS = 3000;
const NAMES = Array.from({ length: 40 }, (_, i) => `x${i}`);
const rows = <T>(value: (row: number) => T) => Array.from({ length: ROWS }, (_, row) => value(row));
const wide: Query = fromColumns({
  few: rows((row) => row % 5),
  many: rows((row) => row * 7919 % 1000 * 2 ** 30),
  text: rows((row) => `item ${row % 2000}`),
  ...Object.fromEntries(
    NAMES.map((name, i) => [name, rows((row) => row % 9 ? row / 4 + i : null)]),
  ),
}).head(ROWS);

const QUERIES: Query[] = [
  wide.select(...NAMES.slice(0, 6)).describe().drop("sd"),
  wide.derive((c) => ({ total: NAMES.map((name) => c[name]).reduce((a, b) => a.add(b)) }))
    .select("total"),
  wide.groupBy("few").aggregate((c) => Object.fromEntries(NAMES.map((n) => [n, c[n].sum()]))),
  wide.groupBy("many").aggregate((c) => ({ r: corr(c.x0, c.x1).round(6), m: c.x2.median() })),
  wide.filter((c) => c.text.contains("1")).sort(desc("text"), "x0"),
  wide.join(wide.distinct("many"), { on: "many", how: "full" }),
];

testGpus("an Apple adapter gets at most 256 threads and 29 buffers", async (_, profile) => {
  const { requestAdapter } = navigator.gpu, threads: number[] = [], buffers: number[] = [];
  navigator.gpu.requestAdapter = async (options) => {
    const adapter = (await requestAdapter.call(navigator.gpu, options))!;
    const info = { vendor: "0", description: "Apple M2", isFallbackAdapter: true };
    const requestDevice = async (descriptor: GPUDeviceDescriptor) => {
      const device = await adapter.requestDevice(descriptor);
      const { createShaderModule } = device;
      device.createShaderModule = (module) => {
        const size = /@workgroup_size\(([^)]*)\)/.exec(module.code)![1];
        const named = new RegExp(`const ${size}\\b[^=]*= *(\\d+)`).exec(module.code)?.[1];
        threads.push(parseInt(named ?? size));
        buffers.push(module.code.split("var<storage").length - 1);
        return createShaderModule.call(device, module);
      };
      return device;
    };
    return { info, features: adapter.features, limits: adapter.limits, requestDevice } as never;
  };
  using engine = await gpu({ profile }).finally(() => {
    navigator.gpu.requestAdapter = requestAdapter;
  });
  for (const query of QUERIES) {
    const expected = await query.collect({ engine: "cpu" });
    assert.deepEqual((await query.collect({ engine })).toRows(), expected.toRows());
  }
  assert.equal(Math.max(...threads), 256);
  // The wide queries use all that they may.
  assert.equal(Math.max(...buffers), profile === "native" ? 29 : 8);
});
