import { deepStrictEqual, equal, ok, rejects } from "node:assert/strict";
import { planOf } from "../../frame/internal.ts";
import { count, type Frame, type Query, readParquet, scanParquet } from "../../mod.ts";
import { optimiseLocally } from "../../plan/optimise.ts";
import { toStorage } from "../../plan/storage.ts";
import { estimateTimes } from "../../run/costs.ts";
import { foldedSteps } from "../../run/steps/fold_in_scan.ts";
import { duck, scratch } from "../io/files_support.ts";

const ROWS = 2_400_000;
const optimised = (query: Query) => optimiseLocally(toStorage(planOf(query)));

Deno.test("few groups of a Parquet scan are found where it is decoded", async (t) => {
  using files = scratch();
  const path = files.path("x.parquet");
  await duck(`copy (select i, if(i % 11 = 0, null, 'k' || (i * 7 + i // 300000) % 13) as k,
    (i % 5)::int as n, if(i % 3 = 0, null, i / 7) as x, date '2024-01-01' + (i % 400)::int as day,
    i % 2 = 0 as even, (i % 1000)::double as y from range(${ROWS}) t(i)) to '${path}'`);
  const scan = await scanParquet(path), frame = await readParquet(path);
  const queries: Record<string, (x: Frame) => Query> = {
    "text keys": (x) =>
      x.groupBy("k").aggregate((c) => ({
        rows: count(),
        n: c.n.sum(),
        x: c.x.mean(),
        sd: c.y.sd(),
        first: c.i.first(),
        last: c.day.last(),
      })),
    "computed keys": (x) =>
      x.filter((c) => c.i.gt(200_000)).derive((c) => ({ month: c.day.month() }))
        .groupBy("month", "even").aggregate((c) => ({ x: c.x.sum(), k: c.k.max() })),
    "no keys or columns": (x) => x.aggregate(() => ({ rows: count() })),
    "no rows": (x) => x.filter((c) => c.y.eq(0.5)).aggregate((c) => ({ x: c.x.sum() })),
  };
  for (const [name, query] of Object.entries(queries)) {
    await t.step(name, async () => {
      ok(foldedSteps(await optimised(query(scan))).size > 0);
      const done: number[] = [];
      const found = await query(scan).collect({
        engine: "cpu",
        onProgress: (progress) => done.push(progress.done),
      });
      deepStrictEqual(found.toRows(), (await query(frame).collect({ engine: "cpu" })).toRows());
      deepStrictEqual([done, done.at(-1)], [done.toSorted((a, b) => a - b), ROWS]);
    });
  }

  await t.step("a worker's error is the query's", async () => {
    const query = scan.aggregate((c) => ({ x: c.i.add(2 ** 31 - ROWS + 1).cast("i32").max() }));
    await rejects(query.collect({ engine: "cpu" }), { name: "RangeError", message: /i32/ });
  });

  await t.step("many groups and medians are not, and auto knows the difference", async () => {
    const few = await optimised(queries["text keys"](scan));
    const many = scan.groupBy("i").aggregate(() => ({ rows: count() }));
    const median = scan.groupBy("k").aggregate((c) => ({ x: c.x.median() }));
    for (const query of [many, median]) equal(foldedSteps(await optimised(query)).size, 0);
    const known = { deviceIsOpen: false, cores: 16, decoded: new Set<never>() };
    const { cpuMs } = estimateTimes(few, { ...known, folded: foldedSteps(few) });
    ok(cpuMs < estimateTimes(few, known).cpuMs);
  });
});
