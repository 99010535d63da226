import assert from "node:assert/strict";
import {
  allPairs,
  bitsOf,
  check,
  EDGE_FLOATS,
  type Evaluate,
  floatOf,
  RandomBits,
  testProfiles,
  times,
} from "./numbers_harness.ts";

const random = new RandomBits(3);
const COUNT = 3000;
const uniform = (low: number, high: number) =>
  times(COUNT, () => bitsOf(random.between(low, high)));
const NEAR_ONE = times(COUNT, () => bitsOf(1 + floatOf(random.float(995, 26))));
const ANY = [...EDGE_FLOATS, ...times(COUNT, () => random.float())];

/**
 * JavaScript's functions are within one unit in the last place of the truth, so a result that is
 * rounded almost correctly is at most one unit from theirs, and usually the same.
 */
async function checkClose(
  evaluate: Evaluate,
  call: string,
  rows: bigint[][],
  reference: (...row: number[]) => number,
): Promise<void> {
  const results = await evaluate(`pair(${call})`, rows);
  let differing = 0;
  rows.forEach((row, i) => {
    const [got, expected] = [floatOf(results[i]), reference(...row.map(floatOf))];
    if (Object.is(got, expected)) return;
    differing++;
    const distance = results[i] - bitsOf(expected);
    const close = Number.isFinite(expected) && Number.isFinite(got) && distance ** 2n === 1n;
    assert.ok(close, `${call} gave ${got}, not ${expected}, for ${row.map(floatOf)}`);
  });
  assert.ok(differing < rows.length / 10, `${call} differs in ${differing} of ${rows.length} rows`);
}

const singles = (...lists: bigint[][]) => lists.flat().map((a) => [a]);

testProfiles("exp and log are within an ulp", async (evaluate) => {
  const small = times(COUNT, () => random.float(1000, 40));
  const powers = singles(
    ANY,
    small,
    uniform(-750, 712),
    uniform(-746, -707),
    uniform(709.7, 709.8),
  );
  await checkClose(evaluate, "f64_exp(a)", powers, Math.exp);
  await checkClose(evaluate, "f64_log(a)", singles(ANY, NEAR_ONE, uniform(0, 4)), Math.log);
  await check(evaluate, "vec4u(f64_exp(a), f64_log(b))", [[0n, bitsOf(1)]], () => bitsOf(1));
});

testProfiles("sin and cos are within an ulp, however large the angle", async (evaluate) => {
  const nearZeros = times(COUNT, () => bitsOf(random.below(1e6) * Math.PI / 2));
  // No f64 is closer to a multiple of pi / 2.
  const hardest = bitsOf(6381956970095103 * 2 ** 797);
  const moderate = times(COUNT, () => random.float(1023, 40));
  const rows = singles(ANY, uniform(-7, 7), moderate, nearZeros, [hardest]);
  await checkClose(evaluate, "f64_sin(a)", rows, Math.sin);
  await checkClose(evaluate, "f64_cos(a)", rows, Math.cos);
});

testProfiles("pow is within an ulp, and exact where it can be", async (evaluate) => {
  // Exponents that bring each base anywhere in the range, which magnifies the logarithm's error.
  const spanning = [...ANY, ...NEAR_ONE, ...uniform(0.5, 2)].map((bits) => {
    const base = Math.abs(floatOf(bits));
    return [base, random.between(-750, 712) / Math.log(base)].map(bitsOf);
  });
  const signed = uniform(-20, 20).map((base) => [base, bitsOf(random.below(400) / 2 - 100)]);
  const rows = [...allPairs(EDGE_FLOATS), ...spanning, ...signed];
  await checkClose(evaluate, "f64_pow(a, b)", rows, Math.pow);

  const exact: number[][] = [];
  for (let base = -40; base <= 40; base++) {
    for (let power = 0; Math.abs(base) ** power < 2 ** 53 && power < 60; power++) {
      exact.push([base, power, Number(BigInt(base) ** BigInt(power))]);
    }
    exact.push([base * base, 0.5, Math.abs(base)]);
  }
  for (let power = -1074; power < 1024; power++) exact.push([2, power, 2 ** power]);
  for (const x of ANY.map(floatOf)) exact.push([x, 1, x]);
  const exactRows = exact.map((row) => row.map(bitsOf));
  await check(evaluate, "pair(f64_pow(a, b))", exactRows, (_a, _b, power) => floatOf(power));
});
