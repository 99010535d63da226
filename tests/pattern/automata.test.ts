import { deepStrictEqual, equal, match, ok } from "node:assert/strict";
import { forHost } from "../../plan/pattern/code_points.ts";
import { compilePattern } from "../../plan/pattern/mod.ts";
import { casedCharacters, textOf } from "../../plan/pattern/ranges.ts";
import { partsOf } from "../../plan/pattern/replacement.ts";
import type { Tester } from "../../plan/pattern/tables.ts";
import { Random, runs, SEED } from "../support/random.ts";
import { find, test } from "./interpreter.ts";
import { randomPattern, randomText } from "./random_pattern.ts";

/** Whether the pattern has automata. If so, they must agree with V8. */
async function agrees(pattern: RegExp, texts: string[]) {
  const compiled = await compilePattern(pattern), groups = compiled.names.map((_, i) => i);
  const tester = compiled.tester(), host = forHost(pattern, "dg");
  const [first, every] = [compiled.finder(groups, "first"), compiled.finder(groups, "every")];
  if (tester.kind !== "tester" || first.kind !== "finder" || every.kind !== "finder") return false;
  for (const text of texts) {
    const expected = Array.from(text.matchAll(host), ({ indices }) => [...indices!]);
    const actual: unknown[] = [test(tester, text), find(first, text), find(every, text)];
    const label = `${pattern} on ${JSON.stringify(text)}`;
    deepStrictEqual([label, ...actual], [
      label,
      expected.length > 0,
      expected.slice(0, 1),
      expected,
    ]);
  }
  return true;
}

Deno.test("automata find what V8 finds, for random patterns", async () => {
  let compiled = 0;
  for (let seed = SEED; seed < SEED + runs(400); seed++) {
    const random = new Random(seed), pattern = randomPattern(random, 2);
    compiled += +await agrees(pattern, Array.from({ length: 12 }, () => randomText(random)));
  }
  ok(compiled > 0.95 * runs(400), `${compiled} compiled`);
});

Deno.test("automata keep JavaScript's rules for repeats, groups and flags", async () => {
  const texts = ["", "ab", "aab", "zaacbbbcac", "abab\nAB", "ſK k", "aaaa", "a🙂b", "Ab aB"];
  const patterns = [
    ...[/(z)((a+)?(b+)?(c))*/, /(a*)*/, /(a*)+/, /(|a)*/, /(|a)+/, /(a*?)*/, /(?:a*?){2,}b/],
    ...[/(?:(a)|b)*/, /(a?b??)*/, /(a|ab)(c|bcd)?/, /(?:|a){0,2}/, /\b|\B/, /^|$/m, /\w\b/iu],
    ...[/(?i:a)b/, /(?i:a)b/u, /(?-i:a)b/iu, /(?<x>a)|(?<x>b)/, /[^\P{Lu}]/iv, /[\q{AB|a}]/iv],
  ];
  for (const pattern of patterns) ok(await agrees(pattern, texts), `${pattern}`);
});

Deno.test("properties and cases hold for every code point", async () => {
  const all = [textOf([[0, 0xdbff]]), textOf([[0xdc00, 0x10ffff]])];
  equal(all.join("").replace(/[^\p{CWCM}\p{CWCF}]+/gu, ""), casedCharacters());
  for (const source of ["\\p{L}", "\\p{Cn}", "\\p{Co}", "\\p{Cs}", "\\p{sc=Han}", "\\s"]) {
    const pattern = new RegExp(source, "u"), tester = (await compilePattern(pattern)).tester();
    const runs = new RegExp(`${source}+|[^${source}]+`, "gu");
    for (const run of all.flatMap((text) => text.match(runs)!)) {
      const last = run.codePointAt(run.length - 2)! > 0xffff ? run.slice(-2) : run.slice(-1);
      for (const char of [String.fromCodePoint(run.codePointAt(0)!), last]) {
        equal(test(tester as Tester, char), pattern.test(char), `${source} ${char.codePointAt(0)}`);
      }
    }
  }
});

Deno.test("a pattern with no automaton is refused with the reason", async () => {
  const cases: [RegExp, RegExp][] = [
    [/(a)\1/, /back-reference/],
    [/a(?=b)/, /look-around/],
    [/\p{RGI_Emoji}/v, /strings/],
    [/a.{20}b.{20}c/, /more than 4096 states/],
    [/(?:a{1000}){1000}/, /more than 20000 steps/],
    [/(?:){2000000000}/, /steps to compile/],
    [new RegExp("(".repeat(300) + ")".repeat(300)), /nesting/],
  ];
  for (const [pattern, reason] of cases) {
    const tester = (await compilePattern(pattern)).tester();
    match(tester.kind === "refusal" ? tester.reason : "compiled", reason);
  }
  equal((await compilePattern(/a.{0,40}b/)).tester().kind, "finder");
  equal((await compilePattern(/^(.{3}) (.{20}) (\d+)/)).finder([2], "first").kind, "finder");
});

Deno.test("replacements are read as JavaScript reads them", async () => {
  const random = new Random(SEED), tokens = [..."$$$$012&`'<>n", "$<n>", "$10"];
  for (const pattern of [/b/, /(b)(x)?/, /(?<n>b)()()()()()()()()(c)/]) {
    const { names } = await compilePattern(pattern), found = pattern.exec("abcd")!;
    for (let i = 0; i < 300; i++) {
      const by = Array.from({ length: 5 }, () => random.pick(tokens)).join("");
      const after = "abcd".slice(1 + found[0].length);
      const parts = partsOf(by, names).map((part) => {
        if (typeof part === "string") return part === "before" ? "a" : after;
        return "text" in part ? part.text : found[part.group] ?? "";
      });
      equal(`a${parts.join("")}${after}`, "abcd".replace(pattern, by), by);
    }
  }
});
