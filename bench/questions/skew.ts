import type { ColumnSpec, TableSpecs } from "../data/generate.ts";
import { codes, measure, uniqueKeys } from "../data/shapes.ts";
import type { Question } from "../workload.ts";
import { sortBy, sumBy } from "./core.ts";

/** Each key twice: uniform, and with one value on 90% of the rows. */
export function skewTables(rows: number, missing: number): TableSpecs {
  const groups = Math.max(10, Math.round(rows / 100));
  const keys = [codes("few", 40, 100, { missing }), codes("many", 41, groups, { missing })];
  const skewed = (key: ColumnSpec): ColumnSpec => ({ ...key, name: `${key.name}_skew`, skew: 0.9 });
  return {
    x: { rows, columns: [...keys, ...keys.map(skewed), measure("v", 42, missing)] },
    lookup: { rows: groups, columns: [uniqueKeys("id", groups), measure("w", 43, missing)] },
  };
}

function bothWays(key: string, make: (key: string) => Question): Question[] {
  const uniform = make(key), { name, title } = uniform;
  return [uniform, {
    ...make(`${key}_skew`),
    name: `${name}-skewed`,
    title: `${title}, one key on 90% of rows`,
    baseline: name,
  }];
}

export const SKEW: readonly Question[] = [
  ...bothWays("few", (key) => sumBy("few", "Sum by 100 groups", key, "v")),
  ...bothWays("many", (key) => sumBy("many", "Sum by N/100 groups", key, "v")),
  ...bothWays("many", (key) => ({
    name: "sparse",
    title: "Sum by N/100 sparse 64-bit keys",
    lacuna: ({ x }) =>
      x.derive((c) => ({ k: c[key].mul(1_000_000_007) })).groupBy("k").unordered()
        .aggregate((c) => ({ total: c.v.sum() })),
    sql: () => `select ${key}::bigint * 1000000007 as k, sum(v) as total from x group by k`,
  })),
  ...bothWays("many", (key) => ({
    name: "lookup",
    title: "Join with N/100 rows",
    large: true,
    lacuna: ({ x, lookup }) => x.select(key, "v").join(lookup, { on: { [key]: "id" } }),
    sql: () => `select ${key}, v, w from x join lookup on ${key} = id`,
  })),
  ...bothWays("many", (key) => sortBy("order", "Sort by an integer", key, "v")),
];
