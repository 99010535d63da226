import { deepStrictEqual, ok } from "node:assert/strict";
import { formatScalar } from "../../columns/format_scalar.ts";
import { parseScalar } from "../../columns/parse_scalar.ts";
import type { ScalarType } from "../../columns/types.ts";
import { readTable } from "../../io/csv/read.ts";
import { fewDigits, plainFloat, plainTimestamp } from "../../io/csv/plain_values.ts";
import { Random, runs, SEED } from "../support/random.ts";
import { bytesOf, scalarsOf } from "./csv_support.ts";

async function valuesOf(texts: string[], type: ScalarType) {
  const table = await readTable(bytesOf(`x\n${texts.join("\n")}`), { types: { x: type } });
  return scalarsOf(table)[0].values;
}

Deno.test("decimals of any length round as JavaScript rounds them", async () => {
  const random = new Random(SEED);
  const digits = (count: number) =>
    Array.from({ length: count }, () => random.between(0, 9)).join("");
  const texts = Array.from({ length: runs(300) * 100 }, () => {
    const whole = random.chance(0.3) ? "0" : random.between(1, 9) + digits(random.between(0, 17));
    const exponent = random.chance(0.3) ? `e${random.between(-30, 30)}` : "";
    return `${random.pick(["", "-"])}${whole}.${digits(random.between(0, 20))}${exponent}`;
  });
  // Exactly between two doubles, and one step of the last digit to either side.
  for (let i = 0; i < 1000; i++) {
    const whole = 2 ** random.between(50, 52) + random.word();
    const tie = whole >= 2 ** 52 ? 500 : whole >= 2 ** 51 ? 250 : 125;
    texts.push(...[tie - 1, tie, tie + 1].map((fraction) => `${whole}.${fraction}`));
  }
  deepStrictEqual(await valuesOf(texts, "f64"), texts.map(Number));
});

Deno.test("the seventeen digits that pandas writes are read from bytes", () => {
  const random = new Random(SEED);
  for (let i = 0; i < 1000; i++) {
    const value = (1 + random.fraction()) * Math.PI, bytes = bytesOf(value.toPrecision(17));
    deepStrictEqual(plainFloat(bytes, 0, bytes.length, 0x2e), value);
  }
});

Deno.test("digits read four at a time agree with Number, and nothing else passes", () => {
  const random = new Random(SEED);
  for (let i = 0; i < runs(300) * 100; i++) {
    const bytes = Uint8Array.from(
      { length: 16 },
      () => random.chance(0.9) ? random.between(48, 57) : random.word(),
    );
    const count = random.between(0, 10),
      text = String.fromCharCode(...bytes.subarray(1, 1 + count));
    const expected = /^(?:0|[1-9]\d{0,7})$/.test(text) ? Number(text) : -1;
    deepStrictEqual(fewDigits(new DataView(bytes.buffer), 1, 1 + count), expected, text);
  }
});

Deno.test("long integers are exact", async () => {
  const random = new Random(SEED);
  const values = Array.from(
    { length: 2000 },
    () =>
      BigInt.asIntN(64, BigInt(random.word()) << 32n | BigInt(random.word())) >>
      BigInt(random.between(0, 16)),
  );
  values.push(2n ** 63n - 1n, -(2n ** 63n), 2n ** 53n, -(10n ** 18n));
  const [column] = scalarsOf(await readTable(bytesOf(`x\n${values.join("\n")}`)));
  deepStrictEqual(column, { name: "x", type: "i64", values });
});

Deno.test("f32 is rounded once", async () => {
  const texts = [
    "16777217",
    "16777217.000000001",
    "16777218.999999999",
    "16777219",
    "3.4028235e38",
  ];
  const expected = [16777216, 16777218, 16777218, 16777220, Math.fround(3.4028235e38)];
  deepStrictEqual(await valuesOf(texts, "f32"), expected);
});

Deno.test("timestamps read from bytes agree with those read from text, even when damaged", () => {
  const random = new Random(SEED);
  let plain = 0;
  for (let i = 0; i < runs(300) * 50; i++) {
    const micros = BigInt(random.between(-8e9, 8e9)) * 1_000_000n +
      BigInt(random.pick([0, 5e5, 7]));
    const whole = formatScalar(micros, "timestamp");
    deepStrictEqual(parseScalar(whole, "timestamp"), micros);
    deepStrictEqual(Date.parse(whole), Math.floor(Number(micros) / 1000));
    const characters = [...whole.replace("Z", random.pick(["", "Z", "+05:30", "-11:00"]))];
    if (random.chance(0.5)) characters[random.between(0, 25)] = random.pick([..."069:-+.TZx", ""]);
    const text = characters.slice(0, random.chance(0.2) ? random.between(9, 20) : undefined).join(
      "",
    );
    const value = plainTimestamp(bytesOf(text), 0, text.length);
    if (Number.isNaN(value)) continue;
    deepStrictEqual(BigInt(value), parseScalar(text, "timestamp"), text);
    plain++;
  }
  ok(plain > runs(300) * 20);
});
