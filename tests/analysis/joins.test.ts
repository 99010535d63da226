// deno-lint-ignore-file no-explicit-any
import assert from "node:assert/strict";
import { DuckDBInstance } from "@duckdb/node-api";
import pl from "nodejs-polars";
import {
  column,
  type Columns,
  type Expr,
  fromColumns,
  fromRows,
  gpu,
  type Query,
} from "../../mod.ts";
import { assertSameFrame, streamOf } from "../run/support.ts";
import { testEngines, testShared } from "../support/engines.ts";
import { Random } from "../support/random.ts";

const N = null,
  random = new Random(5),
  HOWS = ["inner", "left", "right", "full", "semi", "anti"] as const;

/** Unsorted rows with ties, gaps, and intervals of which some run backwards. */
function table(id: string, length: number) {
  const maybe = <T>(value: T) => random.chance(0.08) ? N : value;
  return Array.from({ length }, (_, i) => {
    const a = random.between(0, 40);
    return {
      [id]: i,
      k: maybe(random.pick(["x", "y", id])),
      a: maybe(a),
      b: maybe(a + random.between(-2, 8)),
      f: maybe(random.between(0, 80) / 2),
      s: maybe(random.pick(["a", "ab", "b", "é", "z"])),
    };
  });
}
const lefts = table("i", 60), rights = table("j", 45);
const left = fromRows<any>(lefts), right = fromRows<any>(rights);

const duck = await (await DuckDBInstance.create()).connect();
for (const [name, id, rows] of [["l", "i", lefts], ["r", "j", rights]] as const) {
  const values = rows.map((row) =>
    `(${
      Object.values(row).map((x) =>
        typeof x === "string" ? `'${x}'` : x === N ? "null" : `${x}::double`
      )
    })`
  );
  await duck.run(`create table ${name} as from (values ${values}) t(${id}, k, a, b, f, s)`);
}
const sql = async (query: string) => (await duck.runAndReadAll(query)).getRows();
const rowsOf = async (query: Query, options: object) =>
  (await query.collect(options)).toRows().map(Object.values);

type Where = (l: Columns, r: Columns) => Expr<any>;
const TESTS: Record<string, Where> = {
  "l.a >= r.a and l.a < r.b": (l, r) => l.a.ge(r.a).and(l.a.lt(r.b)),
  "r.f between l.a - 1 and l.a + 2": (l, r) => r.f.between(l.a.sub(1), l.a.add(2)),
  "l.a < r.b and r.a <= l.b": (l, r) => l.a.lt(r.b).and(r.a.le(l.b)),
  "l.a + r.a = 40 or l.s = r.s": (l, r) => l.a.add(r.a).eq(40).or(l.s.eq(r.s)),
  "l.f > r.a and l.b > r.b": (l, r) => l.f.gt(r.a).and(l.b.gt(r.b)),
  "l.f > r.f": (l, r) => l.f.gt(r.f),
  "l.f between r.a and r.f": (l, r) => l.f.between(r.a, r.f),
  "abs(l.f - r.a) <= 1.5": (l, r) => l.f.sub(r.a).abs().le(1.5),
  "l.s < r.s and l.a = r.a": (l, r) => l.s.lt(r.s).and(l.a.eq(r.a)),
  "l.s > r.s and l.a < r.a": (l, r) => l.s.gt(r.s).and(l.a.lt(r.a)),
  "l.a > 20 and r.a < 5": (l, r) => l.a.gt(20).and(r.a.lt(5)),
  "l.a > r.a + 100": (l, r) => l.a.gt(r.a.add(100)),
};

async function checkWhere(sides: any[], test: string, how: any, keyed: boolean, options: object) {
  const ids = how === "semi" || how === "anti" ? ["i"] : ["i", "j"];
  const query = sides[0].join(sides[1], { on: keyed ? "k" : undefined, where: TESTS[test], how });
  const on = `(${test})${keyed ? " and l.k = r.k" : ""}`;
  const expected = await sql(`select ${ids} from l ${how} join r on ${on} order by all nulls last`);
  assert.deepEqual(await rowsOf(query.select(...ids), options), expected, `${how} on ${on}`);
}

testEngines("a join with where agrees with DuckDB, in the promised order", async (engine, name) => {
  for (const [i, test] of Object.keys(TESTS).entries()) {
    for (const [j, how] of HOWS.entries()) {
      // A device takes one kind of join for each test.
      for (const keyed of name === "cpu" ? [false, true] : (i + j) % 6 ? [] : [i % 5 < 2]) {
        await checkWhere([left, right], test, how, keyed, { engine });
      }
    }
  }
});

testEngines("joins give the same rows from streams in little memory", async (engine, name) => {
  const sides = [left, right].map((frame) => streamOf(frame, [17, 9]).query);
  const options = { engine, hostMemoryLimit: name === "cpu" ? 4000 : 12_000 };
  for (const [i, test] of Object.keys(TESTS).slice(0, name === "cpu" ? 6 : 1).entries()) {
    await checkWhere(sides, test, HOWS[(i + 3) % 6], i % 2 === 1, options);
  }
  const settings = { on: "a", by: "k", direction: "nearest" } as const;
  assertSameFrame(
    await sides[0].joinAsOf(sides[1], settings).collect(options),
    await left.joinAsOf(right, settings).collect({ engine: "cpu" }),
  );
});

testEngines("cross joins, and the keys that a join shows", async (engine) => {
  const a = fromColumns({ k: [1, 2], v: [[1], [2, 3]] }),
    b = fromColumns({ k: [3, 2], v: ["p", "q"] });
  const shown = async (query: Query) => [query.columnNames, ...await rowsOf(query, { engine })];
  const all = ["k", "v", "k_right", "v_right"];
  assert.deepEqual(await shown(a.join(b, { how: "cross" })), [
    all,
    ...[[1, [1], 3, "p"], [1, [1], 2, "q"], [2, [2, 3], 3, "p"], [2, [2, 3], 2, "q"]],
  ]);
  assert.deepEqual(await shown(a.join(b.head(0), { how: "cross" })), [all]);
  assert.deepEqual(await shown(a.join(b, { on: "k", how: "full", keepKeys: true })), [
    all,
    ...[[1, [1], N, N], [2, [2, 3], 2, "q"], [N, N, 3, "p"]],
  ]);
  assert.deepEqual(await shown(a.join(b, { on: "k", how: "full", where: (l, r) => l.k.lt(r.k) })), [
    ["k", "v", "v_right"],
    ...[[1, [1], N], [2, [2, 3], N], [3, N, "p"], [2, N, "q"]],
  ]);
  assert.deepEqual(await shown(a.joinAsOf(b, { on: "k", keepKeys: true })), [
    all,
    ...[[1, [1], N, N], [2, [2, 3], 2, "q"]],
  ]);
});

testEngines(
  "a range does not test all pairs, and a runaway result is refused",
  async (engine, name) => {
    // 10^10 pairs, and one interval that holds every point.
    const length = 100_000, x = Int32Array.from({ length }, (_, i) => i * 7919 % length);
    const points = fromColumns({ x, y: x.map((at) => at + 1) });
    const spans = fromColumns({ from: x, to: x.map((at) => at === 0 ? length : at + 2) });
    const count = async (how: any, where: Where) =>
      (await rowsOf(points.join(spans, { how, where }).count(), { engine }))[0][0];
    assert.equal(await count("inner", (l, r) => l.y.gt(r.from).and(l.x.lt(r.to))), 3 * length - 3);
    if (name === "portable") return;
    assert.equal(await count("anti", (l, r) => l.x.gt(r.from)), 1);
    const refusal = /Cannot join: the result would have 4,999,950,000 rows/;
    await assert.rejects(count("inner", (l, r) => l.x.gt(r.from)), refusal);
  },
);

testShared("pairs are tested in batches", async () => {
  const side = fromColumns({ x: Int32Array.from({ length: 1500 }, (_, i) => i) });
  const query = side.join(side, { where: (l, r) => l.x.add(r.x).eq(1499) });
  const expected = Array.from({ length: 1500 }, (_, i) => [i, 1499 - i]);
  assert.deepEqual(await rowsOf(query, { engine: "cpu" }), expected);
  using small = await gpu({ memoryLimit: 2 ** 24 });
  assert.deepEqual(await rowsOf(query, { engine: small }), expected);
});

testEngines("joinAsOf agrees with Polars", async (engine, name) => {
  const sorted = (rows: object[]) =>
    pl.readRecords(rows).dropNulls("a").sort({ by: "a", maintainOrder: true } as any);
  for (const direction of ["backward", "forward", "nearest"] as const) {
    for (
      const [by, tolerance] of [[undefined, undefined], ["k", 2], ["k"], [undefined, 0]] as const
    ) {
      if (name !== "cpu" && tolerance !== 2) continue;
      const theirs = sorted(lefts).joinAsof(sorted(rights), {
        on: "a",
        by,
        strategy: direction,
        tolerance,
      });
      const matches = new Map(theirs.toRecords().map(({ i, j }) => [i, j]));
      const ours = left.joinAsOf(right, { on: "a", by, direction, tolerance }).select("i", "j");
      const expected = lefts.map(({ i }) => [i, matches.get(i) ?? N]);
      assert.deepEqual(await rowsOf(ours, { engine }), expected, `${direction} ${by} ${tolerance}`);
    }
  }
});

testEngines("joinAsOf on times, dates and text", async (engine) => {
  const at = (...texts: string[]) => texts.map((text) => new Date(`2024-${text}Z`));
  const readings = fromColumns({ t: at("03-31T00:00", "02-29T00:05", "01-01T00:00") });
  const days = fromColumns({ day: column(at("02-29T00:00", "01-02T00:00"), "date"), v: [1, 2] });
  const values = async (query: Query) => (await rowsOf(query.select("v"), { engine })).flat();
  const within = (tolerance?: any) => readings.joinAsOf(days, { on: { t: "day" }, tolerance });
  assert.deepEqual(within().columnNames, ["t", "day", "v"]);
  assert.deepEqual(await values(within([5, "minute"])), [N, 1, N]);
  assert.deepEqual(await values(within(299_999)), [N, N, N]);
  assert.deepEqual(await values(within([1, "month"])), [1, 1, N]);
  const words = fromColumns({ s: ["b", "d"], v: [1, 2] });
  assert.deepEqual(
    await values(fromColumns({ s: ["é", "a", "c", N] }).joinAsOf(words, { on: "s" })),
    [2, N, 1, N],
  );
  assert.deepEqual(await values(readings.joinAsOf(fromColumns({ t: [N], v: [1] }), { on: "t" })), [
    N,
    N,
    N,
  ]);
});

Deno.test("mistakes in a join are named", () => {
  const join = (options: any) => () => left.join(right, options);
  const asOf = (options: any) => () => left.joinAsOf(right, options);
  const days = fromColumns({ d: column([new Date(0)], "date") });
  const mistakes: [() => unknown, RegExp][] = [
    [join({ how: "cross", on: "k" }), /takes no keys/],
    [join({ where: true }), /where as a callback/],
    [join({ where: (l: any, r: any) => l.a.gt(r.i) }), /on the right frame.*"i"/],
    [join({ where: (l: any, r: any) => l.a.gt(r.a.mean()) }), /one pair of rows at a time/],
    [join({ where: (l: any, r: any) => r.a.gt(l.a) || r.b.gt(l.b) }), /\|\|/],
    [join({ where: (l: any, r: any) => l.a.gt(r.a) && l.b.gt(r.b) }), /never used/],
    [join({ where: (l: any, r: any) => l.a.add(r.a) }), /expected a bool/],
    [
      join({ on: "k", where: () => 1, relationship: "one-to-one" }),
      /relationship checks keys alone/,
    ],
    [asOf({ on: ["a", "b"] }), /on takes one column/],
    [asOf({ on: "a", direction: "backwards" }), /"backward"/],
    [asOf({ on: "s", direction: "nearest" }), /no distances/],
    [asOf({ on: "a", tolerance: -1 }), /0 or more/],
    [asOf({ on: "a", tolerance: [1, "day"] }), /tolerance as a number/],
    [() => days.joinAsOf(days, { on: "d", tolerance: 3 }), /Write \[3, "day"\]/],
  ];
  for (const [build, message] of mistakes) assert.throws(build, message);
});
