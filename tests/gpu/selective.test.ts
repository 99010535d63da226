// Large tables take other passes where few of their rows pass a join or a filter.

import { deepStrictEqual, match, rejects } from "node:assert/strict";
import { count, type Frame, fromColumns, type Gpu, type Query } from "../../mod.ts";
import { testGpus } from "../support/engines.ts";

const PARTS = 3000, SPARSE = 700_001;

function ints(length: number, value: (row: number) => number): Int32Array {
  const values = new Int32Array(length);
  for (let row = 0; row < length; row++) values[row] = value(row);
  return values;
}

function tablesFor(engine: Gpu): (Frame | Query)[] {
  const rows = (engine.info.software ? 2 ** 16 : 2 ** 24) + 1001;
  const sales = fromColumns({
    row: ints(rows, (i) => i),
    part: ints(rows, (i) => Math.imul(i, 0x9e3779b1) >>> 20),
    day: ints(rows, (i) => i * 13 % 997),
  }).derive((c) => ({ price: c.day.div(7) }));
  const parts = fromColumns({
    part: ints(PARTS, (i) => PARTS - i),
    size: ints(PARTS, (i) => i % 100),
    weight: Array.from({ length: PARTS }, (_, i) => i % 7 === 0 ? null : i / 8),
  });
  const days = fromColumns({ day: ints(900, (i) => i), week: ints(900, (i) => i / 7) });
  return [sales, parts, days];
}

/** Gives a check of one query against the CPU, over tables on the device. */
async function checker(engine: Gpu, held: DisposableStack) {
  const host: Frame[] = [], resident: Frame[] = [];
  for (const table of tablesFor(engine)) {
    host.push(await table.select(/./).collect({ engine: "cpu" }));
    resident.push(held.use(await host.at(-1)!.toGpu({ engine })));
  }
  const check = async (query: (tables: Frame[]) => Query) => {
    const expected = (await query(host).collect({ engine: "cpu" })).toRows();
    deepStrictEqual((await query(resident).collect({ engine })).toRows(), expected);
  };
  return { check, resident };
}

const smaller = (parts: Frame, size: number) => parts.filter((c) => c.size.lt(size));
const sparse = (table: Frame | Query) =>
  table.derive((c) => ({ part: c.part.cast("i64").mul(SPARSE) }));

const weekly = (size: number) => ([sales, parts, days]: Frame[]) =>
  sales.join(smaller(parts, size), { on: "part" }).join(days, { on: "day" })
    .groupBy("week").aggregate((c) => ({ n: count(), total: c.price.mul(c.weight).sum() }));

testGpus("a join that keeps few of many rows drops the others", async (engine) => {
  using held = new DisposableStack();
  const { check, resident } = await checker(engine, held);
  // The later sizes meet the plan and the program of the first, with none, fewer and far more rows.
  for (const size of [4, 4, 0, 1, 100, 4]) await check(weekly(size));
  match(
    await weekly(4)(resident).explain({ engine, wgsl: true }),
    /look up keys, and mark matches/,
  );

  await check(([sales, parts]) =>
    sales.join(smaller(parts, 1), { on: "part", how: "semi" }).filter((c) => c.day.lt(99))
  );
  // The large side looks up the small one, whose order the pairs must then take.
  await check(([sales, parts]) =>
    smaller(parts, 1).join(sales.filter((c) => c.day.lt(99)), { on: "part" })
  );
  await check(([sales, parts]) =>
    sparse(sales.filter((c) => c.day.lt(30))).join(sparse(smaller(parts, 2)), { on: "part" })
  );
});

testGpus(
  "such a join gives every pair where keys repeat, and only its own rows fail",
  async (engine) => {
    using held = new DisposableStack();
    const { check, resident } = await checker(engine, held);
    await check(([sales, parts]) =>
      sales.filter((c) => c.day.lt(9)).join(smaller(parts, 2).select("size", "weight"), {
        on: { day: "size" },
      }).aggregate((c) => ({ n: count(), total: c.weight.sum() }))
    );
    const bytes = (size: number) => ([sales, parts]: Frame[]) =>
      sales.join(smaller(parts, size), { on: "part" })
        .aggregate((c) => ({ total: c.size.mul(100).cast("u8").sum() }));
    await check(bytes(3));
    await rejects(bytes(4)(resident).collect({ engine }), RangeError);
  },
);

testGpus("an aggregate finds the rows that pass its filter, be they few or all", async (engine) => {
  using held = new DisposableStack();
  const { check } = await checker(engine, held);
  for (const day of [0, 1, 40, 500, 1000]) {
    await check(([sales]) =>
      sales.filter((c) => c.day.lt(day)).groupBy("part")
        .aggregate((c) => ({ n: count(), rows: c.row.sum(), total: c.price.sum() }))
    );
  }
});
