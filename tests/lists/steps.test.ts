import { deepStrictEqual, ok } from "node:assert/strict";
import {
  column,
  type Columns,
  type DataFrame,
  desc,
  fromColumns,
  fromRows,
  type Query,
} from "../../mod.ts";
import { testEngines, testGpus } from "../support/engines.ts";

const types = {
  tags: { list: "string" },
  deep: { list: { struct: { day: "date", parts: { list: "f64" } } } },
  boxed: { struct: { name: "string", pair: { list: { list: "i32" }, size: 2 } } },
} as const;
const upTo = (length: number) => Array.from({ length }, (_, i) => i);
const rows = upTo(300).map((i) => ({
  i,
  k: i % 7,
  tags: i % 5 === 0 ? null : upTo(i % 4).map((j) => j === 2 ? null : `t${i * j}`),
  deep: upTo(i % 3).map((j) => ({ day: new Date(j * 864e5), parts: j ? null : upTo(i % 5) })),
  boxed: i % 11 === 0 ? null : { name: `n${i}`, pair: [upTo(i % 2), i % 3 ? [i] : null] },
}));
const frame: DataFrame = fromColumns({
  i: rows.map(({ i }) => i),
  k: rows.map(({ k }) => k),
  tags: column(rows.map(({ tags }) => tags), types.tags),
  deep: column(rows.map(({ deep }) => deep), types.deep),
  boxed: column(rows.map(({ boxed }) => boxed), types.boxed),
});

testEngines("lists go through every step that moves rows", async (engine) => {
  const source = engine === "cpu" ? frame : await frame.toGpu({ engine });
  const check = async (query: Query, expected: unknown) => {
    deepStrictEqual((await query.collect({ engine })).toRows(), expected);
    deepStrictEqual((await query.collect({ engine, hostMemoryLimit: 30_000 })).toRows(), expected);
  };
  await check(source.filter((c) => c.k.eq(3)), rows.filter(({ k }) => k === 3));
  await check(frame.sort(desc("i")), rows.toReversed());
  await check(source.slice(17, 40), rows.slice(17, 40));
  await check(
    source.slice(5, 9).concat(frame.select("i"), source.slice(-3)),
    [
      ...rows.slice(5, 9),
      ...rows.map(({ i }) => ({ i, k: null, tags: null, deep: null, boxed: null })),
      ...rows.slice(-3),
    ],
  );
  await check(
    fromRows([{ i: 299 }, { i: -1 }, { i: 7 }, { i: 7 }]).join(source, { on: "i", how: "left" }),
    [rows[299], { i: -1, k: null, tags: null, deep: null, boxed: null }, rows[7], rows[7]],
  );
  await check(
    frame.groupBy("k").aggregate((c) => ({
      a: c.tags.first(),
      b: c.boxed.last(),
      n: c.tags.count(),
    })),
    upTo(7).map((k) => {
      const own = rows.filter((row) => row.k === k), tagged = own.filter(({ tags }) => tags);
      return {
        k,
        a: tagged[0].tags,
        b: own.findLast(({ boxed }) => boxed)!.boxed,
        n: tagged.length,
      };
    }),
  );
  await check(
    frame.derive((c) => ({ a: c.deep.lag(), b: c.tags.fillForward(), c: c.tags.isMissing() }))
      .select("a", "b", "c"),
    rows.map(({ tags }, i) => ({
      a: rows[i - 1]?.deep ?? null,
      b: tags ?? rows[i - 1]?.tags ?? null,
      c: tags === null,
    })),
  );
  const summary = (await source.select("tags").describe().collect({ engine })).toRows()[0];
  deepStrictEqual([summary.type, summary.present, summary.missing], ["list<string>", 240, 60]);
});

testGpus("a few rows that stay on the device do not keep all the elements", async (engine) => {
  const long = fromRows(upTo(100).map((i) => ({ i, x: upTo(2000 + i).map((j) => j / 2) })));
  const before = engine.bytesInUse;
  using few = await long.filter((c) => c.i.eq(3)).toGpu({ engine });
  ok(engine.bytesInUse - before < 100_000);
  deepStrictEqual((await few.collect()).toRows(), long.toRows().slice(3, 4));
});

testEngines("rows ask things of their group's list without each holding it", async (engine) => {
  // On the CPU, a copy for each row would be more elements than a column holds.
  const size = engine === "cpu" ? 90_000 : 900,
    key = (i: number) => i % 3 === 0 ? null : i % 3 === 1 ? "" : "a";
  const value = (i: number) => i % 10 === 0 ? null : i,
    sought = (i: number) => i % 7 ? 2 * i : null;
  const data = fromColumns({
    k: upTo(size).map(key),
    x: upTo(size).map(value),
    y: column(upTo(size).map(sought), "f64"),
    at: upTo(size).map((i) => i - size / 2),
  }).groupBy("k");
  const found = await data.derive((c) => ({
    n: c.x.list({ skipMissing: true }).length(),
    picked: c.x.list().get(c.at),
    has: c.x.list().contains(c.y),
  })).collect({ engine });
  const lists = [0, 1, 2].map((rest) => upTo(size / 3).map((i) => value(3 * i + rest)));
  const sets = lists.map((list) => new Set(list));
  deepStrictEqual(found.column("n").toArray(), upTo(size).map(() => 0.3 * size));
  deepStrictEqual(
    found.column("picked").toArray(),
    upTo(size).map((i) => lists[i % 3].at(i - size / 2) ?? null),
  );
  deepStrictEqual(
    found.column("has").toArray(),
    upTo(size).map((i) => sought(i) === null ? null : sets[i % 3].has(sought(i))),
  );
});

Deno.test("a group's list serves filters and aggregates, whatever the keys", async () => {
  const data = fromColumns({
    day: [0, 0, 1, 1].map((day) => new Date(day * 864e5)),
    f: [NaN, NaN, 0, -0],
    who: ["ann", "bo", "cy", "di"],
    boss: ["bo", "cy", "cy", null],
  });
  const known = (c: Columns) => c.who.list().contains(c.boss),
    grouped = data.groupBy("day", "f");
  const values = async (query: Query, name: string) =>
    (await query.collect()).column(name).toArray();
  deepStrictEqual(await values(grouped.filter(known), "who"), ["ann", "cy"]);
  deepStrictEqual(await values(data.filter(known), "who"), ["ann", "bo", "cy"]);
  deepStrictEqual(await values(data.head(0).filter(known), "who"), []);
  deepStrictEqual(await values(grouped.aggregate((c) => ({ n: known(c).sum() })), "n"), [1, 1]);
  deepStrictEqual(
    await values(grouped.derive((c) => ({ all: c.who.list().joinText("+") })), "all"),
    ["ann+bo", "ann+bo", "cy+di", "cy+di"],
  );
});
