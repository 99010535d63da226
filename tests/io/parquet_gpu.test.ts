import { deepStrictEqual, equal, match, ok } from "node:assert/strict";
import { parquetWriteBuffer } from "hyparquet-writer";
import pl from "nodejs-polars";
import type { ColumnData, Table } from "../../columns/column_data.ts";
import { concatTables } from "../../columns/concat.ts";
import { relabel, storageOf } from "../../columns/logical.ts";
import { scalarAt } from "../../columns/scalars.ts";
import { deviceOf, frameOfTable } from "../../frame/internal.ts";
import { decodeParquet } from "../../gpu/decode/parquet/mod.ts";
import { GpuEngine } from "../../gpu/engine.ts";
import { openDevice } from "../../gpu/runtime/device.ts";
import { openReadbacks, usualReadback } from "../../gpu/runtime/choose_readback.ts";
import { Runtime } from "../../gpu/runtime/runtime.ts";
import type { EncodedParquet } from "../../io/parquet/encoded.ts";
import { openTable, readParquetTable } from "../../io/parquet/read.ts";
import { parquetSource } from "../../io/parquet/scan.ts";
import type { Selection } from "../../io/selection.ts";
import {
  column,
  fromColumns,
  gpu,
  type Query,
  readParquet,
  scanParquet,
  writeParquet,
} from "../../mod.ts";
import { readOn } from "../../run/large_parquet.ts";
import { ENGINE_NAMES, testGpus, testShared } from "../support/engines.ts";
import { Random, runs, SEED } from "../support/random.ts";
import { collect } from "../support/threads.ts";
import { contents, scratch } from "./files_support.ts";
import {
  APACHE_FOLDER,
  apacheFiles,
  damaged,
  duckFile,
  ENCODED,
  footerStart,
  withFooter,
} from "./parquet_support.ts";

type Options = Partial<Selection> & { batchBytes?: number };
type Decode = (
  path: string,
  options?: Options,
) => Promise<{ table: Table; refused: string[]; hostWork: readonly string[] }>;

/** Declares a test for each profile, with a decoder that tells what it left to the host. Profiles
 * differ only in numbers, so a slow test of bytes runs `once`. */
const testDecoder = (() => {
  const decoders = new Map<string, Promise<Decode>>();
  return (title: string, test: (decode: Decode) => Promise<void>, { once = false } = {}) => {
    for (const profile of ENGINE_NAMES.filter((name) => name !== "cpu").slice(once ? -1 : 0)) {
      testShared(`${title} [${profile}]`, async () => {
        if (!decoders.has(profile)) decoders.set(profile, decoderOn(profile));
        await test(await decoders.get(profile)!);
      });
    }
  };
})();

async function decoderOn(profile: "native" | "portable"): Promise<Decode> {
  const { device, capabilities } = await openDevice(profile);
  const runtime = new Runtime(device, capabilities, {
    memoryLimit: Infinity,
    readbacks: await openReadbacks(device, usualReadback()),
  });
  const engine = new GpuEngine(runtime, {} as never);
  return async (path, { batchBytes = 2 ** 26, ...selection } = {}) => {
    const source = await parquetSource([path], { types: new Map(), ...selection });
    const encoded = await source.encoded!({
      columns: source.schema.map(({ name }) => name),
      filters: [],
    }) as EncodedParquet;
    equal(encoded.format, "parquet", path);
    const tables: Table[] = [], refused: string[] = [];
    try {
      for await (
        const batch of decodeParquet(
          engine,
          runtime,
          encoded,
          {
            batchBytes,
            onHostWork: (clause) =>
              refused.push(.../"(.*)", since they hold/.exec(clause)?.slice(1) ?? []),
          },
        )
      ) {
        const columns = new Map<string, ColumnData>();
        for (const [name, column] of batch.columns) {
          columns.set(name, await column.download());
          column.dispose();
        }
        tables.push({ rowCount: batch.rowCount, columns });
      }
    } finally {
      equal(engine.bytesInUse, 0);
    }
    return { table: concatTables(tables), refused, hostWork: encoded.hostWork };
  };
}

/** Unlike a Date, a scalar keeps a timestamp's microseconds. */
function scalarsOf(data: ColumnData) {
  return [data.type, ...Array.from({ length: data.length }, (_, row) => scalarAt(data, row))];
}

/** Checks that the device alone gives what the host does, but for the columns that it names. */
async function assertDecodes(
  decode: Decode,
  path: string,
  options: Options = {},
): Promise<readonly string[]> {
  const { table, refused, hostWork } = await decode(path, options);
  const expected = await readParquetTable(path, { types: new Map(), ...options });
  deepStrictEqual(refused, [], path);
  for (const [name, data] of expected.columns) {
    deepStrictEqual(
      scalarsOf(table.columns.get(name)!),
      scalarsOf(relabel(data, storageOf(data.type))),
      `${path} ${name}`,
    );
  }
  return hostWork;
}

const MIXED =
  `select i::int i, hash(i) h, (i % 200 - 100)::tinyint b, (i * 7 % 65536)::usmallint w, nullif(i % 3, 0) = 1 f,
  case when i // 500 % 3 > 0 and i % 11 > 0 then i / 8 end x, (i % 97)::float y, 7 constant, (i * 1.25 - 999)::decimal(9, 2) d,
  (-i * 10007)::decimal(30, 3) wide, date '1969-01-01' + (i % 999)::int as day, make_timestamp((i - 99) * 1000)::timestamp_ms ms,
  make_timestamp(i - 99)::timestamp_ns ns, time '00:00' + to_seconds(i) clock, 5 - i signed, nullif('k' || i % 7, 'k3') few, 'é' || hash(i % 1500) some_, null::varchar nothing,
  case when i % 5 > 0 then repeat('ab🙂', (i % 9)::int) || i end many from range(5000) t(i)`;

testDecoder(
  "DuckDB's files decode, in each version and codec and in small batches",
  async (decode) => {
    using files = scratch();
    const path = files.path("x.parquet");
    for (
      const [codec, version, batchBytes] of [["snappy", "v1"], ["lz4_raw", "v2", 2 ** 19], [
        "uncompressed",
        "v2",
      ], ["zstd", "v1", 2 ** 21]] as const
    ) {
      await Deno.writeFile(
        path,
        await duckFile(
          MIXED,
          `, compression ${codec}, parquet_version ${version}, row_group_size 2048, dictionary_size_limit 2000`,
        ),
      );
      deepStrictEqual(
        await assertDecodes(decode, path, { batchBytes }),
        codec === "zstd" ? ["undoes zstd"] : [],
      );
    }
    const types = new Map(Object.entries({ i: "f64", w: "int", ns: "i64", d: "f64" } as const));
    await assertDecodes(decode, path, { types, columns: [...types.keys()] });
    pl.readParquet(path, { columns: ["i", "f", "x", "few", "some_", "many"] }).writeParquet(
      files.path("polars"),
      { compression: "snappy" },
    );
    deepStrictEqual(await assertDecodes(decode, files.path("polars")), []);
  },
);

testDecoder("pyarrow's encodings decode, in pages of both versions", async (decode) => {
  deepStrictEqual(
    await assertDecodes(decode, ENCODED[0]),
    ['decodes "price", since its values of fixed width share prefixes (DELTA_BYTE_ARRAY)'],
  );
  for (const path of ENCODED.slice(1)) deepStrictEqual(await assertDecodes(decode, path), []);
});

testDecoder(
  "long literals, long copies, long chains of copies and many texts decode",
  async (decode) => {
    using files = scratch();
    const query =
      `select hash(i) noise, 0::bigint zeros, i // 3 steps, 'prefix' || i % 5000 repeated, case when i = 7 then repeat('ü', 70000) end long from range(20000) t(i)`;
    for (
      const options of [
        "compression snappy, dictionary_size_limit 0",
        "compression lz4_raw, dictionary_size_limit 0",
        "dictionary_size_limit 6000, row_group_size 10240",
      ]
    ) {
      await Deno.writeFile(files.path("x"), await duckFile(query, `, ${options}`));
      await assertDecodes(decode, files.path("x"));
    }
  },
  { once: true },
);

testDecoder(
  "texts that share prefixes decode, however far back a byte comes from",
  async (decode) => {
    using files = scratch();
    const texts = (count: number, text: (i: number) => string | null) =>
      Array.from({ length: 3000 }, (_, i) => i < count ? text(i) : null);
    const columns = {
      // Suffixes begin within characters.
      urls: texts(
        3000,
        (i) => i % 13 ? `https://ü.example/${String.fromCodePoint(0x1f600 + i % 50)}${i}` : null,
      ),
      same: texts(3000, () => "same"),
      growing: texts(300, (i) => "ab".repeat(i % 100)),
      one: texts(1, () => "alone"),
      empty: texts(3000, () => ""),
    };
    const columnData = Object.entries(columns).map(([name, data]) => (
      { name, data, type: "STRING", encoding: "DELTA_BYTE_ARRAY" } as const
    ));
    const bytes = parquetWriteBuffer({ columnData, rowGroupSize: 2000 });
    await Deno.writeFile(files.path("x"), new Uint8Array(bytes));
    deepStrictEqual(await assertDecodes(decode, files.path("x")), []);
  },
);

testDecoder("the Apache project's files decode", async (decode) => {
  for (const path of apacheFiles().map((name) => `${APACHE_FOLDER}/${name}`)) {
    const table = await openTable(path, { types: new Map() });
    const nodes = table.footer.columns.filter(({ leaf, type }) =>
      leaf && !/Null|Float16|FixedSize/.test(type.name)
    );
    if (
      nodes.length === 0 || table.footer.rows === 0 ||
      /byte_array_decimal|binary_trunc|unknown-logical/.test(path)
    ) continue;
    const types = new Map(
      nodes.filter(({ type }) => type.name === "Binary").map((
        { name },
      ) => [name, "string" as const]),
    );
    await assertDecodes(decode, path, { types, columns: nodes.map(({ name }) => name) });
  }
});

testDecoder(
  "the host takes over a value that the device cannot give, or words the fault",
  async (decode) => {
    using files = scratch();
    const path = files.path("x"),
      outcome = (read: Promise<unknown>) => read.then(() => "read", String);
    await Deno.writeFile(path, await duckFile("select 1 a, 1e20::decimal(38, 1) d"));
    const { table, refused } = await decode(path);
    deepStrictEqual([frameOfTable(table).toRows(), refused], [[{ a: 1, d: 1e20 }], ["d"]]);
    const cases: [sql: string, type?: "u8" | "int" | "string"][] = [
      ["256", "u8"],
      ["-1", "u8"],
      ["18446744073709551615::ubigint", "int"],
      ["timestamp_ns '1969-01-01 00:00:00.000000001'"],
      ...["80", "C3", "C080", "E08080", "EDA080", "F4908080", "C3A9A9", "F0808080", "FF", "E282"]
        .map((hex) => [`unhex('61${hex}')`, "string"] as [string, "string"]),
    ];
    for (const [sql, type] of cases) {
      await Deno.writeFile(path, await duckFile(`select ${sql} x`, ", dictionary_size_limit 0"));
      const expected = await outcome(readParquet(path, { types: type && { x: type } }));
      match(expected, /Error: Cannot read column "x"/);
      equal(await outcome(decode(path, { types: new Map(type && [["x", type]]) })), expected);
    }
    const three = await duckFile("select nullif(500 * i, 500) x from range(3) t(i)");
    for (const lie of [{ field_3: 0n }, { field_5: new Uint8Array(8) }]) {
      await Deno.writeFile(
        path,
        withFooter(
          three,
          (file) => Object.assign(file.field_4[0].field_1[0].field_3.field_12, lie),
        ),
      );
      deepStrictEqual(frameOfTable((await decode(path)).table).column("x").toArray(), [
        0n,
        null,
        1000n,
      ]);
    }
  },
);

testDecoder("a damaged file gives what it does on the host", async (decode) => {
  using files = scratch();
  const path = files.path("x"), random = new Random(SEED);
  const query =
    "select i::int i, nullif(i % 3, 0) n, 'k' || i % 5 k, nullif('ü' || i, 'ü7') u from range(200) t(i)";
  const sound = [
    await duckFile(query),
    await duckFile(query, ", parquet_version v2, compression uncompressed"),
    await duckFile(query, ", compression lz4_raw"),
    await Deno.readFile(ENCODED[0]),
  ];
  let errors = 0;
  for (let run = 0; run < runs(40); run++) {
    const bytes = sound[run % sound.length];
    await Deno.writeFile(path, damaged(bytes, random, footerStart(bytes)));
    const expected = await readParquet(path).then(contents, (error) => (errors++, error.name));
    const found = await decode(path).then(({ table }) => contents(frameOfTable(table)), (error) => {
      match(error.message, /^Cannot read column .*\/x\b/);
      return error.name;
    });
    deepStrictEqual(found, expected, `run ${run}`);
  }
  ok(errors > runs(40) / 10);
});

testGpus(
  "a query decodes on the device, and explain names what stays on the host",
  async (engine) => {
    using files = scratch();
    await Deno.mkdir(files.path("y=1"));
    const frame = fromColumns({
      k: ["a", "b", "a", null],
      x: column([1, 2, 3, 4], "int"),
      s: [{ a: 1 }, null, null, null],
      t: [new Date(1), null, new Date(2), null],
      f: column(["b", "a", null, "b"], { factor: ["b", "a"] }),
    });
    await writeParquet(frame, files.path("y=1/x.parquet"), { rowGroupSize: 2 });
    const scan = await scanParquet(files.folder),
      sums = scan.groupBy("k").aggregate((c) => ({ x: c.x.sum() }));
    deepStrictEqual((await sums.collect({ engine })).toRows(), [
      { k: "a", x: 4 },
      { k: "b", x: 2 },
      { k: null, x: 4 },
    ]);
    using held = await scan.toGpu({ engine });
    deepStrictEqual(
      contents(await held.collect()),
      contents(await scan.collect({ engine: "cpu" })),
    );
    match(await sums.explain({ engine }), /decode.*GPU/);
    match(
      await scan.explain({ engine }),
      /host decodes "s", since the GPU cannot read Struct[^]*"y", since no page stores it/,
    );
    await Deno.writeFile(files.path("rare"), await duckFile("select 1e20::decimal(38, 1) d"));
    match(
      await (await scanParquet(files.path("rare"))).explain({ engine, analyze: true }),
      /rare, the host decodes rows of "d", since they hold a rare value/,
    );
  },
);

testGpus("a file that the device read gives its values to queries and to the host", async (gpu) => {
  const path = ENCODED[2], engine = deviceOf(gpu) as GpuEngine, expected = await readParquet(path);
  const frame = frameOfTable(
    (await readOn(engine, path, await parquetSource([path], { types: new Map() })))!,
  );
  deepStrictEqual(
    (await frame.distinct("few").collect({ engine: gpu })).toRows(),
    (await expected.distinct("few").collect()).toRows(),
  );
  deepStrictEqual(contents(frame), contents(expected));
});

testShared("the CPU's threads share the columns of a file that the device read", async () => {
  using files = scratch(), device = await gpu();
  const path = files.path("x");
  const query = `select i::int i, if(i % 5 = 0, null, i / 8) x, 'k' || i % 7 few,
    'text ' || i many, date '2024-01-01' + i::int % 90 as day from range(3000) t(i)`;
  await Deno.writeFile(path, await duckFile(query));
  const stream = await parquetSource([path], { types: new Map() });
  const frame = frameOfTable((await readOn(deviceOf(device) as GpuEngine, path, stream))!);
  const expected = await readParquet(path);
  const queries = (x: Query) => [
    x.groupBy("few", "day").aggregate((c) => ({ i: c.i.sum(), x: c.x.mean() })),
    x.filter((c) => c.many.contains("12")).sort("x", "i"),
    x.join(x.select("many", "day").rename({ day: "again" }), { on: "many" }),
  ];
  for (const [i, query] of queries(frame).entries()) {
    const rows = (await queries(expected)[i].collect()).toRows();
    deepStrictEqual((await collect(query, 2, 64)).toRows(), rows);
  }
  deepStrictEqual(contents(frame), contents(expected));
});

testShared("a file that the device read outlives both the device and its name", async () => {
  using files = scratch(), device = await gpu();
  const path = files.path("x"), expected = await readParquet(ENCODED[2]);
  Deno.copyFileSync(ENCODED[2], path);
  const stream = await parquetSource([path], { types: new Map() });
  const frame = frameOfTable((await readOn(deviceOf(device) as GpuEngine, path, stream))!);
  Deno.removeSync(path);
  device.dispose();
  deepStrictEqual(contents(frame), contents(expected));
});

testDecoder(
  "a chunk longer than a read decodes, and so do row groups too large for one load",
  async (decode) => {
    using files = scratch();
    const query = "select i::int i, repeat(md5(i::varchar), 100) long from range(1400) t(i)";
    await Deno.writeFile(files.path("x"), await duckFile(query, ", compression uncompressed"));
    await assertDecodes(decode, files.path("x"), { batchBytes: 2 ** 20 });
  },
  { once: true },
);
