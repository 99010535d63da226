import { deepStrictEqual, rejects } from "node:assert/strict";
import pl from "nodejs-polars";
import { column, fromColumns, readParquet, writeParquet } from "../../mod.ts";
import { contents, duck, scratch } from "./files_support.ts";
import { duckFile } from "./parquet_support.ts";

Deno.test("DuckDB's types read from Parquet", async () => {
  const day = new Date("1969-12-31"), time = new Date("2024-02-29T01:02:03Z");
  const uuid = "123e4567-e89b-12d3-a456-426614174000";
  const cases: [sql: string, type: unknown, value: unknown][] = [
    ["true", "bool", true],
    ["(-128)::tinyint", "i8", -128],
    ["255::utinyint", "u8", 255],
    ["(-32768)::smallint", "i16", -32768],
    ["65535::usmallint", "u16", 65535],
    ["-7", "i32", -7],
    ["4294967295::uinteger", "u32", 4294967295],
    ["9007199254740993", "i64", 9007199254740993n],
    ["18446744073709551615::ubigint", "u64", 2n ** 64n - 1n],
    ["0.1::float", "f32", Math.fround(0.1)],
    ["'nan'::double", "f64", NaN],
    ["(-19.99)::decimal(4, 2)", "f64", -19.99],
    ["1234567890.123::decimal(18, 3)", "f64", 1234567890.123],
    ["(-0.1)::decimal(38, 20)", "f64", -0.1],
    ["12::decimal(9, 0)", "int", 12],
    ["'ünï'", "string", "ünï"],
    ["'b'::enum('a', 'b')", "string", "b"],
    ["'[1]'::json", "string", "[1]"],
    [`'${uuid}'::uuid`, "string", uuid],
    ["date '1969-12-31'", "date", day],
    ...["timestamp", "timestamp_s", "timestamp_ms", "timestamp_ns"].map((type) =>
      [`${type} '2024-02-29 01:02:03'`, "timestamp", time] as [string, unknown, unknown]
    ),
    ["timestamptz '2024-02-29 03:02:03+02'", "timestamp", time],
    ["{b: 1, a: {c: 'x'}}", { struct: { b: "i32", a: { struct: { c: "string" } } } }, {
      b: 1,
      a: { c: "x" },
    }],
    ["null", "bool", null],
  ];
  const columns = cases.map(([sql], i) => `case when i = 0 then ${sql} end c${i}`);
  const file = await duckFile(`select ${columns} from range(2) t(i)`);
  deepStrictEqual(
    Object.values(contents(await readParquet(file))),
    cases.map(([, type, value]) => [type, [value, null]]),
  );
});

Deno.test("every compression and encoding of DuckDB reads, over many row groups", async () => {
  const query =
    "select i::int i, i / 8 x, 'k' || i % 7 few, case when i % 5 > 0 then 'u' || i end many from range(9000) t(i)";
  const rows = await duck(query);
  for (const codec of ["uncompressed", "snappy", "gzip", "zstd", "brotli", "lz4_raw"]) {
    const version = codec.length % 2 ? "v1" : "v2";
    const file = await duckFile(
      query,
      `, compression ${codec}, parquet_version ${version}, row_group_size 2048`,
    );
    deepStrictEqual((await readParquet(file)).toRows(), rows);
  }
});

Deno.test("a type that Lacuna lacks is named, and columns reads around it", async () => {
  const lacking = {
    "interval 1 day": /Interval/,
    "{a: [interval 1 day]}": /Interval/,
    "1.0000000000000000001": /1\.0000000000000000001 has more digits.*"f64" rounds/,
    "timestamp_ns '2024-01-01 00:00:00.000000001'": /microseconds.*"timestamp" drops/,
  };
  for (const [sql, message] of Object.entries(lacking)) {
    const file = await duckFile(`select 1 "x.a", ${sql} x, 2 z`);
    await rejects(readParquet(file), message);
    await rejects(readParquet(file), /column "x" of the given bytes.*`columns`/);
    const around = await readParquet(file, { columns: ["z", "x.a"] });
    deepStrictEqual(Object.entries(around.toRows()[0]), [["z", 2], ["x.a", 1]]);
  }
});

Deno.test("types chooses among the readings of a column", async () => {
  const file = await duckFile(`select * from (values
    ([1, 2], union_value(n := 4)::union(n int, s text), 1.0000000000000000001, 5::bigint,
      timestamp_ns '1969-12-31 23:59:59.999999999', time '00:00:01', 'x'::blob, 3, date '2024-01-01'),
    (null, union_value(s := 'a'), null, null, null, null, null, null, null),
    ([3, null], null, -0.5, null, null, null, null, null, null)) t(l, u, d, n, t, c, b, i, y)`);
  const types = {
    l: { list: "i32", size: 2 },
    u: { union: { n: "i32", s: "string" } },
    d: "string",
    n: "int",
    t: "timestamp",
    c: "i64",
    b: "string",
    i: "f64",
    y: "timestamp",
  } as const;
  const frame = await readParquet(file, { types });
  deepStrictEqual(frame.types, types);
  deepStrictEqual(frame.toRows().map(Object.values), [
    [
      [1, 2],
      { tag: "n", value: 4 },
      "1.0000000000000000001",
      5,
      new Date(-1),
      1000000n,
      "x",
      3,
      new Date("2024-01-01"),
    ],
    [null, { tag: "s", value: "a" }, ...Array(7).fill(null)],
    [[3, null], null, "-0.5000000000000000000", ...Array(6).fill(null)],
  ]);
  const only = (name: string, type: unknown) =>
    readParquet(file, { columns: [name], types: { [name]: type as "i8" } });
  await rejects(only("l", { list: "i32", size: 3 }), /list of 2/);
  await rejects(only("i", "string"), /reads as i32 and not as string/);
  await rejects(
    readParquet(await duckFile("select 300 x"), { types: { x: "u8" } }),
    /300 does not fit in u8/,
  );
  await rejects(
    readParquet(await duckFile("select 9007199254740993 x"), { types: { x: "f64" } }),
    /does not fit in f64/,
  );
  await rejects(
    readParquet(await duckFile("select 9007199254740992 x"), { types: { x: "int" } }),
    /not a safe integer/,
  );
});

Deno.test("Polars' Parquet reads", async () => {
  const frame = pl.DataFrame([
    pl.Series("s", ["a long text, out of line", null, ""]),
    pl.Series("k", ["b", "a", null], pl.Categorical),
    pl.Series("n", ["1", null, `${-(2n ** 62n)}`]).cast(pl.Int64),
    pl.Series("x", [0.5, null, NaN]),
    pl.Series("t", [new Date(5), null, new Date(-5)]),
  ]);
  for (const compression of ["uncompressed", "snappy", "lz4", "zstd"] as const) {
    deepStrictEqual(contents(await readParquet(frame.writeParquet({ compression }))), {
      s: ["string", ["a long text, out of line", null, ""]],
      k: ["string", ["b", "a", null]],
      n: ["i64", [1n, null, -(2n ** 62n)]],
      x: ["f64", [0.5, null, NaN]],
      t: ["timestamp", [new Date(5), null, new Date(-5)]],
    });
  }
});

Deno.test("DuckDB and Polars read our Parquet", async () => {
  using files = scratch();
  const frame = fromColumns({
    b: [true, null, false],
    n: [2 ** 40, null, -1],
    u: column([2n ** 64n - 1n, null, 0n], "u64"),
    x: [NaN, null, 0.1],
    s: ["ünï", null, ""],
    d: column([new Date(0), null, new Date("2024-02-29")], "date"),
    t: [new Date(-1), null, new Date(1e12)],
    p: [{ a: 1 }, null, { a: null }],
    l: [[1, 2], null, [null, 4]],
    v: [{ tag: "n", value: 1 }, null, { tag: "s", value: "a" }],
  });
  const expected = frame.toRows();
  [expected[0].v, expected[2].v] = [{ n: 1, s: null }, { n: null, s: "a" }];
  [expected[0].n, expected[2].n] = [2n ** 40n, -1n];
  for (const compression of ["none", "snappy", "gzip", "zstd"] as const) {
    await writeParquet(frame, files.path("x.parquet"), { compression, rowGroupSize: 2 });
    deepStrictEqual(await duck(`from '${files.path("x.parquet")}'`), expected);
    const polars = pl.readParquet(files.path("x.parquet"));
    deepStrictEqual(polars.dtypes.map((type) => type.variant), [
      "Bool",
      "Int64",
      "UInt64",
      "Float64",
      "String",
      "Date",
      "Datetime",
      "Struct",
      "List",
      "Struct",
    ]);
    deepStrictEqual(
      polars.select("b", "x", "s", "t").toRecords(),
      expected.map(({ b, x, s, t }) => ({ b, x, s, t })),
    );
    deepStrictEqual(
      contents(await readParquet(polars.writeParquet(), { types: frame.types })),
      contents(frame),
    );
  }
});
