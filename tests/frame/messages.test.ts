import { deepStrictEqual, doesNotMatch, match, ok, rejects, throws } from "node:assert/strict";
import { column, count, fromColumns, readCsv, readJson, when } from "../../mod.ts";
import { testEngines } from "../support/engines.ts";
import { assertColumns } from "./support.ts";
import { brieflyOn } from "../queries/depth.ts";

brieflyOn("native");

// deno-lint-ignore no-explicit-any
type Unchecked = any;

const frame: Unchecked = fromColumns({
  x: [1, 3],
  t: [new Date(1), new Date(2)],
  u: [{ tag: "A", value: 1 }, null],
});

Deno.test("|| and ?? after an expression are refused however the callback is written", () => {
  const refused: ((c: Unchecked) => unknown)[] = [
    ({ x }) => x.eq(1) || x.eq(3),
    ({ t: _, x: größe }) => größe.eq(1) || größe.eq(3),
    function ({ x }) {
      return (x ?? 0).gt(1);
    },
    (c) => {
      const { x } = c, one = x.eq(1);
      return one || x.eq(3);
    },
    (c) => {
      let test = c.x.eq(1);
      test ||= c.x.eq(3);
      return test;
    },
    ($) => ({ ...$ }.x.gt(0).and($.x.eq(1) || $.x.eq(3))),
    (c) => count().gt(1) || c.x.eq(3),
    (c) => when(c.x.eq(1), true).otherwise(null) ?? false,
    (c) => c.x.cast("string").matches(/"/) || c.x.cast("string").matches(/"1/),
  ];
  for (const test of refused) throws(() => frame.filter(test), /follows an expression/, `${test}`);
  const arm = (a: Unchecked) => a ?? 0;
  throws(() => frame.derive((c: Unchecked) => ({ y: c.u.match({ A: arm }) })), /\?\? follows/);

  const limits: Unchecked = {}, names = ["x"];
  const allowed: ((c: Unchecked) => unknown)[] = [
    ({ x }) => x.gt(limits.x ?? 0),
    ({ x }) => x.isIn([0].map((x) => x || 1)),
    (c) => c.x.gt(limits.count?.() || 0),
    (c) => c[names.find((name) => name.startsWith("x") || name.endsWith("x")) ?? "t"].gt(0),
    (c) => {
      let test: Unchecked;
      for (const name of names) test = test?.or(c[name].gt(0)) ?? c[name].gt(0);
      return test;
    },
  ];
  for (const test of allowed) ok(frame.filter(test));
});

Deno.test("only a near spelling is suggested", () => {
  throws(() => frame.join(frame, { on: "x", how: "sideways" }), /"sideways". The choices are/);
  throws(() => frame.join(frame, { on: "x", how: "lefr" }), /Did you mean "left"/);
  throws(() => frame.select("y"), /no column "y". The choices are "x"/);
});

Deno.test("a column made in the same call is named as such", () => {
  throws(() => frame.derive((c: Unchecked) => ({ a: c.x, b: c.a })), /chain two derives/);
  throws(() => frame.derive((c: Unchecked) => ({ b: c.a })), /no column "a"/);
});

Deno.test("errors escape the controls in what they quote", async () => {
  const cell = "a\u009b\u202eb", encode = (text: string) => new TextEncoder().encode(text);
  const failures = [
    () => readCsv(encode(`x\n${cell}\n`), { types: { x: "i32" } }),
    () => readJson(encode(`[{"x":"${cell}"}]`), { types: { x: "i32" } }),
    () => readJson(encode(`[{"x":${cell}}]`)),
    () => column([cell as never], "i32"),
    () => fromColumns({ [cell]: [1] }).select("y"),
    () => fromColumns({ [cell]: [1, "a"] }),
    () => fromColumns({ s: [{ [cell]: 1 }] }).sort("s"),
    () => fromColumns({ s: [cell] }).derive((c) => ({ n: c.s.cast("i32") })).collect(),
  ];
  for (const fail of failures) {
    await rejects(async () => await fail(), ({ message }: Error) => {
      doesNotMatch(message, /[\u009b\u202e]/);
      match(message, /a\\u009b\\u202eb/);
      return true;
    });
  }
});

testEngines("messages show the user's own expression", async (engine) => {
  throws(
    () => frame.derive((c: Unchecked) => ({ y: c.t.year().upper() })),
    /found t\.year\(\) \(i32\)/,
  );
  await rejects(
    frame.derive((c: Unchecked) => ({ y: c.t.truncate("day").addDays(c.x.mul(2 ** 40)) }))
      .collect({ engine }),
    /compute t\.truncate\("day"\)\.addDays\(x\.mul\(1099511627776\)\): .* fit in timestamp$/,
  );
});

testEngines("a failed relationship shows the key that repeats", async (engine) => {
  const once = fromColumns({ k: ["a", "b"], n: [1, 2] });
  const twice = fromColumns({ k: [null, null, "a", "b", "b"], n: [1, 1, 1, 2, 2] });
  await rejects(
    once.join(twice, { on: ["k", "n"], relationship: "many-to-one" }).collect({ engine }),
    /^RangeError: .* repeats in the right frame: "b", 2 is in 2 rows$/,
  );
  await rejects(
    twice.join(once, { on: "k", relationship: "one-to-one" }).toGpu({ engine }),
    /left frame: "b" is in 2 rows$/,
  );
});

testEngines("a join throws where widening would change a key", async (engine) => {
  const floats = fromColumns({ k: column([7], "f64") });
  for (const type of ["i64", "u64"] as const) {
    const big = fromColumns({ k: column([2n ** 53n, 2n ** 53n + 1n, null], type) }) as Unchecked;
    const joins = [[big, floats, "full"], [floats, big, "full"], [floats, big, "right"]];
    for (const [left, right, how] of joins) {
      await rejects(
        left.join(right, { on: "k", how }).collect({ engine }),
        /^RangeError: Cannot join on "k": .* exactly/,
      );
    }
    const exact = big.filter((c: Unchecked) => c.k.ne(2n ** 53n + 1n).fillMissing(true));
    await assertColumns(exact.join(floats, { on: "k", how: "full" }), engine, {
      k: [2 ** 53, null, 7],
    });
  }
});

testEngines("quantiles keep infinities, and do not overflow", async (engine) => {
  const pairs = [[-Infinity, 3], [3, Infinity], [-1.7e308, 1.7e308], [-Infinity, Infinity]];
  const values = fromColumns({ x: pairs.flat(), g: [0, 0, 1, 1, 2, 2, 3, 3] });
  const medians = [-Infinity, Infinity, 0, NaN];
  await assertColumns(
    values.groupBy("g").aggregate((c) => ({ m: c.x.median(), q: c.x.quantile(0.25) })).drop("g"),
    engine,
    { m: medians, q: [-Infinity, Infinity, -1.7e308 * 0.75 + 1.7e308 * 0.25, NaN] },
  );
  const summary = fromColumns({ ...pairs } as Unchecked).describe();
  await assertColumns(summary.select("median"), engine, { median: medians });
});

testEngines("describe gives the extremes of dates", async (engine) => {
  const [early, late] = [new Date("1969-07-20"), new Date("2024-02-29")];
  const dated = fromColumns({ n: [1, 2, 3], on: column([late, null, early], "date") });
  const summary = dated.describe().select("type", "mean", "earliest", "latest");
  deepStrictEqual(summary.types.earliest, "date");
  await assertColumns(summary, engine, {
    type: ["i32", "date"],
    mean: [2, null],
    earliest: [null, early],
    latest: [null, late],
  });
});
