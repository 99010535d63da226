import { deepStrictEqual, ok } from "node:assert/strict";
import { mismatch } from "../../bench/checksum.ts";
import { checksumOfResult } from "../../bench/contenders/duckdb_checksum.ts";
import { checksumOnHost } from "../../bench/contenders/lacuna_checksum.ts";
import { loadFiles } from "../../bench/data/database.ts";
import { pathsOf } from "../../bench/data/files.ts";
import { writeFiles } from "../../bench/data/write_files.ts";
import { tpchQuestions } from "../../bench/questions/tpch.ts";
import { tpchFiles } from "../../bench/tpch/tables.ts";
import type { Tables } from "../../bench/workload.ts";
import { readParquet } from "../../mod.ts";
import { testEngines } from "../support/engines.ts";
import { brieflyOn } from "./depth.ts";

brieflyOn("native");

/** A small one at which every query has an answer. */
const SCALE = 0.04;

const folder = await Deno.makeTempDir(), files = tpchFiles(SCALE), paths = pathsOf(files, folder);
await writeFiles(files, folder);
const db = await loadFiles(paths), frames: Tables = {};
for (const [name, path] of paths) frames[name] = await readParquet(path);
await Deno.remove(folder, { recursive: true });

testEngines("the queries derived from TPC-H give DuckDB's answers", async (engine) => {
  const tables = { ...frames };
  if (engine !== "cpu") {
    for (const name in frames) tables[name] = await frames[name].toGpu({ engine });
  }
  for (const { name, lacuna, sql, order } of tpchQuestions(SCALE)) {
    const expected = await checksumOfResult(await db.run(sql(0) as string), order!);
    for (const [entry, value] of Object.entries(expected)) {
      ok(value > 0 || !entry.startsWith("present"), `${name} has no answer to check`);
    }
    const found = checksumOnHost(await lacuna(tables, 0).collect({ engine }), order);
    deepStrictEqual(mismatch(found, expected, false), undefined, name);
  }
});
