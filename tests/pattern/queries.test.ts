import { deepStrictEqual, equal, match, rejects } from "node:assert/strict";
import { fromColumns } from "../../mod.ts";
import { forHost } from "../../plan/pattern/code_points.ts";
import { type TestEngine, testEngines, testGpus } from "../support/engines.ts";
import { Random, runs, SEED } from "../support/random.ts";
import { randomPattern, randomText } from "./random_pattern.ts";
import { assertEach, type Build, computed, testSmallDevice } from "./support.ts";

/** Checks `matches`, `extract` of the last group, and each replacement, against V8. */
async function check(engine: TestEngine, pattern: RegExp, texts: string[], replacements: string[]) {
  const one = forHost(pattern), every = forHost(pattern, "g");
  const group = new RegExp(`|${pattern.source}`, pattern.flags).exec("")!.length - 1;
  const trial = async (label: string, build: Build, reference: (text: string) => unknown) =>
    assertEach(texts, await computed(engine, texts, build), texts.map(reference), label);
  await trial(`matches ${pattern}`, (s) => s.matches(pattern), (text) => one.test(text));
  const extracted = (text: string) => one.exec(text)?.[group] ?? null;
  await trial(`extract ${pattern}`, (s) => s.extract(pattern, group), extracted);
  for (const by of replacements) {
    const label = `replace ${pattern} by ${by.slice(0, 20)}`;
    await trial(label, (s) => s.replace(pattern, by), (text) => text.replace(every, by));
  }
}

testEngines("patterns match code points", async (engine) => {
  const check = async (build: Build, expected: unknown[]) =>
    deepStrictEqual(await computed(engine, ["🙂ok", "a🙂", null], build), [...expected, null]);
  await check((s) => s.extract(/^(.)/), ["🙂", "a"]);
  await check((s) => s.matches(/^.{2}$/), [false, true]);
  await check((s) => s.replace(/x*/, "-"), ["-🙂-o-k-", "-a-🙂-"]);
  await check((s) => s.replace(/\B/, "-"), ["-🙂o-k", "a🙂-"]);
  await check((s) => s.replace(/\-|\W{1}/, "-"), ["-ok", "a-"]);
});

testEngines("random patterns give V8's answers", async (engine) => {
  for (let seed = SEED; seed < SEED + runs(8); seed++) {
    const random = new Random(seed), pattern = randomPattern(random, 1);
    const texts = Array.from({ length: 40 }, () => randomText(random, 10));
    await check(engine, pattern, texts, [random.pick(["", "<$1|$&|$2>", "$`é$'$$", "\udfff"])]);
  }
});

/** Patterns over which V8 does not backtrack far, with matches and groups of every length. */
const LONG_PATTERNS = [
  ...[/aa/, /(?:..)(.)/s, /^([^]*)-/, /(\w+) (\w+)?/, /\b|$/m, /-(?:(é)|[^-])*/, /1.{0,40}(🙂)/],
  ...[/^(?:[^a]*a[^a]*a)*([^a]*)$/, /(c)[^]*?(B1)/],
];

function longTexts(random: Random, count: number, most: number) {
  return Array.from({ length: count }, (_, i) => {
    return i % 4 === 0 ? "a".repeat(1020 + i / 4 * 2) : randomText(random, i % 4 === 1 ? 70 : most);
  });
}

testGpus("matches and groups are followed across the pieces of long text", async (engine) => {
  const texts = longTexts(new Random(SEED), 12, 2500);
  for (const pattern of LONG_PATTERNS) await check(engine, pattern, texts, ["[$2$1$&]"]);
  await check(engine, /B1|a$/, texts, ["$'|$`", "é".repeat(17_000)]);
});

testSmallDevice("patterns run over many chunks", async (engine) => {
  const texts = longTexts(new Random(SEED), 90, 1500);
  // With this many states, the maps of only a few cuts fit in a binding.
  await check(engine, /x{70}|^([^]*)-/, texts, ["$1$&"]);
  const bys = texts.map((text) => text.slice(0, 700));
  const found = await computed(engine, texts, (s, by) => s.replace(/B1|^/, by), bys);
  assertEach(texts, found, texts.map((text, i) => text.replace(/B1|^/g, bys[i])), "by a column");
});

// llvmpipe silently ends a thread's loops after 65,535 turns, or 262,140 bytes read by the word.
testGpus("a very long value is shared among threads", async (engine, profile) => {
  const texts = (size: number) => ["x", `<${"ab ".repeat(size / 3)}é>`, "<é>"];
  await check(engine, /<(.*)é>/, texts(270_000), ["$1!"]);
  deepStrictEqual(
    await computed(engine, texts(profile === "portable" ? 1e7 : 3e5), (s) => s.matches(/b é>$/)),
    [
      false,
      true,
      false,
    ],
  );
});

testEngines("a replacement from a column may hold $ patterns", async (engine) => {
  const random = new Random(SEED), tokens = [..."$$$$012&`'<>né", "$<n>", "$<m>", "$10", "$01"];
  const texts = Array.from({ length: 300 }, (_, i) => `${randomText(random)}bc${i}`);
  const draw = () => Array.from({ length: random.between(0, 5) }, () => random.pick(tokens));
  const plain = texts.map((_, i) => "-".repeat(i)), patterned = texts.map(() => draw().join(""));
  for (const pattern of [/b/, /(b)(x)?/, /(?<n>b)()()()()()()()(?<m>x)?(c)/]) {
    for (const bys of [plain, patterned]) {
      const expected = texts.map((text, i) => text.replace(forHost(pattern, "g"), bys[i]));
      assertEach(
        bys,
        await computed(engine, texts, (s, by) => s.replace(pattern, by), bys),
        expected,
        pattern,
      );
    }
  }
});

testGpus("explain names what no automaton can do, which runs on the host", async (engine) => {
  const query = fromColumns({ s: ["aa", "ab"] }).filter(({ s }) => s.matches(/(.)\1/));
  match(await query.explain({ engine }), /host: .* as it holds a back-reference/);
  deepStrictEqual((await query.collect({ engine })).toRows(), [{ s: "aa" }]);
});

testGpus("a replacement that outgrows the device is refused", async (engine) => {
  await rejects(
    computed(engine, ["a".repeat(2 ** 17)], (s) => s.replace(/a/, "$'")),
    /Cannot hold/,
  );
});

testGpus("a new pattern compiles no shader", async (engine) => {
  await check(engine, /(a)b/, ["ab", "c"], ["$1"]);
  const { createShaderModule } = GPUDevice.prototype;
  let compiled = 0;
  GPUDevice.prototype.createShaderModule = function (descriptor) {
    compiled++;
    return createShaderModule.call(this, descriptor);
  };
  try {
    await check(engine, /^(\p{L}+)\b(\d?)/u, ["ab", "c"], ["$2-$1"]);
  } finally {
    GPUDevice.prototype.createShaderModule = createShaderModule;
  }
  equal(compiled, 0);
});
