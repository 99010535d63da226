import { deepStrictEqual, match, ok } from "node:assert/strict";
import { join } from "node:path";
import { checksumOf, mismatch } from "../bench/checksum.ts";

async function bench(...args: string[]) {
  const { code, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["run", "--allow-all", join(import.meta.dirname!, "../bench/main.ts"), ...args],
  }).output();
  return { code, tables: new TextDecoder().decode(stdout), log: new TextDecoder().decode(stderr) };
}

Deno.test("a checksum ignores the order of rows, and nothing else", () => {
  const of = (keys: unknown[], values: unknown[]) =>
    checksumOf([{ name: "k", float: false, values: keys }, { name: "v", float: true, values }]);
  const right = of(["id001", "id002", null], [0.5, 1.5, 0]);
  deepStrictEqual(mismatch(of([null, "id002", "id001"], [0, 1.5, 0.5]), right, false), undefined);
  for (const values of [[1.5, 0.5, 0], [0.5, 1.500001, 0], [0.5, 1.5, null]]) {
    ok(mismatch(of(["id001", "id002", null], values), right, false), `${values}`);
  }
});

Deno.test("the benchmark checks answers, also against merged results", async () => {
  const folder = await Deno.makeTempDir(), file = join(folder, "results.json");
  try {
    const options = "cpu --rows 1e4 --queries g3 --missing 5 --runs 2 --contenders".split(" ");
    const first = await bench(...options, "duckdb,cpu", "--out", folder);
    deepStrictEqual(first.code, 0, first.log);
    match(first.tables, /`g3`.*\| right \|/);
    match((await bench(...options, "cpu")).tables, /`g3`.*\| unchecked \|/);

    const [duckdb] = JSON.parse(await Deno.readTextFile(file));
    duckdb.checksum["whole v1"]++;
    await Deno.writeTextFile(file, JSON.stringify([duckdb]));
    const merged = await bench(...options, "cpu", "--merge", file);
    deepStrictEqual(merged.code, 1);
    match(merged.tables, /`g3`.*\| cpu WRONG: whole v1/);
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
});
