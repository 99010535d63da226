import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";

const MARK = /\/\/ @ts-expect-error.*/g;

Deno.test("wrong names and value types do not compile, and everything else does", async () => {
  const source = await Deno.readTextFile(new URL("typed_script.ts", import.meta.url));
  const marked = source.split("\n").flatMap((line, i) => line.match(MARK) ? [i + 2] : []);
  const script = await Deno.makeTempFile({ suffix: ".ts" });
  try {
    await Deno.writeTextFile(script, source.replace(MARK, ""));
    const config = fileURLToPath(new URL("../../deno.json", import.meta.url));
    const { stderr } = await new Deno.Command(Deno.execPath(), {
      args: ["check", "--config", config, script],
      env: { NO_COLOR: "1" },
    }).output();
    const report = new TextDecoder().decode(stderr);
    const failed = Array.from(report.matchAll(/^ {4}at file:(.*):(\d+):\d+$/gm))
      .map(([, path, line]) => path.endsWith(script.slice(-8)) ? Number(line) : path);
    assert.ok(marked.length > 30);
    assert.deepEqual([...new Set(failed)], marked, report);
  } finally {
    await Deno.remove(script);
  }
});
