import { deepStrictEqual, equal, rejects } from "node:assert/strict";
import { existsSync } from "node:fs";
import * as arrow from "apache-arrow";
import { z } from "zod";
import {
  column,
  desc,
  fromArrow,
  fromColumns,
  fromRows,
  readArrow,
  readCsv,
  readJson,
  readParquet,
  scanCsv,
  scanParquet,
  struct,
  writeArrow,
  writeCsv,
  writeJson,
  writeParquet,
} from "../../mod.ts";
import { testEngines } from "../support/engines.ts";
import { LEVELS, LOGICAL, logicalFrame } from "../support/logical_columns.ts";
import { contents, duck, scratch, written } from "./files_support.ts";

const frame = logicalFrame();
const shared = (name: string) => new URL(`../../../shared/files/${name}`, import.meta.url);
const encode = (text: string) => new TextEncoder().encode(text);

Deno.test("logical types go through every format", async () => {
  const nested = await frame.derive((c) => ({ all: struct({ ...c }) })).sort(desc("factor"))
    .collect();
  for (const sample of [nested, await nested.head(0).collect(), await nested.slice(3).collect()]) {
    const expected = contents(sample), { types } = sample;
    deepStrictEqual(contents(fromArrow(await sample.toArrow())), expected);
    deepStrictEqual(
      contents(await readArrow(await written((to) => writeArrow(sample, to)))),
      expected,
    );
    const parquet = await written((to) => writeParquet(sample, to, { rowGroupSize: 3 }));
    deepStrictEqual(contents(await readParquet(parquet)), expected);
    const json = await written((to) => writeJson(sample, to));
    deepStrictEqual(contents(await readJson(json, { types })), expected);
  }
  const csv = await written((to) => writeCsv(frame, to));
  deepStrictEqual(contents(await readCsv(csv, { types: frame.types })), contents(frame));
});

Deno.test("a factor keeps its levels over many Arrow batches", async () => {
  const long = fromColumns({
    f: column(Array.from({ length: 2 ** 18 + 5 }, (_, i) => LEVELS[2 - i % 2]), { factor: LEVELS }),
  });
  for (const format of ["file", "stream"] as const) {
    const bytes = await written((to) => writeArrow(long, to, { format }));
    deepStrictEqual(contents(await readArrow(bytes)), contents(long));
  }
});

testEngines("scans give logical types, and filter by their order", async (engine) => {
  using files = scratch();
  await writeParquet(frame, files.path("x.parquet"), { rowGroupSize: 1 });
  await writeCsv(frame, files.path("x.csv"));
  const scans = [
    await scanParquet(files.path("x.parquet")),
    await scanCsv(files.path("x.csv"), { types: frame.types }),
  ];
  for (const scan of scans) {
    for (const [name, [, values]] of Object.entries(LOGICAL)) {
      const kept = await scan.filter((c) => c[name].ge(values[1] as never)).collect({ engine });
      deepStrictEqual(kept.toRows(), frame.toRows().slice(1, 3), name);
    }
  }
});

Deno.test("other programs read our logical types, and we theirs", async () => {
  using files = scratch();
  const path = files.path("x.parquet");
  await writeParquet(frame, path);
  deepStrictEqual(
    await duck(
      `select factor, time::varchar as time, hex("binary") as hex from '${path}' offset 2`,
    ),
    [{ factor: "high", time: "23:59:59.999999", hex: "EDA080FF" }, {
      factor: null,
      time: null,
      hex: null,
    }],
  );
  // Without our own note of the type, the levels come from the dictionary page.
  const bytes = await written((to) => writeParquet(frame.select("factor").slice(2), to));
  const text = new TextDecoder("latin1").decode(bytes), hints = /\/{4}[\w+/]+=*/.exec(text)!;
  const schema = atob(hints[0]).replace("lacuna:type", "lacuna:none");
  bytes.set(encode(btoa(schema)), hints.index);
  deepStrictEqual((await readParquet(bytes)).types.factor, { factor: LEVELS });

  const dictionary = (ordered: boolean) =>
    new arrow.Dictionary(new arrow.Utf8(), new arrow.Int8(), null, ordered);
  const table = new arrow.Table({
    ordered: arrow.vectorFromArray(["b", "a", null], dictionary(true)),
    plain: arrow.vectorFromArray(["b", "a", null], dictionary(false)),
    seconds: arrow.vectorFromArray([61, 0, null], new arrow.TimeSecond()),
    nanos: arrow.vectorFromArray([-1000n, 0n, null], new arrow.DurationNanosecond()),
    fixed: arrow.vectorFromArray(
      [Uint8Array.of(200), Uint8Array.of(1), null],
      new arrow.FixedSizeBinary(1),
    ),
  });
  deepStrictEqual(contents(await readArrow(arrow.tableToIPC(table))), {
    ordered: [{ factor: ["b", "a"] }, ["b", "a", null]],
    plain: ["string", ["b", "a", null]],
    seconds: ["time", ["00:01:01", "00:00:00", null]],
    nanos: ["duration", [-0.001, 0, null]],
    fixed: ["binary", [Uint8Array.of(200), Uint8Array.of(1), null]],
  });
});

Deno.test(
  "another writer's ordered dictionary is a factor",
  { ignore: !existsSync(shared("")) },
  async () => {
    deepStrictEqual(contents(await readParquet(shared("ordered.parquet"))), {
      x: [{ factor: LEVELS }, ["high", "low", "mid"]],
    });
  },
);

Deno.test("files whose levels differ are scanned as text", async () => {
  using files = scratch();
  for (const level of ["a", "b"]) {
    await writeParquet(
      fromColumns({ f: column([level], { factor: [level] }) }),
      files.path(`${level}.parquet`),
    );
  }
  deepStrictEqual(contents(await (await scanParquet(files.folder)).collect()), {
    f: ["string", ["a", "b"]],
  });
});

Deno.test("a value outside the levels is refused by every reader", async () => {
  const types = { f: { factor: LEVELS } }, odd = fromColumns({ f: ["low", "top"] });
  const problem = /"top".* not one of the levels "low", "mid", "high"/;
  await rejects(readCsv(encode("f\nlow\ntop\n"), { types }), problem);
  await rejects(readJson(await written((to) => writeJson(odd, to)), { types }), problem);
  await rejects(readArrow(await written((to) => writeArrow(odd, to)), { types }), problem);
  await rejects(readParquet(await written((to) => writeParquet(odd, to)), { types }), problem);
  await rejects(
    readCsv(encode("t\n9:00\nnoon\n"), { types: { t: "time" } }),
    /line 3.*not a time of day/,
  );
});

Deno.test("a zod schema checks logical types, and can ask for binary", async () => {
  const schema = z.object({ f: z.enum(["low", "mid"]), t: z.iso.time(), d: z.number().positive() });
  const types = { f: { factor: LEVELS }, t: "time", d: "duration" } as const;
  const read = await readCsv(encode("f,t,d\nmid,9:00,1.5\n"), { schema, types });
  deepStrictEqual([read.types, read.toRows()], [types, [{ f: "mid", t: "09:00:00", d: 1.5 }]]);
  await rejects(readCsv(encode("f,t,d\nhigh,9:00,1\n"), { schema, types }), /the schema refuses/);
  equal(
    fromRows([{ b: Uint8Array.of(1) }], z.object({ b: z.instanceof(Uint8Array) })).types.b,
    "binary",
  );
});
