import { deepStrictEqual, equal, match, ok, rejects } from "node:assert/strict";
import { existsSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { tableFromIPC } from "apache-arrow";
import {
  fromColumns,
  readArrow,
  readCsv,
  readJson,
  scanCsv,
  writeArrow,
  writeCsv,
  writeJson,
  writeParquet,
} from "../../mod.ts";
import { contents, scratch, written } from "./files_support.ts";

const WRITERS = { csv: writeCsv, parquet: writeParquet, arrow: writeArrow, json: writeJson };
const frame = fromColumns({ x: [1, 2] });
const shared = (name: string) => new URL(`../../../shared/files/${name}`, import.meta.url);
const encode = (text: string) => new TextEncoder().encode(text);

for (const [ending, write] of Object.entries(WRITERS) as [string, typeof writeCsv][]) {
  Deno.test(`${write.name} keeps a file's protection, owner and links`, async () => {
    using files = scratch();
    const path = files.path(`x.${ending}`), bytes = await written((to) => write(frame, to));
    await Deno.writeTextFile(path, "old");
    await Deno.chmod(path, 0o444);
    await rejects(write(frame, path), /Cannot write .*read-only/);
    equal(await Deno.readTextFile(path), "old");

    await Deno.chmod(path, 0o664);
    if (Deno.uid() === 0) await Deno.chown(path, 1234, 4321);
    const before = await Deno.stat(path);
    await write(frame, path);
    const after = await Deno.stat(path);
    deepStrictEqual([after.mode, after.uid, after.gid], [before.mode, before.uid, before.gid]);

    await Deno.link(path, files.path("hard"));
    await Deno.writeTextFile(path, "old".repeat(1000));
    await write(frame, path);
    await Deno.symlink("absent", files.path("near"));
    await Deno.symlink(files.path("near"), files.path("far"));
    await write(frame, files.path("far"));
    ok((await Deno.lstat(files.path("far"))).isSymlink);
    await write(frame, files.path("n".repeat(255)));
    for (const name of ["hard", "absent", "n".repeat(255)]) {
      deepStrictEqual(await Deno.readFile(files.path(name)), bytes);
    }
    equal([...Deno.readDirSync(files.folder)].length, 6);
  });

  Deno.test(`${write.name} refuses another format's name`, async () => {
    using files = scratch();
    for (const [other, { name }] of Object.entries(WRITERS)) {
      if (other === ending) continue;
      await rejects(write(frame, files.path(`x.${other}`)), new RegExp(`Use ${name}`));
      await rejects(write(frame, files.path(`x.${other.toUpperCase()}.gz`)), TypeError);
    }
    await rejects(write(frame, files.path("x.xlsx")), /another format/);
    equal([...Deno.readDirSync(files.folder)].length, 0);
  });

  Deno.test(`${write.name} to a stalled stream ends when it is aborted`, async () => {
    for (const step of ["write", "close"]) {
      const stop = new AbortController(), reason = new Error("enough");
      const stall = () => new Promise(() => setTimeout(() => stop.abort(reason)));
      const stream = new WritableStream({ [step]: stall });
      await rejects(write(frame, stream, { signal: stop.signal }), (error) => error === reason);
    }
  });
}

Deno.test("every gzip member is read, and what is not one is refused", async () => {
  using files = scratch();
  const save = (name: string, ...parts: Uint8Array[]) =>
    Deno.writeFile(files.path(name), ReadableStream.from(parts)).then(() => files.path(name));
  const first = gzipSync("x\n1\n"), many = gzipSync("2\n".repeat(400_000));
  const csv = await save("a.csv.gz", first, many, gzipSync(""));
  equal((await readCsv(csv)).rowCount, 400_001);
  equal((await (await scanCsv(csv)).collect()).rowCount, 400_001);
  const json = await save("a.jsonl.gz", gzipSync('{"x":1}\n'), gzipSync('{"x":2}\n'));
  deepStrictEqual(contents(await readJson(json)), contents(frame));
  equal((await readCsv(await save("b.csv.gz", first, new Uint8Array(512)))).rowCount, 1);
  for (const tail of [many.subarray(0, -5), encode("2\n3\n"), encode("\0\0\x002\n")]) {
    await rejects(readCsv(await save("c.csv.gz", first, tail)), /^SyntaxError: .* as gzip/);
  }
});

Deno.test(
  "Arrow's byte order, old framing and end marker",
  { ignore: !existsSync(shared("")) },
  async () => {
    await rejects(readArrow(shared("big_endian.arrow")), /byte order/);
    const warnings: string[] = [], onWarning = (message: string) => warnings.push(message);
    const old = await Deno.readFile(shared("old_framing.arrows"));
    const whole = await readArrow(old, { onWarning });
    deepStrictEqual(whole.toRows(), tableFromIPC(old).toArray().map((row) => row.toJSON()));
    const stream = await written((to) => writeArrow(whole, to, { format: "stream" }));
    await readArrow(stream, { onWarning });
    equal(warnings.length, 0);
    for (const unended of [old.subarray(0, -4), stream.subarray(0, -8)]) {
      deepStrictEqual(contents(await readArrow(unended, { onWarning })), contents(whole));
      match(warnings.pop()!, /no end marker/);
    }
  },
);

Deno.test("a name that begins with a BOM is unchanged", async () => {
  const marked = fromColumns({ "\ufeffid": ["\ufeffa"], id: [{ "\ufeffk": 1, k: 2 }] });
  for (const format of ["file", "stream"] as const) {
    const bytes = await written((to) => writeArrow(marked, to, { format }));
    deepStrictEqual(contents(await readArrow(bytes)), contents(marked));
  }
  const json = await written((to) => writeJson(marked, to));
  deepStrictEqual(contents(await readJson(json)), contents(marked));
});
