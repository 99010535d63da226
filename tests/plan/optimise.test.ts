import { deepStrictEqual, ok, rejects } from "node:assert/strict";
import { cpuEngine } from "../../cpu/mod.ts";
import { frameOfTable, planOf } from "../../frame/internal.ts";
import { count, fromColumns, lit, type Query, wgsl, when } from "../../mod.ts";
import { optimiseLocally } from "../../plan/optimise.ts";
import { optimise, RULES } from "../../plan/optimise_at_once.ts";
import { expressionsOf } from "../../plan/plan.ts";
import { nodesOf } from "../../plan/expr.ts";
import { printPlan } from "../../plan/print_plan.ts";
import { graphOf, hasStep } from "../../plan/rules/walk.ts";
import { toStorage, withTypes } from "../../plan/storage.ts";
import { assertColumns } from "../support/compare.ts";
import { testEngines, testGpus, testShared } from "../support/engines.ts";
import { Random, runs, SEED } from "../support/random.ts";
import { randomQuery, VERB_NAMES, type VerbName } from "../support/random_query/mod.ts";
import { checkSchemas, plain } from "./check_schema.ts";

/** The verbs that the rules move, three times over. */
const MOVED: VerbName[] = Array(3).fill(["filter", "dropMissing", "select", "slice"]).flat();

testShared("each rule keeps a random plan's schemas and its result", async () => {
  const changed = new Set<unknown>();
  for (let seed = SEED; seed < SEED + runs(120); seed++) {
    const random = new Random(seed);
    const verbs = [VERB_NAMES, VERB_NAMES, MOVED, [...VERB_NAMES, ...MOVED], MOVED]
      .map((choices) => random.pick(choices));
    const query = await randomQuery(seed, { verbs, rows: 60 }), expected = await query.expected();
    const written = planOf(query.build(query.frames));
    let plan = written;
    for (
      const rule of [function none() {
        return written;
      }, ...RULES]
    ) {
      const before = printPlan(plan);
      plan = rule(plan);
      if (printPlan(plan) !== before) changed.add(rule);
      const context = `${query.describe()}\nAfter ${rule.name}:\n${printPlan(plan)}\n`;
      checkSchemas(plan);
      deepStrictEqual(plain(plan.schema), plain(written.schema), context);
      assertColumns(
        frameOfTable(withTypes(await cpuEngine.collect(toStorage(plan)), plan.schema)),
        expected,
        context,
      );
    }
  }
  // Sharing does not show in print.
  if (runs(120) >= 120) deepStrictEqual(changed.size, RULES.length - 1);
});

Deno.test("the rules that a plan does not load would not have changed it", async () => {
  const frame = fromColumns({ x: [1, 2] });
  const plans = [
    frame.filter(() => lit(true)),
    frame.derive((c) => ({ y: c.x.gt(1).and(true) })),
    frame.derive((c) => ({ y: c.x.add(lit(2).mul(3)) })),
    frame.derive((c) => ({ y: when(lit(true), c.x).otherwise(0) })),
    frame.sort("x").concat(frame.sort("x")),
  ].map((query) => planOf(query));
  for (let seed = SEED; seed < SEED + runs(30); seed++) {
    const query = await randomQuery(seed, { rows: 5 });
    plans.push(planOf(query.build(query.frames)));
  }
  for (const plan of plans.filter((plan) => !hasStep(plan, "join"))) {
    deepStrictEqual(printPlan(await optimiseLocally(plan)), printPlan(optimise(plan)));
  }
});

testEngines("a row that an earlier verb removed never throws", async (engine) => {
  const frame = fromColumns({ id: [1, 2, 3], n: [5, 300, 7], text: ["5", "n/a", "7"] });
  const removals: Query[] = [
    frame.filter((c) => c.id.ne(2)),
    frame.filter((c) => c.id.mul(2 ** 40).ne(2 ** 41)),
    frame.derive((c) => ({ odd: c.id.mod(2).eq(1) })).filter((c) => c.odd),
    frame.join(fromColumns({ id: [1, 3] }), { on: "id" }),
    frame.join(fromColumns({ id: [2] }), { on: "id", how: "anti" }),
    frame.sort("n").head(2),
    frame.filter((c) => c.n.lt(c.n.mean())),
  ];
  for (const kept of removals) {
    const risky = kept.filter((c) => c.id.gt(0).and(c.n.cast("u8").eq(c.text.cast("u8"))))
      .filter((c) => c.id.lt(9)).select("id");
    deepStrictEqual((await risky.collect({ engine })).column("id").toArray(), [1, 3]);
  }
  await rejects(frame.filter((c) => c.n.cast("u8").gt(0)).collect({ engine }), RangeError);
});

testEngines("a constant that throws does so only where a row reaches it", async (engine) => {
  const query = (least: number) =>
    fromColumns({ n: [1, 2] })
      .derive((c) => ({ n: when(c.n.ge(least), lit(300).cast("u8")).otherwise(0) }));
  deepStrictEqual((await query(3).collect({ engine })).column("n").toArray(), [0, 0]);
  await rejects(query(2).collect({ engine }), RangeError);
});

testEngines("a later filter does not hide a broken relationship", async (engine) => {
  const joined = fromColumns({ k: [1, 2] })
    .join(fromColumns({ k: [1, 1], v: [1, 2] }), { on: "k", relationship: "many-to-one" });
  await rejects(joined.filter((c) => c.v.eq(1)).collect({ engine }), /many-to-one/);
});

testEngines("a filter on a float key sees 0 for -0", async (engine) => {
  const counts = fromColumns({ k: Float64Array.of(-0, 0, -1) }).groupBy("k")
    .aggregate(() => ({ n: count() })).filter((c) => lit(1).div(c.k).gt(0));
  deepStrictEqual((await counts.collect({ engine })).toRows(), [{ k: 0, n: 2 }]);
});

testGpus(
  "a function of neighbours gives the same values under a filter or slice",
  async (engine) => {
    const previous = wgsl({
      args: { xs: { column: "i32" } },
      returns: "i32",
      body: "if (row == 0u) { return -1; } return xs(row - 1u);",
    });
    const shifted = fromColumns({ x: [10, 20, 30, 40] }).derive((c) => ({ before: previous(c.x) }));
    for (const later of [shifted.filter((c) => c.x.gt(20)), shifted.slice(2)]) {
      deepStrictEqual((await later.collect({ engine })).column("before").toArray(), [20, 30]);
    }
  },
);

Deno.test("a long chain, and a plan or expression that doubles, stay in proportion", () => {
  const frame = fromColumns({ a: [1.5], b: [2.5] });
  let chain: Query = frame.head(1), doubling: Query = frame.head(1);
  for (let i = 0; i < 300; i++) {
    chain = chain.derive((c) => ({ a: c.a.add(i) })).sort("a").filter((c) => c.b.gt(i));
  }
  for (let i = 0; i < 60; i++) {
    doubling = doubling.head(9).concat(doubling).filter((c) => c.a.gt(i));
  }
  const squared = frame.filter((c) => Array(200).fill(0).reduce((x) => x.mul(x), c.a).gt(0));
  for (const query of [chain, doubling, squared]) {
    const size = (plan = planOf(query)) =>
      graphOf(plan).nodes.reduce((sum, node) => sum + 1 + nodesOf(expressionsOf(node)).size, 0);
    const optimised = optimise(planOf(query));
    checkSchemas(optimised);
    ok(size(optimised) <= 20 * size(), `${size()} nodes became ${size(optimised)}`);
    ok(printPlan(optimised).length < 500 * size());
  }
});
