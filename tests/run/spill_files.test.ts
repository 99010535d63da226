import { deepStrictEqual, equal, match, ok, rejects } from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { fromColumns, readCsv, writeCsv } from "../../mod.ts";
import { assertSameFrame, streamOf } from "./support.ts";

const frame = fromColumns({ x: Int32Array.from({ length: 3000 }, (_, row) => row * 7919 % 3001) });
const options = { engine: "cpu", hostMemoryLimit: 20_000 } as const;

/** Runs `work` with every temporary file noted, and checks that none is left, or left open. */
function testFiles(title: string, work: () => Promise<unknown>) {
  Deno.test(title, { sanitizeResources: true }, async () => {
    const make = Deno.makeTempFileSync, dir = Deno.makeTempDirSync();
    let made = 0;
    Deno.makeTempFileSync = (given) => (made++, make({ ...given, dir }));
    try {
      await work();
      ok(made > 0);
      deepStrictEqual([...Deno.readDirSync(dir)], []);
    } finally {
      Deno.makeTempFileSync = make;
      Deno.removeSync(dir, { recursive: true });
    }
  });
}

testFiles("a writer takes a sort through files, and none is left", async () => {
  const path = await Deno.makeTempFile({ suffix: ".csv" });
  try {
    await writeCsv(frame.sort("x"), path, options);
    assertSameFrame(await readCsv(path), await frame.sort("x").collect());
  } finally {
    await Deno.remove(path);
  }
});

testFiles("no file is left after a failure, a cancelled query or an early stop", async () => {
  const reason = new Error("Cannot go on: the test says so"), controller = new AbortController();
  const until = (stop: () => void) =>
    streamOf(frame, [100], (batch) => batch === 25 && stop()).query;
  const failing = until(() => {
    throw reason;
  });
  await rejects(failing.sort("x").collect(options), reason);
  const cancelled = until(() => controller.abort(reason)).sort("x");
  await rejects(cancelled.collect({ ...options, signal: controller.signal }), reason);
  const numbered = frame.groupBy("x").derive((c) => ({ y: c.x.cumSum() }));
  equal((await numbered.head(2).collect(options)).rowCount, 2);
});

testFiles("a full disk gets an error that says what to do", async () => {
  const { writeSync } = Deno.FsFile.prototype;
  Deno.FsFile.prototype.writeSync = () => {
    throw new Error("No space left on device (os error 28)");
  };
  try {
    await rejects(frame.sort("x").collect(options), {
      message: /^Cannot spill rows to disk: .*No space left.*Free some disk space, set TMPDIR/,
    });
  } finally {
    Deno.FsFile.prototype.writeSync = writeSync;
  }
});

Deno.test("a folder that cannot be written gets an error that says what to do", async () => {
  const make = Deno.makeTempFileSync;
  Deno.makeTempFileSync = () => {
    throw new Deno.errors.PermissionDenied("Permission denied (os error 13)");
  };
  try {
    await rejects(frame.sort("x").collect(options), {
      message: /^Cannot spill rows to disk: .*Permission denied.*set TMPDIR to a folder/,
    });
  } finally {
    Deno.makeTempFileSync = make;
  }
});

Deno.test("rows spill where the script may write, or the error names the flags", async () => {
  const cwd = await Deno.makeTempDir(), script = `${cwd}/sort.ts`;
  const config = fileURLToPath(new URL("../../deno.json", import.meta.url));
  const run = async (...flags: string[]): Promise<string> => {
    const args = ["run", "--no-prompt", "--config", config, "--allow-read", ...flags, script];
    const { stdout, stderr } = await new Deno.Command(Deno.execPath(), { args, cwd }).output();
    return new TextDecoder().decode(stdout.length > 0 ? stdout : stderr);
  };
  try {
    await Deno.writeTextFile(
      script,
      `import { fromColumns } from "lacuna";
      const x = Int32Array.from({ length: 3000 }, (_, row) => 3000 - row);
      const sorted = await fromColumns({ x }).sort("x").collect(${JSON.stringify(options)});
      console.log(JSON.stringify(sorted.toRows()[0]));`,
    );
    match(await run(), /Cannot spill rows to disk: .*--allow-read and --allow-write/);
    equal(await run("--allow-write=."), '{"x":1}\n');
    deepStrictEqual([...Deno.readDirSync(cwd)].map(({ name }) => name), ["sort.ts"]);
  } finally {
    await Deno.remove(cwd, { recursive: true });
  }
});
