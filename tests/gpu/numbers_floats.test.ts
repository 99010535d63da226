import { floatIntDiv, floatMod, roundAway } from "../../plan/semantics/numbers.ts";
import { runs } from "../support/random.ts";
import {
  allPairs,
  bitsOf,
  check,
  EDGE_FLOATS,
  EDGE_INTEGERS,
  floatOf,
  NOT_OK,
  PROFILES,
  RandomBits,
  testProfiles,
  times,
} from "./numbers_harness.ts";

const random = new RandomBits(2);
const COUNT = runs(3000);
const PAIRS = [
  ...allPairs(EDGE_FLOATS),
  ...times(COUNT, () => [random.float(), random.float()]),
  // Close exponents cancel and round; the rest reach the subnormals and the edge of overflow.
  ...times(COUNT, () => [random.float(1023, 2), random.float(1023, 2)]),
  ...times(COUNT, () => [random.float(1050, 40), random.float(1023, 30)]),
  ...times(COUNT, () => [random.float(10, 40), random.float(random.below(2) * 1023, 30)]),
  ...times(COUNT, () => [random.float(2040, 8), random.float(1023 + random.below(2) * 1020, 8)]),
  ...times(COUNT, () => [bitsOf(floatOf(random.float(1023, 500)) ** 2), random.float()]),
];

const lessThan = (a: number, b: number) => a < b || (Number.isNaN(b) && !Number.isNaN(a));
const equal = (a: number, b: number) => a === b || Object.is(a, b);
const f32Of = (bits: bigint) =>
  new Float32Array(Uint32Array.of(Number(bits & 0xffffffffn)).buffer)[0];

type Cases = Record<string, (a: number, b: number) => number | boolean | bigint>;

function testFloats(name: string, cases: Cases, rows = PAIRS): void {
  testProfiles(name, async (evaluate) => {
    for (const [code, reference] of Object.entries(cases)) {
      await check(evaluate, code, rows, (a, b) => reference(floatOf(a), floatOf(b)));
    }
  }, Object.keys(PROFILES));
}

testFloats("f64 arithmetic is JavaScript's", {
  "pair(f64_add(a, b))": (a, b) => a + b,
  "pair(f64_sub(a, b))": (a, b) => a - b,
  "pair(f64_mul(a, b))": (a, b) => a * b,
  "pair(f64_div(a, b))": (a, b) => a / b,
  "pair(f64_sqrt(a))": Math.sqrt,
  "pair(f64_neg(a))": (a) => -a,
  "pair(f64_abs(a))": Math.abs,
  "pair(f64_floor(a))": Math.floor,
  "pair(f64_ceil(a))": Math.ceil,
  "pair(f64_round(a))": roundAway,
  "pair(f64_mod(a, b))": floatMod,
  "pair(f64_int_div(a, b))": floatIntDiv,
});

testFloats("the driver cannot rewrite f64 arithmetic", {
  "pair(f64_sub(f64_add(a, b), a))": (a, b) => a + b - a,
  "pair(f64_add(f64_mul(a, b), a))": (a, b) => a * b + a,
  "pair(f64_div(a, f64_from_u32(3u)))": (a) => a / 3,
  "pair(f64_div(F64_ONE, f64_sqrt(a)))": (a) => 1 / Math.sqrt(a),
  "pair(f64_add(f64_sub(a, a), f64_div(b, b)))": (a, b) => a - a + b / b,
  "pair(f64_add(f64_mul(vec2u(), a), vec2u()))": (a) => 0 * a + 0,
  "single(u32(f64_is_nan(f64_mul(a, b))))": (a, b) => Number.isNaN(a * b),
});

testFloats("f64 has Lacuna's order", {
  "single(u32(f64_is_nan(a)))": Number.isNaN,
  "single(u32(f64_is_finite(a)))": Number.isFinite,
  "single(u32(f64_eq(a, b)))": equal,
  "single(u32(u64_lt(f64_key(a), f64_key(b))))": lessThan,
  "single(u32(all(f64_key(a) == f64_key(b))))": equal,
  "pair(f64_from_key(f64_key(a)))": (a) => a + 0,
  "pair(u64_sub(f64_key(F64_NAN), f64_key(F64_INFINITY)))": () => 1n,
});

function truncated(x: number, fit: (bits: number, x: bigint) => bigint): bigint {
  if (!Number.isFinite(x)) return NOT_OK;
  const whole = BigInt(Math.trunc(x));
  return fit(64, whole) === whole ? BigInt.asUintN(64, whole) : NOT_OK;
}

testFloats("f64 narrows", {
  "pair(f64_from_f32(f32_from_f64(a)))": Math.fround,
  "checked(i64_from_f64(a))": (a) => truncated(a, BigInt.asIntN),
  "checked(u64_from_f64(a))": (a) => truncated(a, BigInt.asUintN),
}, [...PAIRS, ...times(2 * COUNT, () => [random.float(random.below(2) ? 885 : 1150, 15), 0n])]);

function nearestF32(value: bigint): number {
  if (value < 0n) return -nearestF32(-value);
  const unit = 1n << BigInt(Math.max(value.toString(2).length - 24, 0));
  const [kept, twice] = [value / unit, 2n * (value % unit)];
  return Number((kept + BigInt(twice > unit || (twice === unit && kept % 2n === 1n))) * unit);
}

testProfiles("integers and f32 widen", async (evaluate) => {
  const edges = [0n, 1n, 0x7fffffn, 0x800000n, 0x7f7fffffn, 0x7f800000n, 0x7f800001n, 0x7fc00000n];
  const overTies = [2n ** 53n + 2n ** 29n + 1n, 2n ** 62n + 2n ** 38n + 1n];
  const rows = [
    ...allPairs([...overTies, ...EDGE_INTEGERS, ...edges, ...edges.map((x) => x | 1n << 31n)]),
    ...times(3 * COUNT, () => [random.integer(), random.integer()]),
  ];
  const cases: Record<string, (a: bigint, b: bigint) => number | boolean> = {
    "pair(f64_from_u32(a.x))": (a) => Number(BigInt.asUintN(32, a)),
    "pair(f64_from_i32(bitcast<i32>(a.x)))": (a) => Number(BigInt.asIntN(32, a)),
    "pair(f64_from_u64(a))": (a) => Number(a),
    "pair(f64_from_i64(a))": (a) => Number(BigInt.asIntN(64, a)),
    "pair(f64_from_f32(a.x))": f32Of,
    "pair(f64_from_f32(f32_from_u64(a)))": nearestF32,
    "pair(f64_from_f32(f32_from_i64(a)))": (a) => nearestF32(BigInt.asIntN(64, a)),
    "pair(f64_from_f32(f32_from_key(f32_key(a.x))))": (a) => f32Of(a) + 0,
    "single(u32(f32_key(a.x) < f32_key(b.x)))": (a, b) => lessThan(f32Of(a), f32Of(b)),
  };
  for (const [code, reference] of Object.entries(cases)) {
    await check(evaluate, code, rows, reference);
  }
});
