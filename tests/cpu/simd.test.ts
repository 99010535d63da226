import { deepStrictEqual } from "node:assert/strict";
import { LOADED } from "../../cpu/text/search.ts";
import { STRETCH_BYTES } from "../../cpu/text/simd_search.ts";
import { Random, SEED } from "../support/random.ts";

Deno.test("the SIMD search finds what indexOf does, across the edges of its copies", () => {
  const random = new Random(SEED), encoder = new TextEncoder();
  for (const size of [1, 2, 3, 9, 17, 64]) {
    const part = "a".repeat(size - 1) + "b", letters = ["a", "a", "b", "c"];
    const noise = Array.from({ length: 2.5 * STRETCH_BYTES }, () => random.pick(letters)).join("");
    for (const before of [0, 1, size - 1, size]) {
      const edge = STRETCH_BYTES - before;
      const text = noise.slice(0, edge) + part + noise.slice(edge) + part,
        to = text.length - before;
      const bytes = encoder.encode(`...${text}`).subarray(3), found = [], expected = [];
      const next = LOADED.finderOf!(bytes, to, encoder.encode(part))!, whole = text.slice(0, to);
      for (let at = -1; (at = next(at + 1)) >= 0;) found.push(at);
      for (let at = -1; (at = whole.indexOf(part, at + 1)) >= 0;) expected.push(at);
      deepStrictEqual(found, expected);
    }
  }
});
