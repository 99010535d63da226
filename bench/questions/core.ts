import { count } from "../../mod.ts";
import type { Question } from "../workload.ts";

const threshold = (run: number): number => 50 + run / 1024;

/** The sum of `value` for each value of `key`. */
export function sumBy(name: string, title: string, key: string, value: string): Question {
  return {
    name,
    title,
    reads: [key, value],
    lacuna: ({ x }) => x.groupBy(key).aggregate((c) => ({ total: c[value].sum() })),
    sql: () => `select ${key}, sum(${value}) as total from x group by ${key}`,
    polars: (pl, { x }) => x.groupBy(key, false).agg(pl.col(value).sum().alias("total")),
  };
}

/** A sort by `key`, with `other` riding along. */
export function sortBy(name: string, title: string, key: string, other: string): Question {
  return {
    name,
    title,
    large: true,
    sortedBy: key,
    lacuna: ({ x }) => x.select(key, other).sort(key),
    sql: () => `select ${key}, ${other} from x order by ${key}`,
    polars: (_, { x }) => x.select(key, other).sort(key, false, true),
  };
}

export const CORE: readonly Question[] = [
  {
    name: "filter-sum",
    title: "Filter and f64 sum, a new threshold each run",
    reads: ["v3"],
    lacuna: ({ x }, run) =>
      x.filter((c) => c.v3.gt(threshold(run))).aggregate((c) => ({ total: c.v3.sum() })),
    sql: (run) => `select sum(v3) as total from x where v3 > ${threshold(run)}::double`,
    polars: (pl, { x }, run) =>
      x.filter(pl.col("v3").gt(threshold(run))).select(pl.col("v3").sum().alias("total")),
  },
  sumBy("int-by-100", "Integer sum by 100 groups", "id4", "v1"),
  sumBy("f64-by-100", "f64 sum by 100 groups", "id4", "v3"),
  sumBy("f64-by-many", "f64 sum by N/100 groups, download included", "id6", "v3"),
];

export const SORT: Question = sortBy("sort", "Sort by an f64 key, with an i32 column", "v3", "id6");

export const FILTER_GROUP: Question = {
  name: "filter-group",
  title: "Filter, then count and f64 sum by 100 groups",
  reads: ["id4", "v3"],
  lacuna: ({ x }, run) =>
    x.filter((c) => c.v3.gt(threshold(run))).groupBy("id4")
      .aggregate((c) => ({ n: count(), total: c.v3.sum() })),
  sql: (run) =>
    `select id4, count(*) as n, sum(v3) as total from x
    where v3 > ${threshold(run)}::double group by id4`,
};
