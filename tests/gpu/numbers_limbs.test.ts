import assert from "node:assert/strict";
import { roundExact } from "../../plan/semantics/exact.ts";
import { finishMoments, type MomentOp } from "../../plan/semantics/moments.ts";
import { type Evaluate, floatOf, RandomBits, testProfiles, times } from "./numbers_harness.ts";

/** The `f64` nearest `value * 2^exponent`, by way of its exact decimal form. */
function nearest(value: bigint, exponent: number): number {
  if (exponent >= 0) return Number(value << BigInt(exponent));
  return Number(`${value * 5n ** BigInt(-exponent)}e${exponent}`);
}

/** A row of three scalars, the limb count of each sum, and then their limbs. */
function rowOf(scalars: number[], counts: number[], sums: bigint[]): bigint[] {
  const words = [
    ...[...scalars, ...counts].map(BigInt),
    ...sums.flatMap((sum, k) => Array.from({ length: counts[k] }, (_, i) => sum >> BigInt(32 * i))),
  ].map((word) => BigInt.asUintN(32, word));
  return Array.from(
    { length: Math.ceil(words.length / 2) },
    (_, i) => words[2 * i] | (words[2 * i + 1] ?? 0n) << 32n,
  );
}

/** The WGSL for each of a row's `count` sums. */
function operandsOf(count: number): string[] {
  const counts = Array.from({ length: count }, (_, k) => `limb_at(${3 + k}u)`);
  return counts.map((limbs, k) =>
    `vec2u(${[`${3 + count}u`, ...counts.slice(0, k)].join(" + ")}, ${limbs})`
  );
}

/** A signed integer of at most `bits` bits beside its sign. */
function randomInteger(random: RandomBits, bits: number): bigint {
  let value = 0n;
  for (let i = 0; i < bits; i += 64) {
    value = value << 64n | BigInt(random.below(2)) * random.pattern();
  }
  return BigInt.asIntN(1 + (random.below(2) ? bits : random.below(bits)), value);
}

testProfiles("exact sums round once", async (evaluate) => {
  const random = new RandomBits(4);
  const cases = [1, 2, 3, 4, 9, 70].flatMap((count) => {
    const bits = 32 * count - 1;
    const top = 1n << BigInt(bits);
    const tie = top / 2n + (top >> 54n);
    const powers = Array.from({ length: Math.min(bits, 130) }, (_, i) => 1n << BigInt(i));
    const edges = [0n, top - 1n, tie, tie + 1n, ...powers].flatMap((x) => [x, -x, ~x]);
    return [...edges, ...times(600, () => randomInteger(random, bits))].map((mantissa, i) => {
      const size = i < edges.length ? 0 : [0, -1050, 1000][i % 3] + random.below(80) - 40;
      return { count, mantissa, exponent: size - mantissa.toString(2).length };
    });
  });
  const rows = cases.map((sum) => rowOf([sum.exponent, 0, 0], [sum.count], [sum.mantissa]));
  const call = `pair(exact_round_at(${operandsOf(1)}, bitcast<i32>(a.x)))`;
  const results = (await evaluate(call, rows)).map(floatOf);
  assert.deepEqual(results, cases.map((sum) => nearest(sum.mantissa, sum.exponent) + 0));
  assert.deepEqual(results, cases.map(roundExact));
});

/** Rows of `(x, y)`, each standing for `weight` equal rows, in units of `2^ex` and `2^ey`. */
interface Sample {
  points: bigint[][];
  weight: bigint;
  ex: number;
  ey: number;
  /** The limbs of each sum. */
  counts: number[];
}

function sumsOf({ points, weight }: Sample) {
  const sum = (term: (point: bigint[]) => bigint) =>
    weight * points.reduce((total, point) => total + term(point), 0n);
  const [n, x, y] = [sum(() => 1n), sum(([x]) => x), sum(([, y]) => y)];
  const [xx, yy, xy] = [sum(([x]) => x * x), sum(([, y]) => y * y), sum(([x, y]) => x * y)];
  return { n, x, y, xx, yy, xy };
}

function root(value: bigint): bigint {
  let guess = 1n << BigInt(2 * value.toString(16).length);
  while (guess * guess > value) guess = (guess + value / guess) / 2n;
  return guess;
}

function trueMoment(op: MomentOp, sample: Sample): number {
  const { n, x, y, ...sums } = sumsOf(sample);
  const [xx, yy, xy] = [n * sums.xx - x * x, n * sums.yy - y * y, n * sums.xy - x * y];
  const scaled = (comoment: bigint) => (comoment << 256n) / (n * (n - 1n));
  if (op === "variance") return nearest(scaled(xx), 2 * sample.ex - 256);
  if (op === "sd") return nearest(root(scaled(xx)), sample.ex - 128);
  if (op === "cov") return nearest(scaled(xy), sample.ex + sample.ey - 256) + 0;
  const spread = root(xx * yy << 256n);
  return spread === 0n ? NaN : nearest((xy << 1328n) / spread, -1200) + 0;
}

function hostMoment(op: MomentOp, sample: Sample): number {
  const { n, ...sums } = sumsOf(sample), { ex, ey } = sample;
  const exponents = { x: ex, y: ey, xx: 2 * ex, yy: 2 * ey, xy: ex + ey };
  const names = op === "corr"
    ? ["x", "y", "xy", "xx", "yy"] as const
    : op === "cov"
    ? ["x", "y", "xy"] as const
    : ["x", "xx"] as const;
  const exact = names.map((name) => ({ mantissa: sums[name], exponent: exponents[name] }));
  return finishMoments(op, Number(n), exact);
}

function rowOfSample(sample: Sample): bigint[] {
  const { n, ...sums } = sumsOf(sample);
  return rowOf([Number(n), sample.ex, sample.ey], sample.counts, Object.values(sums));
}

async function checkMoments(evaluate: Evaluate, samples: Sample[]) {
  const [x, y, xx, yy, xy] = operandsOf(5);
  const [ex, ey] = ["bitcast<i32>(a.y)", "bitcast<i32>(b.x)"];
  const calls: [MomentOp, string[]][] = [
    ["variance", [x, xx, ex]],
    ["sd", [x, xx, ex]],
    ["cov", [x, y, xy, ex, ey]],
    ["corr", [x, y, xx, yy, xy]],
  ];
  const rows = samples.map(rowOfSample);
  for (const [op, operands] of calls) {
    const results = await evaluate(`pair(moment_${op}_at(a.x, ${operands}))`, rows);
    results.map(floatOf).forEach((got, i) => {
      const label = `${op} of ${samples[i].counts} limbs gave ${got} in row ${i}`;
      assert.equal(got, hostMoment(op, samples[i]), label);
      const truth = trueMoment(op, samples[i]);
      const slack = Math.abs(truth) * 2 ** -50 + 5e-324;
      assert.ok(Object.is(got, truth) || Math.abs(got - truth) <= slack, `${label}, not ${truth}`);
    });
  }
}

/** Points whose squares sum to at most `count` limbs. */
function randomSample(random: RandomBits, count: number): Sample {
  const weight = count > 2 && random.below(2) ? BigInt(1 + random.below(2 ** 29)) : 1n;
  const bits = 16 * count - (weight > 1n ? 20 : 5);
  const [offset, spread] = [randomInteger(random, bits), 1 + random.below(bits)];
  const slope = BigInt(random.below(3) - 1);
  const points = times(2 + random.below(6), () => {
    const x = offset + randomInteger(random, spread);
    return [x, slope === 0n ? randomInteger(random, bits) : slope * x];
  });
  const exponent = () => random.below(2) * (random.below(2000) - 1000) - spread;
  const short = Math.ceil(count / 2) + 1;
  const counts = [short, count, count, count + random.below(2), count];
  return { points, weight, ex: exponent(), ey: exponent(), counts };
}

testProfiles("moments survive offsets and extreme exponents", async (evaluate) => {
  const random = new RandomBits(5);
  const large = [1n, 2n, 3n].map((x) => [1_000_000_000n + x, -x]);
  const offset = { points: large, weight: 1n, ex: 0, ey: 0, counts: times(5, () => 3) };
  const constant = { ...offset, points: times(3, () => [-(2n ** 32n), 0n]) };
  const samples = [...times(600, () => 1 + random.below(8)), ...times(30, () => 140)]
    .map((count) => randomSample(random, count));
  await checkMoments(evaluate, [offset, constant, ...samples]);
});

testProfiles("four full-range correlations fit in llvmpipe's loop limit", async (evaluate) => {
  const huge = (1n << 2097n) - 1n;
  const points = [[huge, 1n], [1n, -huge], [huge / 3n, huge / 7n]];
  const counts = times(5, () => 134);
  const sample = { points, weight: 2n ** 30n - 1n, ex: -1074, ey: -1074, counts };
  // Each call's row count depends on the result before it, so that none can be shared.
  let call = "vec2u()";
  for (let i = 0; i < 4; i++) {
    call = `moment_corr_at(a.x + (${call}.x & opaque_zero()), ${operandsOf(5)})`;
  }
  const [got] = await evaluate(`pair(${call})`, [rowOfSample(sample)]);
  assert.equal(floatOf(got), hostMoment("corr", sample));
}, ["native"]);
