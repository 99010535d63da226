import { wgsl } from "../../mod.ts";
import type { TableSpec } from "../data/generate.ts";
import { codes, measure } from "../data/shapes.ts";
import type { Question } from "../workload.ts";

export function unionTable(rows: number, missing: number): TableSpec {
  const union = codes("u", 31, 400_000, { type: "union", missing });
  return { rows, columns: [measure("v", 30, missing), union, codes("n", 32, 1_000_000)] };
}

/** One function of a whole column, which in fact reads its own row alone. */
function userFunction(name: string, title: string, copyableArguments: boolean): Question {
  return {
    name,
    title,
    reads: ["n"],
    lacuna: ({ x }) => {
      const triple = wgsl({
        args: { ns: { column: "i32" } },
        returns: "i32",
        body: "return 3 * ns(row) + 1;",
        copyableArguments,
      });
      return x.derive((c) => ({ y: triple(c.n) })).aggregate((c) => ({ total: c.y.sum() }));
    },
    sql: () => "select sum(3 * n + 1) as total from x",
  };
}

export const UNIONS: readonly Question[] = [
  {
    name: "plain-sum",
    title: "Sum of a nullable f64",
    reads: ["v"],
    lacuna: ({ x }) => x.aggregate((c) => ({ total: c.v.sum() })),
    sql: () => "select sum(v) as total from x",
  },
  {
    name: "match-sum",
    title: "Match over i32, i64, f32 and f64, and sum",
    reads: ["u"],
    baseline: "plain-sum",
    lacuna: ({ x }) =>
      x.aggregate((c) => ({
        total: c.u.match({
          a: (value) => value.cast("f64"),
          b: (value) => value.cast("f64"),
          c: (value) => value.cast("f64"),
          d: (value) => value,
        }).sum(),
      })),
    sql: () => [
      `select sum(case union_tag(u) when 'a' then u.a::double when 'b' then u.b::double
        when 'c' then u.c::double else u.d end) as total from x`,
      "select sum(coalesce(u.a::double, u.b::double, u.c::double, u.d)) as total from x",
    ],
  },
  userFunction("copyable", "A user function with copyableArguments, and sum", true),
  { ...userFunction("whole-column", "The same function without it", false), baseline: "copyable" },
];
