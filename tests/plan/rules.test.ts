import { deepStrictEqual } from "node:assert/strict";
import { planOf } from "../../frame/internal.ts";
import { count, desc, type Frame, fromColumns, lit, wgsl, when } from "../../mod.ts";
import { optimise } from "../../plan/optimise_at_once.ts";
import { expressionsOf } from "../../plan/plan.ts";
import { printPlan } from "../../plan/print_plan.ts";

const t = fromColumns({ k: [1, 2, 3], a: [1, 2, 3], x: [0.5, 1.5, 2.5] });
const small = fromColumns({ k: [1], b: [4] });

const neighbour = (copyableArguments: boolean) =>
  wgsl({
    args: { ns: { column: "i32" } },
    returns: "i32",
    body: "return ns(row);",
    copyableArguments,
  });

function plans(title: string, query: Frame, expected: string): void {
  Deno.test(title, () => {
    deepStrictEqual(printPlan(optimise(planOf(query))), expected.replaceAll("\n  ", "\n").trim());
  });
}

plans(
  "constants are folded, and decided branches dropped",
  t.filter((c) => c.a.gt(lit(2).mul(3)).and(true)).derive((c) => ({
    a: when(lit(1).gt(2), 0).otherwise(c.a),
  })).select("a"),
  `
  filter a.gt(6)
    scan a (3 rows)`,
);

plans(
  "only the columns that are used are scanned, computed and sorted",
  t.derive((c) => ({ unused: c.x.sqrt() })).filter((c) => c.k.gt(0)).sort("a").select("a"),
  `
  sort by a
    project a
      filter k.gt(0)
        scan k, a (3 rows)`,
);

plans(
  "a count of rows scans no column",
  t.aggregate(() => ({ n: count() })),
  `
  aggregate n = count()
    scan no columns (3 rows)`,
);

plans(
  "a condition follows a rename, and stops at the column that it needs",
  t.rename({ a: "z" }).derive((c) => ({ y: c.x.sqrt() })).filter((c) => c.y.gt(1).and(c.z.gt(2)))
    .select("y"),
  `
  filter y.gt(1)
    project y = x.sqrt()
      project x
        filter a.gt(2)
          scan a, x (3 rows)`,
);

plans(
  "conditions go to both sides of an inner join",
  small.join(t, { on: "k" }).filter((c) => c.a.gt(1).and(c.b.gt(2))).select("k"),
  `
  project k
    join inner on k = "right.k"
      project k
        filter b.gt(2)
          scan k, b (1 row)
      project "right.k" = k
        filter a.gt(1)
          scan k, a (3 rows)`,
);

plans(
  "only conditions on the keys enter a side that is padded",
  t.join(small, { on: "k", how: "left" }).filter((c) => c.b.isMissing().and(c.k.gt(1))).select("b"),
  `
  project b
    filter b.isMissing()
      join left on k = "right.k"
        filter k.gt(1)
          scan k (3 rows)
        project b, "right.k" = k
          filter k.gt(1)
            scan k, b (1 row)`,
);

plans(
  "only conditions on keys pass an aggregate",
  t.groupBy("k").aggregate((c) => ({ s: c.a.sum() })).filter((c) => c.s.gt(1).and(c.k.gt(2))),
  `
  filter s.gt(1)
    aggregate s = a.sum() per k
      filter k.gt(2)
        scan k, a (3 rows)`,
);

plans(
  "no condition passes a window over all rows",
  t.select("a").derive((c) => ({ b: c.a.lag() })).filter((c) => c.a.gt(1)),
  `
  project a, b = c["a.lag(1)"]
    filter a.gt(1)
      window "a.lag(1)" = a.lag(1)
        scan a (3 rows)`,
);

plans(
  "a filter that can throw stays whole, and none passes it",
  t.select("a").sort("a").filter((c) => c.a.gt(0).and(c.a.cast("u8").gt(1))).filter((c) =>
    c.a.lt(9)
  ),
  `
  filter a.lt(9)
    filter a.gt(0).and(a.cast("u8").gt(1))
      sort by a
        scan a (3 rows)`,
);

plans(
  "neither filter nor slice crosses a function that reads other rows",
  t.select("a").derive((c) => ({ b: neighbour(false)(c.a).add(1) })).head(2).concat(
    t.select("a").derive((c) => ({ b: neighbour(false)(c.a).add(1) })),
  ).filter((c) => c.a.gt(1)),
  `
  concat
    filter a.gt(1)
      slice 0 to 2
        project a, b = wgsl(a).add(1)
          [1] scan a (3 rows)
    filter a.gt(1)
      project a, b = wgsl(a).add(1)
        same as [1]`,
);

plans(
  "both cross one that is proclaimed copyable",
  t.select("a").derive((c) => ({ b: neighbour(true)(c.a) })).filter((c) => c.a.gt(1)).head(2),
  `
  project a, b = wgsl(a)
    slice 0 to 2
      filter a.gt(1)
        scan a (3 rows)`,
);

plans(
  "the head of a sort needs no full sort",
  t.sort(desc("x"), "a").derive((c) => ({ y: c.x.sqrt() })).slice(1, 2).select("y"),
  `
  project y = x.sqrt()
    slice 1 to 2
      project x
        topK 2 by desc(x), a
          scan a, x (3 rows)`,
);

const sorted = t.select("a").sort("a");

plans(
  "a node with two readers is changed for neither",
  sorted.head(1).concat(sorted.filter((c) => c.a.gt(1))),
  `
  concat
    slice 0 to 1
      [1] sort by a
        scan a (3 rows)
    filter a.gt(1)
      same as [1]`,
);

Deno.test("equal expressions become one, and those that only look alike do not", () => {
  const query = fromColumns({ x: [0.5], s: ["a"] }).derive((c) => ({
    x: c.x.div(3).sqrt(),
    same: c.x.div(3).sqrt(),
    zero: c.x.mul(0),
    minusZero: c.x.mul(-0),
    s: c.s.matches(/a/),
    anyCase: c.s.matches(/a/i),
    one: c.s.isIn(["a,b"]),
    two: c.s.isIn(["a", "b"]),
  }));
  const exprs = expressionsOf(optimise(planOf(query)));
  deepStrictEqual(exprs.map((expr) => exprs.indexOf(expr)), [0, 1, 0, 3, 4, 5, 6, 7]);
});
