// deno-lint-ignore-file no-explicit-any
import { deepStrictEqual, equal, match, ok, rejects, throws } from "node:assert/strict";
import { holdsLogical, STORAGE_OF } from "../../columns/logical.ts";
import { deviceOf, planOf } from "../../frame/internal.ts";
import { column, count, desc, fromColumns, struct, when } from "../../mod.ts";
import { nodesOf } from "../../plan/expr.ts";
import { expressionsOf, type Plan } from "../../plan/plan.ts";
import { graphOf } from "../../plan/rules/walk.ts";
import { cpuEngine } from "../../run/choose_engine.ts";
import { testEngines, testGpus } from "../support/engines.ts";
import { LEVELS, LOGICAL, logicalFrame } from "../support/logical_columns.ts";
import { assertColumns } from "./support.ts";
import { brieflyOn } from "../queries/depth.ts";

brieflyOn("portable");

const frame = logicalFrame();

Deno.test("every logical type has a sample here", () => {
  deepStrictEqual(Object.keys(LOGICAL).sort(), Object.keys(STORAGE_OF).sort());
});

testEngines("engines see storage types alone", async (engine) => {
  const inner = engine === "cpu" ? await cpuEngine() : deviceOf(engine), { collect } = inner;
  const seen: Plan[] = [];
  inner.collect = (plan, options) => (seen.push(plan), collect.call(inner, plan, options));
  try {
    const query = frame.filter((c) => c.factor.ge("low").and(c.date.gt("1900-01-01")))
      .derive((c) => ({ all: struct({ ...c }), text: c.timestamp.cast("string") }));
    deepStrictEqual((await query.collect({ engine })).types, query.types);
    ok(graphOf(planOf(query)).nodes[0].schema.every(({ type }) => holdsLogical(type)));
  } finally {
    inner.collect = collect;
  }
  const nodes = seen.flatMap((plan) => graphOf(plan).nodes);
  const typed = nodes.flatMap((node) => [
    ...node.schema,
    ...nodesOf(expressionsOf(node)),
    ...node.kind === "scan" && node.source.kind === "host"
      ? node.source.table.columns.values()
      : [],
  ]);
  ok(typed.length > 30);
  deepStrictEqual(typed.filter(({ type }) => holdsLogical(type)), []);
});

Deno.test("no engine names a logical type, but to read or write its text", () => {
  const naming = new RegExp(`"(${Object.keys(STORAGE_OF).join("|")})"|isFactor`);
  const spelling = /^(gpu\/(decode|wgsl\/parse|runtime\/trace)|[cg]pu\/text\/convert)/;
  const filesIn = (folder: string): string[] =>
    [...Deno.readDirSync(new URL(`../../${folder}`, import.meta.url))].flatMap((entry) =>
      entry.isDirectory ? filesIn(`${folder}/${entry.name}`) : `${folder}/${entry.name}`
    );
  const offenders = ["cpu", "gpu", "run", "plan/rules"].flatMap(filesIn).filter((path) =>
    !spelling.test(path) &&
    naming.test(Deno.readTextFileSync(new URL(`../../${path}`, import.meta.url)))
  );
  deepStrictEqual(offenders, []);
});

for (const [name, [type, [low, middle, high]]] of Object.entries(LOGICAL)) {
  testEngines(`a ${name} is sorted, grouped, joined and compared in its order`, async (engine) => {
    const values = fromColumns({ x: column([high, null, low, middle, high] as never, type) }).head(
      5,
    );
    await assertColumns(values.sort(desc("x")), engine, { x: [high, high, middle, low, null] });
    const groups = values.groupBy("x").aggregate(() => ({ n: count() }));
    await assertColumns(groups, engine, { x: [low, middle, high, null], n: [1, 1, 2, 1] });
    await assertColumns(
      values.join(groups, { on: "x", how: "left" })
        .derive((c: any) => ({ above: c.x.gt(middle), least: c.x.min(), x: c.x.fillMissing(low) })),
      engine,
      {
        x: [high, low, low, middle, high],
        n: [2, null, 1, 1, 2],
        above: [true, null, false, false, true],
        least: Array(5).fill(low),
      },
    );
  });
}

testGpus("a frame on the GPU keeps its logical types", async (engine) => {
  using resident = await frame.toGpu({ engine });
  deepStrictEqual(resident.types, frame.types);
  using levels = resident.column("factor");
  using view = levels.slice(0, 2);
  deepStrictEqual((await view.toHost()).toArray(), ["low", "mid"]);
  using joined = fromColumns({ f: view });
  await assertColumns(joined.sort(desc("f")), engine, { f: ["mid", "low"] });
  deepStrictEqual((await resident.concat(frame).slice(4).collect()).toRows(), frame.toRows());
});

testEngines("a factor is text to text functions and joins", async (engine) => {
  const words = fromColumns({ s: ["high", "low", null, "mid"], n: [1, 2, 3, 4] });
  const rated = words.derive((c) => ({ f: c.s.cast({ factor: LEVELS }) }));
  await assertColumns(
    rated.derive((c) => ({
      upper: c.f.upper(),
      same: c.f.eq(c.s),
      among: c.f.isIn(["low", "high"]),
      other: c.f.fillMissing("none"),
      back: c.f.cast({ factor: ["mid", "high"] }, { invalid: "missing" }),
    })).drop("s", "n", "f"),
    engine,
    {
      upper: ["HIGH", "LOW", null, "MID"],
      same: [true, true, null, true],
      among: [true, true, null, false],
      other: ["high", "low", "none", "mid"],
      back: ["high", null, null, "mid"],
    },
  );
  await assertColumns(rated.select("f").join(words, { on: { f: "s" } }).sort("f"), engine, {
    f: ["low", "mid", "high"],
    n: [2, 4, 1],
  });
  const wide = await rated.drop("s").pivotWider({ namesFrom: "f", valuesFrom: "n", engine });
  deepStrictEqual(wide.columnNames, [...LEVELS, "NA"]);

  const many = Array.from({ length: 300 }, (_, i) => `${i * 7 % 300}`);
  const numbers = fromColumns({ i: many.map((_, i) => i) });
  await assertColumns(
    numbers.derive((c) => ({ i: c.i.cast({ factor: many }) })).sort("i"),
    engine,
    { i: many },
  );
  const none = words.derive((c) => ({ s: c.s.cast({ factor: [] }, { invalid: "missing" }) }));
  await assertColumns(none.select("s"), engine, { s: [null, null, null, null] });
  for (const s of ["", "NA", "Low"]) {
    const odd = fromColumns({ s: ["low", s] });
    await rejects(
      odd.derive((c) => ({ f: c.s.cast({ factor: LEVELS }) })).collect({ engine }),
      new RegExp(`^RangeError: Cannot cast s to a factor: "${s}" is not one of the levels "low"`),
    );
    const spared = odd.derive((c) => ({
      s: when(c.s.eq("low"), c.s.cast({ factor: LEVELS })).otherwise(null),
    }));
    await assertColumns(spared, engine, { s: ["low", null] });
  }
});

Deno.test("what is no level, time or type is refused", () => {
  throws(() => column(["hi"], { factor: LEVELS }), /row 0 has "hi", not one of the levels "low"/);
  throws(() => column([], { factor: ["a", "a"] }), /level "a" repeats/);
  throws(() => column(["25:00"], "time"), /does not fit in time/);
  throws(() => column([NaN], "duration"), /does not fit in duration/);
  throws(() => frame.filter((c) => c.factor.eq("hi")), /"hi" is not one of the levels/);
  throws(() => frame.filter((c) => c.time.gt("noon")), /not a time of day/);
  throws(() => frame.derive((c) => ({ y: c.date.add(1) })), /Use plus/);
  throws(() => frame.derive((c) => ({ y: c.factor.sum() })), /expected a number/);
});

testEngines("cut gives a factor with a level more than its breaks", async (engine) => {
  const values = fromColumns({ x: [-Infinity, 0, 0.5, 10, 11, NaN, null] });
  const binned = values.derive((c) => ({
    x: c.x.cut([0, 10]),
    left: c.x.cut([0, 10], { labels: ["c", "b", "a"], closed: "left" }),
  }));
  const levels = ["(-Inf, 0]", "(0, 10]", "(10, Inf]"];
  deepStrictEqual(binned.types.x, { factor: levels });
  await assertColumns(binned, engine, {
    x: [...[0, 0, 1, 1, 2].map((i) => levels[i]), null, null],
    left: ["c", "b", "b", "a", "a", null, null],
  });
  await assertColumns(
    frame.derive((c) => ({ y: c.date.cut(["1970-01-01"], { labels: ["old", "new"] }) })).select(
      "y",
    ),
    engine,
    { y: ["old", "old", "new", null] },
  );
  throws(() => values.derive((c) => ({ y: c.x.cut([1, 1]) })), /ascending/);
  throws(() => values.derive((c) => ({ y: c.x.cut([1], { labels: ["a"] }) })), /need 2 labels/);
});

testEngines("durations and times add up", async (engine) => {
  const start = [new Date("2024-02-28T23:00:00Z"), new Date("2024-03-01T00:00:00.001Z"), null];
  const trips = fromColumns({ start, text: ["9:05", " 23:59:59.5", "NA"] })
    .derive((c) => ({ took: c.start.sub("2024-02-29"), at: c.text.cast("time") }));
  const derived = trips.derive((c) => ({
    back: c.start.sub(c.took),
    half: c.took.div(2).abs(),
    ratio: c.took.mul(3).div(c.took),
    number: c.took.cast("f64"),
    later: c.at.add(c.took.add(600)),
    text: c.at.cast("string"),
    since: c.at.sub("09:00"),
    running: c.took.cumSum(),
  }));
  await assertColumns(derived.drop("start"), engine, {
    text: ["09:05:00", "23:59:59.500", null],
    took: [-3_600_000, 86_400_001, null],
    at: ["09:05:00", "23:59:59.500", null],
    back: [new Date("2024-02-29"), new Date("2024-02-29"), null],
    half: [1_800_000, 43_200_000.5, null],
    ratio: [3, 3, null],
    number: [-3_600_000, 86_400_001, null],
    later: ["08:05:00.600", "00:00:00.101", null],
    since: [300_000, 53_999_500, null],
    running: [-3_600_000, 82_800_001, null],
  });
  const totals = trips.aggregate((c) => ({
    sum: c.took.sum(),
    mean: c.took.mean(),
    median: c.took.median(),
  }));
  deepStrictEqual(Object.values(totals.types), Array(3).fill("duration"));
  await assertColumns(totals, engine, {
    sum: [82_800_001],
    mean: [41_400_000.5],
    median: [41_400_000.5],
  });
  for (const s of ["24:00", "09:00Z", "2024-01-01"]) {
    await rejects(
      fromColumns({ s: [s] }).derive((c) => ({ t: c.s.cast("time") })).collect({ engine }),
      new RegExp(`"${s}" is not a time of day`),
    );
  }
});

testEngines("logical types are described", async (engine) => {
  await assertColumns(frame.describe().select("type", "distinct", "max"), engine, {
    type: Object.keys(LOGICAL),
    distinct: Array(6).fill(3),
    max: [null, null, 90_061_500.001, null, null, null],
  });
});

testEngines("binary casts to and from text as UTF-8", async (engine) => {
  const texts = ["", "plain", "\ufeffé東🙂\u{10ffff}", null, "a\ud800b", "東🙂é.".repeat(200)];
  const encoded = await fromColumns({ s: texts }).derive((c) => ({ b: c.s.cast("binary") }))
    .derive((c) => ({ back: c.b.cast("string"), size: c.b.length() })).collect({ engine });
  const bytes = texts.map((text) => text === null ? null : new TextEncoder().encode(text));
  deepStrictEqual(encoded.column("b").toArray(), bytes);
  deepStrictEqual(encoded.column("size").toArray(), bytes.map((of) => of?.length ?? null));
  deepStrictEqual(encoded.column("back").toArray(), texts.map((of) => of?.toWellFormed() ?? null));

  const edges = [
    0,
    0x7f,
    0x80,
    0x8f,
    0x90,
    0x9f,
    0xa0,
    0xbf,
    0xc1,
    0xc2,
    0xe0,
    0xed,
    0xef,
    0xf0,
    0xf4,
    0xf5,
  ];
  const all = edges.flatMap((a) =>
    edges.flatMap((b) =>
      [[], [0x80], [0x80, 0xbf], [0x41]].map((rest) => Uint8Array.of(a, b, ...rest))
    )
  );
  const strict = (of: Uint8Array) => {
    try {
      return new TextDecoder("utf-8", { fatal: true }).decode(of);
    } catch {
      return null;
    }
  };
  const data = fromColumns({ b: column(all, "binary") });
  const lenient = data.derive((c) => ({ s: c.b.cast("string", { invalid: "missing" }) }));
  deepStrictEqual((await lenient.collect({ engine })).column("s").toArray(), all.map(strict));
  await rejects(
    data.derive((c) => ({ s: c.b.cast("string") })).collect({ engine }),
    /cast b to text: a value is not UTF-8/,
  );
});

Deno.test("logical types are shown", () => {
  const text = frame.toString();
  match(text, /date +timestamp +duration +time +factor +binary\n─/);
  match(text, /1d 1h 1m 1\.500001s +23:59:59\.999999 +high +0xeda080ff\n/);
  equal(fromColumns({ b: [Uint8Array.of(1), new Uint8Array()] }).types.b, "binary");
});

testEngines("i64 and u64 combine with any integer, exactly or not at all", async (engine) => {
  const rules = {
    add: (a: bigint, b: bigint) => a + b,
    sub: (a: bigint, b: bigint) => a - b,
    mul: (a: bigint, b: bigint) => a * b,
    mod: (a: bigint, b: bigint) => (a % b + b) % b,
    intDiv: (a: bigint, b: bigint) => (a - (a % b + b) % b) / b,
  };
  for (const type of ["i64", "u64"] as const) {
    const most = type === "i64" ? 2n ** 63n - 1n : 2n ** 64n - 1n,
      least = type === "i64" ? -most - 1n : 0n;
    const pairs = [0n, 6n, 7n, most - 2n].flatMap((a) =>
      [-3, -1, 2, 3].map((b) => [a, b] as const)
    );
    // An i64 needs only a cast, which every operator shares.
    for (
      const [op, rule] of Object.entries(rules).slice(0, type === "i64" && engine !== "cpu" ? 1 : 5)
    ) {
      for (const swapped of [false, true]) {
        const exact = ([a, b]: typeof pairs[0]) =>
          swapped ? rule(BigInt(b), a) : rule(a, BigInt(b));
        const usable = pairs.filter(([a]) => !swapped || a !== 0n);
        const fits = (pair: typeof pairs[0]) => exact(pair) >= least && exact(pair) <= most;
        const query = (rows: typeof pairs) =>
          fromColumns({ a: column(rows.map(([a]) => a), type), b: rows.map(([, b]) => b) })
            .derive((c: any) => ({ y: swapped ? c.b[op](c.a) : c.a[op](c.b) })).select("y");
        equal(query(usable).types.y, type);
        await assertColumns(query(usable.filter(fits)), engine, {
          y: usable.filter(fits).map(exact),
        });
        for (
          const pair of usable.filter((pair) => !fits(pair)).slice(
            0,
            engine === "cpu" ? 9 : +(op === "sub"),
          )
        ) {
          await rejects(query([pair]).collect({ engine }), /does not fit/);
        }
      }
    }
    const next = fromColumns({ n: column([2n ** 53n], type) }).derive((c) => ({
      n: c.n.add(2).add(-1),
    }));
    const typed: bigint | null = (await next.collect({ engine })).toRows()[0].n;
    equal(typed, 2n ** 53n + 1n);
  }
});
