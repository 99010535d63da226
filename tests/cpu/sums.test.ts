import { deepStrictEqual, equal } from "node:assert/strict";
import type { FixedData, Scalar } from "../../columns/column_data.ts";
import type { ScalarType } from "../../columns/types.ts";
import { groupRows } from "../../cpu/keys/groups.ts";
import { missingRows } from "../../cpu/rows.ts";
import { GroupSums } from "../../cpu/sums/group_sums.ts";
import { addEncoded, encodeSums } from "../../cpu/sums/limbs.ts";
import { RunningSum } from "../../cpu/sums/running_sum.ts";
import { sumProducts, sumValues } from "../../cpu/sums/terms.ts";
import { Random, runs, SEED } from "../support/random.ts";
import { exactSum, SCALE, scaled } from "../support/reference.ts";
import { awkwardColumn, edgesOf, randomDouble, scalarsOf } from "./support.ts";

const RANGES = [[0, 0], [-20, 20], [-60, 60], [-1023, -1000], [1015, 1023], [-1023, 1023]];

function randomValues(
  random: Random,
  length: number,
): { type: ScalarType; values: (Scalar | null)[] } {
  const type = random.pick(["f64", "f64", "f64", "i32", "u32", "int", "i64", "u64"] as const);
  const [least, most] = random.pick(RANGES), edges = edgesOf(type), values: (Scalar | null)[] = [];
  while (values.length < length) {
    const earlier = values[random.between(0, values.length)];
    if (random.chance(0.1)) values.push(null);
    else if (type !== "f64") values.push(random.pick(edges));
    else if (typeof earlier === "number" && random.chance(0.3)) values.push(-earlier);
    else values.push(randomDouble(random, least, most));
  }
  return { type, values };
}

/** Each group's sum as the limbs spell it, in multiples of `2 ** -scale`. */
function spelt(sums: GroupSums, scale: bigint): bigint[] {
  const [, exponents, ...limbs] = encodeSums(sums).fields.map(scalarsOf) as number[][];
  return exponents.map((exponent, group) => {
    const bits = limbs.reduceRight((high, limb) => high << 32n | BigInt(limb[group]), 0n);
    return BigInt.asIntN(32 * limbs.length, bits) << scale + BigInt(exponent);
  });
}

Deno.test("sums of values and products are exact, and stay so through limbs", () => {
  for (let seed = SEED; seed < SEED + runs(300); seed++) {
    const random = new Random(seed), length = random.between(1, 80);
    const [a, b] = [randomValues(random, length), randomValues(random, length)];
    const [x, y] = [a, b].map(({ type, values }) => awkwardColumn(values, type) as FixedData);
    const keys = awkwardColumn(a.values.map(() => random.between(0, 3)), "i32");
    const groups = groupRows([keys], length);
    const rowsOf = Array.from(
      groups.firstRows,
      (_, group) => [...a.values.keys()].filter((row) => groups.ids[row] === group),
    );
    const whole = (value: Scalar | null) => scaled((value ?? 0) as number);
    const totals = (term: (row: number) => bigint) =>
      rowsOf.map((rows) => rows.reduce((sum, row) => sum + term(row), 0n));

    const sums = sumValues(x, missingRows(x.validity, length), groups);
    deepStrictEqual(
      rowsOf.map((_, group) => sums.rounded(group)),
      rowsOf.map((rows) => exactSum(rows.map((row) => (a.values[row] ?? 0) as number))),
      `seed ${seed}`,
    );
    const cases: [GroupSums, bigint, bigint[]][] = [
      [sums, SCALE, totals((row) => whole(a.values[row]))],
      [sumProducts(x, x, groups), 2n * SCALE, totals((row) => whole(a.values[row]) ** 2n)],
      [
        sumProducts(x, y, groups),
        2n * SCALE,
        totals((row) => whole(a.values[row]) * whole(b.values[row])),
      ],
    ];
    for (const [found, scale, expected] of cases) {
      deepStrictEqual(spelt(found, scale), expected, `seed ${seed}`);
      const merged = new GroupSums(1);
      addEncoded(merged, new Int32Array(groups.count), encodeSums(found));
      deepStrictEqual(spelt(merged, scale), [expected.reduce((p, q) => p + q)], `seed ${seed}`);
    }
  }
});

Deno.test("a running sum is rounded correctly as values come and go", () => {
  for (let seed = SEED; seed < SEED + runs(60); seed++) {
    const random = new Random(seed), sum = new RunningSum(), held: number[] = [];
    const [least, most] = random.pick(RANGES);
    for (let step = 0; step < 40; step++) {
      held.push(
        random.chance(0.04)
          ? random.pick([NaN, Infinity, -Infinity])
          : randomDouble(random, least, most),
      );
      sum.add(held.at(-1)!);
      if (held.length > 6) sum.add(held.shift()!, -1);
      equal(sum.rounded() + 0, exactSum(held), `seed ${seed}: ${held}`);
    }
  }
});

Deno.test("sums stay exact as what they set aside is shortened, and as groups are added", () => {
  const random = new Random(SEED), sums = new GroupSums(1), expected = [0n, 0n, 0n];
  for (let i = 0; i < 30_000; i++) {
    if (i === 10_000) sums.extend(3);
    const group = i % sums.count, value = randomDouble(random, -1023, 1023);
    sums.add(group, value);
    expected[group] += scaled(value);
    if (i === 10_001) sums.add(1, -Infinity);
  }
  deepStrictEqual(spelt(sums, SCALE), expected);
  deepStrictEqual(scalarsOf(encodeSums(sums).fields[0]), [0, -Infinity, 0]);
});

Deno.test("a tie is broken by a value far beneath it", () => {
  const half = 2 ** -53, tiny = Number.MIN_VALUE, next = 1 + 2 * half;
  const cases = [[1, half, 0, 1], [1, half, tiny, next], [1, half, -tiny, 1], [
    next,
    half,
    -tiny,
    next,
  ]];
  for (const [a, b, c, expected] of cases) {
    const running = new RunningSum(), grouped = new GroupSums(1);
    for (const value of [a, b, c]) {
      running.add(value);
      grouped.add(0, value);
    }
    deepStrictEqual([running.rounded(), grouped.rounded(0)], [expected, expected]);
  }
});

Deno.test("i32 sums stay exact past 2 ** 53", () => {
  const length = 2 ** 22 + 3, values = new Int32Array(length).fill(2 ** 31 - 1);
  const data: FixedData = { kind: "fixed", type: "i32", length, validity: null, values };
  const sums = sumValues(data, new Int32Array(0), groupRows([], length));
  deepStrictEqual(spelt(sums, 0n), [BigInt(length) * (2n ** 31n - 1n)]);
});
