import { DuckDBInstance } from "@duckdb/node-api";
import olympians from "@observablehq/sample-datasets/olympians.csv" with { type: "text" };
import penguins from "@observablehq/sample-datasets/penguins.csv" with { type: "text" };
import { DOMParser } from "linkedom";
import assert from "node:assert/strict";
import survey from "../examples/survey.csv" with { type: "text" };
import { finish, scratchFolder, scriptArguments, start, tablesIn } from "./cli/process.ts";

/** What an example prints, with no permission but to read. */
async function outputOf(name: string, ...args: string[]) {
  const words = [...scriptArguments(`examples/${name}.ts`, ["--allow-read"]), ...args];
  const { code, out, err } = await finish(start(Deno.execPath(), words));
  assert.equal(code, 0, err);
  return out;
}

/** DuckDB's answer to `sql` over the table `t`, with numbers to the digits that a table shows. */
async function duckRows(csv: string, sql: string) {
  using folder = scratchFolder();
  const path = `${folder.path}/t.csv`;
  await Deno.writeTextFile(path, csv);
  const duck = await DuckDBInstance.create(), connection = await duck.connect();
  await connection.run("create table t as from read_csv($1, nullstr = ['', 'NaN'])", [path]);
  const rows = (await connection.runAndReadAll(sql)).getRows();
  connection.closeSync();
  duck.closeSync();
  return rows.map((row) => row.map((x) => `${typeof x === "number" ? +x.toPrecision(7) : x}`));
}

Deno.test("penguins.ts agrees with DuckDB, on the sample and on a file as R writes it", async () => {
  const expected = await duckRows(
    penguins,
    `select species, sex, count(*), avg(culmen_length_mm / culmen_depth_mm) from t
     where body_mass_g > 3500 and sex is not null group by all order by all`,
  );
  assert.equal(expected.length, 6);
  assert.deepEqual(tablesIn(await outputOf("penguins")), [expected]);

  using folder = scratchFolder();
  const path = `${folder.path}/penguins.csv`;
  const asR = (field: string) =>
    field === "" || field === "NaN" ? "NA" : isNaN(+field) ? `"${field}"` : field;
  const lines = penguins.replaceAll("culmen", "bill").trimEnd().split(/\r?\n/)
    .map((line, row) => `"${row || ""}",${line.split(",").map(asR)}\n`);
  await Deno.writeTextFile(path, lines.join(""));
  assert.deepEqual(tablesIn(await outputOf("penguins", path)), [expected]);
});

Deno.test("olympians.ts agrees with DuckDB", async () => {
  const expected = await duckRows(
    olympians,
    `with a as (select *, gold + silver + bronze as medals from t),
       sports as (select nationality, sport, sum(medals) as medals from a group by all),
       best as (select nationality, first(sport order by medals desc, sport) as sport
                from sports group by all),
       teams as (select rank() over (order by sum(medals) desc) as place, nationality, count(*),
                   round(avg(height), 2), sum(medals) filter (sex = 'female'),
                   sum(medals) filter (sex = 'male')
                 from a group by nationality)
     from teams join best using (nationality) where place <= 10 order by place, nationality`,
  );
  assert.equal(expected.length, 10);
  assert.deepEqual(tablesIn(await outputOf("olympians")), [expected]);
});

Deno.test("unions.ts measures shapes and averages around codes", async () => {
  const output = await outputOf("unions");
  assert.deepEqual(tablesIn(output), [
    [["Ada", "2", "2", (16 * Math.PI + 25).toPrecision(7)], ["Ben", "2", "1", "6"]],
    [["A", "10", "1", "0"], ["B", "3", "1", "1"]],
  ]);
  assert.match(output, /radius is 4\n/);
});

Deno.test("chart.ts draws a line of 48 months for each city", async () => {
  const svg = new DOMParser().parseFromString(await outputOf("chart"), "image/svg+xml");
  assert.equal(svg.documentElement.getAttribute("xmlns"), "http://www.w3.org/2000/svg");
  const points = [...svg.querySelectorAll('[aria-label="line"] path')]
    .map((line) => line.getAttribute("d").split("L").length);
  assert.deepEqual(points, [48, 48]);
  const labels = [...svg.querySelectorAll('[aria-label="text"] text')].map((t) => t.textContent);
  assert.deepEqual(labels, ["New York", "Seattle"]);
});

Deno.test("readings.ts agrees with DuckDB, across a change of the clocks", async () => {
  const moment = (minutes: number) => new Date(Date.UTC(2024, 2, 9, 5, minutes)).toISOString();
  const readings = Array.from(
    { length: 300 },
    (_, i) => `s${i % 2},${moment(i * 7919 % 4200)},${i % 23}`,
  );
  // The first of these runs out on the second day.
  const calibrations = [
    `s0,${moment(2000 - 43_200)},0.5`,
    `s1,${moment(900)},-1`,
    `s1,${moment(3000)},2`,
  ];
  using folder = scratchFolder();
  const paths = ["a", "b"].map((name) => `${folder.path}/${name}.csv`);
  await Deno.writeTextFile(paths[0], ["sensor,at,celsius", ...readings].join("\n"));
  await Deno.writeTextFile(paths[1], ["sensor,at,error", ...calibrations].join("\n"));
  const expected = await duckRows(
    [
      "side,sensor,taken,v",
      ...readings.map((row) => `0,${row}`),
      ...calibrations.map((row) => `1,${row}`),
    ].join("\n"),
    `with j as (select a.sensor, timezone('America/New_York', a.taken)::date as day,
                  if(epoch(a.taken) - epoch(b.taken) <= 30 * 86400, a.v - b.v, null) as v
                from (from t where side = 0) a asof left join (from t where side = 1) b
                  on a.sensor = b.sensor and a.taken >= b.taken)
     select sensor, day, count(*), count(v), min(v), max(v) from j group by all order by all`,
  );
  assert.equal(expected.length, 6);
  assert.deepEqual(tablesIn(await outputOf("readings", ...paths)), [expected]);
  assert.equal(tablesIn(await outputOf("readings"))[0].length, 6);
});

Deno.test("regression.ts agrees with DuckDB, and draws a line for each group", async () => {
  const expected = await duckRows(
    penguins,
    `with b as (select species, culmen_length_mm as x, culmen_depth_mm as y from t),
       fits as (select coalesce(species, 'All') as name, regr_slope(y, x) as slope,
                  sqrt((regr_syy(y, x) / regr_sxx(y, x) - slope * slope) / (count(x) - 2)) as error
                from b group by rollup (species))
     select name, 'length', slope, error, slope / error from fits order by name`,
  );
  const words = scriptArguments("examples/regression.ts", ["--allow-read"]);
  const { out, err } = await finish(start(Deno.execPath(), words));
  assert.deepEqual(tablesIn(err), [expected], err);
  const svg = new DOMParser().parseFromString(out, "image/svg+xml");
  assert.equal(svg.querySelectorAll('[aria-label="dot"] circle').length, 342);
  // A line that rises ends higher, which is at a smaller y.
  const rises = [...svg.querySelectorAll('[aria-label="line"] path')].map((line) => {
    const [, from, , to] = line.getAttribute("d").match(/[\d.]+/g).map(Number);
    return to < from;
  });
  assert.deepEqual(rises, [true, false, true, true]);
});

Deno.test("survey.ts agrees with DuckDB", async () => {
  const scale = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"];
  const questions = ["q_safe", "q_reliable", "q_affordable"];
  const agrees = questions.map((name) => `(${name} in ('Agree', 'Strongly agree'))::int`);
  const queries = [
    `select question[3:], ${scale.map((level) => `count(*) filter (answer = '${level}')`)}
     from (unpivot t on ${questions} into name question value answer) group by all order by all`,
    `select case when age < 35 then '18-34' when age < 60 then '35-59' else '60+' end, count(*),
       ${agrees.map((it) => `round(100 * weighted_avg(${it}, weight), 1)`)}
     from t group by 1 order by 1`,
    `with ways as (
       select list_avg([${agrees}]) as agrees, q_safe,
         trim(unnest(string_split(coalesce(transport, 'No answer'), ';'))) as way from t),
     commonest as (
       select way, q_safe as safe from ways where q_safe is not null group by way, q_safe
       qualify row_number() over (partition by way
         order by count(*) desc, list_position(['${scale.join("', '")}'], q_safe)) = 1)
     select way, count(*), round(count(*) / (select count(*) from t), 2), round(avg(agrees), 3), safe
     from ways join commonest using (way) group by way, safe order by 2 desc, 1`,
  ];
  const expected = [];
  for (const sql of queries) {
    expected.push((await duckRows(survey, sql)).map((row) => row.join(" ").split(" ")));
  }
  assert.deepEqual(expected.map((rows) => rows.length), [3, 3, 6]);
  assert.deepEqual(tablesIn(await outputOf("survey")), expected);
});
