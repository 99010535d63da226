import { deepStrictEqual, doesNotMatch, match, rejects, throws } from "node:assert/strict";
import {
  column,
  type DataFrame,
  desc,
  type Expr,
  fromColumns,
  lit,
  type Query,
  when,
} from "../../mod.ts";
import { duck } from "../io/files_support.ts";
import { type TestEngine, testEngines, testGpus } from "../support/engines.ts";

const upTo = (length: number) => Array.from({ length }, (_, i) => i);

/** Only the columns that `build` makes. */
function computed(
  frame: DataFrame | Query,
  build: (c: Record<string, Expr>) => Record<string, Expr>,
): Query {
  const all: Query = frame.derive(build);
  return all.select(...all.columnNames.filter((name) => !frame.columnNames.includes(name)));
}

async function rowsOf(query: Query, engine: TestEngine, hostMemoryLimit?: number) {
  return (await query.collect({ engine, hostMemoryLimit })).toRows();
}

const TEXTS = ["a,b", "", null, ",", "é,,😀,", "aaaaa", "x1 y22 z333", "no separator"];

testEngines("split and extractAll give what JavaScript does", async (engine) => {
  const separators = [",", "", "aa", null, "😀"], patterns = [/\d+|[a-z]/u, /a*/u, /(.)\1/u];
  const parts = (text: string | null, by: string | null) =>
    text === null || by === null ? null : by === "" ? [...text] : text.split(by);
  // Texts that repeat are a dictionary, and the others plain.
  const distinct = upTo(40).map((i) => i < 8 ? TEXTS[i] : `${TEXTS[i % 8]}${i}`);
  for (const texts of [upTo(200).map((i) => TEXTS[i % 8]), distinct, distinct.slice(3)]) {
    const by = texts.map((_, i) => separators[i % 5]);
    const query = computed(fromColumns({ text: texts, by }), (c) => ({
      ...Object.fromEntries(separators.map((by, i) => [`s${i}`, c.text.split(by)])),
      ...Object.fromEntries(patterns.map((pattern, i) => [`p${i}`, c.text.extractAll(pattern)])),
      varying: c.text.split(c.by),
      constant: lit("a,aa").split(c.by),
      back: c.text.split(",").joinText(c.by),
    }));
    const expected = texts.map((text, row) => ({
      ...Object.fromEntries(separators.map((by, i) => [`s${i}`, parts(text, by)])),
      ...Object.fromEntries(patterns.map((pattern, i) => {
        return [`p${i}`, text === null ? null : [...text.match(new RegExp(pattern, "gu")) ?? []]];
      })),
      varying: parts(text, by[row]),
      constant: parts("a,aa", by[row]),
      back: by[row] === null ? null : parts(text, ",")?.join(by[row]) ?? null,
    }));
    deepStrictEqual(await rowsOf(query, engine), expected);
  }
});

const TABLE = `select i::int i, (i % 7)::int k, case when i % 11 > 0 then (i % 9 - 4)::int end n,
  case when i % 5 > 0 then [case when (i + j) % 6 > 0 then ((i * j) % 4)::int end for j in range(i % 4)] end xs,
  case when i % 13 > 0 then [case when j != 1 then 'w' || (i + j) % 10 end for j in range(i % 6)] end ws
  from range(600) t(i)`;

async function sample(): Promise<DataFrame> {
  const rows = await duck(TABLE), names = ["i", "k", "n", "xs", "ws"];
  return fromColumns(Object.fromEntries(names.map((name) => [name, rows.map((row) => row[name])])));
}

testEngines("functions of lists give what DuckDB's do", async (engine) => {
  const query = computed((await sample()).filter((c) => c.k.ne(2)), (c) => ({
    size: c.xs.length(),
    first: c.xs.get(0),
    last: c.ws.get(-1),
    nth: c.ws.get(c.n),
    far: c.xs.get(2 ** 32),
    two: c.xs.contains(2),
    half: c.xs.contains(0.5),
    own: c.xs.contains(c.n),
    word: c.ws.contains("w3"),
    joined: c.ws.joinText(", "),
    spelt: c.xs.cast({ list: "string" }),
    either: when(c.k.gt(3), c.xs).otherwise(c.xs.lag().fillMissing(c.xs).cast({ list: "f64" })),
  }));
  const expected = await duck(`select len(xs)::int size, xs[1] "first", ws[-1] "last",
    ws[case when n < 0 then n else n + 1 end] nth, xs[4294967297] far, list_contains(xs, 2) two,
    list_contains(xs, 0.5) half, list_contains(xs, n) own, list_contains(ws, 'w3') word,
    case when ws is not null then coalesce(list_aggr(ws, 'string_agg', ', '), '') end joined,
    xs::text[] spelt, case when k > 3 then xs else coalesce(lag(xs) over (order by i), xs) end either
    from (${TABLE}) where k != 2 order by i`);
  deepStrictEqual(await rowsOf(query, engine), expected);
});

testEngines("explode, list and distinct give what DuckDB does, in batches too", async (engine) => {
  const data = await sample();
  const exploded = `select i, k, unnest(if(len(ws) > 0, ws, [null])) ws from (${TABLE})`;
  const cases: [Query, string][] = [
    [data.select("i", "k", "ws").explode("ws"), exploded],
    [
      data.explode("ws").filter((c) => c.k.eq(1).and(c.ws.ne("w1"))).select("i"),
      `select i from (${exploded}) where k = 1 and ws != 'w1'`,
    ],
    [
      data.sort(desc("i")).groupBy("k").aggregate((c) => ({
        all: c.n.list(),
        some: c.n.list({ skipMissing: true }),
        deep: c.ws.list(),
      })),
      `select k, list(n order by i desc) "all", list(n order by i desc) filter (n is not null) "some",
        list(ws order by i desc) deep from (${TABLE}) group by k order by k`,
    ],
    [data.aggregate((c) => ({ xs: c.xs.list() })), `select list(xs order by i) xs from (${TABLE})`],
    [
      data.groupBy("k").derive((c) => ({ n: c.n.list().get(1) })).select("n"),
      `select (list(n) over (partition by k order by i rows between unbounded preceding and
        unbounded following))[2] n from (${TABLE}) order by i`,
    ],
    [
      data.select("xs", "ws").distinct(),
      `select xs, ws from (${TABLE}) group by all order by min(i)`,
    ],
  ];
  for (const [query, sql] of cases) {
    const expected = await duck(sql);
    deepStrictEqual(await rowsOf(query, engine), expected, sql);
    deepStrictEqual(await rowsOf(query, engine, 20_000), expected, sql);
  }
});

testEngines("lists of fixed size, of logical types and of no rows work too", async (engine) => {
  const size = { factor: ["low", "high"] } as const, day = new Date("2024-02-29");
  const data: DataFrame = fromColumns({
    pair: column([["b", null], null, ["c", "a"]], { list: "string", size: 2 }),
    levels: column([["high", "low"], [], null], { list: size }),
    days: column([[day], [null], []], { list: "date" }),
    at: [1, 0, -1],
  });
  const facts = (frame: Query) =>
    computed(frame, (c) => ({
      a: c.pair.length(),
      b: c.pair.get(c.at),
      c: c.pair.contains("a"),
      d: c.pair.joinText("+"),
      e: c.levels.joinText("<"),
      f: c.levels.contains("low"),
      g: c.days.contains("2024-02-29"),
      h: c.days.get(0),
    }));
  deepStrictEqual(await rowsOf(facts(data.select(/./)), engine), [
    { a: 2, b: null, c: false, d: "b", e: "high<low", f: true, g: true, h: day },
    { a: null, b: null, c: null, d: null, e: "", f: false, g: false, h: null },
    { a: 2, b: "a", c: true, d: "c+a", e: null, f: null, g: false, h: null },
  ]);
  const values = async (query: Query) => (await rowsOf(query, engine)).map(Object.values).flat();
  deepStrictEqual(await values(data.select("pair").explode("pair")), ["b", null, null, "c", "a"]);
  const levels = data.select("levels").explode("levels").sort("levels");
  deepStrictEqual(await values(levels), ["low", "high", null, null]);
  const mixed = fromColumns({ x: [[1], []] }).concat(fromColumns({ x: [[0.5, 2]] }));
  deepStrictEqual(await values(mixed), [[1], [], [0.5, 2]]);
  const alike = fromColumns({ x: [[0, NaN], [-0, NaN], [], null, [null]] }).distinct();
  deepStrictEqual(await values(alike), [[0, NaN], [], null, [null]]);

  const none = data.filter((c) => c.at.gt(5));
  deepStrictEqual(await values(facts(none)), []);
  deepStrictEqual(await values(none.explode("levels")), []);
  deepStrictEqual(await values(none.aggregate((c) => ({ at: c.at.list() }))), [[]]);
  deepStrictEqual(await values(none.groupBy("at").aggregate((c) => ({ x: c.days.list() }))), []);
  deepStrictEqual(await values(facts(data.slice(1, 2)).select("e", "f")), ["", false]);
});

testEngines("one long list among short ones loses nothing", async (engine) => {
  const words = upTo(150_000).map((i) => `w${i}`), texts = ["a b", words.join(" "), "c"];
  const data = fromColumns({ id: [0, 1, 2], text: texts })
    .derive((c) => ({ parts: c.text.split(" "), found: c.text.extractAll(/\w+/) }));
  const facts = computed(data, (c) => ({
    sizes: c.found.length(),
    has: c.parts.contains("w149999"),
    last: c.found.get(-1),
    same: c.parts.joinText(" ").eq(c.text),
  }));
  deepStrictEqual(await rowsOf(facts, engine), [
    { sizes: 2, has: false, last: "b", same: true },
    { sizes: 150_000, has: true, last: "w149999", same: true },
    { sizes: 1, has: false, last: "c", same: true },
  ]);
  const again = data.explode("found").groupBy("id").aggregate((c) => ({ all: c.found.list() }));
  deepStrictEqual((await rowsOf(again, engine)).map(({ all }) => all), [["a", "b"], words, ["c"]]);
});

testEngines("an operand fails only on the rows that use it", async (engine) => {
  const data = fromColumns({ text: ["1", "x"], xs: [[1, 2], [3]] });
  const guarded = computed(data, (c) => {
    const fine = c.text.ne("x"),
      number = c.text.cast("i32"),
      digits = number.cast("string").split("");
    return {
      a: when(fine, c.xs.get(number)).otherwise(0),
      b: when(fine, c.xs.contains(number)).otherwise(false),
      c: when(fine, digits.length()).otherwise(0),
      d: when(fine, digits).otherwise(null),
    };
  });
  deepStrictEqual(await rowsOf(guarded, engine), [
    { a: 2, b: true, c: 1, d: ["1"] },
    { a: 0, b: false, c: 0, d: null },
  ]);
  const bad = computed(data, (c) => ({ d: c.text.cast("i32").cast("string").split("") }));
  await rejects(rowsOf(bad, engine), /"x" does not read as i32/);
  const numbers = (frame: Query) => computed(frame, (c) => ({ x: c.l.cast({ list: "i32" }) }));
  const lists = data.derive((c) => ({ l: c.text.split(",") }));
  await rejects(rowsOf(numbers(lists), engine), /"x" does not read as i32/);
  deepStrictEqual(await rowsOf(numbers(lists.filter((c) => c.l.get(0).ne("x"))), engine), [{
    x: [1],
  }]);
});

testGpus("a query on resident lists follows its constants from run to run", async (engine) => {
  using data = await (await sample()).toGpu({ engine });
  for (const [most, wanted] of [[50, 1], [50, 1], [50, 2], [300, 2], [20, 0]]) {
    const query = data.filter((c) => c.i.lt(most).and(c.xs.contains(wanted))).explode("xs")
      .aggregate((c) => ({ xs: c.xs.list() }));
    const sql = `select coalesce(flatten(list(xs order by i)), []) xs from (${TABLE})
      where i < ${most} and list_contains(xs, ${wanted})`;
    deepStrictEqual(await rowsOf(query, engine), await duck(sql));
  }
});

testGpus("the device does the work, but for a pattern that explain names", async (engine) => {
  const data = fromColumns({ text: ["aa b", "c"] });
  const explain = (pattern: RegExp) =>
    data.derive((c) => ({ x: c.text.extractAll(pattern).joinText("-").split("-") })).explode("x")
      .aggregate((c) => ({ x: c.x.list().contains("b") })).explain({ engine });
  doesNotMatch(await explain(/\w+/), /host: /);
  match(await explain(/(\w)\1/), /host: text.extractAll/);
});

Deno.test("a wrong use of lists is named", () => {
  const data: DataFrame = fromColumns({ text: ["a", "b"], xs: [[1], []], deep: [[[1]], []] });
  throws(() => data.explode("text"), /explode: "text" is string, not a list. .* split/);
  throws(() => data.explode("x"), /explode.*"x"/);
  throws(() => data.derive((c) => ({ x: c.xs.joinText(",") })), /list of text.*xs \(list<i32>\)/);
  throws(() => data.derive((c) => ({ x: c.xs.contains("a") })), /compare.*i32.*"a"/);
  throws(() => data.derive((c) => ({ x: c.deep.contains(1) })), /contains: .*list of scalars/);
  throws(() => data.derive((c) => ({ x: c.xs.get(0.5) })), /get: expected an? .*0\.5/);
  throws(() => data.derive((c) => ({ x: c.text.get(0) })), /get: expected a list/);
  throws(() => data.derive((c) => ({ x: c.text.split(/,/ as never) })), /split: .*replace/);
  throws(() => data.derive((c) => ({ x: c.text.extractAll("a" as never) })), /a RegExp/);
});
