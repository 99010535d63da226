import assert from "node:assert/strict";
import { DuckDBInstance } from "@duckdb/node-api";
import { column, type Columns, type Expr, fromColumns } from "../../mod.ts";
import { assertDerives, columnsOf, dates } from "../frame/support.ts";
import { assertSameFrame, streamOf } from "../run/support.ts";
import { assertColumns, within } from "../support/compare.ts";
import { testEngines } from "../support/engines.ts";
import { Random } from "../support/random.ts";
import { exactSum } from "../support/reference.ts";

const N = null, HOUR = 3_600_000, ROWS = 400, random = new Random(3);
const made = <T>(make: () => T, missing = 0.1): (T | null)[] =>
  Array.from({ length: ROWS }, () => random.chance(missing) ? N : make());
// Unsorted times with ties, around the ends of February and March.
const data = {
  g: made(() => random.between(0, 2), 0.02),
  t: made(() => new Date(Date.UTC(2024, 1, 20) + 5 * HOUR * random.between(0, 220)), 0.05),
  x: made(() => random.between(-999, 999) / 8),
  far: made(() => 1e9 + random.between(0, 3) / 7),
  s: made(() => random.pick(["a", "b", "é", "ab", "😀"])),
};
const frame = fromColumns(data);

const answers = new Map<string, unknown[][]>();

async function fromDuckDb(columns: string[]): Promise<unknown[][]> {
  if (answers.has(columns.join())) return answers.get(columns.join())!;
  const instance = await DuckDBInstance.create(":memory:"), db = await instance.connect();
  const rows = data.g.map((g, i) =>
    `(${i}, ${g}, epoch_ms(${data.t[i]?.getTime() ?? N}::bigint), ${data.x[i]}::double)`
  );
  const query = `with d(i, g, t, x) as (values ${rows}) select ${columns} from d order by i`;
  const found = (await db.runAndReadAll(query)).getColumns();
  db.closeSync();
  instance.closeSync();
  answers.set(columns.join(), found);
  return found;
}

const AGGREGATES = {
  sum: "sum",
  mean: "avg",
  min: "min",
  max: "max",
  sd: "stddev",
  count: "count",
};

testEngines("rolling windows by time and centred ones agree with DuckDB", async (engine, where) => {
  const byTime = (back: string) => (name: string) =>
    `case when t is not null then (select ${name}(o.x) from d as o where o.g is not distinct from ` +
    `d.g and o.t > d.t - interval ${back} and o.t <= d.t) end`;
  const byRow = (back: number, on: number, least = 0) => (name: string) => {
    const over =
      `over (partition by g order by i rows between ${back} preceding and ${on} following)`;
    return `case when count(x) ${over} >= ${least} then ${name}(x) ${over} end`;
  };
  const frames = [
    [(c: Columns) => c.x.rolling({ by: c.t, span: [15, "hour"] }), byTime("15 hour")],
    [(c: Columns) => c.x.rolling({ by: "t", span: [1, "month"] }), byTime("1 month")],
    [(c: Columns) => c.x.rolling(20, { centre: true }), byRow(10, 9)],
    [(c: Columns) => c.x.rolling(3, { min: 3 }), byRow(2, 0, 3)],
  ] as const;
  const cases = frames.flatMap(([window, sql], i) =>
    Object.entries(AGGREGATES).map(([name, theirs]) => ({
      name: `${name}${i}`,
      build: (c: Columns): Expr => window(c)[name as "min"](),
      sql: `(${sql(theirs)})::double`,
    }))
  );
  const expected = await fromDuckDb(cases.map(({ sql }) => sql));
  // Shaders compile slowly on a software adapter, so each GPU takes some of the cases.
  const wanted =
    { cpu: /\d$/, native: /^(sum0|count0|max1|min2|sd2)/, portable: /^(sd0|min1|mean2)/ }[where];
  const found = await frame.groupBy("g")
    .derive((c) => Object.fromEntries(cases.map(({ name, build }) => [name, build(c)])))
    .select(wanted).collect({ engine });
  assertColumns(
    found,
    cases.map(({ name }, i) => ({
      name,
      values: expected[i],
      near: name.startsWith("sd") ? within(1e-12) : undefined,
    })).filter(({ name }) => wanted.test(name)),
  );
});

testEngines("ntile and average ranks agree with DuckDB", async (engine) => {
  const over = "over (partition by g, x is null order by x, i)";
  const expected = await fromDuckDb([
    `ntile(7) ${over}`,
    `ntile(300) ${over}`,
    "rank() over (partition by g order by x desc) + (count(*) over (partition by g, x) - 1) / 2",
  ].map((sql) => `case when x is not null then (${sql})::double end`));
  const found = await frame.groupBy("g").derive((c) => ({
    a: c.x.ntile(7),
    b: c.x.ntile(300),
    c: c.x.rank({ ties: "average", descending: true }),
  })).select("a", "b", "c").collect({ engine });
  assertColumns(found, expected.map((values, i) => ({ name: "abc"[i], values })));
});

testEngines(
  "ewm is the weighted mean that defines it, and sd survives an offset",
  async (engine) => {
    const earlier = (i: number) =>
      [...data.g.keys()].filter((j) => j <= i && data.g[j] === data.g[i]);
    const mean = (decay: number) =>
      data.far.map((own, i) => {
        const terms = earlier(i).reverse().flatMap((j, age) =>
          data.far[j] === N ? [] : [[data.far[j] * decay ** age, decay ** age]]
        );
        const [top, bottom] = [0, 1].map((k) => terms.reduce((sum, term) => sum + term[k], 0));
        return own === N ? N : top / bottom;
      });
    const sd = data.far.map((_, i) => {
      const values = earlier(i).slice(-3).flatMap((j) =>
        data.far[j] === N ? [] : data.far[j] - 1e9
      );
      const gaps = values.flatMap((a) => values.map((b) => (a - b) ** 2)), n = values.length;
      return n < 2 ? N : Math.sqrt(exactSum(gaps) / (2 * n * (n - 1)));
    });
    const found = await frame.groupBy("g").derive((c) => ({
      a: c.far.ewm({ alpha: 0.9 }),
      b: c.far.ewm({ halfLife: 40 }),
      c: c.far.rolling(3).sd(),
    })).select("a", "b", "c").collect({ engine });
    const expected = [mean(0.1), mean(0.5 ** (1 / 40)), sd];
    assertColumns(
      found,
      expected.map((values, i) => ({ name: "abc"[i], values, near: within(1e-13) })),
    );
  },
);

testEngines("windows at their edges", async (engine) => {
  const small = fromColumns({
    x: [N, 1, N, N, 7, N],
    at: [0, 4, 3, N, 0.5, 9],
    odd: [2, 2 ** 600, 2 ** 601, Infinity, 1, 1],
    s: ["b", "a", N, "c", "a", "d"],
    day: column(
      dates("2024-01-08", "2024-01-01", "2024-01-07", N, "2024-01-08", "2024-01-15"),
      "date",
    ),
  });
  const week = (c: Columns) => ({ by: c.day, span: [1, "week"] as const });
  await assertDerives(small, engine, (c) => ({
    a: [c.x.interpolate(), [N, 1, 3, 5, 7, N], "f64"],
    b: [c.x.interpolate({ by: c.at }), [N, 1, 7 - 6 * 2.5 / 3.5, N, 7, N]],
    c: [c.x.interpolate({ by: "day" }), [7, 1, 1 + 36 / 7, N, 7, N]],
    d: [c.x.rolling(week(c)).sum(), [7, 1, 1, N, 7, N], "int"],
    e: [c.x.rolling({ by: c.at, span: 1 }).count(), [0, 1, 0, N, 1, 0]],
    f: [c.s.rolling(week(c)).max(), ["b", "a", "a", N, "b", "d"]],
    g: [c.odd.rolling(2).sd(), [N, 2 ** 600 * Math.SQRT1_2, 2 ** 600 * Math.SQRT1_2, NaN, NaN, 0]],
    h: [c.odd.ewm({ alpha: 0.5 }).gt(2 ** 700), [false, false, false, true, true, true]],
    i: [c.x.ewm({ alpha: 1 }), [N, 1, N, N, 7, N]],
    j: [c.s.ntile(2), [1, 1, N, 2, 1, 2], "int"],
  }));
  const none = small.head(0).derive((c) => ({
    a: c.x.rolling(week(c)).max(),
    b: c.x.ewm({ alpha: 0.5 }),
    c: c.x.rolling(3, { centre: true }).sd(),
  }));
  assert.deepEqual(await columnsOf(none.select("a", "b", "c"), engine), { a: [], b: [], c: [] });
});

testEngines("windows past memory give the same rows", async (engine, where) => {
  const build = (c: Columns) => ({
    a: c.x.rolling({ by: c.t, span: [2, "day"] }).sum(),
    b: c.x.rolling(9, { centre: true }).max(),
    c: c.x.interpolate({ by: c.t }),
    d: c.s.ntile(4),
    e: c.far.ewm({ alpha: 0.1 }).round(3),
  });
  const { query } = streamOf(frame, [150, 90]), options = { engine, hostMemoryLimit: 16_000 };
  const wanted = where === "cpu" ? /./ : "a";
  assertSameFrame(
    await query.derive(build).select(wanted).collect(options),
    await frame.derive(build).select(wanted).collect(),
  );
});

testEngines("a later sum keeps every bit of a window's result", async (engine) => {
  // Whole numbers and eighths have few bits, and what is made of them has more.
  const query = frame.derive((c) => ({
    ofRows: c.x.rolling(3).mean(),
    ofWholes: c.g.rolling(7, { min: 1 }).mean(),
    ofTime: c.x.rolling({ by: c.t, span: [2, "day"] }).mean(),
    total: c.x.rolling(3).sum(),
  })).select("ofRows", "ofWholes", "ofTime", "total");
  const rows = await query.collect({ engine: "cpu" }), names = [...query.columnNames];
  const sums = query.aggregate((c) =>
    Object.fromEntries(names.map((name) => [name, c[name].sum()]))
  );
  assertColumns(
    await sums.collect({ engine }),
    names.map((name) => ({
      name,
      values: [exactSum(rows.column(name).toArray().filter((value) => value !== null))],
    })),
  );
});
