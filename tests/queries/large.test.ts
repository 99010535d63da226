import { column, count, desc, fromColumns, type Query, rowNumber } from "../../mod.ts";
import { assertColumns, type ExpectedColumn } from "../support/compare.ts";
import { Random, SEED } from "../support/random.ts";
import { order } from "../support/reference.ts";
import { brieflyOn, testInDepth } from "./depth.ts";
import type { Value } from "./edges.ts";

brieflyOn("native");

// Enough rows for many workgroups and levels of a scan, and enough keys to fill a hash table.

const ROWS = 270_001;

type Row = { id: number; k: Value; v: number | null };

const KEYS: Record<string, [type: Value, make: (random: Random) => Value]> = {
  "100 dense keys": ["i32", (random) => random.between(1, 100)],
  "90,000 dense keys": ["i32", (random) => random.between(-5, 90_000)],
  "a sparse key for almost every row": ["i64", (random) => BigInt(random.between(0, 2e6)) << 40n],
  "float keys, one on 90% of rows": ["f64", (r) => r.chance(0.9) ? 0.5 : r.between(0, 30_000) / 3],
};

function columnsOf(rows: Value[], names: string[]): ExpectedColumn[] {
  return names.map((name) => ({ name, values: rows.map((row) => row[name]) }));
}

const missingLast = (a: Value, b: Value, sign = 1) =>
  a === null || b === null ? +(a === null) - +(b === null) : sign * order(a, b);

for (const [title, [type, make]] of Object.entries(KEYS)) {
  testInDepth(`many rows with ${title}`, type === "f64", async (engine) => {
    const random = new Random(SEED),
      orMissing = (value: Value) => random.chance(0.05) ? null : value;
    // Eighths add up exactly in any order.
    const rows = Array.from({ length: ROWS }, (_, id): Row => (
      { id, k: orMissing(make(random)), v: orMissing(random.between(-800, 8000) / 8) }
    ));
    const [id, k, v] = columnsOf(rows, ["id", "k", "v"]).map(({ values }) => values as Value);
    const host = fromColumns({ id, k: column(k, type), v });
    using resident = engine === "cpu" ? undefined : await host.toGpu({ engine });
    const frame: Value = resident ?? host;
    const check = async (name: string, query: Query, expected: Value[]) =>
      assertColumns(
        await query.collect({ engine }),
        columnsOf(expected, [...query.columnNames]),
        `Seed ${SEED}, ${name}`,
      );

    const byKey = Map.groupBy(rows, (row) => row.k);
    const groups = [...byKey].sort(([a], [b]) => missingLast(a, b));
    const totals = frame.groupBy("k").aggregate((c: Value) => ({
      n: count(),
      sum: c.v.sum(),
      last: c.id.max(),
    }));
    await check(
      "aggregate",
      totals,
      groups.map(([k, own]) => ({
        k,
        n: own.length,
        sum: own.reduce((sum: Value, { v }) => v === null ? sum : sum + v, null),
        last: own.at(-1)!.id,
      })),
    );

    const largestFirst = (a: Row, b: Row) => missingLast(a.v, b.v, -1);
    const ranked = groups.map(([, own]) => own.toSorted(largestFirst));
    await check("sort", frame.sort("k", desc("v")), ranked.flat());
    await check(
      "topK",
      frame.groupBy("k").topK(2, desc("v")),
      ranked.flatMap((own) => own.slice(0, 2)),
    );
    await check("distinct", frame.distinct("k"), [...byKey.values()].map(([first]) => first));
    await check(
      "filter",
      frame.filter((c: Value) => c.v.gt(700)),
      rows.filter(({ v }) => v! > 700),
    );

    const running: Value[] = Array(ROWS);
    for (const [, own] of groups) {
      let sum = 0;
      own.forEach(({ id, v }, at) => running[id] = { at, sum: v === null ? null : sum += v });
    }
    const windows = frame.groupBy("k").derive((c: Value) => ({
      at: rowNumber(),
      sum: c.v.cumSum(),
    }));
    await check("windows", windows.select("at", "sum"), running);

    const right = frame.slice(1000).groupBy("k").topK(2, "id").select("k", "id");
    const partners = new Map(
      groups.map(([k, own]) => [k, own.filter(({ id }) => id >= 1000).slice(0, 2)]),
    );
    await check(
      "join",
      frame.join(right, { on: "k", how: "left" }),
      rows.flatMap((row) => {
        const ids = row.k === null ? [] : partners.get(row.k)!.map(({ id }) => id);
        return (ids.length > 0 ? ids : [null]).map((id_right) => ({ ...row, id_right }));
      }),
    );
  });
}

testInDepth(
  "distinct values are counted in a small, a wide and a vast range",
  true,
  async (engine) => {
    const random = new Random(SEED), steps = { small: 1, wide: 20, vast: 2 ** 21 };
    const rows = Array.from({ length: 9000 }, (_, id) => (
      { id, k: random.between(0, 4), n: random.chance(0.1) ? null : random.between(-400, 400) }
    ));
    const scaled = Object.entries(steps).map(([name, step]) =>
      [name, column(rows.map(({ n }) => n && n * step), "i32")] as const
    );
    const frame: Value = fromColumns({
      id: rows.map(({ id }) => id),
      k: rows.map(({ k }) => k),
      ...Object.fromEntries(scaled),
    });
    const counts = await frame.filter((c: Value) => c.id.lt(5000)).groupBy("k").aggregate((
      c: Value,
    ) => Object.fromEntries(scaled.map(([name]) => [name, c[name].countDistinct()]))).collect({
      engine,
    });
    const values = [0, 1, 2, 3, 4].map((group) =>
      new Set(rows.flatMap(({ id, k, n }) => id < 5000 && k === group ? n ?? [] : [])).size
    );
    assertColumns(counts, [
      { name: "k", values: [0, 1, 2, 3, 4] },
      ...scaled.map(([name]) => ({ name, values })),
    ]);
  },
);
