// Text kernels against JavaScript: on plain and coded columns, across chunks, and on long values.

import assert from "node:assert/strict";
import { compareText } from "../../columns/text/compare.ts";
import { Gpu } from "../../frame/gpu.ts";
import { openGpu } from "../../gpu/mod.ts";
import { column, count, desc, type Frame, fromColumns, when } from "../../mod.ts";
import { byDepth } from "../queries/depth.ts";
import { ENGINE_NAMES, testGpus, testShared } from "../support/engines.ts";
import { Random, SEED } from "../support/random.ts";

type Text = string | null;
const PARTS = [
  "a",
  "a",
  "aa",
  "b",
  "/",
  " ",
  "Σ",
  "ß",
  "İ",
  "ΐ",
  "é",
  "e\u0301",
  "'",
  "🙂",
  "\u3000",
  "\0",
  "Z",
];
const points = (text: string) => [...text];
const order = (a: Text, b: Text) =>
  a === null || b === null ? +(a === null) - +(b === null) : compareText(a, b);

function draw(random: Random, rows: number, longest: number): Text[] {
  return Array.from({ length: rows }, () => {
    if (random.chance(0.05)) return null;
    const length = random.between(0, random.chance(0.02) ? longest : 12);
    return Array.from({ length }, () => random.pick(PARTS)).join("");
  });
}

/** Asserts without printing megabytes. */
function assertSame(actual: unknown[], expected: unknown[], name: string) {
  assert.equal(actual.length, expected.length, name);
  const row = actual.findIndex((value, i) => value !== expected[i]);
  const shown = (value: unknown) => JSON.stringify(value)?.slice(0, 200);
  assert.equal(
    row,
    -1,
    `${name}, row ${row}: ${shown(actual[row])} is not ${shown(expected[row])}`,
  );
}

// deno-lint-ignore no-explicit-any
type Pair = [build: (c: any) => any, expect: (x: string, y: string, n: number) => unknown];
const replaced = (x: string, find: string, by: string) =>
  (find === "" ? ["", ...x, ""] : x.split(find)).join(by);
const part = (x: string, by: string, n: number) => (by === "" ? points(x) : x.split(by))[n] ?? null;

const OF_ONE: Record<string, Pair> = {
  upper: [(c) => c.x.upper(), (x) => x.toUpperCase()],
  lower: [(c) => c.x.lower(), (x) => x.toLowerCase()],
  trim: [(c) => c.x.trim(), (x) => x.trim()],
  length: [(c) => c.x.upper().length(), (x) => points(x.toUpperCase()).length],
  contains: [(c) => c.x.contains("aaab"), (x) => x.includes("aaab")],
  startsWith: [(c) => c.x.startsWith("a"), (x) => x.startsWith("a")],
  endsWith: [(c) => c.x.endsWith("🙂"), (x) => x.endsWith("🙂")],
  less: [(c) => c.x.lt("ab"), (x) => compareText(x, "ab") < 0],
  isIn: [(c) => c.x.isIn(["a", "", "ß"]), (x) => ["a", "", "ß"].includes(x)],
  substring: [(c) => c.x.substring(2, 700), (x) => points(x).slice(2, 700).join("")],
  splitPart: [(c) => c.x.splitPart("aa", 1), (x) => part(x, "aa", 1)],
  replace: [(c) => c.x.replace("aa", "<é>"), (x) => replaced(x, "aa", "<é>")],
  concat: [(c) => c.x.trim().concat("!"), (x) => `${x.trim()}!`],
};

const OF_SEVERAL: Record<string, Pair> = {
  equal: [(c) => c.x.eq(c.y), (x, y) => x === y],
  greater: [(c) => c.x.gt(c.y), (x, y) => compareText(x, y) > 0],
  contains: [(c) => c.x.contains(c.y), (x, y) => x.includes(y)],
  endsWith: [(c) => c.x.endsWith(c.y), (x, y) => x.endsWith(y)],
  concat: [(c) => c.x.concat(c.y), (x, y) => x + y],
};

const OF_SHORT: Record<string, Pair> = {
  splitPart: [(c) => c.x.splitPart(c.y, c.n), part],
  replace: [(c) => c.x.replace(c.y, c.y.upper()), (x, y) => replaced(x, y, y.toUpperCase())],
};

async function checkFunctions(engine: Gpu, pairs: Record<string, Pair>, x: Text[], y?: Text[]) {
  const n = x.map((_, i) => i % 3);
  const frame: Frame = fromColumns({ x: column(x, "string"), y: column(y ?? x, "string"), n });
  for (const [name, [build, expect]] of Object.entries(pairs)) {
    const result = await frame.derive((c) => ({ z: build(c) })).select("z").collect({ engine });
    const expected = x.map((a, i) =>
      a === null || y?.[i] === null ? null : expect(a, y?.[i] ?? "", n[i])
    );
    assertSame(result.column("z").toArray(), expected, name);
  }
}

async function checkKeys(engine: Gpu, x: Text[], y: Text[]) {
  const frame = fromColumns({ x: column(x, "string"), row: x.map((_, i) => i) });
  const sorted = await frame.sort("x").collect({ engine });
  assertSame(
    sorted.column("row").toArray(),
    [...x.keys()].sort((a, b) => order(x[a], x[b])),
    "sort",
  );

  const sizes = Map.groupBy(x, (text) => text), keys = [...sizes.keys()].sort(order);
  const groups = await frame.groupBy("x").aggregate(() => ({ n: count() })).collect({ engine });
  assertSame(groups.column("x").toArray(), keys, "keys");
  assertSame(groups.column("n").toArray(), keys.map((key) => sizes.get(key)!.length), "sizes");

  const present = keys.filter((key) => key !== null);
  const whole = await frame.aggregate((c) => ({
    min: c.x.min(),
    max: c.x.max(),
    n: c.x.countDistinct(),
  }))
    .collect({ engine });
  assertSame(
    Object.values(whole.toRows()[0]),
    [present[0], present.at(-1), present.length],
    "extremes",
  );
  const last = await frame.topK(3, desc("x")).collect({ engine });
  assertSame(
    last.column("x").toArray(),
    x.filter((text) => text !== null).sort(order).slice(-3).reverse(),
    "topK",
  );

  const others = new Set(y), right = fromColumns({ x: column(y, "string") });
  const joined = await frame.join(right, { on: "x", how: "semi" }).collect({ engine });
  assertSame(
    joined.column("x").toArray(),
    x.filter((text) => text !== null && others.has(text)),
    "join",
  );
}

for (const profile of ENGINE_NAMES.filter((name) => name !== "cpu")) {
  testShared(`text spread over many chunks [${profile}]`, async () => {
    const capabilities = { bindingBytes: 2 ** 16, bufferBytes: 2 ** 17, bindings: 8 };
    using engine = new Gpu(await openGpu({ profile, capabilities }));
    const random = new Random(SEED), x = draw(random, 7000, 900), y = draw(random, 7000, 20);
    const short = y.map((text) => text && points(text).slice(0, 2).join(""));
    await checkFunctions(engine, OF_ONE, x);
    await checkFunctions(engine, OF_SEVERAL, x, y);
    await checkFunctions(engine, OF_SHORT, x, short);
    await checkKeys(engine, x, y);
    assert.equal(engine.bytesInUse, 0);
  });
}

testGpus("text with few distinct values, and tuples of them", async (engine) => {
  const random = new Random(SEED), few = draw(random, 12, 12);
  const [x, y] = [0, 1].map(() => Array.from({ length: 5000 }, () => random.pick(few)));
  await checkFunctions(engine, OF_ONE, x);
  await checkFunctions(engine, { ...OF_SEVERAL, ...OF_SHORT }, x, y);
});

testGpus("a value of megabytes among short ones", async (engine) => {
  const size = byDepth(engine, 10_000_000, 300_000), run = "a".repeat(size / 10);
  const long = ` AΣ${"'".repeat(100_000)}${"ß/b ".repeat(size / 5)}${run}b🙂${" ".repeat(100_000)}`;
  const x = [...draw(new Random(SEED), 50, 12), long, "aab", `${long}!`, long];
  await checkFunctions(engine, OF_ONE, x);
  await checkKeys(engine, x, [long, "aab"]);
  await checkFunctions(engine, OF_SEVERAL, [long, `<${long}>`, "a", long], [
    long,
    long,
    long,
    "🙂",
  ]);
});

testGpus("texts that share long prefixes sort", async (engine) => {
  const random = new Random(SEED), prefix = "p".repeat(2000);
  const x = Array.from(
    { length: 600 },
    (_, i) => `${prefix}${"q".repeat(i)}${random.pick(["", "a", "z"])}`,
  );
  await checkKeys(engine, x.toSorted(() => random.fraction() - 0.5), x.slice(100));
});

testGpus("halves of a surrogate pair join, and stay as they are alone", async (engine) => {
  const x = ["a\ud83d", "\ud83d-\ude42", "\ude42", "b"], y = ["\ude42z", "", "\ud83d", "\ude42"];
  await checkFunctions(
    engine,
    {
      concat: OF_SEVERAL.concat,
      replace: [(c) => c.x.replace("-", "").length(), (a) => points(a.replace("-", "")).length],
    },
    x,
    y,
  );
});

testGpus("plain text meets constants and other columns in branches and unions", async (engine) => {
  const x = Array.from({ length: 6000 }, (_, i) => `x${i}`), y = x.map((_, i) => `${i % 5000}`);
  const frame = fromColumns({ x, y, row: x.map((_, i) => i) });
  const result = await frame
    .derive((c) => ({ z: when(c.row.lt(10), "few").when(c.row.lt(3000), c.x).otherwise(c.y) }))
    .concat(fromColumns({ z: ["few", "x11"] })).distinct("z").collect({ engine });
  const expected = new Set(x.map((_, i) => i < 10 ? "few" : i < 3000 ? x[i] : y[i]));
  assertSame(result.column("z").toArray(), [...expected], "distinct");
});

testGpus("text that does not read fails only where it is used, and is quoted", async (engine) => {
  const frame = fromColumns({
    x: Array.from({ length: 6000 }, (_, i) => i === 4321 ? "oops" : `${i}`),
  });
  const spared = await frame.aggregate((c) => ({
    total: when(c.x.ne("oops"), c.x.cast("i32")).otherwise(0).sum(),
  })).collect({ engine });
  assert.equal(spared.toRows()[0].total, 5999 * 3000 - 4321);
  await assert.rejects(frame.derive((c) => ({ n: c.x.cast("i32") })).collect({ engine }), /"oops"/);
});

testGpus("a small result does not keep its source's text on the device", async (engine) => {
  const x = Array.from({ length: 20_000 }, (_, i) => `${i}`.padEnd(100, "."));
  const before = engine.bytesInUse;
  using few = await fromColumns({ x }).filter((c) => c.x.startsWith("777.")).toGpu({ engine });
  assert.ok(engine.bytesInUse - before < 10_000);
  assertSame((await few.collect()).column("x").toArray(), [x[777]], "kept");
});
