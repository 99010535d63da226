// The compiler checks this file: each proof must hold, and each marked line must fail.
import assert from "node:assert/strict";
import {
  across,
  coalesce,
  column,
  type DataFrame,
  desc,
  type Expr,
  fromRows,
  least,
  meanOf,
  pick,
  type Query,
  sumOf,
} from "../../mod.ts";

type Same<A, B> = 0 extends 1 & A ? false
  : [A, B, keyof A, keyof B] extends [B, A, keyof B, keyof A] ? true
  : false;
const rowOf = <Row>(_: Query<Row> | DataFrame<Row>) => ({ is<T>(_: Same<Row, T>) {} });
const valueOf = <V>(_: Expr<V>) => ({ is<T>(_: Same<V, T>) {} });

type Row = { name: string; x: number | null; n: number; day: Date; at: { y: number } | null };
const rows = fromRows<Row>([{ name: "a", x: 1.5, n: 2, day: new Date(0), at: { y: 1 } }]);
const small = rows.select("name", "x");

Deno.test("the types of rows flow through the verbs of analysis", () => {
  rowOf(rows.count("name")).is<{ name: string; n: number }>(true);
  rowOf(rows.count("n")).is<{ n: number; nn: number }>(true);
  rowOf(rows.groupBy("name", (c) => ({ big: c.x.gt(1) })).count())
    .is<{ name: string; big: boolean | null; n: number }>(true);
  rowOf(rows.groupBy("name").sample(1).sort((c) => [c.x.abs(), desc(c.day), "n"])).is<Row>(true);
  rowOf(rows.select("at").unnest("at")).is<{ y: number | null }>(true);
  rowOf(rows.select("name", "n").complete("name")).is<{ name: string; n: number | null }>(true);
  rowOf(small.complete("name", { fill: { x: 0 } })).is<{ name: string; x: number }>(true);
  rowOf(small.pivotLonger("x", { dropMissing: true, namesTo: "key" }))
    .is<{ name: string; key: "x"; value: number }>(true);
  rowOf(fromRows<{ x: number }>([{ x: 1 }]).withColumns({ z: column([1n], "i64") }))
    .is<{ x: number; z: bigint | null }>(true);
  rowOf(rows.aggregate((c) => across(c, ["x", "n"], (x) => x.mean())))
    .is<{ x: number | null; n: number | null }>(true);
  rows.derive((c) => {
    valueOf(coalesce(c.x, 0)).is<number>(true);
    valueOf(coalesce(c.x, c.x)).is<number | null>(true);
    valueOf(least(c.x, c.n)).is<number | null>(true);
    valueOf(least(c.x, c.n, { skipMissing: true })).is<number>(true);
    valueOf(sumOf(...pick(c, ["x", "n"]))).is<number | null>(true);
    valueOf(meanOf(...pick(c, /^[xn]$/))).is<number | null>(true);
    valueOf(c.n.clip(0, 1).sign().log2().atan2(1)).is<number>(true);
    valueOf(c.x.toFixed(1).padStart(5).slice(-2)).is<string | null>(true);
    valueOf(c.name.mode()).is<string | null>(true);
    valueOf(c.name.ntile(2)).is<number>(true);
    valueOf(c.n.rolling(2).count()).is<number>(true);
    valueOf(c.n.rolling({ by: c.day, span: [7, "day"] }).max()).is<number | null>(true);
    valueOf(c.x.interpolate({ by: c.day }).ewm({ halfLife: 2 })).is<number | null>(true);
    return {};
  });
});

Deno.test("what does not compile throws when it is run", () => {
  const wrong = [
    // @ts-expect-error: no such column
    () => rows.count("nme"),
    // @ts-expect-error: no such column
    () => rows.sort((c) => [desc(c.xx)]),
    // @ts-expect-error: no such column
    () => rows.derive((c) => across(c, ["x", "m"], (x) => x)),
    // @ts-expect-error: text has no mean
    () => rows.aggregate((c) => across(c, "name", (x) => x.mean())),
    // @ts-expect-error: text has no sum
    () => rows.derive((c) => ({ y: sumOf(c.name, c.x) })),
    // @ts-expect-error: text cannot fill numbers
    () => small.complete("name", { fill: { x: "none" } }),
    // @ts-expect-error: no such unit
    () => rows.derive((c) => ({ y: c.x.rolling({ by: c.day, span: [7, "days"] }).sum() })),
    // @ts-expect-error: one or the other
    () => rows.derive((c) => ({ y: c.x.ewm({ alpha: 0.5, halfLife: 1 }) })),
    // @ts-expect-error: numbers are not padded
    () => rows.derive((c) => ({ y: c.n.padStart(3) })),
  ];
  for (const attempt of wrong) assert.throws(attempt, /Cannot /);
});

Deno.test("the types of rows flow through joins and models", async () => {
  const a = fromRows<{ k: string; t: number }>([{ k: "a", t: 1 }]);
  const b = fromRows<{ k: string; t: number; u: number }>([{ k: "a", t: 1, u: 2 }]);
  type Both = { k: string; t: number; k_right: string; t_right: number; u: number };
  rowOf(a.join(b, { how: "cross" })).is<Both>(true);
  rowOf(a.join(b, { where: (l, r) => l.t.lt(r.u) })).is<Both>(true);
  rowOf(a.join(b, { on: "k", keepKeys: true })).is<Both>(true);
  rowOf(a.join(b, { on: "k", how: "left", where: (l, r) => l.t.lt(r.u) }))
    .is<{ k: string; t: number; t_right: number | null; u: number | null }>(true);
  rowOf(a.joinAsOf(b, { on: "t", by: "k" })).is<{ k: string; t: number; u: number | null }>(true);
  rowOf(a.joinAsOf(b.drop("k"), { on: { t: "u" } }))
    .is<{ k: string; t: number; t_right: number | null; u: number | null }>(true);
  rowOf(await b.groupBy("k").linearModel({ y: "u", x: [] }))
    .is<{ k: string; term: string; estimate: number; stdError: number | null; t: number | null }>(
      true,
    );
  // @ts-expect-error: nothing says which rows match
  assert.throws(() => a.join(b, { how: "left" }));
  // @ts-expect-error: the left frame has no such column
  assert.throws(() => a.join(b, { where: (l, r) => l.u.lt(r.u) }));
  // @ts-expect-error: the left frame has no such column
  assert.throws(() => a.joinAsOf(b, { on: "u" }));
  // @ts-expect-error: there is no such column
  await assert.rejects(a.linearModel({ y: "t", x: ["u"] }));
});
