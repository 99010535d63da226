import { count } from "../../mod.ts";
import { type FileSpecs, numbersSql, uniformSql } from "../data/files.ts";
import { survey } from "../data/text.ts";
import type { Question } from "../workload.ts";

const SENSORS = 1000, MILLISECONDS_PER_HOUR = 3_600_000, HOURS_PER_YEAR = 8760;

/** SQL for a moment of 2023, to the millisecond. */
function momentSql(key: string, seed: number): string {
  const hour = uniformSql(key, seed, 0, HOURS_PER_YEAR - 1);
  const rest = uniformSql(key, seed + 1, 0, MILLISECONDS_PER_HOUR - 1);
  return `timestamp '2023-01-01' + to_hours(${hour}) + to_milliseconds(${rest})`;
}

/** `x` has a year's readings of many sensors, at irregular times and in no order. */
export function analysisFiles(rows: number): FileSpecs {
  const alarms = Math.ceil(rows / 1000), longest = Math.ceil(2 * HOURS_PER_YEAR * 3600 / alarms);
  return {
    survey: survey(rows),
    calibrations: {
      name: `calibrations-${rows}.parquet`,
      setup: numbersSql(Math.ceil(rows / 100)),
      query: `select ${uniformSql("i", 11, 1, SENSORS)} as sensor, ${momentSql("i", 12)} as t,
        min(${uniformSql("i", 14, 0, 1e6)}) / 1e6 as error from numbers group by all`,
    },
    // At any size, a reading falls in about one of these.
    alarms: {
      name: `alarms-${rows}.parquet`,
      setup: numbersSql(alarms),
      query: `select i::int as alarm, ${momentSql("i", 21)} as opened,
        opened + to_seconds(${uniformSql("i", 23, 0, longest)}) as closed from numbers`,
    },
    x: {
      name: `sensors-${rows}.parquet`,
      setup: numbersSql(rows),
      query: `select ${uniformSql("i", 1, 1, SENSORS)} as sensor, ${momentSql("i", 2)} as t,
        ${uniformSql("i", 4, 0, 1e8)} / 1e6 as v,
        20 + v / 4 + ${uniformSql("i", 5, 0, 1e7)} / 1e6 as w from numbers`,
    },
  };
}

export const ANALYSIS: readonly Question[] = [
  {
    name: "as-of",
    title: "Each reading with its sensor's latest calibration",
    large: true,
    lacuna: ({ x, calibrations }) =>
      x.joinAsOf(calibrations, { on: "t", by: "sensor" }).select("sensor", "v", "error"),
    sql: () =>
      `select x.sensor, v, error from x asof left join calibrations c
        on x.sensor = c.sensor and x.t >= c.t`,
  },
  {
    name: "range",
    title: "Each reading with every alarm that was open",
    large: true,
    lacuna: ({ x, alarms }) =>
      x.join(alarms, { where: (l, r) => l.t.ge(r.opened).and(l.t.lt(r.closed)) })
        .select("sensor", "v", "alarm"),
    sql: () => "select sensor, v, alarm from x join alarms on t >= opened and t < closed",
  },
  {
    name: "regression",
    title: "A line for each sensor, with standard errors",
    order: ["sensor"],
    lacuna: ({ x }) => x.select("sensor", "v", "w"),
    finish: (rows, options) => rows.groupBy("sensor").linearModel({ y: "w", x: ["v"], ...options }),
    // The first way is quicker, though plain sums lose digits on data with a large offset.
    sql: () =>
      [
        `select sensor, count(*) as n, sum(v) / n as mean, sum(w) / n as height,
          sum(v * v) - n * mean * mean as sxx, sum(v * w) - n * mean * height as sxy,
          sum(w * w) - n * height * height as syy from x group by sensor`,
        `select sensor, count(*) as n, avg(v) as mean, avg(w) as height, regr_sxx(w, v) as sxx,
          regr_sxy(w, v) as sxy, regr_syy(w, v) as syy from x group by sensor`,
      ].map((sums) =>
        `with fits as (select *, sxy / sxx as b, height - b * mean as a,
          (syy - b * sxy) / (n - 2) as s2 from (${sums}))
        select sensor, unnest(['(Intercept)', 'v']) as term, unnest([a, b]) as estimate,
          unnest([sqrt(s2 * (1 / n + mean * mean / sxx)), sqrt(s2 / sxx)]) as "stdError",
          estimate / "stdError" as t from fits order by sensor, term`
      ),
  },
  {
    name: "window",
    title: "Mean of each sensor's last seven days, at every reading",
    large: true,
    lacuna: ({ x }) =>
      x.groupBy("sensor")
        .derive((c) => ({ week: c.v.rolling({ by: c.t, span: [7, "day"] }).mean() }))
        .select("sensor", "week"),
    // SQL's range includes its start, so it begins a microsecond later.
    sql: () =>
      `select sensor, avg(v) over (partition by sensor order by t range between
        interval '${7 * 24 * MILLISECONDS_PER_HOUR * 1000 - 1} microseconds' preceding
        and current row) as week from x`,
  },
  {
    name: "local-day",
    title: "Mean reading of each day in New York",
    lacuna: ({ x }) =>
      x.derive((c) => ({ day: c.t.cast("date", { zone: "America/New_York" }).cast("i32") }))
        .groupBy("day").aggregate((c) => ({ v: c.v.mean() })),
    sql: () =>
      `select timezone('America/New_York', make_timestamptz(epoch_us(t)))::date
        - date '1970-01-01' as day, avg(v) as v from x group by day`,
  },
  {
    name: "explode",
    title: "Count and weight of each answer, from split and explode",
    order: ["answer"],
    lacuna: ({ survey }) =>
      survey.derive((c) => ({ answer: c.answers.split(";") })).explode("answer").groupBy("answer")
        .aggregate((c) => ({ n: count(), w: c.w.sum() })),
    sql: () =>
      `select answer, count(*) as n, sum(w) as w
      from (select unnest(string_split(answers, ';')) as answer, w from survey)
      group by answer order by answer`,
  },
];
