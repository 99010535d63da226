import fc from "fast-check";
import { deepStrictEqual, rejects } from "node:assert/strict";
import { column, fromColumns, readCsv, scanCsv, writeCsv } from "../../mod.ts";
import type { Frame, WriteCsvOptions } from "../../mod.ts";
import { frameOfTable } from "../../frame/internal.ts";
import { arbitraryTable, EVERY_SCALAR, seeded } from "../support/arbitrary_columns.ts";
import { testGpus } from "../support/engines.ts";
import { assertFrame, contents, duck, scratch, written } from "./files_support.ts";

async function textOf(frame: Frame, options?: WriteCsvOptions) {
  const bytes = await written((target) => writeCsv(frame, target, options));
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
}

Deno.test("random frames read back to the same values", () =>
  fc.assert(
    fc.asyncProperty(
      arbitraryTable(fc.constantFrom(...EVERY_SCALAR)),
      async ({ table, samples }) => {
        const frame = frameOfTable(table),
          bytes = await written((target) => writeCsv(frame, target));
        assertFrame(await readCsv(bytes, { types: frame.types }), samples);
      },
    ),
    seeded(150),
  ));

Deno.test("awkward text reads back, as names and as values", async () => {
  const texts = [
    "NA",
    " a",
    "a ",
    '"',
    "a;b;c",
    "a|b",
    "\t",
    "\r",
    "\n",
    "\ufeffa",
    "sep=:",
    "1,5",
  ];
  for (const text of texts) {
    for (const values of [[text, text, text], ["", null, text, null]]) {
      for (const names of [[text], [text, "k"], [text, "k", "l"]]) {
        const frame = fromColumns(Object.fromEntries(names.map((name) => [name, values])));
        const bytes = await written((target) => writeCsv(frame, target));
        deepStrictEqual(contents(await readCsv(bytes, { types: frame.types })), contents(frame));
      }
    }
  }
});

Deno.test("the text is plain CSV, which DuckDB reads", async () => {
  const frame = fromColumns({
    s: ["", 'a "b", c', null],
    x: [-0, 1e21, -Infinity],
    t: [new Date("2020-01-02T03:04:05.678Z"), null, null],
  });
  const text = 's,x,t\n"",-0,2020-01-02T03:04:05.678Z\n"a ""b"", c",1e+21,\n,-Inf,\n';
  deepStrictEqual(await textOf(frame), text);
  using files = scratch();
  await writeCsv(frame, files.path("a.csv.gz"));
  const options = "allow_quoted_nulls = false, types = { t: 'timestamp' }";
  deepStrictEqual(
    await duck(`from read_csv('${files.path("a.csv.gz")}', ${options})`),
    frame.toRows(),
  );
});

Deno.test("for a spreadsheet, nothing runs as a formula", async () => {
  const frame = fromColumns({
    "=name": ["=1+1", "+1", "-1", "@a", "\t=1", " =1", "a=1"],
    x: [-1, -Infinity, null, null, null, null, null],
    t: [new Date(0), null, null, null, null, null, null],
  });
  deepStrictEqual((await textOf(frame, { spreadsheet: true })).split("\n"), [
    "\ufeff'=name,x,t",
    "'=1+1,-1,1970-01-01 00:00:00",
    "'+1,'-Inf,",
    "'-1,,",
    "'@a,,",
    '"\'\t=1",,',
    "' =1,,",
    "a=1,,",
    "",
  ]);
});

Deno.test("a union is written only if its tags would read back", async () => {
  const type = { union: { n: "f64", code: "string" } } as const;
  const frameOf = (code: string) =>
    fromColumns({
      x: column([{ tag: "n", value: 1.5 }, null, { tag: "code", value: code }], type),
    });
  const bytes = await written((target) => writeCsv(frameOf("NA"), target));
  deepStrictEqual(contents(await readCsv(bytes, { types: { x: type } })), contents(frameOf("NA")));
  await rejects(textOf(frameOf("2")), /"2" is tagged "code" but would read back as "n"/);
});

testGpus("a frame on the GPU is written as CSV", async (engine) => {
  using frame = await fromColumns({ a: [1, null], b: ["x", "y"] }).toGpu({ engine });
  deepStrictEqual(await textOf(frame), "a,b\n1,x\n,y\n");
});

Deno.test("a scan may be written over its own file, and a failed write leaves it whole", async () => {
  using files = scratch();
  const path = files.path("a.csv"), old = `x\n${"1\n".repeat(400_000)}300\n`;
  Deno.writeTextFileSync(path, old);
  const query = await scanCsv(path);
  await rejects(writeCsv(query.derive((c) => ({ x: c.x.cast("i8") })), path), /does not fit/);
  await rejects(writeCsv(fromColumns({ x: ["\ud800"] }), path), /surrogate/);
  await rejects(writeCsv(fromColumns({ x: [{ a: 1 }] }), path), /"x" is struct<a: i32>/);
  await rejects(writeCsv(query, path, { signal: AbortSignal.abort() }), { name: "AbortError" });
  deepStrictEqual(Deno.readTextFileSync(path), old);
  await writeCsv(query.filter((c) => c.x.gt(300)), files.path("a.csv"));
  deepStrictEqual(Deno.readTextFileSync(path), "x\n");
  await rejects(query.collect(), /a\.csv: it has changed since scanCsv/);
  deepStrictEqual(Array.from(Deno.readDirSync(files.folder), ({ name }) => name), ["a.csv"]);
});
