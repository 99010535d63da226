import type { TableSpecs } from "../data/generate.ts";
import { codes, measure, uniqueKeys } from "../data/shapes.ts";
import type { Question } from "../workload.ts";
import { sortBy } from "./core.ts";

/** Each table has an `i32` and an `f64`. */
export const SPILL_ROW_BYTES = 12;

export function spillTables(rows: number): TableSpecs {
  return {
    x: { rows, columns: [codes("k", 50, rows), measure("v", 51, 0)] },
    y: { rows, columns: [uniqueKeys("id", rows), measure("w", 52, 0)] },
    z: { rows, columns: [codes("k", 53, rows / 100), measure("v", 54, 0)] },
  };
}

export const SPILL: readonly Question[] = [
  { ...sortBy("sort", "Sort by an f64 key, with an i32 column", "v", "k"), large: false },
  {
    name: "window",
    title: "Rank within N/100 groups",
    lacuna: ({ z }) => z.groupBy("k").derive((c) => ({ r: c.v.rank() })),
    sql: () => "select k, v, rank() over (partition by k order by v) as r from z",
  },
  {
    name: "join",
    title: "Join two tables of N rows",
    lacuna: ({ x, y }) => x.join(y, { on: { k: "id" } }),
    sql: () => "select k, v, w from x join y on k = id",
  },
];
