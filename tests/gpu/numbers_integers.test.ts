import assert from "node:assert/strict";
import { link } from "../../gpu/wgsl/numbers/mod.ts";
import {
  allPairs,
  check,
  EDGE_INTEGERS,
  NOT_OK,
  PROFILES,
  RandomBits,
  testProfiles,
  times,
} from "./numbers_harness.ts";

const random = new RandomBits(1);
const PAIRS = [
  ...allPairs(EDGE_INTEGERS),
  ...times(8000, () => [random.integer(), random.integer()]),
];

const signed = (x: bigint) => BigInt.asIntN(64, x);
const wrap = (x: bigint) => BigInt.asUintN(64, x);
const low = (x: bigint) => BigInt.asUintN(32, x);
const asI64 = (x: bigint) => signed(x) === x ? wrap(x) : NOT_OK;
const asU64 = (x: bigint) => wrap(x) === x ? x : NOT_OK;
const modFloor = (a: bigint, b: bigint) => (a % b + b) % b;

Deno.test("link appends only what the code uses, once", () => {
  const code = "// f64_pow\nfn f(a: vec2u) -> vec2u { return u64_neg(u64_neg(a)); }";
  const names = (text: string) => Array.from(text.matchAll(/^fn (\w+)/gm), (match) => match[1]);
  assert.deepEqual(names(link(code, PROFILES.portable)), ["f", "u64_neg", "u64_sub"]);
  assert.equal(link("fn f() {}", PROFILES.native), "fn f() {}");
});

Deno.test("link uses no type that the features lack", () => {
  const code = "f64_pow f64_sin f64_int_div f64_sqrt f64_from_i64 i64_div_floor moment_corr_at";
  const linked = (f64: boolean, int64: boolean) =>
    link(code, { f64, int64 }).replace(/\/\/.*/g, "");
  assert.doesNotMatch(linked(false, false), /\b([iuf]64|f32)\b/);
  assert.equal(linked(true, false), linked(false, false));
  assert.doesNotMatch(linked(false, true), /\bf64\b/);
  assert.match(linked(true, true), /\bf64\b/);
});

testProfiles("64-bit integers wrap, shift and compare", async (evaluate) => {
  const cases: Record<string, (a: bigint, b: bigint) => bigint | boolean> = {
    "pair(i64_from_i32(bitcast<i32>(a.x)))": (a) => wrap(BigInt.asIntN(32, a)),
    "pair(u64_add(a, b))": (a, b) => wrap(a + b),
    "pair(u64_sub(a, b))": (a, b) => wrap(a - b),
    "pair(u64_mul(a, b))": (a, b) => wrap(a * b),
    "pair(u64_neg(a))": (a) => wrap(-a),
    "pair(u64_shl(a, b.x & 63u))": (a, b) => wrap(a << (b & 63n)),
    "pair(u64_shr(a, b.x & 63u))": (a, b) => a >> (b & 63n),
    "pair(i64_shr(a, b.x & 63u))": (a, b) => wrap(signed(a) >> (b & 63n)),
    "pair(u32_mul_wide(a.x, b.x))": (a, b) => low(a) * low(b),
    "u64_mul_wide(a, b)": (a, b) => a * b,
    "single(u32(u64_lt(a, b)))": (a, b) => a < b,
    "single(u32(int_is_safe(a)))": (a) => Number.isSafeInteger(Number(signed(a))),
  };
  for (const [code, reference] of Object.entries(cases)) {
    await check(evaluate, code, PAIRS, reference);
  }
});

testProfiles("checked arithmetic reports exactly the overflows", async (evaluate) => {
  const operations: Record<string, (a: bigint, b: bigint) => bigint> = {
    add: (a, b) => a + b,
    sub: (a, b) => a - b,
    mul: (a, b) => a * b,
  };
  for (const [name, apply] of Object.entries(operations)) {
    await check(
      evaluate,
      `checked(u64_${name}_checked(a, b))`,
      PAIRS,
      (a, b) => asU64(apply(a, b)),
    );
    const reference = (a: bigint, b: bigint) => asI64(apply(signed(a), signed(b)));
    await check(evaluate, `checked(i64_${name}_checked(a, b))`, PAIRS, reference);
  }
});

testProfiles("integer division floors", async (evaluate) => {
  const rows = PAIRS.filter(([, b]) => b !== 0n);
  await check(evaluate, "pair(u64_div(a, b))", rows, (a, b) => a / b);
  await check(evaluate, "pair(u64_mod(a, b))", rows, (a, b) => a % b);
  const rest = (a: bigint, b: bigint) => modFloor(signed(a), signed(b));
  await check(evaluate, "pair(i64_mod_floor(a, b))", rows, (a, b) => wrap(rest(a, b)));
  const quotient = (a: bigint, b: bigint) => asI64((signed(a) - rest(a, b)) / signed(b));
  await check(evaluate, "checked(i64_div_floor(a, b))", rows, quotient);
  // A constant divisor of zero must still compile, and leave the other results alone.
  await check(evaluate, "pair(select(u64_div(a, vec2u()), a, b.x == b.x))", rows, (a) => a);
});

testProfiles("dates follow the Gregorian calendar", async (evaluate) => {
  const DAY = 86_400_000;
  const pack = (...parts: number[]) =>
    parts.reduceRight((x, part) => x << 32n | low(BigInt(part)), 0n);
  const days = [...PAIRS, ...Array.from({ length: 3000 }, (_, i) => [BigInt(i + 9900)])];
  await check(evaluate, "vec4u(bitcast<vec3u>(date_parts(bitcast<i32>(a.x))), 0u)", days, (a) => {
    // Date covers less than i32 does, but the calendar repeats every 400 years.
    const count = Number(BigInt.asIntN(32, a));
    const eras = Math.floor(count / 146_097);
    const date = new Date((count - eras * 146_097) * DAY);
    return pack(date.getUTCFullYear() + 400 * eras, date.getUTCMonth() + 1, date.getUTCDate());
  });

  const years = [-(2 ** 31), -271821, -271820, -400, -100, -1, 0, 1900, 2000, 2024, 271820, 271821];
  const months = [-(2 ** 31), -1, ...Array(15).keys(), 2 ** 31 - 1];
  const rows = [...years, 2 ** 31 - 1, ...times(20, () => random.below(6000) - 3000)].flatMap((y) =>
    months.flatMap((m) =>
      [-1, 0, 1, 28, 29, 30, 31, 32, 366, 2 ** 31 - 1].map((d) => [pack(y, m), pack(d)])
    )
  );
  const call = "checked(date_from_parts(bitcast<i32>(a.x), bitcast<i32>(a.y), bitcast<i32>(b.x)))";
  await check(evaluate, call, rows, (a, b) => {
    const [year, month, day] = [a, a >> 32n, b].map((x) => Number(BigInt.asIntN(32, x)));
    const date = new Date(new Date(0).setUTCFullYear(year, month - 1, day));
    const exists = date.getUTCMonth() + 1 === month && date.getUTCDate() === day;
    return exists && Math.abs(year) <= 271_820 ? wrap(BigInt(date.getTime() / DAY)) : NOT_OK;
  });
});
