import { deepStrictEqual, equal, match, rejects } from "node:assert/strict";
import { count, fromColumns, fromRows, type Query, when } from "../../mod.ts";
import { scratch } from "../io/files_support.ts";
import { testShared } from "../support/engines.ts";
import { Random, runs, SEED } from "../support/random.ts";
import { checkQuery, randomQuery } from "../support/random_query/mod.ts";
import { collect } from "../support/threads.ts";

testShared("random queries give DuckDB's answers on 1, 2 and 7 threads", async () => {
  for (let seed = SEED; seed < SEED + runs(45); seed++) {
    const query = await randomQuery(seed);
    await checkQuery(query, (built) => collect(built, [7, 2, 1][(seed - SEED) % 3], 8 << seed % 4));
  }
});

function sample(length: number) {
  const random = new Random(SEED),
    each = <T>(make: (row: number) => T) => Array.from({ length }, (_, row) => make(row));
  return fromColumns({
    few: each(() => random.pick(["a", "b", "ß", null])),
    many: each(() => `text ${random.between(0, 4 * length)}`),
    key: each(() => random.between(0, 400)),
    sparse: each(() => random.between(0, 900) * 1e9),
    wide: each(() => random.pick([null, 0n, -1n, 2n ** 32n, 2n ** 62n, 2n ** 62n + 1n, 5n])),
    float: each(() => random.pick([null, 0, -0, NaN, 0.5, -0.5, 2 ** 32, Infinity])),
    sorted: each((row) => 1000 * (row >> 2)),
    x: each(() => random.between(-1e6, 1e6) * 10 ** random.between(-40, 40)),
  });
}

testShared("the bits and the order of free answers do not depend on the threads", async () => {
  const frame = sample(6000), right = sample(9000).select("sparse", "few").rename({ few: "other" });
  const queries = [
    ...(["few", "many", "key", "sparse", "wide", "sorted"] as const).flatMap((key) => [
      frame.groupBy(key).unordered().aggregate((c) => ({
        n: count(),
        sum: c.x.sum(),
        sd: c.x.sd(),
        most: c.x.max(),
      })),
      frame.groupBy(key).unordered().aggregate((c) => ({
        middle: c.x.median(),
        least: c.many.min(),
      })),
    ]),
    frame.groupBy("wide", "float", "few").unordered().aggregate((c) => ({ sum: c.x.sum() })),
    frame.groupBy("float").aggregate((c) => ({ sum: c.x.sum() })),
    frame.derive((c) => ({ end: c.many.substring(7) })).groupBy("end").unordered().aggregate(
      () => ({ n: count() }),
    ),
    frame.join(right, { on: "sparse" }).groupBy("key", "other").unordered().aggregate((c) => ({
      sum: c.x.sum(),
    })),
    frame.sort("many"),
    frame.topK(3, "many"),
  ] as Query[];
  for (const query of queries) {
    const expected = (await collect(query, 1, 2 ** 16)).toRows();
    for (const threads of [7, 2, 1]) {
      deepStrictEqual((await collect(query, threads, 64)).toRows(), expected);
    }
  }
});

testShared("an index that threads build in parts pairs the rows that a Map does", async () => {
  const random = new Random(SEED);
  const kinds = {
    shuffled: (row: number) => row * 13 % 700,
    ascending: (row: number) => 3 * row - 50,
    runs: (row: number) => row >> 2,
    repeated: () => random.chance(0.1) ? null : random.between(-200, 200),
    sparse: () => random.between(-300, 300) * 7e6,
    wide: () => random.chance(0.1) ? null : random.between(0, 500) * 1e12,
    float: () => random.between(0, 500) / 7,
    text: () => random.chance(0.1) ? null : `key ${random.between(0, 900)}`,
    plain: (row: number) => row % 9 === 0 ? null : `key ${random.between(0, 30_000)}`,
  };
  for (const [kind, make] of Object.entries(kinds)) {
    // Fewer texts than this always get a dictionary.
    const length = kind === "plain" ? 7000 : 700;
    const keys = (rows: number) => Array.from({ length: rows }, (_, row) => make(row));
    const [left, right] = [keys(2 * length), keys(length)];
    const rowsOf = Map.groupBy(right.keys(), (row) => right[row]);
    const expected = left.flatMap((key, l) =>
      (key !== null && rowsOf.get(key) || [null]).map((r) => ({ l, r }))
    );
    const joined = fromColumns({ k: left as number[], l: [...left.keys()] })
      .join(fromColumns({ k: right as number[], r: [...right.keys()] }), { on: "k", how: "left" });
    for (const threads of [7, 1]) {
      deepStrictEqual((await collect(joined.select("l", "r"), threads)).toRows(), expected, kind);
    }
  }
});

testShared("the first row that fails is the one named, and the next query works", async () => {
  const frame = fromColumns({
    t: Array.from({ length: 3000 }, (_, row) => row % 700 === 699 ? `x${row}` : `${row}`),
  });
  await rejects(
    collect(frame.derive((c) => ({ n: c.t.cast("i32") })), 7),
    /^RangeError.*"x699" does not read/,
  );
  equal((await collect(frame.filter((c) => c.t.startsWith("x")), 7)).rowCount, 4);
});

testShared("the deepest expression reaches the workers", async () => {
  const query = fromColumns({ x: new Float64Array(64) }).derive((c) => {
    let y = c.x;
    for (let i = 0; i < 1490; i++) y = y.add(1);
    return { y };
  });
  deepStrictEqual((await collect(query, 2)).column("y").toArray(), new Array(64).fill(1490));
});

testShared("a signal stops a job that the workers share", async () => {
  const side = fromColumns({ k: new Int32Array(15_000), v: new Float64Array(15_000) });
  const slow = side.join(side, { on: "k" }).aggregate((c) => ({
    s: c.v.add(c.v_right).sin().sum(),
  }));
  await rejects(collect(slow, 2, 16, AbortSignal.timeout(100)), { name: "TimeoutError" });
});

async function script(source: string, ...flags: string[]) {
  const code = `import { fromColumns } from "lacuna";
    import { cpuEngineWith } from "${import.meta.resolve("../../cpu/mod.ts")}";
    import { planOf } from "${import.meta.resolve("../../frame/internal.ts")}";
    import { workerCount } from "${import.meta.resolve("../../platform/workers.ts")}";
    globalThis.Worker = new Proxy(Worker, { construct: (Type, args) => globalThis.worker = new Type(...args) });
    const query = fromColumns({ x: new Float64Array(200_000).fill(1) }).aggregate((c) => ({ s: c.x.sum() }));
    const sum = async (options) => (await cpuEngineWith(options).collect(planOf(query))).columns.get("s").values[0];
    ${source}`;
  const config = new URL("../../deno.json", import.meta.url).pathname;
  const args = [
    "run",
    "-q",
    "--no-prompt",
    "--config",
    config,
    ...flags,
    `data:text/javascript,${encodeURIComponent(code)}`,
  ];
  const { stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args,
    env: { NO_COLOR: "1" },
  }).output();
  return new TextDecoder().decode(stdout).trim() + new TextDecoder().decode(stderr);
}

Deno.test("workers start only for large work that is allowed them, and let the process end", async () => {
  const both =
    "console.log(await sum({ threads: 3 }), workerCount(), await sum({ threads: 2, eager: true }), workerCount())";
  equal(await script(both, "--allow-read"), "200000 0 200000 1");
  equal(
    await script(`delete globalThis.SharedArrayBuffer; ${both}`, "--allow-read"),
    "200000 0 200000 0",
  );
  const worker = new URL("../../cpu/threads/cpu_worker.ts", import.meta.url).pathname;
  equal(await script(both, "--allow-read", `--deny-read=${worker}`), "200000 0 200000 0");
});

Deno.test("this thread starts every worker, and a pool only those that its jobs wait for", async () => {
  const output = await script(
    `import { Pool } from "${import.meta.resolve("../../platform/pool.ts")}";
    let started = 0;
    globalThis.Worker = new Proxy(Worker, { construct: (Type, args) => (started++, new Type(...args)) });
    const url = new URL("${import.meta.resolve("../../io/parquet/parquet_worker.ts")}");
    const pool = new Pool({ url, name: "Parquet" }, 3);
    await new Promise((resolve) => setTimeout(resolve, 50));
    console.log(started);
    await Promise.all(Array.from({ length: 5000 }, () => pool.run({ chunks: [] })));
    console.log(started, workerCount());
    pool[Symbol.dispose]();
    console.log(await sum({ threads: 5, eager: true, morselRows: 1024 }), started);`,
    "--allow-read",
  );
  equal(output, "1\n3 3\n200000 4");
});

Deno.test("a worker that stops rejects its query, and the next query works", async () => {
  const output = await script(
    `const options = { threads: 2, eager: true };
    await sum(options);
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = () => {
      Worker.prototype.postMessage = postMessage;
      setTimeout(() => worker.onerror({ message: "boom", preventDefault() {} }));
    };
    console.log(await sum(options).catch(String), await sum(options));`,
    "--allow-read",
  );
  match(output, /^Error: Cannot run the query: a worker stopped: boom 200000$/);
});

Deno.test("collect takes a cap on threads", async () => {
  const output = await script(
    `const heavy = fromColumns({ x: new Float64Array(1.5e6) }).sort("x");
    for (const threads of [1, 3]) {
      for (let i = 0; i < 3; i++) await heavy.collect({ engine: "cpu", threads });
      console.log(workerCount() > 0, await heavy.collect({ threads: 0 }).catch((e) => e.name));
    }`,
    "--allow-read",
  );
  equal(output, "false RangeError\ntrue RangeError");
});

Deno.test("files and queries share workers, which never keep the process alive", async () => {
  using files = scratch();
  const path = files.path("large.csv");
  Deno.writeTextFileSync(path, `k,n\n${`${"k".repeat(997)},1\n`.repeat(45_000)}`);
  const output = await script(
    `import { readCsv } from "lacuna";
    Object.defineProperty(navigator, "hardwareConcurrency", { value: 2 });
    const { rowCount } = await readCsv(${JSON.stringify(path)}), first = worker;
    console.log(rowCount, await sum({ eager: true }), workerCount(), worker === first);
    addEventListener("unload", () => console.log(workerCount()));`,
    "--allow-read",
  );
  equal(output, "45000 200000 1 true\n1");
});

testShared(
  "text made from codes or small numbers is right, whether or not it keeps them",
  async () => {
    const random = new Random(SEED),
      rows = Array.from({ length: 400 }, () => ({
        s: random.pick(["a", "B", "b", "ß", null]),
        t: random.pick(["x", "y", null]),
        n: random.pick([3, 7, 20, null]),
      }));
    const query = fromRows(rows).derive((c) => ({
      merged: c.s.upper(),
      kept: c.t.upper(),
      filled: c.t.fillMissing("z"),
      lost: when(c.t.eq("x"), c.t).otherwise(null),
      spelt: c.n.cast("string"),
    }));
    const expected = rows.map((row) => ({
      ...row,
      merged: row.s?.toUpperCase() ?? null,
      kept: row.t?.toUpperCase() ?? null,
      filled: row.t ?? "z",
      lost: row.t === "x" ? "x" : null,
      spelt: row.n?.toString() ?? null,
    }));
    deepStrictEqual((await collect(query, 2)).toRows(), expected);
    equal((await collect(query.select("merged").distinct(), 2)).rowCount, 4);
  },
);

testShared("a search for the text that a pattern needs drops no match", async () => {
  const random = new Random(SEED), parts = ["abc", "ab", "c", "ABC", "def", "é", "\n", "."];
  const texts = Array.from(
    { length: 6000 },
    (_, row) => `${Array.from({ length: 4 }, () => random.pick(parts)).join("")}${row}`,
  );
  const patterns = [
    /abc.*def/,
    /abc?def/,
    /abc|def/,
    /abc/i,
    /^abc\.é/,
    /def(?:abc)?\d/,
    /abc{0}def/,
  ];
  const query = fromColumns({ texts }).derive((c) =>
    Object.fromEntries(patterns.map((pattern, i) => [`m${i}`, c.texts.matches(pattern)]))
  );
  const result = await collect(query, 2, 1024);
  patterns.forEach((pattern, i) =>
    deepStrictEqual(result.column(`m${i}`).toArray(), texts.map((text) => pattern.test(text)))
  );
});
