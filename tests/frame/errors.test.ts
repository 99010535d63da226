import assert from "node:assert/strict";
import {
  type Columns,
  count,
  type DataFrame,
  desc,
  fromColumns,
  gpu,
  least,
  lit,
  tagged,
  wgsl,
  when,
} from "../../mod.ts";
import { assertColumns } from "./support.ts";
// The errors that the compiler must report.
import type {} from "./typed_script.ts";

// Scripts run unchecked under `deno run`, so these calls ignore the static types.
// deno-lint-ignore no-explicit-any
type Unchecked = any;

const frame: Unchecked = fromColumns({
  body_mass_g: [1, 2],
  species: ["a", "b"],
  flag: [true, false],
  id: [1n, 2n],
  seen: [new Date(0), null],
  shape: [{ tag: "Dot", value: 1 }, { tag: "Box", value: { side: 2 } }],
});

function refuses(cases: [run: () => unknown, kind: ErrorConstructor, message: RegExp][]): void {
  for (const [run, kind, message] of cases) {
    assert.throws(run, (error: Error) => {
      assert.match(error.message, /^Cannot /);
      assert.match(error.message, message);
      assert.equal(error.name, kind.name, error.message);
      return true;
    }, `nothing was thrown by ${run}`);
  }
}

const derive = (build: (c: Unchecked) => unknown) => () =>
  frame.derive((c: Unchecked) => ({ y: build(c) }));
const filter = (build: (c: Unchecked) => unknown) => () => frame.filter(build);

Deno.test("a wrong name fails when the verb is called, with the nearest right one", () => {
  const mass = /Did you mean "body_mass_g"\?/;
  refuses([
    [filter((c) => c.body_mas_g.gt(1)), RangeError, mass],
    [derive((c) => c.mass), RangeError, mass],
    [() => frame.select("Body_Mass_G"), RangeError, mass],
    [() => frame.drop("bdoy_mass_g"), RangeError, mass],
    [() => frame.rename({ mass: "g" }), RangeError, mass],
    [() => frame.groupBy("mass"), RangeError, mass],
    [() => frame.sort(desc("mass")), RangeError, mass],
    [() => frame.join(frame, { on: { id: "mass" } }), RangeError, /right frame.*"body_mass_g"/],
    [() => frame.column("mass"), RangeError, mass],
    [derive((c) => c.toString), RangeError, /no column "toString"/],
    [derive((c) => c.shape.as("box")), RangeError, /no tag "box". Did you mean "Box"/],
    [derive((c) => c.shape.as("Box").field("size")), RangeError, /Did you mean "side"/],
    [derive((c) => c.seen.truncate("months")), RangeError, /Did you mean "month"/],
    [derive((c) => c.id.sum({ skipMising: false })), RangeError, /Did you mean "skipMissing"/],
    [() => frame.join(frame, { on: "id", type: "left" }), RangeError, /no option "type"/],
    [() => frame.join(frame, { on: "id", how: "outer" }), RangeError, /no kind of join "outer"/],
    [() => frame.groupBy(/absent/), RangeError, /no column matches \/absent\//],
  ]);
});

Deno.test("JavaScript's operators do not fail silently", () => {
  const primitive = /turn body_mass_g into a JavaScript value/;
  refuses([
    [filter((c) => c.body_mass_g > 1), TypeError, primitive],
    [derive((c) => c.body_mass_g + 1), TypeError, primitive],
    [derive((c) => `${c.body_mass_g}`), TypeError, primitive],
    [derive((c) => Math.sqrt(c.body_mass_g)), TypeError, primitive],
    [filter((c) => c.id.gt(1) && c.id.lt(5)), TypeError, /id.gt\(1n\) was built and never used/],
    [filter((c) => c.flag && c.id.lt(5)), TypeError, /flag was built and never used/],
    [derive((c) => c.id.gt(1) ? "a" : "b"), TypeError, /never used/],
    [filter((c) => c.flag.and(c.species === "a")), TypeError, /species was built and never used/],
    [derive((c) => c.species === "a"), TypeError, /species was built and never used/],
    [
      filter((c) => c.id.gt(c["id"].mod(2n)).not() || c.flag),
      TypeError,
      /\|\| follows an expression/,
    ],
    [
      () => frame.derive((c: Columns) => ({ y: c.id ?? 0 })),
      TypeError,
      /\?\? follows an expression/,
    ],
    [filter((c) => !c.flag), TypeError, /use eq, ne and not/],
    [filter((c) => c.species === "a"), TypeError, /use eq, ne and not/],
    [filter((c) => void c.flag), TypeError, /to return an expression, found undefined/],
    [filter((c) => c.flag.and(c.flag, c.flag)), TypeError, /at most 1 argument, and was given 2/],
    [() => frame.filter((c: Columns) => c.flag, (c: Columns) => c.flag), TypeError, /one test/],
    [() => frame.derive((c: Unchecked) => c.y = 1), TypeError, /cannot be assigned/],
  ]);
});

Deno.test("a test that is used, however indirectly, is not refused", async () => {
  const outside = lit(1).eq(1), settings: Unchecked = {};
  const query = (frame as DataFrame)
    .derive((c) => ({ ...c, flag: c.flag.or(false) }))
    .filter((c) => c.species.ne(settings.skip ?? "c.id || 1").and(settings.test || c.id.gt(0)))
    .filter((c) => c.id.isIn([settings].map((c) => c.id || 1)))
    .filter((c) => when(c.flag, outside).otherwise(c.id.gt(5)))
    .derive((c) => {
      const { flag: _, ...others } = { ...c };
      return { n: Object.keys(others).length, has: "flag" in c };
    });
  await assertColumns(query.select("id", "n", "has"), "cpu", { id: [1n], n: [5], has: [true] });
});

Deno.test("a value of the wrong type fails when the verb is called", () => {
  refuses([
    [derive((c) => c.species.add(1)), TypeError, /expected a number, found species \(string\)/],
    [derive((c) => c.species.gt(1)), TypeError, /compare species \(string\) with 1/],
    [derive((c) => c.id.lower()), TypeError, /expected a string/],
    [derive((c) => c.id.year()), TypeError, /expected a date or timestamp/],
    [derive((c) => c.id.div(2).bitAnd(1)), TypeError, /expected an integer/],
    [derive((c) => c.id.fillMissing("a")), TypeError, /no type in common/],
    [derive((c) => c.seen.cast("f64")), TypeError, /no such conversion/],
    [derive((c) => c.seen.gt("3/4/2020")), SyntaxError, /not an ISO date/],
    [derive((c) => c.id.isIn("ab")), TypeError, /an array or a Set/],
    [derive((c) => c.id.eq(undefined)), TypeError, /found undefined/],
    [derive((c) => c.shape.match({ Dot: () => 1 })), TypeError, /no arm covers "Box"/],
    [derive((c) => c.shape.field("side")), TypeError, /take a member with as or match/],
    [derive((c) => tagged(frame.types.shape, "Dot", c.species)), TypeError, /expected i32/],
    [derive((c) => when(c.flag, 1)), TypeError, /End it with otherwise/],
    [filter((c) => c.id), TypeError, /expected a bool, found id \(i64\)/],
    [() => frame.groupBy("shape"), TypeError, /a key has no parts/],
    [() => frame.join(frame, { on: { id: "species" } }), TypeError, /no type in common/],
    [() => frame.concat(fromColumns({ id: ["a"] })), TypeError, /id \(i64\) and id \(string\)/],
    [() => frame.aggregate((c: Columns) => ({ y: c.id })), TypeError, /a value for each row/],
  ]);
});

Deno.test("a bad argument gets a sentence", () => {
  let stale: unknown;
  fromColumns({ id: ["a"] }).derive((c) => ({ y: stale = c.id }));
  const half = wgsl({ args: { x: "f32" }, returns: "f32", body: "return x / 2.0;" });
  refuses([
    [() => frame.filter("id > 1"), TypeError, /expected a callback/],
    [() => frame.derive(() => {}), TypeError, /to return an object/],
    [() => frame.derive(() => Promise.resolve({})), TypeError, /Promise/],
    [() => frame.derive(() => ({ __proto__: lit(1) })), TypeError, /\["__proto__"\]/],
    [derive(() => stale), TypeError, /built on a frame where it is string/],
    [derive(() => frame.column("id")), TypeError, /found an instance of Column/],
    [() => frame.derive((c: Columns) => c.id), TypeError, /found an instance of Expr/],
    [() => frame.select(["id"]), TypeError, /a column name or a RegExp/],
    [() => frame.rename({ id: "flag" }), RangeError, /two columns would be named "flag"/],
    [() => frame.groupBy("id").aggregate(() => ({ id: count() })), RangeError, /is a group key/],
    [() => frame.sort(), TypeError, /no column to order by/],
    [() => frame.sort("id", { descending: true }), TypeError, /a column name or desc\(name\)/],
    [() => frame.head(-1), RangeError, /whole number from 0, not -1/],
    [() => frame.slice(0.5), RangeError, /whole number, not 0.5/],
    [() => frame.topK("id"), TypeError, /k as a number/],
    [() => frame.join(frame), TypeError, /expected on as a name/],
    [() => frame.concat(Promise.resolve(frame)), TypeError, /Is an await missing\?/],
    [() => frame.pivotLonger("id", { namesTo: "flag" }), RangeError, /two columns/],
    [derive((c) => c.id.quantile(50)), RangeError, /from 0 to 1, not 50/],
    [derive((c) => c.id.rolling(0).sum()), RangeError, /from 1, not 0/],
    [derive((c) => c.species.extract(/a/)), RangeError, /has no group 1/],
    [derive((c) => c.species.parseDate("%Q")), SyntaxError, /%Q is not one of/],
    [derive((c) => (count as Unchecked)(c.id)), TypeError, /c.name.count\(\)/],
    [derive(() => least()), TypeError, /no values/],
    [derive(() => 2n ** 64n), RangeError, /does not fit in 64 bits/],
    [derive(() => half(1, 2)), TypeError, /takes 1 argument/],
    [() => wgsl({ args: { "x) {": "f32" }, returns: "f32", body: "" }), SyntaxError, /identifier/],
  ]);
});

Deno.test("bad options reject before anything runs", async () => {
  await assert.rejects(frame.collect({ engin: "cpu" }), /Did you mean "engine"/);
  await assert.rejects(frame.collect({ engine: "GPU" }), /no engine "GPU". Did you mean "gpu"/);
  await assert.rejects(frame.collect({ engine: Promise.resolve() }), /Is an await missing/);
  await assert.rejects(frame.collect("cpu"), /expected an object of options/);
  await assert.rejects(frame.toGpu({ signal: true }), /signal as an AbortSignal/);
  await assert.rejects(frame.collect({ onProgress: 1 }), /onProgress as a function/);
  await assert.rejects(frame.explain({ analyse: true }), /Did you mean "analyze"/);
  await assert.rejects(frame.pivotWider({ namesFrom: "id" }), /valuesFrom/);
  await assert.rejects(gpu({ profile: "fast" } as Unchecked), /no profile "fast"/);
  await assert.rejects(gpu({ memoryLimit: 0 }), /memoryLimit must be a whole number from 1/);
});

Deno.test("depth is refused past the limits, and runs up to them", async () => {
  const one = fromColumns({ x: [1] });
  const nested = (depth: number) =>
    one.derive((c) => ({
      x: Array(depth).fill(0).reduce((x) => x.add(1), c.x),
    }));
  await assertColumns(nested(1490), "cpu", { x: [1491] });
  assert.throws(() => nested(100_000), /more than 1500 operations deep/);

  let query = one.head(1);
  for (let i = 0; i < 990; i++) query = query.derive((c) => ({ x: c.x.add(1) }));
  await assertColumns(query, "cpu", { x: [991] });
  assert.throws(() => {
    for (let i = 0; i < 20; i++) query = query.head(1);
  }, /more than 1000 steps deep/);

  const doubled = one.derive((c) => ({
    x: Array(200).fill(0).reduce((x) => x.add(x), c.x.div(1)),
  }));
  await assertColumns(doubled, "cpu", { x: [2 ** 200] });
});
