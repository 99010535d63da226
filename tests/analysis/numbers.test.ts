import assert from "node:assert/strict";
import {
  across,
  coalesce,
  column,
  fromColumns,
  greatest,
  least,
  meanOf,
  pick,
  sumOf,
} from "../../mod.ts";
import { assertCases, assertColumns, assertDerives, columnsOf, dates } from "../frame/support.ts";
import { testEngines } from "../support/engines.ts";
import { Random } from "../support/random.ts";

const N = null;
const EDGES = [0, -0, 1, -1, Infinity, -Infinity, NaN, 5e-324, Number.MAX_VALUE, -Number.MAX_VALUE];

/** Within `ulps` of JavaScript's own result, which is within one of the true value. */
function assertNear(found: unknown[], expected: number[], ulps: number, label: string): void {
  expected.forEach((value, i) => {
    const unit = Math.max(5e-324, 2 ** (Math.floor(Math.log2(Math.abs(value))) - 52));
    const isNear = value !== 0 && Math.abs(found[i] as number - value) <= ulps * unit &&
      unit < Infinity;
    assert.ok(Object.is(found[i], value) || isNear, `${label} ${i}: ${found[i]}, not ${value}`);
  });
}

testEngines("log2 and log10 are exact on powers, and the same bits everywhere", async (engine) => {
  const random = new Random(1),
    range = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, i) => from + i);
  const twos = range(-1074, 1023), tens = range(-307, 308);
  const x = [
    ...twos.map((power) => power < 0 ? 2 ** (power + 100) / 2 ** 100 : 2 ** power),
    ...tens.map((power) => Number(`1e${power}`)),
    ...EDGES,
    ...range(1, 3000).map((i) =>
      random.fraction() * 3 * (i % 2 ? 1 : 10 ** random.between(-300, 300))
    ),
    ...range(-20, 20).flatMap((i) => [1, Math.SQRT2, 2 ** 0.75].map((at) => at + i * 2 ** -52)),
  ];
  const query = fromColumns({ x }).derive((c) => ({ two: c.x.log2(), ten: c.x.log10() }));
  const found = await columnsOf(query, engine);
  assert.deepEqual(found.two.slice(0, twos.length), twos);
  assert.deepEqual(found.ten.slice(twos.length, twos.length + tens.length), tens);
  assertNear(found.two, x.map(Math.log2), 2, "log2");
  assertNear(found.ten, x.map(Math.log10), 2, "log10");
  assert.deepEqual(found, await columnsOf(query, "cpu"));
});

testEngines("tan and atan2 are JavaScript's, and the same bits everywhere", async (engine) => {
  const random = new Random(2), any = (i: number) => (random.fraction() - 0.5) * 10 ** (i % 9 - 2);
  const some = Array.from({ length: 3000 }, (_, i) => i);
  const y = [...EDGES.flatMap(() => EDGES), ...some.map(any), ...some.map((i) => i * Math.PI / 4)];
  const x = y.map((_, i) => EDGES[Math.floor(i / EDGES.length)] ?? any(i >> 1));
  const query = fromColumns({ x, y }).derive((c) => ({ tan: c.y.tan(), angle: c.y.atan2(c.x) }));
  const found = await columnsOf(query, engine), onCpu = await columnsOf(query, "cpu");
  assertNear(found.tan, y.map(Math.tan), 2, "tan");
  assertNear(found.angle, y.map((value, i) => Math.atan2(value, x[i])), 2, "atan2");
  assert.deepEqual(found.angle, onCpu.angle);
  assert.deepEqual(found.tan, onCpu.tan);

  // The last of these is the closest that any f64 comes to a pole.
  const far = some.map((i) => (random.fraction() - 0.5) * 2 ** (22 + i % 1002))
    .concat(some.map((i) => (2 ** 20 + i) * Math.PI / 2), 6381956970095103 * 2 ** 797);
  const turns = fromColumns({ x: far, y: far }).derive((c) => ({
    tan: c.y.tan(),
    angle: c.y.atan2(c.x),
  }));
  const { tan } = await columnsOf(turns, engine);
  assertNear(tan, far.map(Math.tan), 2, "tan");
  assert.deepEqual(tan, (await columnsOf(turns, "cpu")).tan);
});

testEngines("sign and clip", async (engine) => {
  const frame = fromColumns({
    x: [-2.5, -0, 7, NaN, N],
    n: [-4, 0, 9, 2, N],
    u: column([0n, 5n, 2n ** 63n, 1n, N], "u64"),
    low: [0, 1, N, 0, 0],
    day: column(dates("2020-01-01", "2024-06-01", "2030-01-01", N, N), "date"),
  });
  await assertDerives(frame, engine, (c) => ({
    a: [c.x.sign(), [-1, -0, 1, NaN, N], "f64"],
    b: [c.n.sign(), [-1, 0, 1, 1, N], "i32"],
    c: [c.u.sign(), [0n, 1n, 1n, 1n, N], "u64"],
    d: [c.x.clip(-1, 5), [-1, -0, 5, NaN, N]],
    e: [c.n.clip(c.low, 5), [0, 1, 5, 2, N], "i32"],
    f: [c.n.clip(null, 1.5), [-4, 0, 1.5, 1.5, N], "f64"],
    g: [
      c.day.clip("2024-01-01", "2024-12-31"),
      dates("2024-01-01", "2024-06-01", "2024-12-31", N, N),
    ],
  }));
});

const marks = fromColumns({
  id: ["a", "b", "c"],
  q1: [1, N, N],
  q2: [4, 2.5, N],
  ok: [true, false, N],
  none: [N, N, N],
});

testEngines("functions along a row skip missing values", async (engine) => {
  await assertDerives(marks, engine, (c) => ({
    a: [sumOf(c.q1, c.q2, c.none), [5, 2.5, N], "f64"],
    b: [sumOf(c.q1, c.ok), [2, 0, N], "int"],
    c: [meanOf(...pick(c, /^q/)), [2.5, 2.5, N]],
    d: [least(c.q1, c.q2, { skipMissing: true }), [1, 2.5, N]],
    e: [greatest(c.q2, c.q1, 3, { skipMissing: true }), [4, 3, 3]],
    f: [greatest(pick(c, ["q1", "q2"])), [4, N, N]],
    g: [coalesce(c.none, c.q1, c.q2, 0), [1, 2.5, 0]],
    h: [sumOf(Array.from({ length: 130 }, () => c.q1)), [130, N, N]],
  }));
});

testEngines("across picks by name, pattern and type", async (engine) => {
  await assertColumns(
    marks.aggregate((c) => ({
      ...across(c, ["ok", /^q/], (x) => x.count()),
      ...across(c, (_, type) => type === "f64", (x) => x.max(), { name: (name) => `top_${name}` }),
      ...across(c, "id", (x, name) => x.first().concat(name), { name: "{name}$&" }),
    })),
    engine,
    { ok: [2], q1: [1], q2: [2], top_q2: [4], "id$&": ["aid"] },
  );
});

testEngines("weightedMean and mode", async (engine) => {
  const frame = fromColumns({
    g: [1, 1, 1, 1, 1, 2, 2, 2, N],
    x: [3, 1, 3, 1, N, Infinity, 2, 8, N],
    w: [1, 2, N, 1, 9, 0, 3, 1, 1],
    s: ["b", N, N, "a", "b", "é", "z", "y", N],
  });
  await assertCases((build) => frame.groupBy("g").aggregate(build), engine, (c) => ({
    mean: [c.x.weightedMean(c.w), [1.5, 3.5, N], "f64"],
    strict: [c.x.weightedMean(c.w, { skipMissing: false }), [N, 3.5, N]],
    number: [c.x.mode(), [1, 2, N], "f64"],
    text: [c.s.mode(), ["b", "y", N], "string"],
    whole: [c.s.mode({ skipMissing: false }), [N, "y", N]],
    key: [c.g.mode(), [1, 2, N]],
  }));
  await assertCases((build) => frame.head(3).derive(build), engine, (c) => ({
    filled: [c.s.fillMissing(c.s.mode()), ["b", "b", "b"]],
  }));
});

Deno.test("bad arguments of expressions are named", () => {
  // deno-lint-ignore no-explicit-any
  const cases: [(c: any) => any, RegExp][] = [
    [(c) => c.q1.clip(5, 1), /low \(5\) is above high \(1\)/],
    [(c) => c.id.log2(), /use log2: expected a number/],
    [(c) => c.q2.toFixed(21), /digits must be a whole number from 0 to 20/],
    [(c) => c.q1.padStart(3), /use padStart: expected a string/],
    [(c) => c.id.padEnd(1e9), /width must be a whole number from 0 to 10000/],
    [(c) => c.q1.ntile(0), /number of buckets/],
    [(c) => c.q1.rank({ ties: "avg" }), /"average"/],
    [(c) => c.q1.rolling(3, { center: true }), /"centre"/],
    [(c) => c.q1.rolling(3, { min: 4 }), /min must be a whole number from 0 to 3/],
    [(c) => c.q1.rolling({ span: 3 }), /expected by/],
    [(c) => c.q1.rolling({ by: c.id, span: 3 }), /number for by, found id/],
    [(c) => c.q1.rolling({ by: "q3", span: 3 }), /"q3"/],
    [(c) => c.q1.rolling({ by: c.q2, span: [3, "day"] }), /span as a number/],
    [(c) => c.q1.ewm({ alpha: 0 }), /alpha must be at most 1 and above 0/],
    [(c) => c.q1.ewm({ alpha: 0.5, halfLife: 2 }), /one number/],
    [(c) => sumOf(c.q1, c.id), /use sumOf: expected a number or a bool/],
    [(c) => meanOf(...pick(c, /zzz/)), /given no values/],
    [(c) => pick({}, c.q1), /the callback's c/],
    [(c) => across(c, /^q/, (x) => x, { name: "same" }), /two columns would be named "same"/],
  ];
  for (const [build, message] of cases) {
    assert.throws(() => marks.derive((c) => ({ y: build(c) })), message);
  }
});
