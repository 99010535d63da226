import { corr, count, desc } from "../../mod.ts";
import type { Question } from "../workload.ts";

// The group-by questions of db-benchmark. None asks for an order of groups.

type Basic = Readonly<Record<string, "sum" | "mean">>;

/** A sum or a mean of each of some columns, under the column's own name. */
function basic(name: string, title: string, keys: string[], aggregates: Basic): Question {
  const entries = Object.entries(aggregates);
  const each = <T>(make: (column: string, op: Basic[string]) => T): Record<string, T> =>
    Object.fromEntries(entries.map(([column, op]) => [column, make(column, op)]));
  return {
    name,
    title,
    reads: [...keys, ...Object.keys(aggregates)],
    lacuna: ({ x }) =>
      x.groupBy(...keys).unordered().aggregate((c) => each((column, op) => c[column][op]())),
    sql: () =>
      `select ${keys}, ${entries.map(([column, op]) => `${op}(${column}) as ${column}`)}
      from x group by ${keys}`,
    polars: (pl, { x }) =>
      x.groupBy(keys, false).agg(...entries.map(([column, op]) => pl.col(column)[op]())),
    arquero: (aq, { x }) => x.groupby(keys).rollup(each((column, op) => aq.op[op](column))),
  };
}

const IDS = ["id1", "id2", "id3", "id4", "id5", "id6"];

export const GROUPBY: readonly Question[] = [
  basic("g1", "Sum v1 by id1", ["id1"], { v1: "sum" }),
  basic("g2", "Sum v1 by id1, id2", ["id1", "id2"], { v1: "sum" }),
  basic("g3", "Sum v1 and mean v3 by id3", ["id3"], { v1: "sum", v3: "mean" }),
  basic("g4", "Mean of each v by id4", ["id4"], { v1: "mean", v2: "mean", v3: "mean" }),
  basic("g5", "Sum of each v by id6", ["id6"], { v1: "sum", v2: "sum", v3: "sum" }),
  {
    name: "g6",
    title: "Median and sd of v3 by id4, id5",
    reads: ["id4", "id5", "v3"],
    lacuna: ({ x }) =>
      x.groupBy("id4", "id5").unordered()
        .aggregate((c) => ({ middle: c.v3.median(), sd: c.v3.sd() })),
    sql: () => "select id4, id5, median(v3) as middle, stddev(v3) as sd from x group by id4, id5",
    polars: (pl, { x }) =>
      x.groupBy(["id4", "id5"], false)
        .agg(pl.col("v3").median().alias("middle"), pl.col("v3").std().alias("sd")),
  },
  {
    name: "g7",
    title: "Max v1 minus min v2 by id3",
    reads: ["id3", "v1", "v2"],
    lacuna: ({ x }) =>
      x.groupBy("id3").unordered().aggregate((c) => ({ gap: c.v1.max().sub(c.v2.min()) })),
    sql: () => "select id3, max(v1) - min(v2) as gap from x group by id3",
    polars: (pl, { x }) =>
      x.groupBy("id3", false).agg(pl.col("v1").max().sub(pl.col("v2").min()).alias("gap")),
  },
  {
    name: "g8",
    title: "Two largest v3 by id6",
    reads: ["id6", "v3"],
    large: true,
    lacuna: ({ x }) =>
      x.select("id6", "v3").dropMissing("v3").groupBy("id6").unordered().topK(2, desc("v3")),
    sql: () => "select id6, unnest(max(v3, 2)) as v3 from x where v3 is not null group by id6",
    polars: (pl, { x }) =>
      x.filter(pl.col("v3").isNotNull()).groupBy("id6", false)
        .agg(pl.col("v3").sort(true).head(2)).explode("v3"),
  },
  {
    name: "g9",
    title: "Squared correlation of v1, v2 by id2, id4",
    reads: ["id2", "id4", "v1", "v2"],
    lacuna: ({ x }) =>
      x.groupBy("id2", "id4").unordered().aggregate((c) => ({ r2: corr(c.v1, c.v2).pow(2) })),
    sql: () => "select id2, id4, pow(corr(v1, v2), 2) as r2 from x group by id2, id4",
    polars: (pl, { x }) =>
      x.groupBy(["id2", "id4"], false).agg(pl.pearsonCorr("v1", "v2").pow(2).alias("r2")),
  },
  {
    name: "g10",
    title: "Sum v3 and count by all six ids",
    reads: [...IDS, "v3"],
    large: true,
    lacuna: ({ x }) =>
      x.groupBy(...IDS).unordered().aggregate((c) => ({ v3: c.v3.sum(), n: count() })),
    sql: () => `select ${IDS}, sum(v3) as v3, count(*) as n from x group by ${IDS}`,
    polars: (pl, { x }) => x.groupBy(IDS, false).agg(pl.col("v3").sum(), pl.len().alias("n")),
  },
];
