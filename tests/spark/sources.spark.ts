import { deepStrictEqual, equal, match, rejects } from "node:assert";
import * as lacuna from "../../mod.ts";
import { assertAgrees, serverUrl, testCluster } from "./server.ts";
import { sql } from "./sql.ts";

const { column, count, fromColumns, rowNumber, spark, wgsl, writeParquet } = lacuna;

const HOSTILE = "a`.b'); drop table t; -- ${env:HOME}";
const Shape = { union: { Circle: { struct: { "r.x": "u8" } }, Note: "string" } } as const;
const trips: lacuna.DataFrame = fromColumns({
  id: column([1, 2, 3, 4], "i32"),
  fare: [NaN, -0, 2.5, null],
  zone: ["a", "A", null, "a"],
  Zone: [true, false, null, true],
  [HOSTILE]: [HOSTILE, "x", "x", "x"],
  big: column([2n ** 64n - 1n, 0n, null, 5n], "u64"),
  small: column([255, 0, 1, null], "u8"),
  day: column([new Date("1500-01-01"), new Date(0), null, new Date("2020-02-29")], "date"),
  at: [new Date(-1), null, new Date("1500-01-01T10:00Z"), new Date(1e12)],
  pair: column([[1, null], null, [3, 4], [5, 6]], { list: "u32", size: 2 }),
  shape: column(
    [{ tag: "Circle", value: { "r.x": 9 } }, null, { tag: "Note", value: "" }, null],
    Shape,
  ),
}) as lacuna.DataFrame;

async function scanTrips(cluster: lacuna.Cluster, folder: string): Promise<lacuna.Query> {
  await writeParquet(trips.head(2), `${folder}/1.parquet`);
  await writeParquet(trips.slice(2), `${folder}/2.parquet`);
  return await cluster.scanParquet(folder, {
    types: { small: "u8", pair: { list: "u32", size: 2 }, shape: Shape },
  });
}

testCluster("Parquet files give the values that were written", async (cluster, folder) => {
  const scan = await scanTrips(cluster, folder);
  const queries: ((frame: lacuna.Frame) => lacuna.Query)[] = [
    (frame) => frame.sort("id"),
    // Row-group statistics know nothing of NaN, and tell the zeros apart.
    (frame) => frame.filter((c) => c.fare.gt(100).or(c.fare.eq(0))).select("id").sort("id"),
    (frame) => frame.filter((c) => c[HOSTILE].eq(HOSTILE)).select(HOSTILE),
    (frame) => frame.select("zone").distinct().sort("zone"),
    (frame) => frame.groupBy("zone").derive((c) => ({ r: c.fare.rank(), n: count() })).sort("id"),
    (frame) => frame.sort("id").derive((c) => ({ before: c.shape.lag() })).slice(1, 3),
    (frame) => trips.select("id", "zone").join(frame.select("id", "big"), { on: "id" }),
    (frame) => frame.concat(trips).groupBy("zone").aggregate(() => ({ n: count() })),
  ];
  for (const query of queries) await assertAgrees(query(scan), query(trips), cluster, `${query}`);
  match(
    await scan.filter((c) => c.id.gt(2)).select("zone").explain(),
    /PushedFilters: .*GreaterThan\(id,2\).*ReadSchema: struct<id:int,zone:string>/,
  );
});

testCluster("what depends on row order throws until a scan is sorted", async (cluster, folder) => {
  const scan = await scanTrips(cluster, folder);
  for (
    const query of [
      scan.head(1),
      scan.aggregate((c) => ({ id: c.id.first() })),
      scan.derive((c) => ({ id: c.id.lag() })),
      scan.groupBy("zone").derive(() => ({ n: rowNumber() })),
      scan.distinct("zone"),
      trips.join(scan, { on: "zone" }).head(1),
      trips.concat(scan).slice(-1),
    ]
  ) await rejects(query.collect(), /^TypeError: Cannot run .* on Spark: it depends on row order/);
});

testCluster("tables, and Spark's own types", async (cluster, folder) => {
  const name = `t${crypto.randomUUID().slice(0, 8)}`;
  await sql(`create table ${name} using parquet location '${folder}/t' as select
    1.25bd as price, 0.12345678901234567891bd as fine, cast(7 as decimal(12)) as whole,
    timestamp_ntz '2020-01-01 10:00' as at, text collate utf8_lcase as text, map(1, 2) as lookup,
    array(1, 2) as list, -1 as signed from values ('a'), ('A') as rows(text)`);
  try {
    await rejects(cluster.table(name), /column "lookup" of table .*: it holds map.*`columns`/);
    const columns = ["price", "fine", "whole", "at", "text"];
    const table = await cluster.table(`default.${name}`, { columns, types: { fine: "string" } });
    deepStrictEqual((await table.filter((c) => c.text.eq("a")).collect()).toRows(), [
      {
        price: 1.25,
        fine: "0.12345678901234567891",
        whole: 7,
        at: new Date("2020-01-01T10:00Z"),
        text: "a",
      },
    ]);
    const read = async (column: string, type?: lacuna.DataType) => {
      const types = type ? { [column]: type } : {};
      return await (await cluster.table([name], { columns: [column], types })).collect();
    };
    await rejects(read("fine"), /more digits than f64 keeps/);
    await rejects(read("list"), /lists of any size/);
    await rejects(read("list", { list: "i32", size: 3 }), /does not have 3 elements/);
    await rejects(read("signed", "u8"), /does not fit in u8/);
    await rejects(read("text", "f64"), /reads as string, not as f64/);
    await rejects(cluster.table(`${name}; drop table ${name}`), /NOT_FOUND|INVALID/);
  } finally {
    await sql(`drop table ${name}`);
  }
});

const twice = wgsl({ args: { x: "i32" }, returns: "i32", body: "return 2 * x;" });

testCluster(
  "WGSL runs here when it comes last, and is refused otherwise",
  async (cluster, folder) => {
    const scan = await scanTrips(cluster, folder);
    const totals = scan.groupBy("zone").aggregate((c) => ({ top: c.id.max(), n: count() }));
    const last = totals.sort("top").filter((c) => twice(c.top).gt(4)).derive((c) => ({
      d: twice(c.top),
    })).select("d");
    deepStrictEqual((await last.collect()).toRows(), [{ d: 6 }, { d: 8 }]);
    match(
      await last.explain(),
      /^On Spark at .*aggregate top.*\nHere last, since Spark cannot compute the WGSL.*filter.*HashAggregate/s,
    );

    const early = scan.derive((c) => ({ d: twice(c.id) })).aggregate((c) => ({ d: c.d.sum() }));
    await rejects(
      early.collect(),
      /Spark cannot compute the WGSL function in .*other steps follow it/,
    );
  },
);

testCluster(
  "results go to the GPU, and local frames of every kind join in",
  async (cluster, folder) => {
    const scan = await scanTrips(cluster, folder);
    using counts = await scan.groupBy("zone").aggregate(() => ({ n: count() })).toGpu();
    const doubled = counts.derive((c) => ({ n: twice(c.n.cast("i32")) }));
    const streamed = await lacuna.scanParquet(`${folder}/1.parquet`, { columns: ["id", "Zone"] });
    const joined = scan.select("id", "zone").join(doubled, { on: "zone" }).join(streamed, {
      on: "id",
    });
    deepStrictEqual((await joined.sort("id").collect()).toRows(), [
      { id: 1, zone: "a", n: 4, Zone: true },
      { id: 2, zone: "A", n: 2, Zone: false },
    ]);
    equal((await joined.explain()).match(/^Here first, then sent to Spark:$/gm)?.length, 2);
  },
);

testCluster("a query has one cluster, and its sources need it", async (cluster, folder) => {
  const scan = await scanTrips(cluster, folder);
  await using other = await spark(serverUrl());
  await rejects(scan.collect({ engine: other }), /two Spark connections/);
  await rejects(scan.collect({ engine: "cpu" }), /it reads from Spark/);
  await rejects(fromColumns({ s: ["\ud800"] }).collect({ engine: cluster }), /surrogate/);
  const large = fromColumns({ x: new Float64Array(12_000_000) });
  await rejects(large.collect({ engine: cluster }), /it takes 13\d MiB, and Spark takes 128/);
});
