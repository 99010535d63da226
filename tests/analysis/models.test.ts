// deno-lint-ignore-file no-explicit-any
import assert from "node:assert/strict";
import { column, type DataFrame, fromColumns, fromRows } from "../../mod.ts";
import { assertSameFrame, streamOf } from "../run/support.ts";
import { testEngines, testShared } from "../support/engines.ts";
import { Random } from "../support/random.ts";
import { nearest, scaled } from "../support/reference.ts";
import { brieflyOn } from "../queries/depth.ts";

brieflyOn("native");

function determinant(rows: bigint[][]): bigint {
  // By minors, each worked out once.
  const known = new Map<string, bigint>([["", 1n]]);
  const minor = (columns: number[]): bigint => {
    const row = rows[rows.length - columns.length];
    const expand = () =>
      columns.reduce(
        (sum, j, at) => sum + (at % 2 ? -1n : 1n) * row[j] * minor(columns.toSpliced(at, 1)),
        0n,
      );
    return known.get(`${columns}`) ?? known.set(`${columns}`, expand()).get(`${columns}`)!;
  };
  return minor([...rows.keys()]);
}

/** `[estimate, stdError, t]` for each term, by Cramer's rule on whole numbers. */
function exactFit(x: number[][], y: number[]): number[][] {
  const all = [y.map(() => 1), ...x, y].map((values) => values.map((v) => scaled(v) >> 974n));
  const products = all.map((a) => all.map((b) => a.reduce((sum, v, i) => sum + v * b[i], 0n)));
  const p = all.length - 1, normal = products.slice(0, p).map((row) => row.slice(0, p));
  const whole = determinant(normal), residual = determinant(products);
  return normal.map((_, k) => {
    const estimate = nearest(
      determinant(normal.map((row, i) => row.with(k, products[i][p]))),
      whole,
    );
    const cofactor = determinant(normal.toSpliced(k, 1).map((row) => row.toSpliced(k, 1)));
    const error = Math.sqrt(nearest(residual * cofactor, whole * whole * BigInt(y.length - p)));
    return [estimate, error, estimate / error];
  });
}

function assertFit(rows: any[], expected: number[][], tolerance = 1e-15) {
  assert.equal(rows.length, expected.length);
  rows.forEach(({ term, estimate, stdError, t }, i) =>
    expected[i].forEach((value, j) => {
      const found = [estimate, stdError, t][j];
      assert.ok(Math.abs(found / value - 1) <= tolerance, `${term}: ${found}, not ${value}`);
    })
  );
}

// Longley (1967), in the units of R's `longley`.
const LONGLEY = {
  deflator: "83 88.5 88.2 89.5 96.2 98.1 99 100 101.2 104.6 108.4 110.8 112.6 114.2 115.7 116.9",
  gnp: "234.289 259.426 258.054 284.599 328.975 346.999 365.385 363.112 397.469 419.18 442.769 " +
    "444.546 482.704 502.601 518.173 554.894",
  unemployed:
    "235.6 232.5 368.2 335.1 209.9 193.2 187 357.8 290.4 282.2 293.6 468.1 381.3 393.1 480.6 400.7",
  forces:
    "159 145.6 161.6 165 309.9 359.4 354.7 335 304.8 285.7 279.8 263.7 255.2 251.4 257.2 282.7",
  population: "107.608 108.632 109.773 110.929 112.075 113.27 115.094 116.219 117.388 118.734 " +
    "120.445 121.95 123.366 125.368 127.852 130.081",
  year: Array.from({ length: 16 }, (_, i) => 1947 + i).join(" "),
  employed: "60.323 61.122 60.171 61.187 63.221 63.639 64.989 63.761 66.019 67.857 68.169 66.513 " +
    "68.655 69.564 69.331 70.551",
};

testEngines("longley is right to the last places", async (engine) => {
  const data = Object.fromEntries(
    Object.entries(LONGLEY).map(([name, text]) => [name, text.split(" ").map(Number)]),
  );
  const x = Object.keys(data).slice(0, -1);
  const fit = (await fromColumns(data).linearModel({ y: "employed", x, engine })).toRows();
  assert.deepEqual(fit.map(({ term }) => term), ["(Intercept)", ...x]);
  assertFit(fit, exactFit(x.map((name) => data[name]), data.employed));
  // NIST's certified intercept, for the decimals that these doubles round.
  assertFit(fit.slice(0, 1), [[-3482.25863459582, 890.420383607373]], 1e-12);
});

const random = new Random(9), LEVELS = ["unused", "low", "high"];
const maybe = <T>(value: T) => random.chance(0.05) ? null : value;
const rows = Array.from({ length: 300 }, () => ({
  g: maybe(new Date(86_400_000 * random.between(0, 1))),
  far: maybe(1e9 + random.between(0, 999) / 7),
  s: maybe(random.pick(["b", "c", "a"])),
  dose: random.pick(LEVELS.slice(1)),
  on: random.chance(0.5),
  y: maybe(random.between(-999, 999) / 3),
}));
const frame: DataFrame = await fromRows<any>(rows).derive((c) => ({
  dose: c.dose.cast({ factor: LEVELS }),
})).collect();
const MODEL = { y: "y", x: ["s", "far", "dose", "on"] };

testEngines("each group has a model of its complete rows, with dummies", async (engine) => {
  const fit = await frame.groupBy("g").linearModel({ ...MODEL, engine });
  assert.deepEqual(fit.columnNames, ["g", "term", "estimate", "stdError", "t"]);
  const terms = ["(Intercept)", "sb", "sc", "far", "dosehigh", "on"];
  const keys = [new Date(0), new Date(86_400_000), null];
  assert.deepEqual(
    fit.toRows().map(({ g, term }) => [g, term]),
    keys.flatMap((g) => terms.map((term) => [g, term])),
  );
  const expected = keys.flatMap((key) => {
    const own = rows.filter(({ g, far, s, y }) =>
      `${g}` === `${key}` && ![far, s, y].includes(null)
    );
    const x = own.map(({ s, far, dose, on }) =>
      [s === "b", s === "c", far, dose === "high", on].map(Number)
    );
    return exactFit(x[0].map((_, j) => x.map((row) => row[j])), own.map(({ y }) => y!));
  });
  assertFit(fit.toRows(), expected);
  for (const hostMemoryLimit of engine === "cpu" ? [3000, 40_000] : [40_000]) {
    const streamed = streamOf(frame, [70]).query.groupBy("g");
    assertSameFrame(await streamed.linearModel({ ...MODEL, engine, hostMemoryLimit }), fit);
  }
});

testShared("a perfect fit, no freedom, and no terms", async () => {
  const line = fromColumns({ x: column([1n, 2n, 4n], "i64"), y: [3, 5, 9] });
  const fit = async (of: any, x: string[]) =>
    (await of.linearModel({ y: "y", x })).toRows().map(Object.values);
  assert.deepEqual(await fit(line, ["x"]), [["(Intercept)", 1, 0, Infinity], [
    "x",
    2,
    0,
    Infinity,
  ]]);
  assert.deepEqual(await fit(line.head(2), ["x"]), [["(Intercept)", 1, null, null], [
    "x",
    2,
    null,
    null,
  ]]);
  assert.deepEqual(await fit(line.head(2), []), [["(Intercept)", 4, 1, 4]]);
  assert.deepEqual(await fit(line.head(0).groupBy("x"), []), []);
});

testShared("a model that cannot be fitted says why", async () => {
  const data = frame.derive((c) => ({
    tenth: c.far.div(10),
    one: 1,
    inf: c.far.div(0),
    id: c.far.cast("string"),
  }));
  const refused: [any, object, RegExp][] = [
    [data, { x: ["far", "on", "tenth"] }, /singular, since "tenth" is constant, or a linear/],
    [data, { x: ["one"] }, /singular, since "one"/],
    [
      data.groupBy("dose"),
      { x: ["dose"] },
      /for dose "(low|high)": it is singular, since "dose" has only/,
    ],
    [data.dropMissing().head(1), { x: ["far"] }, /"far" is term 2 and the complete rows number 1/],
    [data.head(0), { x: ["far"] }, /no row has a value/],
    [data, { x: ["far", "inf"] }, /"inf" holds NaN or an infinity/],
    [data, { x: ["id"] }, /terms, and the limit is 200/],
    [data, { x: ["g"] }, /"g" is timestamp/],
    [data, { x: ["far"], y: "s" }, /y takes numbers/],
    [data, { x: ["y"] }, /both y and one of x/],
    [data, { x: ["fra"] }, /"fra"/],
  ];
  for (const [of, options, message] of refused) {
    await assert.rejects(of.linearModel({ y: "y", ...options }), message);
  }
});
