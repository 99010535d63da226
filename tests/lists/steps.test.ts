import { deepStrictEqual, ok } from "node:assert/strict";
import {
  column,
  type Columns,
  type DataFrame,
  type DataType,
  desc,
  fromColumns,
  fromRows,
  type Query,
} from "../../mod.ts";
import { testEngines, testGpus } from "../support/engines.ts";
import { brieflyOn } from "../queries/depth.ts";

brieflyOn("native");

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

testEngines("lists are keys of sorts, groups and joins", async (engine) => {
  const ascending: [type: DataType, lists: unknown[]][] = [
    ["string", [
      [],
      [""],
      ["", "z"],
      ["a"],
      ["a", "b"],
      ["a", null],
      ["a\0"],
      ["ab"],
      [null],
      null,
    ]],
    ["i64", [[-(2n ** 63n)], [-10n], [-9n, 1n], [0n], [9n], [10n], [2n ** 63n - 1n], null]],
    [
      "f64",
      [
        ...[
          -Infinity,
          -Number.MAX_VALUE,
          -2,
          -1.5,
          -5e-324,
          0,
          5e-324,
          1e-323,
          1.5e-323,
          2 ** -1022,
          2 ** -1021,
          0.1,
          1 - 2 ** -53,
        ],
        ...[1, 1 + 2 ** -52, 1.5, 2, Number.MAX_VALUE, Infinity, NaN, null],
      ].map((x) => [x]),
    ],
    ["u64", [[0n], [2n ** 32n], [2n ** 64n - 1n], [null]]],
    ["i32", [[-(2 ** 31)], [-1], [2], [2, 0], [10], [null]]],
    [{ list: "bool" }, [[[]], [[], [true]], [[false]], [[false, true]], [[true]], [null]]],
  ];
  for (const [list, lists] of ascending.filter((_, i) => engine === "cpu" || i === 2)) {
    const twice = [...lists, ...lists].reverse(), at = twice.map((of) => lists.indexOf(of));
    const data: DataFrame = fromColumns({ l: column(twice as never[], { list }), at });
    const groups = data.groupBy("l").aggregate((c) => ({ at: c.at.sum() }));
    deepStrictEqual(
      (await groups.collect({ engine })).toRows(),
      lists.map((l, i) => ({ l, at: 2 * i })),
    );
    // To a GPU, the rest is the same text key again.
    if (engine !== "cpu") continue;
    const values = async (query: Query) => (await query.collect({ engine })).column("at").toArray();
    deepStrictEqual(await values(data.sort("l")), at.toSorted((a, b) => a - b));
    deepStrictEqual(await values(data.groupBy("l").head(1)), upTo(lists.length));
    const joined = data.select("l").join(groups, { on: "l", how: "left" });
    deepStrictEqual(await values(joined), at.map((i) => lists[i] === null ? null : 2 * i));
  }
});
