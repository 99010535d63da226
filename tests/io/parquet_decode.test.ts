import { deepStrictEqual, equal, match, ok, rejects } from "node:assert/strict";
import { frameOfTable } from "../../frame/internal.ts";
import { readStruct, type Struct } from "../../io/parquet/footer.ts";
import { readParquetTable } from "../../io/parquet/read.ts";
import { parquetSource } from "../../io/parquet/scan.ts";
import { concatTables } from "../../columns/concat.ts";
import {
  column,
  fromColumns,
  readArrow,
  readParquet,
  scanParquet,
  writeArrow,
  writeParquet,
} from "../../mod.ts";
import { Random, runs, SEED } from "../support/random.ts";
import { contents, duck, scratch, written } from "./files_support.ts";
import {
  APACHE_FOLDER,
  apacheFiles,
  damaged,
  duckFile,
  ENCODED,
  encodeStruct,
  fixture,
  footerStart,
  withFooter,
} from "./parquet_support.ts";

const ALL = { types: new Map() };
const BEYOND_DUCKDB = ["int96_from_spark.parquet", "map_no_value.parquet"];

/** DuckDB gives a bigint for every 64-bit column and a number for every decimal. */
function loosely(value: unknown): unknown {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (value instanceof Date) return value.getTime();
  if (value instanceof Uint8Array) return [...value];
  if (typeof value !== "object" || value === null) return value;
  return Object.entries(value).map(([key, part]) => [key, loosely(part)]);
}

Deno.test("the Apache project's files read as DuckDB reads them", {
  ignore: apacheFiles().length === 0,
}, async () => {
  let compared = 0;
  for (const file of apacheFiles().filter((name) => !BEYOND_DUCKDB.includes(name))) {
    const path = `${APACHE_FOLDER}/${file}`;
    const frame = await readParquet(path), names = [...frame.columnNames];
    const expected = await duck(`from '${path}'`);
    equal(frame.rowCount, expected.length, file);
    // Its times are beyond the range of a Date.
    if (file === "nested_structs.rust.parquet") {
      names.splice(names.indexOf("ul_observation_date"), 1);
    }
    for (const name of names) {
      deepStrictEqual(
        loosely(frame.column(name).toArray()),
        loosely(expected.map((row) => row[name])),
        `${file} ${name}`,
      );
      compared++;
    }
  }
  ok(compared >= 247, `${compared}`);
  const far = await readParquet(`${APACHE_FOLDER}/int96_from_spark.parquet`, {
    types: { a: "i64" },
  });
  deepStrictEqual(far.column("a").toArray(), [
    1704141296123456n,
    1704070800000000n,
    253402225200000000n,
    1735599600000000n,
    null,
    9089380393200000000n,
  ]);
});

Deno.test("every encoding reads, in pages of both versions", async () => {
  const expected = await duck(`from '${ENCODED[2]}'`);
  equal(expected.length, 400);
  for (const path of ENCODED) deepStrictEqual((await readParquet(path)).toRows(), expected, path);
  // Differences between these need 33 bits.
  const query = "select (hash(i) % 4294967296 - 2147483648::bigint)::int x from range(3000) t(i)";
  deepStrictEqual(
    (await readParquet(await duckFile(query, ", parquet_version v2"))).toRows(),
    await duck(query),
  );
});

Deno.test("lists within lists and structs are put together from their levels", async () => {
  const query =
    `select case when i % 5 > 0 then [case when i % 3 > 0 then {a: [i::int, null], b: 'x' || i} end, {a: null, b: null}] end l from range(50) t(i)`;
  const l = { list: { struct: { a: { list: "i32", size: 2 }, b: "string" } }, size: 2 } as const;
  deepStrictEqual(
    (await readParquet(await duckFile(query), { types: { l } })).toRows(),
    await duck(query),
  );
});

Deno.test("workers give the rows that one thread does, and its errors", async () => {
  using files = scratch();
  const path = files.path("x.parquet");
  await duck(
    `copy (select i, nullif(i % 7, 0) / 4 x, 'k' || i % 9 k, nullif('u' || case when i < 40000 then i else i % 99 end, 'u5') u, 'p' || i p, {a: i::int} s from range(280000) t(i)) to '${path}' (row_group_size 20000)`,
  );
  const sample = (table: Parameters<typeof frameOfTable>[0]) =>
    frameOfTable(table).filter((c) => c.i.lt(20n).or(c.x.eq(1.5).and(c.u.endsWith("77")))).collect({
      engine: "cpu",
    }).then(contents);
  const expected = await sample(await readParquetTable(path, ALL, { workerCount: 0 }));
  const texts = await duck(
    `select k, u, p from '${path}' where i < 20 or x = 1.5 and u like '%77'`,
  );
  for (const name of ["k", "u", "p"]) {
    deepStrictEqual(
      expected[name][1],
      texts.map((row) => row[name]),
    );
  }
  deepStrictEqual(await sample(await readParquetTable(path, ALL, { workerCount: 2 })), expected);
  deepStrictEqual(
    await sample(await readParquetTable(await Deno.readFile(path), ALL, { workerCount: 1 })),
    expected,
  );
  const source = await parquetSource([path], ALL, 1);
  const batches = await Array.fromAsync(
    source.batches({ columns: ["i", "x", "k", "u", "p", "s"], filters: [] }),
  );
  deepStrictEqual(await sample(concatTables(batches)), expected);
  await rejects(
    readParquetTable(path, { types: new Map([["i", "u16"]]) }, { workerCount: 1 }),
    /^RangeError.*"i".*x\.parquet.*65536 does not fit/,
  );
});

Deno.test("text that is plain in only its first row groups, or unpacks far, reads whole", async () => {
  using files = scratch();
  const path = files.path("x.parquet"),
    columns = {
      plain: "if(i % 11 = 0, null, 'é' || i)",
      early: "if(i % 7 = 0, null, 'e' || if(i < 140000, i, i % 9))",
      late: "'l' || if(i < 140000, i % 9, i)",
      packed: "if(i < 140000, '', repeat('ab', 150)) || i",
    };
  const selected = Object.entries(columns).map(([name, sql]) => `${sql} as ${name}`);
  await duck(
    `copy (select i::int i, ${selected} from range(280000) t(i)) to '${path}'
      (row_group_size 70000, compression zstd)`,
  );
  const expected = await duck(`from '${path}' where i % 997 = 0 or i % 70000 < 2`);
  for (const workerCount of [0, 1, 4]) {
    const frame = frameOfTable(await readParquetTable(path, ALL, { workerCount }));
    const rows = frame.filter((c) => c.i.mod(997).eq(0).or(c.i.mod(70000).lt(2)));
    deepStrictEqual((await rows.collect()).toRows(), expected);
  }
});

Deno.test("pandas' range index and periods read as pandas shows them", async () => {
  const years = {
    v: contents(await readParquet(fixture("range_index.parquet"))).v,
    year: ["i64", [2020n, 2021n, 2022n]],
  };
  deepStrictEqual(contents(await readParquet(fixture("range_index.parquet"))), years);
  const scan = await scanParquet(fixture("range_index.parquet"), { integers: "number" });
  deepStrictEqual((await scan.filter((c) => c.year.gt(2020)).select("year").collect()).toRows(), [{
    year: 2021,
  }, { year: 2022 }]);
  deepStrictEqual(contents(await readParquet(fixture("period.parquet"))), {
    month: ["date", [new Date("2024-03-01")]],
  });
  deepStrictEqual(
    (await readParquet(fixture("period.parquet"), { types: { month: "i64" } })).toRows(),
    [{ month: 650n }],
  );
  const months = (await scanParquet(fixture("period.parquet"))).filter((c) =>
    c.month.gt(new Date("2024-01-01"))
  );
  equal((await months.collect()).rowCount, 1);

  const periods = await readParquet(fixture("periods.parquet"));
  const starts: Record<string, string[]> = JSON.parse(
    await Deno.readTextFile(fixture("periods.json")),
  );
  for (const [kind, times] of Object.entries(starts)) {
    deepStrictEqual(
      periods.column(kind).toArray(),
      [...times.map((time) => new Date(time)), null],
      kind,
    );
  }
  deepStrictEqual((await readArrow(fixture("pandas.arrow"))).toRows(), [{
    month: new Date("2024-03-01"),
    k: 10n,
  }, { month: new Date("2024-04-01"), k: 5n }]);
});

Deno.test("ordinary files read: categories, inner gzip, ENUM and a name with a BOM", async () => {
  const x = async (name: string) => (await readParquet(fixture(name))).column("x").toArray();
  deepStrictEqual(await x("categorical_bool.parquet"), [true, false, true]);
  deepStrictEqual(
    await x("categorical_int_groups.parquet"),
    Array.from({ length: 300 }, (_, i) => BigInt(i)),
  );
  const inner = fixture("inner_gzip.parquet.gz"),
    rows = await duck(`from read_parquet('${inner}')`);
  deepStrictEqual((await readParquet(inner)).toRows(), rows);
  deepStrictEqual((await (await scanParquet(inner)).collect()).toRows(), rows);

  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    async ({ url }) => {
      const { readable } = await Deno.open(inner);
      return new Response(
        url.includes("outer") ? readable.pipeThrough(new CompressionStream("gzip")) : readable,
      );
    },
  );
  for (const name of ["inner", "outer"]) {
    deepStrictEqual(
      (await readParquet(`http://127.0.0.1:${server.addr.port}/${name}.parquet.gz`)).toRows(),
      rows,
    );
  }

  const words = await duckFile("select 'a' x");
  for (
    const mark of [{ field_6: 4, field_10: undefined }, {
      field_6: undefined,
      field_10: { field_4: {} },
    }]
  ) {
    const file = withFooter(words, ({ field_2: schema }) => Object.assign(schema[1], mark));
    deepStrictEqual(contents(await readParquet(file)), { x: ["string", ["a"]] });
  }
  const marked = fromColumns({ "\ufeffid": column([1], "int"), id: [{ "\ufeffa": "\ufeffb" }] });
  deepStrictEqual(
    contents(await readParquet(await written((target) => writeParquet(marked, target)))),
    contents(marked),
  );
});

Deno.test("integers: number reads every 64-bit integer as int, or throws", async () => {
  const frame = fromColumns({
    a: [-1n, null],
    u: column([1n, 2n], "u64"),
    s: [{ n: 3n }, null],
    kept: [2n ** 60n, 0n],
  });
  for (
    const [write, read] of [[writeParquet, readParquet], [writeArrow, readArrow]] as [
      typeof writeParquet,
      typeof readParquet,
    ][]
  ) {
    const bytes = await written((target) => write(frame, target));
    deepStrictEqual(contents(await read(bytes, { integers: "number", types: { kept: "i64" } })), {
      a: ["int", [-1, null]],
      u: ["int", [1, 2]],
      s: [{ struct: { n: "int" } }, [{ n: 3 }, null]],
      kept: ["i64", [2n ** 60n, 0n]],
    });
    await rejects(read(bytes, { integers: "number" }), /"kept".*not a safe integer/);
    await rejects(read(bytes, { integers: "int" as never }), /integers/);
  }
  const other = await duckFile(
    "select {n: 1::bigint} s, 5::decimal(20, 0) d, 18446744073709551615::ubigint u",
  );
  deepStrictEqual(
    (await readParquet(other, { integers: "number", columns: ["s", "d"] })).toRows(),
    [{ s: { n: 1 }, d: 5 }],
  );
  await rejects(
    readParquet(other, { integers: "number" }),
    /18446744073709551615.*"u64" gives bigints/,
  );
});

Deno.test("row counts that disagree are refused", async () => {
  const bytes = await duckFile("select i from range(5) t(i)");
  const changes: ((file: Struct, group: Struct, chunk: Struct) => unknown)[] = [
    (file) => file.field_3 = 0n,
    (file) => file.field_4 = [],
    (_, group) => group.field_3 = 0n,
    (file, group) => file.field_3 = group.field_3 = 0n,
    (file, group) => file.field_3 = group.field_3 = 4n,
    (file, group, chunk) => file.field_3 = group.field_3 = chunk.field_5 = 4n,
    (file, group, chunk) => file.field_3 = group.field_3 = chunk.field_5 = 2_000_000_000n,
  ];
  for (const change of changes) {
    const file = withFooter(
      bytes,
      (file) => change(file, file.field_4[0], file.field_4[0].field_1[0].field_3),
    );
    await rejects(readParquet(file), /^SyntaxError: Cannot read .*the given bytes/, String(change));
  }
});

Deno.test("a page that claims a huge size is refused", async () => {
  for (const codec of ["uncompressed", "snappy", "gzip", "zstd", "brotli", "lz4_raw"]) {
    const bytes = await duckFile("select i from range(50) t(i)", `, compression ${codec}`);
    const cursor = { view: new DataView(bytes.buffer), offset: 4 };
    const header = encodeStruct({ ...readStruct(cursor), field_2: 2 ** 30 - 1 });
    const longer = Uint8Array.from([
      ...bytes.subarray(0, 4),
      ...header,
      ...bytes.subarray(cursor.offset),
    ]);
    const file = withFooter(
      longer,
      (file) => file.field_4[0].field_1[0].field_3.field_7 += BigInt(longer.length - bytes.length),
    );
    await rejects(
      readParquet(file),
      /^SyntaxError.*(claims to hold|not of its stated size)/,
      codec,
    );
  }
});

Deno.test("with checksums, damage to a page's values is always noticed", async () => {
  const bytes = await Deno.readFile(ENCODED[2]), random = new Random(SEED);
  const expected = contents(await readParquet(bytes));
  let noticed = 0;
  for (let run = 0; run < runs(200); run++) {
    await readParquet(damaged(bytes, random, footerStart(bytes))).then(
      (frame) => deepStrictEqual(contents(frame), expected),
      (error) => noticed += +/checksum/.test(error.message),
    );
  }
  ok(noticed > runs(200) / 2);
});

Deno.test("any damage gives a frame or an error that names the file, and spoils no later read", async () => {
  const nested = fromColumns({
    l: column([[{ a: "x" }, null], null, [{ a: null }, { a: "y" }]], {
      list: { struct: { a: "string" } },
      size: 2,
    }),
  });
  const files = [
    await Deno.readFile(ENCODED[0]),
    await Deno.readFile(ENCODED[1]),
    await duckFile("select i, nullif(i % 3, 0) n, 'k' || i % 5 k, 'u' || i u from range(300) t(i)"),
    await written((target) => writeParquet(nested, target, { compression: "none" })),
  ];
  const random = new Random(SEED);
  for (const bytes of files) {
    const expected = contents(await readParquet(bytes));
    for (let run = 0; run < runs(250); run++) {
      await readParquet(damaged(bytes, random)).then(
        contents,
        (error) => match(error.message, /^Cannot read .*the given bytes/, error),
      );
    }
    deepStrictEqual(contents(await readParquet(bytes)), expected);
  }
});
