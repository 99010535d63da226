import { deepStrictEqual } from "node:assert/strict";
import { readArrow, readCsv, readJson, readParquet, scanCsv, scanParquet } from "../../mod.ts";
import { testEngines } from "../support/engines.ts";
import { contents } from "./files_support.ts";
import { NESTED, SCALARS } from "./released/values.ts";

const ALL = { ...SCALARS, ...NESTED };
const file = (name: string) => new URL(`released/${name}`, import.meta.url);
const typesOf = (columns: Partial<typeof ALL>) =>
  Object.fromEntries(Object.entries(columns).map(([name, [type]]) => [name, type]));

Deno.test("Arrow and Parquet files of the first release keep their types and values", async () => {
  for (const name of ["all.arrow", "all.arrows"]) {
    deepStrictEqual(contents(await readArrow(file(name))), ALL);
  }
  for (const codec of ["none", "snappy", "gzip", "zstd"]) {
    deepStrictEqual(contents(await readParquet(file(`${codec}.parquet`))), ALL);
  }
});

Deno.test("JSON and CSV files of the first release keep their values", async () => {
  for (const name of ["all.json", "all.jsonl"]) {
    deepStrictEqual(contents(await readJson(file(name), { types: typesOf(ALL) })), ALL);
  }
  for (const name of ["scalars.csv", "scalars.csv.gz"]) {
    deepStrictEqual(contents(await readCsv(file(name), { types: typesOf(SCALARS) })), SCALARS);
  }
});

testEngines("files of the first release are scanned", async (engine) => {
  const parquet = await scanParquet(file("snappy.parquet"));
  deepStrictEqual(contents(await parquet.collect({ engine })), ALL);
  const csv = await scanCsv(file("scalars.csv"), { types: typesOf(SCALARS) });
  deepStrictEqual(contents(await csv.collect({ engine })), SCALARS);
});
