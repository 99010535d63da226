import assert from "node:assert/strict";
import fc from "fast-check";
import { Column, column, count, fromColumns, GpuColumn, GpuFrame } from "../../mod.ts";
import { arbitraryColumn, arbitraryType, seeded } from "../support/arbitrary_columns.ts";
import { testGpus } from "../support/engines.ts";
import { assertColumns } from "./support.ts";
import { brieflyOn } from "../queries/depth.ts";

brieflyOn("native");

const N = null;

async function valuesOf(view: GpuColumn): Promise<unknown[]> {
  using owned = view;
  assert.equal(owned.constructor, GpuColumn);
  return (await owned.toHost()).toArray();
}

Deno.test("host views are columns over the same storage", () => {
  const storage = new Float32Array([1, 2, 3, 4, 5]);
  const view = column(storage).slice(1).reshape(2).slice(-1).flatten().reinterpret("u32");
  storage[3] = -0;
  assert.equal(view.constructor, Column);
  assert.deepEqual([view.type, ...view], ["u32", 0x80000000, 0x40a00000]);
  assert.throws(() => view.reshape(3), /divides the column's length, 2/);
  assert.throws(() => view.flatten(), /not a list/);
  assert.throws(() => view.reinterpret("f64"), /widths are 32 and 64 bits/);
});

testGpus("shapes come back after an upload, a copy and a view", async (engine) => {
  const shapes = [
    { tag: "Circle", value: { radius: 4 } },
    N,
    { tag: "Square", value: { width: 5, height: 5 } },
  ];
  using onGpu = await column(shapes).toGpu({ engine });
  assert.deepEqual((await onGpu.toHost()).toArray(), shapes);
  assert.deepEqual(await valuesOf(onGpu.copy()), shapes);
  assert.deepEqual(await valuesOf(onGpu.slice(1)), shapes.slice(1));
});

testGpus("random unions come back at any offset and length", (engine) => {
  const unions = arbitraryType().filter((type) => typeof type === "object" && "union" in type);
  const bound = fc.integer({ min: -20, max: 40 });
  const property = fc.asyncProperty(
    arbitraryColumn(unions),
    bound,
    bound,
    async (sample, from, to) => {
      using whole = await column(sample.values, sample.type).toGpu({ engine });
      using view = whole.slice(from, to);
      assert.deepEqual((await view.toHost()).toArray(), sample.values.slice(from, to));
      assert.deepEqual(await valuesOf(view.copy()), sample.values.slice(from, to));
    },
  );
  return fc.assert(property, seeded(8));
});

testGpus("views allocate nothing, and the last reference frees the memory", async (engine) => {
  const before = engine.bytesInUse;
  const parent = await column([0.5, 1, N, -2, 8], "f32").toGpu({ engine });
  const held = engine.bytesInUse;
  const tail = parent.slice(1), pairs = tail.reshape(2), bits = tail.reinterpret("u32");
  const flat = pairs.flatten();
  assert.ok(held > before);
  assert.equal(engine.bytesInUse, held);

  for (const done of [parent, parent, tail]) done.dispose();
  assert.deepEqual(await valuesOf(pairs), [[1, N], [-2, 8]]);
  assert.deepEqual(await valuesOf(bits), [0x3f800000, N, 0xc0000000, 0x41000000]);
  const download = flat.toHost();
  flat.dispose();
  assert.deepEqual((await download).toArray(), [1, N, -2, 8]);
  assert.equal(engine.bytesInUse, before);

  const disposed = /the GpuColumn has been disposed/;
  await assert.rejects(parent.toHost(), disposed);
  assert.throws(() => parent.slice(0), disposed);
  assert.throws(() => parent.copy(), disposed);
  assert.throws(() => fromColumns({ parent }), disposed);
});

testGpus("views at different offsets are input to a query", async (engine) => {
  using bytes = await column([1, 2, N, 4, -8, 16, 32], "i8").toGpu({ engine });
  using before = bytes.slice(0, -1), after = bytes.slice(1);
  using steps = fromColumns({ before, after });
  before.dispose();
  assert.ok(steps instanceof GpuFrame);
  const changes = steps.derive((c) => ({ d: c.after.sub(c.before) })).dropMissing().select("d");
  await assertColumns(changes, "auto", { d: [1, -12, 24, 16] });
  assert.throws(() => fromColumns({ bytes, after }), /"bytes" has 7 values and "after" has 6/);
  assert.throws(() => fromColumns({ after, x: [1] } as never), /"x" is on the host/);
});

testGpus("a running query and a column keep a disposed frame's memory", async (engine) => {
  const before = engine.bytesInUse;
  const frame = await fromColumns({ x: [1, N, 3], y: [4, 5, 6] }).toGpu({ engine });
  const query = frame.aggregate((c) => ({ n: count(), sum: c.x.sum() }));
  const y = frame.column("y"), running = query.collect();
  frame.dispose();
  assert.deepEqual((await running).toRows(), [{ n: 3, sum: 4 }]);
  assert.deepEqual(await valuesOf(y), [4, 5, 6]);
  assert.equal(engine.bytesInUse, before);

  const disposed = /GpuFrame has been disposed/;
  await assert.rejects(query.collect(), disposed);
  await assert.rejects(query.explain(), disposed);
  await assert.rejects(frame.toGpu(), disposed);
  assert.throws(() => frame.head(1), disposed);
  assert.throws(() => frame.column("x"), disposed);
  assert.throws(() => fromColumns({ x: [1] }).concat(frame), disposed);
  assert.equal(Deno.inspect(frame), "GpuFrame (disposed)");
});

testGpus("a GPU column becomes int only if its values are known to be safe", async (engine) => {
  using safe = await column([-(2n ** 40n), null, 7n]).toGpu({ engine });
  using ints = safe.reinterpret("int");
  assert.deepEqual((await ints.toHost()).toArray(), [-(2 ** 40), null, 7]);
  using unsafe = await column([2n ** 53n]).toGpu({ engine });
  assert.throws(() => unsafe.reinterpret("int"), /not known to be safe/);
});
