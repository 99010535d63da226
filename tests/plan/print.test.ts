import { deepStrictEqual, ok } from "node:assert/strict";
import { planOf } from "../../frame/internal.ts";
import {
  column,
  corr,
  desc,
  type Frame,
  fromColumns,
  lit,
  rowNumber,
  struct,
  when,
} from "../../mod.ts";
import { expressionsOf } from "../../plan/plan.ts";
import { printExpr } from "../../plan/print_expr.ts";
import { printPlan, printStep } from "../../plan/print_plan.ts";
import { graphOf } from "../../plan/rules/walk.ts";
import type { Value } from "../queries/edges.ts";

const frame = fromColumns({
  n: [1],
  x: [0.5],
  s: ["a"],
  "odd\nname": [1n],
  day: column([new Date(0)], "date"),
  u: column([{ tag: "A", value: 1 }], { union: { A: "i32", B: "i32", C: "i32" } }),
});

/** The text of the first thing that `build` computes. */
function printed(build: (c: Value) => Value): string {
  const [, first] = graphOf(planOf(frame.derive((c) => ({ result: build(c) })))).nodes;
  return printExpr(expressionsOf(first).at(-1)!);
}

Deno.test("an expression prints as it was written", () => {
  const scope = { lit, when, struct, corr, rowNumber };
  for (
    const text of [
      "n.add(x).gt(-0).and(s.isMissing().not())",
      "lit(1).sub(n)",
      'c["odd\\nname"].mul(2n)',
      'when(n.gt(1), "a").when(n.lt(0), s).otherwise(null)',
      'x.cast("u8", { invalid: "missing" })',
      's.isIn(["a", "b"])',
      's.replace(/a+/i, "b").extract(/(b)/, 1).parseDate("%Y")',
      'u.match({ A: u.as("A"), _: 0 })',
      'struct({ a: u.is("B"), "b c": u.tag() })',
      "x.quantile(0.25)",
      "x.first({ skipMissing: false })",
      "corr(x, n)",
      "rowNumber()",
      "x.lead(2)",
      "x.rolling(3).mean()",
      "x.rank({ descending: true })",
    ]
  ) {
    const source = text.replace(/(A|_): /g, "$1: () => ");
    const build = new Function("c", "{ n, x, s, u }", ...Object.keys(scope), `return ${source}`);
    deepStrictEqual(printed((c) => build(c, c, ...Object.values(scope))), text);
  }
  deepStrictEqual(printed((c) => c.day.gt("2024-03-31")), "day.gt(2024-03-31)");
});

Deno.test("long text, long lists and expressions that double are cut short", () => {
  const builds = [
    (c: Value) => c.s.eq("😀".repeat(5000)),
    (c: Value) => c.n.isIn([...Array(5000).keys()]),
    (c: Value) => Array(100).fill(0).reduce((x) => x.mul(x), c.x),
  ];
  for (const text of builds.map(printed)) ok(text.length < 2000 && text.includes("…"), text);
});

Deno.test("each step prints on one line", () => {
  const t = frame.select("n", "x"), keys = fromColumns({ n: Array(1234).fill(1) });
  const steps: [Frame, string][] = [
    [keys, "scan n (1,234 rows)"],
    [frame.select("odd\nname"), 'project "odd\\nname"'],
    [t.slice(-2), "slice -2 to the end"],
    [t.distinct("n"), "distinct n"],
    [t.groupBy("n").topK(2, desc("x")), "topK 2 by desc(x) per n"],
    [
      t.groupBy("n").unordered().aggregate((c) => ({ m: c.x.max() })),
      "aggregate m = x.max() per n, unordered",
    ],
    [t.pivotLonger(["x"]), "unpivot x into name, value"],
    [
      t.join(keys, { on: "n", how: "semi", relationship: "many-to-one" }),
      'join semi on n = "right.n", many-to-one',
    ],
  ];
  for (const [query, line] of steps) deepStrictEqual(printStep(planOf(query)), line);
  deepStrictEqual(printPlan(planOf(keys.sort("n"))), "sort by n\n  scan n (1,234 rows)");
});
