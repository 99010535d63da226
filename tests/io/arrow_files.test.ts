import { deepStrictEqual, equal, ok, rejects } from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as arrow from "apache-arrow";
import pl from "nodejs-polars";
import { column, fromColumns, readArrow, writeArrow } from "../../mod.ts";
import { contents, scratch, written } from "./files_support.ts";

Deno.test("Polars' IPC reads, as a file and a stream, under each compression", async () => {
  const of = <T>(value: (i: number) => T) =>
    Array.from({ length: 30_000 }, (_, i) => i % 7 === 3 ? null : value(i));
  const texts = of((i) => `a text that is stored out of line ${i % 1000}`),
    keys = of((i) => `k${i % 3}`);
  const noise = of((i) => Math.sin(i)), flags = of((i) => i % 2 === 0);
  const frame = pl.DataFrame([
    pl.Series("s", texts),
    pl.Series("k", keys, pl.Categorical),
    pl.Series("x", noise),
    pl.Series("b", flags),
  ]);
  for (const compression of ["uncompressed", "lz4", "zstd"] as const) {
    for (const bytes of [frame.writeIPC({ compression }), frame.writeIPCStream({ compression })]) {
      deepStrictEqual(contents(await readArrow(bytes)), {
        s: ["string", texts],
        k: ["string", keys],
        x: ["f64", noise],
        b: ["bool", flags],
      });
    }
  }
  equal(arrow.compressionRegistry.get(arrow.CompressionType.ZSTD), null);
});

Deno.test("Polars reads our IPC", async () => {
  const frame = fromColumns({
    "": ["a", null, "ünï"],
    b: [true, null, false],
    n: [2 ** 40, null, -1],
    d: column([new Date(0), null, new Date("2024-02-29")], "date"),
    t: [new Date(-1), null, new Date(1e12)],
    p: [{ a: 1 }, null, { a: null }],
    l: [[1.5, 2], null, [null, NaN]],
  });
  for (const format of ["file", "stream"] as const) {
    const bytes = Buffer.from(await written((target) => writeArrow(frame, target, { format })));
    const polars = format === "file" ? pl.readIPC(bytes) : pl.readIPCStream(bytes);
    deepStrictEqual(polars.getColumn("").toArray(), ["a", null, "ünï"]);
    deepStrictEqual(
      contents(await readArrow(polars.writeIPC(), { types: { n: "int" } })),
      contents(frame),
    );
  }
});

Deno.test("a file of many batches holds a whole stream, and .arrows names a stream", async () => {
  using files = scratch();
  const frame = fromColumns({ s: Array.from({ length: 300_000 }, (_, i) => `k${i >> 16}`) });
  await writeArrow(frame, files.path("x.arrow"));
  await writeArrow(frame, files.path("x.arrows"));
  const file = await Deno.readFile(files.path("x.arrow")),
    stream = await Deno.readFile(files.path("x.arrows"));
  ok(arrow.tableFromIPC(file).batches.length > 1);
  deepStrictEqual(file.subarray(8, 8 + stream.length), stream);
  deepStrictEqual(contents(await readArrow(file)), contents(frame));
});

Deno.test("columns reads around an Arrow type that Lacuna lacks", async () => {
  const months = arrow.makeData({ type: new arrow.IntervalYearMonth(), data: Int32Array.of(1, 2) });
  const bytes = arrow.tableToIPC(
    new arrow.Table({
      l: new arrow.Vector([months]),
      x: arrow.vectorFromArray([1, 2]),
    }),
  );
  await rejects(readArrow(bytes), /column "l".*Interval.*`columns`/);
  const frame = await readArrow(bytes, { columns: ["x"] });
  bytes.fill(0);
  deepStrictEqual(frame.toRows(), [{ x: 1 }, { x: 2 }]);
});

Deno.test("streams end to end are refused, not cut short", async () => {
  const bytes = arrow.tableToIPC(arrow.tableFromArrays({ x: Int32Array.of(1) }));
  await rejects(readArrow(Buffer.concat([bytes, bytes])), /several streams/);
});

Deno.test("no small change to a file's metadata hangs the reader", async () => {
  const bytes = await written((target) => writeArrow(fromColumns({ x: [1] }), target));
  for (const at of bytes.keys()) {
    for (const value of [1, 2, 5, 0x7f]) {
      await readArrow(bytes.with(at, value)).catch((error) =>
        ok(/^Cannot read /.test(error.message), error)
      );
    }
  }
});

Deno.test("a file with no batch reads as no rows", async () => {
  const schema = new arrow.Schema([new arrow.Field("x", new arrow.Int8(), true)]);
  const bytes = new arrow.RecordBatchFileWriter().reset(undefined, schema).finish().toUint8Array(
    true,
  );
  deepStrictEqual(contents(await readArrow(bytes)), { x: ["i8", []] });
});

Deno.test("columns reads around 128-bit integers", async () => {
  const wide = Object.assign(
    arrow.makeData({ type: new arrow.Int64(), data: new BigInt64Array(1) }),
    {
      type: new arrow.Int(true, 128 as never),
    },
  );
  const x = arrow.makeData({ type: new arrow.Int8(), data: Int8Array.of(1) });
  const bytes = arrow.tableToIPC(new arrow.Table(new arrow.RecordBatch({ wide, x })));
  await rejects(readArrow(bytes), /column "wide".*Int128/);
  deepStrictEqual((await readArrow(bytes, { columns: ["x"] })).toRows(), [{ x: 1 }]);
});
