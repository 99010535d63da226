import { deepStrictEqual, equal, match, ok, rejects } from "node:assert/strict";
import { deviceOf, planOf, queryOfSource } from "../../frame/internal.ts";
import { count, fromColumns, type Gpu, type Query, writeCsv } from "../../mod.ts";
import { CapacityError, type DeviceEngine } from "../../plan/engine.ts";
import type { ScanNode } from "../../plan/plan.ts";
import { scanOf } from "../../run/batches.ts";
import { collectOn, holdOn } from "../../run/query.ts";
import { ENGINE_NAMES, testGpus, testShared } from "../support/engines.ts";
import { streamOf } from "./support.ts";

const rows = Array.from({ length: 100 }, (_, row) => row);
const frame = fromColumns({ x: rows, k: rows.map((row) => `k${row % 3}`) });

/** A source with an encoded form, and a device that "decodes" its first `room` batches by upload. */
function decodable(gpu: Gpu, room: number) {
  const device = deviceOf(gpu), { query, log } = streamOf(frame, [30]), downloads: number[] = [];
  const { source, schema } = planOf(query) as ScanNode, host = "stream" in source && source.stream;
  ok(host);
  const stream = { ...host, encoded: () => ({ format: "test" }) };
  const engine: DeviceEngine = new Proxy(device, {
    get: (_, name: keyof DeviceEngine) => name in own ? own[name as "decode"] : device[name],
  });
  const own = {
    hold: device.hold.bind(device),
    async collect(...args: Parameters<DeviceEngine["collect"]>) {
      const table = await device.collect(...args);
      downloads.push(table.rowCount);
      return table;
    },
    async *decode() {
      let given = 0;
      for await (const batch of host.batches({ columns: ["x", "k"], filters: [] })) {
        if (given++ === room) throw new CapacityError("Cannot decode: the test says so");
        yield await device.hold(scanOf(batch, schema));
      }
    },
  };
  return { query: queryOfSource({ kind: "stream", stream }, schema), engine, log, downloads };
}

const sums = (query: Query) => planOf(query.groupBy("k").aggregate((c) => ({ x: c.x.sum() })));
const totalsOf = ({ columns }: Awaited<ReturnType<typeof collectOn>>) =>
  Array.from((columns.get("x") as { values: BigInt64Array }).values, Number);

testGpus("decoded batches stay on the device, and only the answer leaves it", async (gpu) => {
  const { query, engine, log, downloads } = decodable(gpu, Infinity), before = gpu.bytesInUse;
  deepStrictEqual(totalsOf(await collectOn(engine, sums(query))), [1683, 1617, 1650]);
  const held = await holdOn(engine, planOf(query));
  held.columns.forEach((column) => column.dispose());
  deepStrictEqual([held.rowCount, downloads, log.requests.length], [100, [3], 2]);
  equal(gpu.bytesInUse, before);
});

testGpus("the host decodes the rows that the device has no room to", async (gpu) => {
  const { query, engine, log } = decodable(gpu, 2);
  deepStrictEqual(totalsOf(await collectOn(engine, sums(query))), [1683, 1617, 1650]);
  deepStrictEqual([log.requests.length, log.open], [2, 0]);
});

if (ENGINE_NAMES.includes("native")) {
  testShared('"auto" finishes on the CPU when its device is lost, then opens another', async () => {
    // "auto" takes no software adapter, so this one passes for hardware.
    const { prototype } = GPUAdapter, { requestDevice } = prototype, devices: GPUDevice[] = [];
    const info = Object.getOwnPropertyDescriptor(prototype, "info")!;
    Object.defineProperty(prototype, "info", {
      configurable: true,
      value: { description: "test" },
    });
    prototype.requestDevice = async function (descriptor) {
      devices.push(await requestDevice.call(this, descriptor));
      return devices.at(-1)!;
    };
    try {
      const losing = () => {
        let lost = false;
        const lose = (batch: number) =>
          batch === 2 && !lost && (lost = true) && devices.at(-1)!.destroy();
        return streamOf(frame, [10], lose, 1e9).query.filter((c) => c.x.mod(2).eq(0));
      };
      const counted = () => losing().aggregate(() => ({ n: count() }));
      deepStrictEqual((await counted().collect()).toRows(), [{ n: 50 }]);
      await rejects(counted().collect({ engine: "gpu" }), /the device was lost/);

      const chunks: Uint8Array[] = [];
      await writeCsv(
        losing().select("x"),
        new WritableStream({ write: (of) => void chunks.push(of) }),
      );
      const even = rows.filter((row) => row % 2 === 0);
      equal(await new Blob(chunks as BlobPart[]).text(), `x\n${even.join("\n")}\n`);
      equal(devices.length, 3);
      match(
        await streamOf(frame, [10], undefined, 1e9).query.sort("x").explain(),
        /Runs on the GPU/,
      );
    } finally {
      Object.defineProperty(prototype, "info", info);
      prototype.requestDevice = requestDevice;
    }
  });
}
