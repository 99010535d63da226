import { deepStrictEqual, equal, ok, rejects } from "node:assert/strict";
import { z } from "zod";
import type { Table } from "../../columns/column_data.ts";
import { columnOfValues } from "../../columns/from_values.ts";
import { regroup } from "../../io/regroup.ts";
import {
  column,
  fromColumns,
  readArrow,
  readJson,
  readParquet,
  writeArrow,
  writeJson,
  writeParquet,
} from "../../mod.ts";
import { testGpus } from "../support/engines.ts";
import { Random, runs, SEED } from "../support/random.ts";
import { contents, scratch, written } from "./files_support.ts";

const FORMATS = [
  { name: "x.parquet", read: readParquet, write: writeParquet },
  { name: "x.arrow", read: readArrow, write: writeArrow },
  { name: "x.arrows", read: readArrow, write: writeArrow },
  { name: "x.json", read: readJson, write: writeJson },
] as { name: string; read: typeof readParquet; write: typeof writeParquet }[];

const frame = fromColumns({
  n: [2 ** 40, 1, null],
  s: ["a", null, "b"],
  u: [{ tag: "p", value: 0.5 }, { tag: "q", value: "x" }, null],
});

for (const { name, read, write } of FORMATS) {
  Deno.test(`${name}: queries, empty frames, URLs and gzip are written and read`, async () => {
    using files = scratch();
    await write(
      frame.filter((c) => c.s.isPresent()).select("s"),
      new URL(`file://${files.path(name)}`),
    );
    deepStrictEqual((await read((await Deno.open(files.path(name))).readable)).toRows(), [{
      s: "a",
    }, { s: "b" }]);
    await write(frame, files.path(`${name}.gz`));
    deepStrictEqual(contents(await read(files.path(`${name}.gz`))), contents(frame));
    await write(frame.head(0), files.path(name));
    const empty = await read(files.path(name), name === "x.json" ? { types: frame.types } : {});
    deepStrictEqual([empty.rowCount, empty.types], [0, frame.types]);
  });

  Deno.test(`${name}: a target never gets a column's own storage, which may be shared`, async () => {
    const x = new Float64Array(new SharedArrayBuffer(32), 8, 2).fill(0.5);
    const copies: Uint8Array[] = [];
    await write(
      fromColumns({ x }),
      new WritableStream({
        write: (chunk) =>
          void copies.push(structuredClone(chunk, { transfer: [chunk.buffer as ArrayBuffer] })),
      }),
    );
    deepStrictEqual((await read(ReadableStream.from(copies))).column("x").toArray(), [...x]);
  });

  testGpus(`${name}: a frame on the GPU is written`, async (engine) => {
    using onGpu = await frame.toGpu({ engine });
    deepStrictEqual(
      contents(await read(await written((target) => write(onGpu, target)))),
      contents(frame),
    );
  });

  Deno.test(`${name}: a failed write leaves the old file whole`, async () => {
    using files = scratch();
    const path = files.path(name);
    await Deno.writeTextFile(path, "old");
    await rejects(write(frame.derive((c) => ({ n: c.n.mul(c.n) })), path), /does not fit/);
    await rejects(write(frame, path, { signal: AbortSignal.abort(new Error("stop")) }), /stop/);
    await rejects(write(frame, path, { compresion: "zstd" } as never), /no option "compresion"/);
    await rejects(write([] as never, path), TypeError);
    equal(await Deno.readTextFile(path), "old");
    deepStrictEqual([...Deno.readDirSync(files.folder)].map((entry) => entry.name), [name]);
  });

  Deno.test(`${name}: a schema picks, types and checks columns`, async () => {
    const bytes = await written((target) => write(frame, target));
    const typed = await read(bytes, { schema: z.object({ n: z.number().nullable() }) });
    const first: number | null = typed.toRows()[0].n;
    deepStrictEqual([first, typed.types], [2 ** 40, { n: "f64" }]);
    // @ts-expect-error: the schema has no such column
    equal(typed.toRows()[0].s, undefined);
    await rejects(read(bytes, { schema: z.object({ s: z.string() }) }), /"s".*nullable/);
    await rejects(read(bytes, { columns: ["S"] }), /no column "S". Did you mean "s"/);
    await rejects(read(bytes, { types: { m: "i32" } }), /no column "m"/);
    equal((await read(bytes, { columns: [] })).rowCount, 3);
  });

  Deno.test(`${name}: a file cut short anywhere, or of another format, is refused`, async () => {
    using files = scratch();
    await write(frame, files.path(name));
    const bytes = await Deno.readFile(files.path(name));
    const unended: number[] = [];
    for (let length = 0; length < bytes.length - 1; length++) {
      // A stream may stop after any whole message: here its schema, or its one batch.
      const onWarning = (message: string) => {
        ok(/no end marker/.test(message));
        throw new SyntaxError(`Cannot read the given bytes at ${unended.push(length)}`);
      };
      await rejects(
        read(bytes.subarray(0, length), name === "x.arrows" ? { onWarning } as never : {}),
        /^SyntaxError: Cannot read the given bytes/,
      );
    }
    equal(unended.length, name === "x.arrows" ? 2 : 0);
    for (const other of FORMATS.filter((other) => other.read !== read)) {
      await rejects(other.read(files.path(name)), new RegExp(`${name}.*use ${read.name}`));
    }
    await rejects(read(files.path("none")), /no such file/);
  });

  Deno.test(`${name}: a damaged file gives a frame or a clear error`, async () => {
    using files = scratch();
    await write(frame, files.path(name));
    const bytes = await Deno.readFile(files.path(name)), random = new Random(SEED);
    for (let run = 0; run < runs(150); run++) {
      const damaged = bytes.with(random.between(0, bytes.length - 1), random.between(0, 255));
      await read(damaged).then(contents, (error) => ok(/^Cannot read /.test(error.message), error));
    }
    deepStrictEqual(contents(await read(bytes)), contents(frame));
  });
}

Deno.test("Parquet names the type that it lacks", async () => {
  const hollow = fromColumns({ x: column([{}], { struct: {} }) });
  await rejects(writeParquet(hollow, new WritableStream()), /"x".*struct<>/);
});

Deno.test("writers regroup rows by count and by size", async () => {
  const batchOf = (values: unknown[]): Table => ({
    rowCount: values.length,
    columns: new Map([["x", columnOfValues(values, "string")]]),
  });
  const sizes = async (batches: Table[], rows: number) =>
    (await Array.fromAsync(regroup(batches, rows))).map(({ rowCount }) => rowCount);
  deepStrictEqual(await sizes([3, 0, 1, 7].map((size) => batchOf(Array(size).fill("a"))), 5), [
    5,
    5,
    1,
  ]);
  const large = await sizes([batchOf(Array(400).fill("a".repeat(2 ** 20)))], 1000);
  equal(large.reduce((a, b) => a + b), 400);
  ok(Math.max(...large) <= 64);
});

Deno.test("reading needs only --allow-read, and writing only --allow-write", async () => {
  using files = scratch();
  // A user's project: the checkout's own lazy imports would need it to be readable.
  const { imports, scopes } = JSON.parse(
    await Deno.readTextFile(new URL("../../deno.json", import.meta.url)),
  );
  await Deno.writeTextFile(
    files.path("deno.json"),
    JSON.stringify({ imports: Object.assign(imports, ...Object.values(scopes)) }),
  );
  await Deno.copyFile(new URL("../../deno.lock", import.meta.url), files.path("deno.lock"));
  const run = async (flag: string, code: string) => {
    const module = JSON.stringify(import.meta.resolve("../../mod.ts"));
    await Deno.writeTextFile(files.path("main.js"), `import * as lacuna from ${module};\n${code}`);
    const args = ["run", "--no-prompt", `${flag}=${files.folder}`, "main.js"];
    const { success, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
      args,
      cwd: files.folder,
    }).output();
    ok(success, new TextDecoder().decode(stderr));
    return new TextDecoder().decode(stdout);
  };
  const writes = FORMATS.map(({ name, write }) =>
    `await lacuna.${write.name}(lacuna.fromColumns({ x: ["a"] }), "${name}");`
  );
  await run("--allow-write", writes.join("\n"));
  const reads = [...FORMATS.map(({ name, read }) => [name, read.name]), [".", "scanParquet"], [
    "*.parquet",
    "scanParquet",
  ]].map((
    [name, read],
  ) => `console.log((await (await lacuna.${read}("${name}")).collect()).toRows()[0].x);`);
  equal(await run("--allow-read", reads.join("\n")), "a\n".repeat(6));
});
