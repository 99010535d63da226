import { column, corr, cov, fromColumns } from "../../mod.ts";
import { assertColumns } from "../support/compare.ts";
import { testEngines } from "../support/engines.ts";
import { Random, runs, SEED } from "../support/random.ts";
import { exactSum, nearest, SCALE, scaled } from "../support/reference.ts";
import { byDepth } from "./depth.ts";
import { mean } from "./group_reference.ts";

/** A float with random bits, whose biased exponent is from `low` to `high`. */
function randomFloat(random: Random, low: number, high: number): number {
  const top = random.word() & 0x800fffff | random.between(low, high) << 20;
  return new Float64Array(Uint32Array.of(random.word(), top).buffer)[0];
}

/** Values that mostly cancel, so that what is left depends on every bit. */
function cancelling(random: Random, length: number, low: number, high: number): number[] {
  const values = Array.from({ length: length >> 1 }, () => randomFloat(random, low, high));
  const opposites = values.map((x) => random.chance(0.99) ? -x : randomFloat(random, low, high));
  return random.sample([...values, ...opposites], length);
}

const RANGES = [[0, 2046], [0, 3], [2040, 2046], [1000, 1040], [900, 1200]];

testEngines("float sums are exact over the whole exponent range", async (engine) => {
  for (let seed = SEED; seed < SEED + runs(byDepth(engine, 2, 1)); seed++) {
    const random = new Random(seed);
    for (const [low, high] of byDepth(engine, RANGES, RANGES.slice(0, 1))) {
      const groups = Array.from(
        { length: 40 },
        () => cancelling(random, random.between(2, 150), low, high),
      );
      const cells = random.sample(groups.flatMap((xs, g) => xs.map((x) => ({ g, x }))), Infinity);
      const values = cells.map(({ x }) => x);
      const frame = fromColumns({ g: cells.map(({ g }) => g), x: column(values, "f64") });
      const context = `Seed ${seed}, exponents ${low} to ${high}`;

      const grouped = frame.groupBy("g").aggregate((c) => ({ sum: c.x.sum(), mean: c.x.mean() }));
      assertColumns(await grouped.drop("g").collect({ engine }), [
        { name: "sum", values: groups.map(exactSum) },
        { name: "mean", values: groups.map(mean) },
      ], `${context}, by group`);
      const whole = await frame.aggregate((c) => ({ sum: c.x.sum() })).collect({ engine });
      assertColumns(whole, [{ name: "sum", values: [exactSum(values)] }], context);

      let total = 0n;
      const start = values.slice(0, 600);
      const running = frame.head(start.length).derive((c) => ({ sum: c.x.cumSum() })).select("sum");
      assertColumns(await running.collect({ engine }), [
        { name: "sum", values: start.map((x) => nearest(total += scaled(x), 1n << SCALE)) },
      ], `${context}, cumulative`);
    }
  }
});

testEngines("a float sum rounds once, ties to even, at every exponent", async (engine) => {
  const groups: number[][] = [];
  for (let exponent = -1020; exponent <= 1023; exponent += 7) {
    const one = 2 ** exponent, half = 2 ** (exponent - 53), odd = one + 2 * half;
    groups.push([one, half], [odd, half], [one, half, 5e-324], [-odd, -half, 5e-324]);
  }
  const most = Number.MAX_VALUE;
  groups.push([most, 2 ** 970], [most, 2 ** 970, -5e-324], [most, most, -most], [1e100, 1, -1e100]);
  groups.push([Infinity, -most], [Infinity, -Infinity], [NaN, 1], [-0, -0]);
  const frame = fromColumns({
    g: groups.flatMap((xs, g) => xs.map(() => g)),
    x: column(groups.flat(), "f64"),
  });
  const sums = frame.groupBy("g").aggregate((c) => ({ sum: c.x.sum() })).drop("g");
  const expected = [{ name: "sum", values: groups.map(exactSum) }];
  assertColumns(
    await sums.collect({ engine }),
    expected,
    "Ties",
    (g) => `of ${groups[g].join(", ")}`,
  );
});

testEngines(
  "sums of computed values are exact, though their range is not stored",
  async (engine) => {
    const random = new Random(SEED),
      draw = () => Array.from({ length: 3000 }, () => randomFloat(random, 700, 1300));
    const a = draw(), b = draw();
    const result = await fromColumns({ a, b }).aggregate((c) => ({
      product: c.a.mul(c.b).sum(),
      quotient: c.a.div(c.b).sum(),
      difference: c.a.sub(c.b).sum(),
      root: c.a.abs().sqrt().sum(),
    })).collect({ engine });
    assertColumns(result, [
      { name: "product", values: [exactSum(a.map((x, i) => x * b[i]))] },
      { name: "quotient", values: [exactSum(a.map((x, i) => x / b[i]))] },
      { name: "difference", values: [exactSum(a.map((x, i) => x - b[i]))] },
      { name: "root", values: [exactSum(a.map((x) => Math.sqrt(Math.abs(x))))] },
    ], `Seed ${SEED}`);
  },
);

testEngines("carries survive 300,000 values with every bit set", async (engine) => {
  const rows = 300_000, full = 2 - 2 ** -52;
  const x = new Float64Array(rows).fill(full), y = new Float64Array(rows).fill(-full);
  x[0] = y[0] = 2 ** -80;
  const result = await fromColumns({ x, y, n: new Uint32Array(rows).fill(2 ** 32 - 1) })
    .aggregate((c) => ({ x: c.x.sum(), y: c.y.sum(), n: c.n.sum() })).collect({ engine });
  const expected = (sign: bigint) =>
    nearest(sign * BigInt(rows - 1) * scaled(full) + scaled(2 ** -80), 1n << SCALE);
  assertColumns(result, [
    { name: "x", values: [expected(1n)] },
    { name: "y", values: [expected(-1n)] },
    { name: "n", values: [rows * (2 ** 32 - 1)] },
  ]);
});

testEngines(
  "moments that share a sum with a mean are right for short mantissas",
  async (engine) => {
    for (const offset of [2 ** 10, 1e9, 2 ** 45]) {
      const x = [1, 2, 3].map((step) => (offset + step) / 8);
      const result = await fromColumns({ x, n: [6, 4, 2] }).aggregate((c) => ({
        mean: c.x.mean(),
        variance: c.x.variance(),
        cov: cov(c.x, c.n),
        corr: corr(c.x, c.n),
      })).collect({ engine });
      assertColumns(result, [
        { name: "mean", values: [x[1]] },
        { name: "variance", values: [1 / 64] },
        { name: "cov", values: [-1 / 4] },
        { name: "corr", values: [-1] },
      ], `Offset ${offset}`);
    }
  },
);
