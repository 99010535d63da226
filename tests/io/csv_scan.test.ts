import { deepStrictEqual, ok, rejects } from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { z } from "zod";
import type { TextData } from "../../columns/column_data.ts";
import { concatTables } from "../../columns/concat.ts";
import { textCount } from "../../columns/text/texts.ts";
import { readTable } from "../../io/csv/read.ts";
import { scanFiles } from "../../io/csv/scan.ts";
import { count, readCsv, scanCsv } from "../../mod.ts";
import { endIdleWorkers } from "../../platform/workers.ts";
import type { Progress } from "../../plan/engine.ts";
import { testEngines } from "../support/engines.ts";
import { scalarsOf } from "./csv_support.ts";
import { contents, scratch } from "./files_support.ts";

function withFiles(texts: Record<string, string>) {
  const files = scratch(), paths = Object.keys(texts).map(files.path);
  Object.values(texts).forEach((text, i) =>
    paths[i].endsWith(".gz")
      ? Deno.writeFileSync(paths[i], gzipSync(text))
      : Deno.writeTextFileSync(paths[i], text)
  );
  return { ...files, paths };
}

const LONG = `k,v\n${"a,1\nb,2\n".repeat(100_000)}`;

testEngines("files are scanned as one, by name and under common types", async (engine) => {
  using files = withFiles({
    "1.csv": "k,v,none\na,1,\nb,2,\n",
    "2.csv": "k,v,none\n",
    "3.csv.gz": "v;none;k\n0,5;NA;a\n;;7",
  });
  const query = await scanCsv(files.paths);
  deepStrictEqual(query.types, { k: "string", v: "f64", none: "bool" });
  const sums = query.groupBy("k").aggregate((c) => ({ v: c.v.sum(), none: c.none.add(1).count() }));
  deepStrictEqual((await sums.collect({ engine })).toRows(), [
    { k: "7", v: null, none: 0 },
    { k: "a", v: 1.5, none: 0 },
    { k: "b", v: 2, none: 0 },
  ]);
  deepStrictEqual((await query.aggregate(() => ({ n: count() })).collect({ engine })).toRows(), [{
    n: 4,
  }]);
});

Deno.test("a scan gives what readCsv gives, unions and empty files included", async () => {
  using files = withFiles({ "1.csv": "x,y\n1,2020-01-02\nlow,\n", "2.csv": "x,y\n" });
  const options = { types: { x: { union: { n: "f64", code: "string" } } } } as const;
  for (const path of files.paths) {
    const scanned = await (await scanCsv(path, options)).collect();
    deepStrictEqual(contents(scanned), contents(await readCsv(path, options)));
  }
});

Deno.test("more distinct text than a parser remembers is read and scanned right", async () => {
  const texts = Array.from({ length: 40_000 }, (_, i) => `${"é".repeat(200)}${i % 7 ? i : 0}`);
  using files = withFiles({
    "1.csv": `a,b\n${texts.map((text, i) => `${text},k${i % 3}\n`).join("")}`,
  });
  const expected = { a: ["string", texts], b: ["string", texts.map((_, i) => `k${i % 3}`)] };
  deepStrictEqual(contents(await readCsv(files.paths[0])), expected);
  deepStrictEqual(contents(await (await scanCsv(files.paths)).collect()), expected);
});

Deno.test("files with other columns are refused unless columns chooses", async () => {
  using files = withFiles({ "1.csv": "a,b\n1,2\n", "2.csv": "a,b,c\n3,4,5\n" });
  await rejects(scanCsv(files.paths), /2\.csv: .*1\.csv lacks its "c"/);
  await rejects(scanCsv(files.paths.toReversed()), /1\.csv: there is no column "c"/);
  const frame = await (await scanCsv(files.paths, { columns: ["b"] })).collect();
  deepStrictEqual(contents(frame), { b: ["i32", [2, 4]] });
  await rejects(scanCsv([]), /one or more paths/);
});

Deno.test("with every type given, only a query reads the rows, and only its columns", async () => {
  using files = withFiles({ "1.csv": `${LONG}c,oops\n` });
  const seen: Progress[] = [], types = { k: "string", v: "i32" } as const;
  const query = await scanCsv(files.paths, { types, onProgress: (it) => seen.push(it) });
  deepStrictEqual(seen, []);
  deepStrictEqual((await query.select("k").collect()).rowCount, 200_001);
  await rejects(query.collect(), /1\.csv: line 200002, column "v", has "oops"/);
});

Deno.test("a schema checks each batch, and its rules about rows see every column", async () => {
  using files = withFiles({ "1.csv": `${LONG}b,1\n` });
  const schema = z.object({ k: z.string(), v: z.int32() }).refine(({ k, v }) => k < "b" || v > 1);
  const query = await scanCsv(files.paths, { schema });
  await rejects(query.select("v").collect(), /line 200002 is "b,1", which the schema refuses/);
});

Deno.test("progress counts bytes to the end, and a signal stops the reading", async () => {
  using files = withFiles({ "1.csv": LONG });
  const seen: Progress[] = [], onProgress = (progress: Progress) => seen.push(progress);
  await (await scanCsv(files.paths, { onProgress })).collect({ onProgress });
  await readCsv(files.paths[0], { onProgress });
  const end = { done: LONG.length, total: LONG.length, unit: "bytes" };
  deepStrictEqual(seen.filter(({ done }) => done === LONG.length), [end, end, end]);
  ok(seen.length > 3);

  const stopping = () => {
    const controller = new AbortController();
    return { signal: controller.signal, onProgress: () => controller.abort(new Error("enough")) };
  };
  await rejects(readCsv(files.paths[0], stopping()), /enough/);
  await rejects(scanCsv(files.paths, stopping()), /enough/);
  await rejects((await scanCsv(files.paths)).collect(stopping()), /enough/);
  const stalled = new ReadableStream<Uint8Array>(), { signal, onProgress: stop } = stopping();
  setTimeout(stop);
  await rejects(readCsv(stalled, { signal }), /enough/);
});

Deno.test({
  name: "a scan that stops early leaves no worker in use, and no timer or file open",
  sanitizeOps: true,
  sanitizeResources: true,
  async fn() {
    using files = withFiles({ "1.csv": LONG, "2.csv.gz": LONG });
    for (const path of files.paths) {
      const types = { k: "string", v: "i32" };
      const source = await scanFiles([path], { types }, { blockBytes: 400, workers: 2 });
      let batches = 0;
      for await (const { rowCount } of source.batches({ columns: ["v"], filters: [] })) {
        ok(rowCount <= 100);
        if (++batches === 5) break;
      }
    }
    endIdleWorkers();
  },
});

testEngines(
  "folders and globs are scanned, and partitions are columns that prune",
  async (engine) => {
    using files = scratch();
    const texts = {
      "year=2023/a.csv": "k,v\na,1\nb,2\n",
      "year=2024/deep/b.csv": "k,v\na,3\n",
      "year=2024/c.tsv": "v\tk\n4\tb\n",
      "year=2025/d.csv": "k,v\nbroken\n",
      "year=2024/_SUCCESS": "",
    };
    for (const [name, text] of Object.entries(texts)) {
      Deno.mkdirSync(files.path(name.replace(/[^/]*$/, "")), { recursive: true });
      Deno.writeTextFileSync(files.path(name), text);
    }
    const all = await scanCsv(files.folder, { types: { k: "string", v: "i32" } });
    deepStrictEqual(contents(await all.filter((c) => c.year.lt(2025)).collect({ engine })), {
      k: ["string", ["a", "b", "b", "a"]],
      v: ["i32", [1, 2, 4, 3]],
      year: ["i32", [2023, 2023, 2024, 2024]],
    });
    deepStrictEqual((await all.filter((c) => c.year.gt(2030)).collect({ engine })).rowCount, 0);
    await rejects(all.collect({ engine }), /d\.csv: line 2/);
    const schema = z.object({ year: z.string(), v: z.int32() });
    const some = await scanCsv(files.path("year=202[34]/**/*.csv"), { schema });
    deepStrictEqual(Object.entries(contents(await some.collect({ engine }))), [
      ["year", ["string", ["2023", "2023", "2024"]]],
      ["v", ["i32", [1, 2, 3]]],
    ]);
  },
);

Deno.test("text gets a dictionary only where it repeats, however the file is divided", async () => {
  const rows = Array.from({ length: 30_000 }, (_, i) => [
    i % 11 === 0 || i < 500 ? null : `é "${i}"`,
    `k${i % 50}`,
  ]);
  const lines = rows.map(([a, b]) => `${a === null ? "" : `"${a.replaceAll('"', '""')}"`},${b}\n`);
  using files = withFiles({ "1.csv": `a,b\n${lines.join("")}` });
  for (
    const division of [undefined, { blockBytes: 3000, workers: 0 }, { blockBytes: 9e4, workers: 2 }]
  ) {
    const table = await readTable(files.paths[0], {}, division);
    const [a, b] = table.columns.values() as Iterable<TextData>;
    deepStrictEqual([a.codes, textCount(b.texts), b.texts.distinct], [null, 50, true]);
    const source = await scanFiles(files.paths, {}, division);
    const batches = await Array.fromAsync(source.batches({ columns: ["a", "b"], filters: [] }));
    for (const result of [table, concatTables(batches)]) {
      deepStrictEqual(
        scalarsOf(result).map((it) => it.values),
        [0, 1].map((i) => rows.map((row) => row[i])),
      );
    }
  }
});
