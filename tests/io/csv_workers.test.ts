import { deepStrictEqual } from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { scratch } from "./files_support.ts";

const ROOT = new URL("../../", import.meta.url);
const SCRIPT = `
import { readCsv } from ${JSON.stringify(new URL("mod.ts", ROOT).href)};
import { workerCount } from ${JSON.stringify(new URL("platform/workers.ts", ROOT).href)};
Object.defineProperty(navigator, "hardwareConcurrency", { value: 2 });
const frame = await readCsv(Deno.args[0]);
const { n, k } = (await frame.aggregate((c) => ({ n: c.n.sum(), k: c.k.countDistinct() }))
  .collect({ engine: "cpu" })).toRows()[0];
console.log(JSON.stringify({ workers: workerCount(), n, k }));
`;

Deno.test("only a large file starts workers, and only if their code may be read", async () => {
  using files = scratch();
  const [script, small, large] = ["script.js", "small.csv", "large.csv"].map(files.path);
  const rows = Array.from({ length: 1000 }, (_, i) => `"${"k,1\n".repeat(10)}${i}",${i}\n`).join(
    "",
  );
  Deno.writeTextFileSync(script, SCRIPT);
  Deno.writeTextFileSync(small, `k,n\n${rows}`);
  Deno.writeTextFileSync(large, `k,n\n${rows.repeat(1000)}`);
  const run = async (path: string, ...flags: string[]) => {
    const config = fileURLToPath(new URL("deno.json", ROOT));
    const { stdout, stderr } = await new Deno.Command(Deno.execPath(), {
      args: [
        "run",
        "--quiet",
        "--no-prompt",
        "--config",
        config,
        "--allow-read",
        ...flags,
        script,
        path,
      ],
    }).output();
    deepStrictEqual(new TextDecoder().decode(stderr), "");
    return JSON.parse(new TextDecoder().decode(stdout));
  };
  const worker = fileURLToPath(new URL("io/csv/csv_worker.ts", ROOT));
  const n = 499_500, k = 1000;
  deepStrictEqual(await run(small), { workers: 0, n, k });
  deepStrictEqual(await run(large), { workers: 1, n: n * 1000, k });
  deepStrictEqual(await run(large, `--deny-read=${worker}`), { workers: 0, n: n * 1000, k });
});
