import { deepStrictEqual, rejects } from "node:assert/strict";
import type { ScalarType } from "../../columns/types.ts";
import { column, corr, cov, fromColumns, rowNumber } from "../../mod.ts";
import { assertColumns, type Nearness, show, within } from "../support/compare.ts";
import { type TestEngine, testEngines } from "../support/engines.ts";
import { Random, SEED } from "../support/random.ts";
import { order } from "../support/reference.ts";
import { byDepth, testInDepth } from "./depth.ts";
import { edgesOf, isBig, isFloat, NUMBERS, SCALARS, THROWS, type Value, wide } from "./edges.ts";
import * as right from "./group_reference.ts";

/** A result's type, its expression, and its right value for a group's values. */
type Entry = [
  type: ScalarType,
  build: (c: Value) => Value,
  reference: (values: Value[], row: number) => Value,
  near?: Nearness,
];

const present = (values: Value[]) => values.filter((value) => value !== null);
const skipping = (apply: (values: Value[]) => Value) => (values: Value[]) =>
  present(values).length === 0 ? null : apply(present(values));
const isSummable = (type: ScalarType) => type === "bool" || NUMBERS.includes(type);

/** Each edge value alone and twice, and random runs of them. */
function groupsOf(type: ScalarType): Value[][] {
  const edges = edgesOf(type), random = new Random(SEED);
  const run = () =>
    Array.from({ length: random.between(2, 6) }, () => random.pick([...edges, null]));
  return [
    ...edges.flatMap((value) => [[value], [value, value]]),
    ...Array.from({ length: 60 }, run),
  ];
}

/** Whether no run of neighbours has a sum that overflows. */
function sumsFit(values: Value[], type: ScalarType): boolean {
  return !isSummable(type) || isFloat(type) ||
    values.every((_, from) =>
      values.every((_, to) => right.sum(present(values.slice(from, to + 1)), type) !== THROWS)
    );
}

/** The groups' rows, interleaved. `safe` is `x` in the groups whose sums fit; `y` is `x` reversed. */
function frameOf(groups: Value[][], type: ScalarType) {
  const cells = groups.flatMap((values, g) => values.map((_, at) => ({ g, at })))
    .sort((a, b) => a.at - b.at);
  const fits = groups.map((values) => sumsFit(values, type));
  const make = (value: (values: Value[], at: number, g: number) => Value) =>
    column(cells.map(({ g, at }) => value(groups[g], at, g)) as never[], type);
  const frame = fromColumns({
    g: cells.map(({ g }) => g),
    x: make((values, at) => values[at]),
    y: make((values, at) => values.at(-1 - at)),
    safe: make((values, at, g) => fits[g] ? values[at] : null),
  });
  return { frame, cells };
}

function paired(op: "cov" | "corr") {
  return (values: Value[]) => {
    const xs = values.filter((value, i) => value !== null && values.at(-1 - i) !== null);
    return right.moment(op, xs, xs.toReversed());
  };
}

function aggregates(type: ScalarType): Record<string, Entry> {
  const close = within(1e-12, 5e-324);
  const bits = type === "u32" || type === "int" || isBig(type) ? type : "i32";
  const reduced = (apply: (a: bigint, b: bigint) => bigint) =>
    skipping((values) => (isBig(type) ? BigInt : Number)(values.map(BigInt).reduce(apply)));
  const entries: Record<string, Entry | false> = {
    count: ["int", (c) => c.x.count(), (values) => present(values).length],
    countDistinct: ["int", (c) => c.x.countDistinct(), (xs) => right.distinct(present(xs)).length],
    min: [type, (c) => c.x.min(), skipping(right.min)],
    max: [type, (c) => c.x.max(), skipping(right.max)],
    strictMax: [
      type,
      (c) => c.x.max({ skipMissing: false }),
      (xs) => xs.includes(null) ? null : right.max(xs),
    ],
    first: [type, (c) => c.x.first(), skipping((xs) => right.positiveZero(xs[0]))],
    last: [type, (c) => c.x.last(), skipping((xs) => right.positiveZero(xs.at(-1)))],
    any: type === "bool" && ["bool", (c) => c.x.any(), skipping((xs) => xs.includes(true))],
    all: type === "bool" && ["bool", (c) => c.x.all(), skipping((xs) => !xs.includes(false))],
    ...isSummable(type) && {
      sum: [
        wide(type),
        (c) => c.safe.sum(),
        (xs) => sumsFit(xs, type) ? skipping((v) => right.sum(v, type))(xs) : null,
      ],
      mean: ["f64", (c) => c.x.mean(), skipping(right.mean)],
      median: ["f64", (c) => c.x.median(), skipping((xs) => right.quantile(xs, 0.5))],
      quantile: ["f64", (c) => c.x.quantile(0.3), skipping((xs) => right.quantile(xs, 0.3))],
      variance: [
        "f64",
        (c) => c.x.variance(),
        (xs) => right.moment("variance", present(xs)),
        close,
      ],
      sd: ["f64", (c) => c.x.sd(), (xs) => right.moment("sd", present(xs)), close],
      cov: ["f64", (c) => cov(c.x, c.y), paired("cov"), close],
      corr: ["f64", (c) => corr(c.x, c.y), paired("corr"), within(0, 1e-12)],
    },
    ...NUMBERS.includes(type) && !isFloat(type) && {
      bitOrAll: [bits, (c) => c.x.bitOrAll(), reduced((a, b) => a | b)],
      bitAndAll: [
        bits,
        (c) => c.safe.bitAndAll(),
        (xs) => sumsFit(xs, type) ? reduced((a, b) => a & b)(xs) : null,
      ],
    },
  };
  return Object.fromEntries(Object.entries(entries).filter(([, entry]) => entry)) as Record<
    string,
    Entry
  >;
}

function windows(type: ScalarType): Record<string, Entry> {
  const soFar = (apply: (values: Value[]) => Value) => (xs: Value[], row: number) =>
    xs[row] === null ? null : apply(present(xs.slice(0, row + 1)));
  const rolling = (apply: (values: Value[]) => Value) => (xs: Value[], row: number) =>
    skipping(apply)(xs.slice(Math.max(0, row - 2), row + 1));
  const ranked = (sign: number, among = (xs: Value[]) => xs) => (xs: Value[], row: number) =>
    xs[row] === null
      ? null
      : 1 + among(present(xs)).filter((x) => order(x, xs[row]) === sign).length;
  const safely = (window: typeof soFar) => (xs: Value[], row: number) =>
    sumsFit(xs, type) ? window((values) => right.sum(values, type))(xs, row) : null;
  return {
    rowNumber: ["int", rowNumber, (_, row) => row],
    lag: [type, (c) => c.x.lag(), (xs, row) => xs[row - 1] ?? null],
    lead: [type, (c) => c.x.lead(2), (xs, row) => xs[row + 2] ?? null],
    fillForward: [
      type,
      (c) => c.x.fillForward(),
      (xs, row) => present(xs.slice(0, row + 1)).at(-1) ?? null,
    ],
    fillBackward: [type, (c) => c.x.fillBackward(), (xs, row) => present(xs.slice(row))[0] ?? null],
    rank: ["int", (c) => c.x.rank(), ranked(-1)],
    rankDown: ["int", (c) => c.x.rank({ descending: true }), ranked(1)],
    denseRank: ["int", (c) => c.x.denseRank(), ranked(-1, right.distinct)],
    cumMin: [type, (c) => c.x.cumMin(), soFar(right.min)],
    cumMax: [type, (c) => c.x.cumMax(), soFar(right.max)],
    rollingMin: [type, (c) => c.x.rolling(3).min(), rolling(right.min)],
    rollingMax: [type, (c) => c.x.rolling(3).max(), rolling(right.max)],
    ...isSummable(type) && {
      cumSum: [wide(type), (c) => c.safe.cumSum(), safely(soFar)],
      rollingSum: [wide(type), (c) => c.safe.rolling(3).sum(), safely(rolling)],
      rollingMean: ["f64", (c) => c.x.rolling(3).mean(), rolling(right.mean)],
    },
  };
}

async function check(
  engine: TestEngine,
  type: ScalarType,
  verb: "aggregate" | "derive",
  only?: string[],
) {
  const groups = groupsOf(type), { frame, cells } = frameOf(groups, type);
  const entries = Object.entries((verb === "derive" ? windows : aggregates)(type)).filter((
    [name],
  ) => only?.includes(name) ?? true);
  const rows = verb === "derive" ? cells : groups.map((_, g) => ({ g, at: 0 }));
  const result = await frame.groupBy("g")[verb]((c: Value) =>
    Object.fromEntries(entries.map(([name, [, build]]) => [name, build(c)]))
  ).select(...entries.map(([name]) => name)).collect({ engine });
  deepStrictEqual(
    { ...result.types },
    Object.fromEntries(entries.map(([name, [of]]) => [name, of])),
  );
  const expected = entries.map(([name, [, , reference, near]]) => (
    { name, near, values: rows.map(({ g, at }) => reference(groups[g], at)) }
  ));
  const about = (row: number) =>
    `it is row ${rows[row].at} of the group ${show(groups[rows[row].g])}`;
  assertColumns(result, expected, `Seed ${SEED}, ${type}`, about);
}

for (const type of SCALARS) {
  testInDepth(
    `every aggregate of ${type}`,
    type === "f64" || type === "string",
    (engine) => check(engine, type, "aggregate"),
  );
  testInDepth(`every window of ${type}`, type === "i32", (engine) => check(engine, type, "derive"));
}

testEngines("the aggregates that floats lack", async (engine) => {
  await check(engine, "i64", "aggregate", ["sum", "bitOrAll", "bitAndAll"]);
  await check(engine, "bool", "aggregate", ["sum", "any", "all"]);
});

testEngines("aggregates of no rows, and of no present values", async (engine) => {
  for (const type of byDepth(engine, SCALARS, ["u8" as const])) {
    const entries = Object.entries(aggregates(type));
    const { frame } = frameOf([[null, null], [edgesOf(type)[1]]], type);
    for (const group of [0, 2]) {
      const result = await frame.filter((c) => c.g.eq(group))
        .aggregate((c) => Object.fromEntries(entries.map(([name, [, build]]) => [name, build(c)])))
        .collect({ engine });
      const values = (name: string) => [name.startsWith("count") ? 0 : null];
      assertColumns(result, entries.map(([name]) => ({ name, values: values(name) })), `${type}`);
    }
  }
});

testEngines(
  "an integer sum checks its total alone, and a cumulative one every row",
  async (engine) => {
    for (const [type, most] of [["int", 2 ** 53 - 1], ["i64", 2n ** 63n - 1n]] as const) {
      const frame = fromColumns({ x: column([most, most, -most] as never[], type) });
      const total = (rows: number) => frame.head(rows).aggregate((c) => ({ total: c.x.sum() }));
      deepStrictEqual((await total(3).collect({ engine })).toRows(), [{ total: most }]);
      await rejects(total(2).collect({ engine }), { name: "RangeError", message: /x\.sum\(\)/ });
      await rejects(
        frame.derive((c) => ({ total: c.x.cumSum() })).collect({ engine }),
        { name: "RangeError", message: /x\.cumSum\(\)/ },
      );
    }
  },
);

testEngines("aggregates give 0 for -0 inside unions, structs and lists", async (engine) => {
  const point = { struct: { x: "f64", s: "string" } } as const;
  const cases = [
    [{ union: { A: "f32", B: "i32" } }, (value: number) => ({ tag: "A", value })],
    [{ union: { A: "f64", B: point } }, (x: number) => ({ tag: "B", value: { x, s: "a" } })],
    [point, (x: number) => ({ x, s: "b" })],
    [{ list: "f64" }, (x: number) => [x, null, -1]],
    [{ list: point, size: 2 }, (x: number) => [{ x, s: "c" }, null]],
    [
      { struct: { xs: { list: "f32", size: 1 }, s: "string" } },
      (x: number) => ({ xs: [x], s: "d" }),
    ],
  ] as const;
  for (const [type, make] of cases) {
    const v = column([null, make(-0), make(-0), null] as never[], type), zero = make(0);
    const result = await fromColumns({ g: [1, 1, 1, 2], v }).groupBy("g").aggregate((c) => ({
      first: c.v.first(),
      last: c.v.last({ skipMissing: false }),
      all: c.v.list({ skipMissing: true }),
    })).collect({ engine });
    deepStrictEqual(result.toRows(), [
      { g: 1, first: zero, last: zero, all: [zero, zero] },
      { g: 2, first: null, last: null, all: [] },
    ]);
  }
});
