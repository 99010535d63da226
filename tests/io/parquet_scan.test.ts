import { deepStrictEqual, equal, ok, rejects } from "node:assert/strict";
import fc from "fast-check";
import pl from "nodejs-polars";
import { z } from "zod";
import { planOf } from "../../frame/internal.ts";
import {
  column,
  count,
  type Expr,
  fromColumns,
  type Query,
  readParquet,
  scanParquet,
  writeParquet,
} from "../../mod.ts";
import type { FilterNode, ScanNode } from "../../plan/plan.ts";
import { arbitraryType, arbitraryValue, seeded } from "../support/arbitrary_columns.ts";
import { testEngines } from "../support/engines.ts";
import { duck, scratch } from "./files_support.ts";
import { duckFile, fixture, withFooter } from "./parquet_support.ts";
import { brieflyOn } from "../queries/depth.ts";

brieflyOn("portable");

// deno-lint-ignore no-explicit-any
type Test = (c: any) => Expr<boolean | null>;

/** How many rows the scan gives for `test`, before the test itself is applied. */
async function rowsRead(scan: Query, test: Test): Promise<number> {
  const { source } = planOf(scan, "test") as ScanNode;
  const { predicate } = planOf(scan.filter(test), "test") as FilterNode;
  ok(source.kind === "stream");
  const batches = await Array.fromAsync(
    source.stream.batches({ columns: [], filters: [predicate] }),
  );
  return batches.reduce((sum, batch) => sum + batch.rowCount, 0);
}

testEngines("a scan of several files, or their folder, is their rows in order", async (engine) => {
  using files = scratch();
  await writeParquet(fromColumns({ k: ["a", "b", null], x: [1, 2, 3] }), files.path("1.parquet"), {
    rowGroupSize: 2,
  });
  await duck(
    `copy (select 4 x, null k) to '${files.path("0.parquet")}'`,
    `copy (select 5 x, 'a' k) to '${files.path("2.parquet")}'`,
  );
  await Deno.writeTextFile(files.path("_SUCCESS"), "");
  for (const paths of [files.folder, [0, 1, 2].map((i) => files.path(`${i}.parquet`))]) {
    const scan = await scanParquet(paths);
    deepStrictEqual(scan.types, { x: "i32", k: "string" });
    deepStrictEqual((await scan.collect({ engine })).column("x").toArray(), [4, 1, 2, 3, 5]);
    const sums = scan.filter((c) => c.x.gt(1)).groupBy("k").aggregate((c) => ({ x: c.x.sum() }));
    deepStrictEqual((await sums.collect({ engine })).toRows(), [
      { k: "a", x: 5 },
      { k: "b", x: 2 },
      { k: null, x: 7 },
    ]);
    deepStrictEqual((await scan.aggregate(() => ({ n: count() })).collect({ engine })).toRows(), [{
      n: 5,
    }]);
  }
});

Deno.test("files that disagree are named, and columns or types reconcile them", async () => {
  using files = scratch();
  const paths = ["a", "b"].map((name) => files.path(`${name}.parquet`));
  await writeParquet(fromColumns({ x: [1], extra: [1] }), paths[0]);
  await writeParquet(fromColumns({ x: [0.5] }), paths[1]);
  await rejects(scanParquet(paths), /b\.parquet.*only one has the column "extra"/);
  await rejects(scanParquet(paths, { columns: ["x"] }), /b\.parquet.*"x" is f64.*i32/);
  const scan = await scanParquet(paths, { columns: ["x"], types: { x: "f64" } });
  deepStrictEqual((await scan.collect()).toRows(), [{ x: 1 }, { x: 0.5 }]);
  const checked = await scanParquet(paths, { schema: z.object({ x: z.number().min(1) }) });
  await rejects(checked.collect(), /row 1 has 0.5/);

  const stale = await scanParquet(paths[1]);
  await writeParquet(fromColumns({ x: ["now text"] }), paths[1]);
  await rejects(stale.collect(), /"x" is string/);
  await rejects(scanParquet([]), /one or more/);
  await Deno.mkdir(files.path("year=2024"));
  await rejects(scanParquet(files.path("year=2024")), /no \.parquet file/);
});

Deno.test("a column that the query does not use is never read", async () => {
  using files = scratch();
  const path = files.path("x.parquet");
  await writeParquet(fromColumns({ broken: ["a", "b"], x: [1, 2] }), path);
  await Deno.writeFile(path, (await Deno.readFile(path)).fill(0xff, 4, 20));
  const scan = await scanParquet(path);
  await rejects(scan.collect(), /column "broken".*damaged/);
  deepStrictEqual((await scan.select("x").collect()).toRows(), [{ x: 1 }, { x: 2 }]);
});

Deno.test("row groups are skipped, but never one whose NaN or missing value passes", async () => {
  using files = scratch();
  const path = files.path("x.parquet");
  const x = [1, 2, 3, NaN, null, null, 7, null, -0, 0, NaN, NaN];
  await writeParquet(fromColumns({ x }), path, { rowGroupSize: 2 });
  const scan = await scanParquet(path);
  const cases: [Test, groups: number][] = [
    [(c) => c.x.gt(100), 2],
    [(c) => c.x.lt(2), 3],
    [(c) => c.x.eq(0), 2],
    [(c) => c.x.eq(NaN), 2],
    [(c) => c.x.ne(3), 5],
    [(c) => c.x.le(3).not(), 3],
    [(c) => c.x.isMissing(), 2],
    [(c) => c.x.isPresent(), 5],
    [(c) => c.x.isIn([7, 50]), 2],
    [(c) => c.x.eq(7).or(c.x.between(1, 1.5)), 3],
    [(c) => c.x.add(1).gt(100), 6],
  ];
  for (const [test, groups] of cases) {
    equal(await rowsRead(scan, test), 2 * groups, String(test));
    deepStrictEqual(
      (await scan.filter(test).collect()).toRows(),
      (await fromColumns({ x }).filter(test).collect()).toRows(),
    );
  }
});

Deno.test("the statistics of DuckDB and Polars skip rightly", async () => {
  using files = scratch();
  const path = files.path("duck.parquet"), other = files.path("polars.parquet");
  await duck(
    `copy (select i::int - 3000 i, (i * 600000)::uinteger u, ((i - 3000) / 4)::decimal(9, 2) d,
    ((i - 3000) / 4)::decimal(30, 2) w, printf('k%05d', i) s, date '1970-01-01' + i::int y,
    make_timestamp(i * 1000)::timestamp_ms t, make_timestamp(i * 1000)::timestamp_ns n, i >= 4096 b,
    case when i = 5 then 'nan'::double else i end x from range(6144) t(i)) to '${path}' (row_group_size 2048)`,
  );
  const whole = await readParquet(path), scan = await scanParquet(path);
  const tests: Test[] = [
    (c) => c.i.lt(-2000.5),
    (c) => c.u.gt(3e9),
    (c) => c.d.eq(-700.25),
    (c) => c.w.lt(-700),
    (c) => c.s.ge("k05000"),
    (c) => c.y.eq(new Date(86_400_000)),
    (c) => c.t.gt(new Date(6000)),
    (c) => c.n.le(new Date(2047)),
    (c) => c.b,
  ];
  for (const test of tests) equal(await rowsRead(scan, test), 2048, String(test));
  pl.readParquet(path).writeParquet(other);
  for (const test of [...tests, (c) => c.x.gt(1e6)] as Test[]) {
    const expected = (await whole.filter(test).collect()).toRows();
    ok(expected.length > 0);
    for (const query of [scan, await scanParquet(other)]) {
      deepStrictEqual((await query.filter(test).collect()).toRows(), expected);
    }
  }
});

Deno.test("skipping never changes a filter's result", async () => {
  using files = scratch();
  const path = files.path("x.parquet"), ops = fc.constantFrom("eq", "ne", "lt", "le", "gt", "ge");
  const cases = arbitraryType({ depth: 0 }).chain((type) =>
    fc.tuple(fc.constant(type), fc.array(arbitraryValue(type), { minLength: 8, maxLength: 8 }))
  );
  await fc.assert(
    fc.asyncProperty(
      cases,
      ops,
      ops,
      fc.nat(7),
      fc.nat(7),
      async ([type, values], op, next, i, j) => {
        const frame = fromColumns({ x: column(values, type) });
        await writeParquet(frame, path, { rowGroupSize: 2 });
        const scan = await scanParquet(path);
        fc.pre(values[i] !== null && values[j] !== null);
        const tests: Test[] = [
          (c) => c.x[op](values[i]),
          (c) => c.x[op](values[i]).and(c.x[next](values[j])).not(),
          (c) => c.x.isIn([values[i]]).or(c.x.isMissing()),
        ];
        for (const test of tests) {
          deepStrictEqual(
            (await scan.filter(test).collect()).toRows(),
            (await frame.filter(test).collect()).toRows(),
          );
        }
      },
    ),
    seeded(100),
  );
});

Deno.test("a scan reports progress, and stops on a signal with its file closed", async () => {
  using files = scratch();
  const path = files.path("x.parquet"), total = 300_000, done: number[] = [];
  await writeParquet(fromColumns({ x: new Int32Array(total) }), path, { rowGroupSize: 50_000 });
  const sum = (await scanParquet(path)).aggregate((c) => ({ x: c.x.sum() }));
  await sum.collect({ onProgress: (progress) => done.push(progress.done) });
  deepStrictEqual([done.length > 1, done.at(-1)], [true, total]);
  const controller = new AbortController(), onProgress = () => controller.abort(new Error("stop"));
  await rejects(sum.collect({ signal: controller.signal, onProgress }), /stop/);
});

testEngines("statistics that cannot be true skip nothing", async (engine) => {
  const decimals = await scanParquet(fixture("min_above_max.parquet"));
  for (const test of [(c) => c.d.lt(0), (c) => c.d.gt(0)] as Test[]) {
    equal((await decimals.filter(test).collect({ engine })).rowCount, 2);
  }
  using files = scratch();
  const bytes = await duckFile(
    "select * from (values (1, 'abc'), (4000000000::uinteger, 'abd')) t(x, s)",
  );
  const cases: [leaf: number, statistics: object, Test][] = [
    [
      0,
      { field_5: Uint8Array.of(1, 0, 0, 0), field_6: Uint8Array.of(0, 40, 107, 238) },
      (c) => c.x.eq(1),
    ],
    [0, { field_5: new Uint8Array(), field_6: new Uint8Array() }, (c) => c.x.eq(1)],
    [0, { field_3: 2n }, (c) => c.x.eq(1)],
    [
      1,
      { field_5: Uint8Array.of(97, 98), field_6: Uint8Array.of(97), field_7: false },
      (c) => c.s.eq("abd"),
    ],
  ];
  for (const [leaf, statistics, test] of cases) {
    const file = withFooter(
      bytes,
      (file) => Object.assign(file.field_4[0].field_1[leaf].field_3.field_12, statistics),
    );
    await Deno.writeFile(files.path("x"), file);
    equal(
      (await (await scanParquet(files.path("x"))).filter(test).collect({ engine })).rowCount,
      1,
    );
  }
});

testEngines("pages are skipped by their own statistics", async (engine) => {
  const path = fixture("page_index.parquet"), scan = await scanParquet(path);
  const cases: [Test, rows: number][] = [
    [(c) => c.i.eq(2500), 1000],
    [(c) => c.i.between(999, 1000), 2000],
    [(c) => c.i.ge(5990).and(c.s.isPresent()), 1000],
    [(c) => c.s.eq("k3"), 6000],
  ];
  for (const [test, rows] of cases) {
    equal(await rowsRead(scan, test), rows, String(test));
    for (const names of [["i", "s"], ["p"]]) {
      deepStrictEqual(
        (await scan.filter(test).select(...names).collect({ engine })).toRows(),
        (await (await readParquet(path)).filter(test).select(...names).collect()).toRows(),
      );
    }
  }
});

testEngines("a column with no values combines with any type", async (engine) => {
  using files = scratch();
  const values = ["null::double", "'a'", "null::int", "null", "null::struct(a int)"];
  await duck(
    ...values.map((value, i) => `copy (select ${value} k) to '${files.path(`${i}.parquet`)}'`),
  );
  const frame = await (await scanParquet(files.folder)).collect({ engine });
  deepStrictEqual([frame.types, frame.column("k").toArray()], [{ k: "string" }, [
    null,
    "a",
    null,
    null,
    null,
  ]]);
});

testEngines("no file under a folder is passed over, whatever its name", async (engine) => {
  using files = scratch();
  await Deno.mkdir(files.path("2023"));
  for (const [x, name] of ["2023/b.parquet", "a.parquet", "c.parq", "part-0"].entries()) {
    await writeParquet(fromColumns({ x: [x] }), files.path(name));
  }
  await Deno.writeTextFile(files.path("README"), "notes");
  const read = async (path: string) =>
    (await (await scanParquet(path)).collect({ engine })).column("x").toArray();
  deepStrictEqual(await read(files.folder), [0, 1, 2, 3]);
  deepStrictEqual(await read(files.path("**/*.parquet")), [0, 1]);
});

testEngines("partitions become columns, and prune files", async (engine) => {
  using files = scratch();
  const query =
    "select i::int x, 2022 + (i % 3)::int as year, ['a/b', null][i % 2 + 1] k from range(12) t(i)";
  for (const [name, more] of [["bare", ""], ["both", ", write_partition_columns"]]) {
    await duck(
      `copy (${query}) to '${files.path(name)}' (format parquet, partition_by (year, k)${more})`,
    );
    for (const path of [name, `${name}/*/*/*.parquet`]) {
      const scan = await scanParquet(files.path(path));
      deepStrictEqual((await scan.sort("x").collect({ engine })).toRows(), await duck(query));
      equal(await rowsRead(scan, (c) => c.year.eq(2023).and(c.k.isMissing())), 2);
    }
  }
  const years = await scanParquet(files.path("bare"), {
    columns: ["year"],
    types: { year: "string" },
  });
  deepStrictEqual(
    (await years.distinct().collect({ engine })).toRows(),
    ["2022", "2023", "2024"].map((year) => ({ year })),
  );
  deepStrictEqual((await scanParquet(files.path("bare/year=2022"))).columnNames, ["x", "k"]);

  await Deno.writeTextFile(files.path("bare/year=2024/unfinished.parquet"), "PAR1");
  const scan = await scanParquet(files.path("bare"));
  equal((await scan.filter((c) => c.year.lt(2024)).collect({ engine })).rowCount, 8);
  await rejects(scan.collect({ engine }), /unfinished\.parquet.*cut short/);
});
