import assert from "node:assert/strict";
import { parseScalar } from "../../columns/parse_scalar.ts";
import type { FixedType } from "../../columns/types.ts";
import { parseExpression } from "../../gpu/wgsl/parse/mod.ts";
import {
  bitsOf,
  type Evaluate,
  NOT_OK,
  RandomBits,
  testProfiles,
  times,
} from "./numbers_harness.ts";
import { damaged, EDGE_TEXTS, nearTie, numberText, timeText } from "./spellings.ts";

function expectedBits(text: string, type: FixedType): bigint {
  const value = parseScalar(text, type) as number | bigint | boolean | undefined;
  if (value === undefined) return NOT_OK;
  if (Number.isNaN(value)) return type === "f32" ? 0x7fc00000n : 0x7ff8n << 48n;
  if (type === "f32") return BigInt(new Uint32Array(Float32Array.of(value as number).buffer)[0]);
  return type === "f64" ? bitsOf(value as number) : BigInt.asUintN(64, BigInt(value));
}

/** Each row is a text's size, then its bytes, then digits that must not be read. */
async function checkTexts(evaluate: Evaluate, type: FixedType, texts: readonly string[]) {
  const rows = texts.map((text) => {
    const bytes = new TextEncoder().encode(text), row = new BigUint64Array(2 + (bytes.length >> 3));
    new Uint8Array(row.buffer).fill(0x31).set(bytes, 8);
    row[0] = BigInt(bytes.length);
    return [...row];
  });
  const results = await evaluate(`checked(${parseExpression(type, "vec2u(8u, 8u + a.x)")})`, rows);
  texts.forEach((text, i) =>
    assert.equal(results[i], expectedBits(text, type), `${JSON.stringify(text)} as ${type}`)
  );
}

testProfiles("floats are rounded as the host rounds them", async (evaluate) => {
  const random = new RandomBits(1);
  for (const type of ["f64", "f32"] as const) {
    await checkTexts(evaluate, type, times(6000, () => damaged(random, numberText(random))));
    const ties = times(600, () => nearTie(random, type === "f32"));
    await checkTexts(evaluate, type, [...EDGE_TEXTS, ...ties]);
  }
});

testProfiles("integers are read as the host reads them", async (evaluate) => {
  const random = new RandomBits(2);
  for (const type of ["i8", "u32", "int", "i64", "u64"] as const) {
    const texts = times(1500, () => damaged(random, numberText(random)));
    await checkTexts(evaluate, type, [...EDGE_TEXTS, ...texts]);
  }
});

testProfiles("booleans, dates and timestamps are read as the host reads them", async (evaluate) => {
  const random = new RandomBits(3);
  await checkTexts(evaluate, "bool", EDGE_TEXTS);
  for (const type of ["date", "timestamp"] as const) {
    await checkTexts(evaluate, type, EDGE_TEXTS);
    await checkTexts(evaluate, type, times(5000, () => damaged(random, timeText(random))));
  }
});
