// What platform/node/ does in its own way, through the installed package.

import * as lacuna from "@lacuna/lacuna";
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

const { count, fromColumns, readCsv, scanCsv, scanParquet, writeCsv, writeParquet } = lacuna;
const folder = fs.mkdtempSync("files-");
const frame = fromColumns({ name: ["é", null, "b"], x: [1.5, 2, null] });

test("each format comes back, plain and gzipped, by path and by URL", async () => {
  for (const format of ["Csv", "Parquet", "Arrow", "Json"]) {
    for (const ending of ["", ".gz"]) {
      const path = `${folder}/a.${format.toLowerCase()}${ending}`;
      await lacuna[`write${format}`](frame, pathToFileURL(path));
      assert.deepEqual((await lacuna[`read${format}`](path)).toRows(), frame.toRows());
    }
  }
});

test("a file is replaced through its link, and keeps its mode", async () => {
  fs.writeFileSync(`${folder}/old.csv`, "old", { mode: 0o640 });
  fs.symlinkSync("old.csv", `${folder}/link.csv`);
  await writeCsv(frame.select("x").head(1), `${folder}/link.csv`);
  assert.equal(fs.readFileSync(`${folder}/old.csv`, "utf8"), "x\n1.5\n");
  assert.equal(fs.statSync(`${folder}/old.csv`).mode & 0o777, 0o640);
});

test("folders and globs are scanned", async () => {
  for (const year of [2023, 2024]) {
    fs.mkdirSync(`${folder}/set/year=${year}`, { recursive: true });
    await writeParquet(frame, `${folder}/set/year=${year}/a.parquet`, { compression: "zstd" });
    await writeCsv(frame, `${folder}/set/year=${year}/a.csv`);
  }
  for (const set of [await scanParquet(`${folder}/set`), await scanCsv(`${folder}/set/*/*.csv`)]) {
    const years = await set.groupBy("year").aggregate(() => ({ n: count() })).collect();
    assert.deepEqual(years.toRows(), [{ year: 2023, n: 3 }, { year: 2024, n: 3 }]);
  }
});

test("a path that is no file is named, with Node's code", async () => {
  await assert.rejects(readCsv("no.csv"), { code: "ENOENT", message: /no.csv: there is no such/ });
  await assert.rejects(readCsv(folder), /it is a folder/);
  await assert.rejects(writeCsv(frame, `${folder}/no/a.csv`), /its folder does not exist/);
});

test("a sort spills to a temporary file", async () => {
  const x = Int32Array.from({ length: 50_000 }, (_, i) => i * 7919 % 50_000);
  await writeCsv(fromColumns({ x }), `${folder}/x.csv`);
  const sorted = (await scanCsv(`${folder}/x.csv`)).sort("x");
  await writeCsv(sorted, `${folder}/sorted.csv`, { hostMemoryLimit: 100_000 });
  assert.deepEqual((await readCsv(`${folder}/sorted.csv`)).column("x").toArray(), [...x.sort()]);
});

test("time zones and binary values work where Node lacks the newest globals", async () => {
  const at = [new Date("2024-03-10T06:30:00Z"), new Date("2024-03-10T07:30:00Z")];
  const hours = await fromColumns({ at })
    .derive((c) => ({ hour: c.at.hour({ zone: "America/New_York" }) })).collect();
  assert.deepEqual(hours.column("hour").toArray(), [1, 3]);
  const bytes = lacuna.column([Uint8Array.of(0, 255)], "binary");
  assert.match(String(fromColumns({ bytes })), /0x00ff/);
});
