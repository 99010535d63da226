import { deepStrictEqual, equal, ok } from "node:assert/strict";
import { forHost } from "../../plan/pattern/code_points.ts";
import { Random, runs, SEED } from "../support/random.ts";

const TOKENS = [
  ..."aabkKsſßµéσς_-{},]]^$.|*+?1289cpux<> \\\\\\",
  ...String.raw`( ( ) ) ) [ [ [^ (?: (?= (?! (?<= (?<! (?<n> {2} {1,} {,2} \1 \2 \8 \0 \01 \18 \400
    \k \k<n> \c \cA \c1 \c_ \x4 \x41 \u{2} \u0041 \p{L} \b \B \d \w \W \S \- \/ a-z \d-a A-\w`
    .split(/\s+/),
];
const LETTERS = [..."aAabkKKsSſßẞµΜéÉσςΣ_-{},]128cpuxL<>n \\/\0\x01\x02\x08\x11\x1f\n"];

Deno.test("a pattern without the flag u keeps its meaning on other text than emoji", () => {
  let valid = 0;
  for (let seed = SEED; seed < SEED + runs(6000); seed++) {
    const random = new Random(seed);
    const some = (items: string[], most: number) =>
      Array.from({ length: random.between(1, most) }, () => random.pick(items)).join("");
    const source = random.chance(0.3) ? `[${some(TOKENS, 4)}]` : some(TOKENS, 6);
    let pattern: RegExp;
    try {
      pattern = new RegExp(source, random.pick(["g", "gi", "gms"]));
    } catch {
      continue;
    }
    valid++;
    const text = LETTERS.join("") + source + source.replaceAll("\\", "") + some(LETTERS, 20);
    const found = (pattern: RegExp) => Array.from(text.matchAll(pattern), (m) => [m.index, ...m]);
    deepStrictEqual([source, found(forHost(pattern, "g"))], [source, found(pattern)]);
  }
  ok(valid > runs(6000) / 3);
});

Deno.test("patterns match whole characters, however they spell them", () => {
  const cases: [string, string][] = [
    [".", "____"],
    ["[^a]", "a___"],
    ["\\W", "a___"],
    ["", "_a_🙂_😀_😀_"],
    ["\\B", "a🙂_😀_😀_"],
    ["(?<!^)(?!$)", "a_🙂_😀_😀"],
    ["😀+", "a🙂_"],
    ["[🙂x]", "a_😀😀"],
    ["\\ud83d\\ude42", "a_😀😀"],
    ["\\ud83d[\\ude00-\\ude10]", "a🙂__"],
    ["[\\ud800-\\udbff][\\udc00-\\udfff]", "a___"],
    ["[\\u0080-\\uffff]", "a___"],
    ["[\\ud83c-\\udbff\\udc00-\\udfff]+", "a_"],
    ["\\ud83d", "a🙂😀😀"],
  ];
  for (const [source, expected] of cases) {
    equal("a🙂😀😀".replace(forHost(new RegExp(source), "g"), "_"), expected, source);
  }
});
