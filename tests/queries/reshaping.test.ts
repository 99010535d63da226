import { deepStrictEqual, rejects, throws } from "node:assert/strict";
import { formatType } from "../../columns/types.ts";
import { column, count, fromColumns } from "../../mod.ts";
import { assertColumns, within } from "../support/compare.ts";
import { testEngines } from "../support/engines.ts";
import { Random, runs, SEED } from "../support/random.ts";
import { loadTable, openDatabase } from "../support/random_query/database.ts";
import { randomFrames } from "../support/random_query/frames.ts";
import { byDepth, testInDepth } from "./depth.ts";
import type { Value } from "./edges.ts";
import * as right from "./group_reference.ts";

testEngines("random pivotWider agrees with DuckDB's pivot", async (engine) => {
  const db = await openDatabase();
  for (let seed = SEED; seed < SEED + runs(byDepth(engine, 10, 1)); seed++) {
    const random = new Random(seed);
    const grid = Array.from(
      { length: 900 },
      (_, i) => [i % 150 || null, `c${Math.floor(i / 150)}`],
    );
    const cells = random.sample(grid, random.between(1, 800));
    const value = randomFrames(random, cells.length).x.at(-1)!;
    const samples = [
      { name: "id", type: "i32", kind: "int", bits: 8, values: cells.map(([id]) => id) },
      {
        name: "label",
        type: "string",
        kind: "text",
        bits: 0,
        values: cells.map(([, name]) => name),
      },
      { ...value, name: "v" },
    ] as const;
    await loadTable(db, "cells", samples);
    // Pivoting row numbers lets the values be of any type.
    const labels = [...new Set(samples[1].values)];
    const pivoted = await db.runAndReadAll(`pivot (select id::int as id, label, o from cells)
      on label in (${
      labels.map((label) => `'${label}'`)
    }) using first(o) order by least(${labels})`);
    const [ids, ...places] = pivoted.getColumns() as Value[][];

    const frame = fromColumns(
      Object.fromEntries(
        samples.map(({ name, values, type }) => [name, column(values as Value, type)]),
      ),
    );
    const options = { namesFrom: "label", valuesFrom: "v", engine };
    assertColumns(await (await frame.pivotWider(options)).collect({ engine }), [
      { name: "id", values: ids },
      ...places.map((rows, i) => ({
        name: `${labels[i]}`,
        values: rows.map((row) => value.values[row] ?? null),
      })),
    ], `Seed ${seed}, values of ${formatType(value.type)}`);
    await rejects(frame.concat(frame.head(1)).pivotWider(options), RangeError);
  }
  db.closeSync();
});

testInDepth("describe of random frames", false, async (engine) => {
  for (let seed = SEED; seed < SEED + runs(5); seed++) {
    const samples = randomFrames(new Random(seed), 300).x.slice(2);
    const frame = fromColumns(
      Object.fromEntries(
        samples.map(({ name, values, type }) => [name, column(values as Value, type)]),
      ),
    );
    const present = samples.map(({ values }) => values.filter((value) => value !== null));
    const measure = (name: string, apply: (values: Value[]) => unknown) => ({
      name,
      values: samples.map(({ kind }, i) =>
        ["bool", "int", "i64", "u64", "float"].includes(kind) ? apply(present[i]) : null
      ),
    });
    const result = await frame.describe().collect({ engine });
    assertColumns(result, [
      { name: "name", values: samples.map(({ name }) => name) },
      { name: "type", values: samples.map(({ type }) => formatType(type)) },
      { name: "present", values: present.map(({ length }) => length) },
      { name: "missing", values: present.map(({ length }) => 300 - length) },
      {
        name: "distinct",
        values: samples.map(({ type }, i) =>
          typeof type === "string" ? right.distinct(present[i]).length : null
        ),
      },
      measure("mean", right.mean),
      { ...measure("sd", (values) => right.moment("sd", values)), near: within(1e-12) },
      ...Object.entries({ min: 0, q25: 0.25, median: 0.5, q75: 0.75, max: 1 })
        .map(([name, fraction]) => measure(name, (values) => right.quantile(values, fraction))),
    ], `Seed ${seed}`);
  }
});

testInDepth("describe gives the aggregates' own bits at the edges", true, async (engine) => {
  const frame = fromColumns({
    odd: [NaN, -0, 0, null, NaN, -Infinity],
    infinite: [Infinity, 1, Infinity, null, Infinity, 2],
    zeros: [-0, -0, null, null, null, null],
    huge: [1e308, 1e308, -1e308, 5e-324, null, 1],
    long: [2n ** 53n + 1n, 2n ** 53n, null, -(2n ** 63n), 2n ** 63n - 1n, 2n ** 53n],
    single: column([null, null, 0.1, null, null, null], "f32"),
    flags: [null, true, true, false, null, true],
    blank: [null, null, null, null, null, null],
  });
  for (const rows of [frame, frame.slice(1), frame.head(0)]) {
    const expected = [];
    for (const [name, type] of Object.entries(frame.types)) {
      const [row] = await rows.aggregate((c) => {
        const x = c[name];
        return {
          present: x.count(),
          missing: count().sub(x.count()),
          distinct: x.countDistinct(),
          mean: x.mean(),
          sd: x.sd(),
          min: x.min().cast("f64"),
          q25: x.quantile(0.25),
          median: x.median(),
          q75: x.quantile(0.75),
          max: x.max().cast("f64"),
        };
      }).collect({ engine: "cpu" });
      expected.push({ name, type, ...row });
    }
    deepStrictEqual((await rows.describe().collect({ engine })).toRows(), expected);
  }
});

testEngines("a repeat breaks a relationship even if it matches nothing", async (engine) => {
  const few = fromColumns({ k: [0.5, 1e9] }), many = fromColumns({ k: [0.5, -7.25, 3e9, -7.25] });
  const join = (left: typeof few, right: typeof few, relationship: "one-to-one" | "many-to-one") =>
    left.join(right, { on: "k", relationship }).collect({ engine });
  await rejects(join(few, many, "many-to-one"), /right frame/);
  await rejects(join(many, few, "one-to-one"), /left frame/);
  deepStrictEqual((await join(many, few, "many-to-one")).toRows(), [{ k: 0.5 }]);
});

testEngines("unions combine whatever the order of their members, or with fewer", async (engine) => {
  const parts = [
    [{ tag: "s", value: "z" }],
    [{ tag: "n", value: 1 }, null, { tag: "s", value: "x" }],
    [{ tag: "s", value: "y" }, { tag: "n", value: 2.5 }],
  ];
  const [first, ...rest] = parts.map((u) => fromColumns({ u }));
  const result = await first.concat(...rest).collect({ engine });
  deepStrictEqual(result.types, { u: { union: { n: "f64", s: "string" } } });
  deepStrictEqual(result.column("u").toArray(), parts.flat());
  const other = fromColumns({ u: [{ tag: "n", value: "text" }] });
  throws(() => rest[0].concat(other), /no type in common/);
});
