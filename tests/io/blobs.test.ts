import { deepStrictEqual, equal, match, rejects } from "node:assert/strict";
import * as lacuna from "../../mod.ts";
import { testEngines } from "../support/engines.ts";

const { fromColumns, readCsv, readJson, scanCsv, scanParquet, writeParquet } = lacuna;
const frame = fromColumns({ name: ["é", null, "b"], x: [1.5, 2, null] });

async function fileOf(write: typeof lacuna.writeJson, name: string): Promise<File> {
  const { readable, writable } = new TransformStream<Uint8Array>();
  const stream = name.endsWith(".gz")
    ? (readable as ReadableStream<BufferSource>).pipeThrough(new CompressionStream("gzip"))
    : readable;
  const [blob] = await Promise.all([new Response(stream).blob(), write(frame, writable)]);
  return new File([blob], name);
}

Deno.test("every reader takes a File, and obeys its name", async () => {
  for (const format of ["Csv", "Parquet", "Arrow", "Json"] as const) {
    const read = lacuna[`read${format}`] as typeof readJson;
    for (const name of ["a", "a.gz"]) {
      const file = await fileOf(lacuna[`write${format}`], name);
      deepStrictEqual((await read(file)).toRows(), frame.toRows());
    }
  }
  equal((await readJson(new File(['{"x":1}\n{"x":2}'], "a.jsonl"))).rowCount, 2);
  await rejects(readCsv(new File(["a,b\n1,2,3\n4,5\n6,7"], "odd.csv")), /odd\.csv/);
});

testEngines("scans take blobs and URLs, for more than one query", async (engine) => {
  const csv = await fileOf(lacuna.writeCsv, "a.csv.gz");
  const parquet = await fileOf(writeParquet, "a.parquet");
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => new Response(parquet),
  );
  const url = `http://127.0.0.1:${server.addr.port}/a.parquet`;
  for (const scan of [await scanCsv([csv, csv]), await scanParquet([parquet, url])]) {
    deepStrictEqual((await scan.collect({ engine })).toRows(), [...frame, ...frame]);
    equal((await scan.filter((c) => c.x.gt(1.5)).collect({ engine })).rowCount, 2);
    match(await scan.explain({ engine }), /a\.(csv|parquet)/);
  }
});

Deno.test("a scan of a blob knows how much there is to read", async () => {
  const blob = new Blob(["x\n", "1\n".repeat(100_000)]), totals = new Set();
  await scanCsv(blob, { onProgress: ({ total }) => totals.add(total) });
  deepStrictEqual([...totals], [blob.size]);
});
