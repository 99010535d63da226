import { deepStrictEqual, ok } from "node:assert/strict";
import { cpuEngine } from "../../cpu/mod.ts";
import { frameOfTable, planOf } from "../../frame/internal.ts";
import { count, desc, type Frame, fromColumns, type Query } from "../../mod.ts";
import { optimiseLocally } from "../../plan/optimise.ts";
import { printPlan } from "../../plan/print_plan.ts";
import { testEngines } from "../support/engines.ts";
import { Random, runs, SEED } from "../support/random.ts";
import { checkSchemas } from "./check_schema.ts";
import { brieflyOn } from "../queries/depth.ts";

brieflyOn("native");

const numbers = (length: number, value: (row: number) => number) =>
  Int32Array.from({ length }, (_, row) => value(row));
const buyers = fromColumns({ buyer: numbers(20, (i) => 19 - i), town: numbers(20, (i) => i % 10) });
const sales = fromColumns({ sale: numbers(100, (i) => i), buyer: numbers(100, (i) => i % 20) });
const items = fromColumns({ sale: numbers(900, (i) => i % 100), n: numbers(900, (i) => i % 7) });

/** Projections are left out, since they only rename. */
function plans(title: string, query: Frame, expected: string): void {
  Deno.test(title, async () => {
    const plan = await optimiseLocally(planOf(query));
    checkSchemas(plan);
    const steps = (text: string) =>
      text.trim().split("\n").map((line) => line.trim().replace(/"right\.(\w+)"/g, "$1"))
        .filter((line) => !line.startsWith("project"));
    deepStrictEqual(steps(printPlan(plan)), steps(expected));
  });
}

const bought = items.join(sales, { on: "sale" }).join(buyers, { on: "buyer" });

plans(
  "the join with the smallest result comes first, and the largest scan stays on the left",
  buyers.join(sales, { on: "buyer" }).join(items, { on: "sale" }).filter((c) => c.town.eq(3))
    .aggregate((c) => ({ n: c.n.sum() })),
  `aggregate n = n.sum()
    join inner on sale = sale, right unique, unordered
      scan sale, n (900 rows)
      join inner on buyer = buyer, right unique, unordered
        scan sale, buyer (100 rows)
        filter town.eq(3)
          scan buyer, town (20 rows)`,
);

plans(
  "joins stay as written where their order shows",
  sales.join(items, { on: "sale" }).sort("n").select("buyer"),
  `sort by n
    join inner on sale = sale, left unique
      scan sale, buyer (100 rows)
      scan sale, n (900 rows)`,
);

plans(
  "look-ups change places under the first table, whose order they keep",
  bought.filter((c) => c.town.eq(3)),
  `join inner on sale = sale, right unique
    scan sale, n (900 rows)
    join inner on buyer = buyer, right unique, unordered
      scan sale, buyer (100 rows)
      filter town.eq(3)
        scan buyer, town (20 rows)`,
);

plans(
  "an order that nothing sees is not made",
  items.sort("sale").groupBy("n").aggregate(() => ({ rows: count() })).sort(desc("rows"), "n"),
  `sort by desc(rows), n
    aggregate rows = count() per n, unordered
      scan n (900 rows)`,
);

plans(
  "each side is filtered by what an or implies, and by conditions on the keys",
  items.join(sales, { on: "sale" })
    .filter((c) => c.n.eq(1).and(c.buyer.eq(2)).or(c.n.eq(3).and(c.buyer.eq(4))))
    .filter((c) => c.sale.lt(9)),
  `filter n.eq(1).and(buyer.eq(2)).or(n.eq(3).and(buyer.eq(4)))
    join inner on sale = sale, right unique
      filter n.eq(1).or(n.eq(3))
        filter sale.lt(9)
          scan sale, n (900 rows)
      filter buyer.eq(2).or(buyer.eq(4))
        filter sale.lt(9)
          scan sale, buyer (100 rows)`,
);

plans(
  "a group key goes if an earlier one determines it",
  bought.groupBy("town", "sale", "buyer").aggregate(() => ({})),
  `aggregate buyer = buyer.first({ skipMissing: false }) per town, sale
    join inner on sale = sale, right unique, unordered
      scan sale (900 rows)
      join inner on buyer = buyer, right unique, unordered
        scan sale, buyer (100 rows)
        scan buyer, town (20 rows)`,
);

const totals = () => items.groupBy("sale").aggregate((c) => ({ total: c.n.sum() }));

plans(
  "a small side's keys filter the input of a grouping",
  sales.filter((c) => c.buyer.eq(3)).join(totals(), { on: "sale" }),
  `join inner on sale = sale, right unique
    [1] filter buyer.eq(3)
      scan sale, buyer (100 rows)
    aggregate total = n.sum() per sale, unordered
      join semi on sale = sale
        scan sale, n (900 rows)
        same as [1]`,
);

plans(
  "a step that is written twice is computed once",
  totals().concat(totals()),
  `concat
    [1] aggregate total = n.sum() per sale
      scan sale, n (900 rows)
    same as [1]`,
);

/** Tables whose keys are unique, repeated, sparse or missing, joined at random. */
function randomJoins(random: Random): Query {
  const table = (name: string): Query => {
    const length = random.pick([0, 5, 12, 12, 40, 40]), spread = random.pick([1, 1, 1, 100_000]);
    const key = () =>
      Array.from({ length }, () => random.pick([null, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9]))
        .map((value) => value && value * (value > 7 ? spread : 1));
    const types = { [`${name}1`]: key(), [`${name}2`]: key() };
    const frame = fromColumns({ [`${name}0`]: numbers(length, (i) => i * 7 % length), ...types })
      .derive((c) => Object.fromEntries(Object.keys(types).map((of) => [of, c[of].cast("i32")])));
    const [id, a, b] = frame.columnNames;
    return random.pick([
      () => frame,
      () => frame,
      () => frame.filter((c) => c[id].lt(3)),
      () =>
        frame.filter((c) => c[b].gt(2)).derive((c) => ({ [b]: c[b].fillMissing(0).cast("i32") })),
      () => frame.groupBy(a).aggregate((c) => ({ [id]: c[id].max(), [b]: c[b].min() })),
      () => frame.groupBy(a, b).aggregate((c) => ({ [id]: c[id].max() })),
    ])();
  };
  let query = table("a");
  // A table's first column repeats no value, or seldom.
  const looksUp = random.pick([false, false, true]),
    name = (of = query) => random.pick(of.columnNames);
  for (const letter of "bcd".slice(random.pick([0, 0, 1]))) {
    const right = random.pick([1, 2, 3, 4, 5, 6]) === 1 ? query.distinct(name()) : table(letter);
    const on = Object.fromEntries(
      random.pick([[0], [0], [0], [0, 1]])
        .map(() => [name(), looksUp ? right.columnNames[0] : name(right)]),
    );
    const how = random.pick([..."iiiiiisalrf"]);
    const kinds = { i: "inner", s: "semi", a: "anti", l: "left", r: "right", f: "full" } as const;
    query = query.join(right, { on, how: kinds[how as keyof typeof kinds] });
    const [x, y] = [name(), name()];
    query = random.pick([
      () => query,
      () => query,
      () => query.filter((c) => c[x].le(c[y])),
      () => query.filter((c) => c[x].lt(4).and(c[y].gt(0)).or(c[x].gt(5).and(c[y].ne(2)))),
    ])();
  }
  const keys = [...new Set([name(), name(), name()])], summed = name();
  const grouped = query.groupBy(...keys).aggregate((c) => ({ n: count(), sum: c[summed].sum() }));
  return random.pick([
    grouped,
    grouped,
    grouped.sort(desc("n"), ...keys.toReversed()),
    grouped.sort(desc("n")).head(4),
    query.sort(keys[0]),
    query,
  ]);
}

testEngines(
  "planned joins give the rows of those written, in their order",
  async (engine, name) => {
    let rows = 0;
    for (let seed = SEED; seed < SEED + runs(name === "cpu" ? 600 : 12); seed++) {
      const query = randomJoins(new Random(seed)), written = planOf(query);
      const expected = frameOfTable(await cpuEngine.collect(written)).toRows();
      const planned = await optimiseLocally(written);
      checkSchemas(planned);
      const context = `seed ${seed}\n${printPlan(written)}\nbecame\n${printPlan(planned)}`;
      deepStrictEqual((await query.collect({ engine })).toRows(), expected, context);
      rows += expected.length;
    }
    ok(rows > 0);
  },
);
