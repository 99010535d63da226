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
  return {
    survey: survey(rows),
    x: {
      name: `readings-${rows}.parquet`,
      setup: numbersSql(rows),
      query: `select ${uniformSql("i", 1, 1, SENSORS)} as sensor, ${momentSql("i", 2)} as t,
        ${uniformSql("i", 4, 0, 1e8)} / 1e6 as v from numbers`,
    },
  };
}

export const ANALYSIS: readonly Question[] = [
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
      x.derive((c) => ({ day: c.t.cast("date", { zone: "America/New_York" }) }))
        .groupBy("day").aggregate((c) => ({ v: c.v.mean() })),
    sql: () =>
      `select timezone('America/New_York', timezone('UTC', t))::date as day, avg(v) as v
        from x group by day`,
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
