import { deepStrictEqual, rejects } from "node:assert/strict";
import { cpuEngine } from "../../cpu/mod.ts";
import { frameOfTable, planOf } from "../../frame/internal.ts";
import { column, count, fromColumns, lit, wgsl, when } from "../../mod.ts";

const engine = "cpu";

Deno.test("the CPU engine refuses WGSL", async () => {
  const twice = wgsl({ args: { x: "i32" }, returns: "i32", body: "return 2 * x;" });
  const plan = planOf(fromColumns({ x: [1] }).derive((c) => ({ y: twice(c.x) })));
  await rejects(cpuEngine.collect(plan), /^TypeError: Cannot run a wgsl\(\) function on the CPU/);
  await rejects(cpuEngine.explain(plan), /Use engine "gpu"/);
});

Deno.test("a join too large is refused with its row count", async () => {
  for (const [rows, total] of [[200_000, "40,000,000,000"], [40_000, "1,600,000,000"]] as const) {
    const side = fromColumns({ k: new Int32Array(rows), v: new Float64Array(rows) });
    const message = new RegExp(`^Cannot join: the result would have ${total} rows`);
    await rejects(side.join(side, { on: "k" }).collect({ engine }), { message });
  }
});

Deno.test("a step refuses more rows than it can number", async () => {
  const half = frameOfTable({ rowCount: 2 ** 30, columns: new Map() });
  const counted = half.concat(half).aggregate(() => ({ n: count() }));
  await rejects(
    counted.collect({ engine }),
    /Cannot run concat: it would take 2,147,483,648 rows/,
  );
});

Deno.test("a row fails only on the tests and the value that it reaches", async () => {
  const frame = fromColumns({ t: ["1", "x", "y", null] });
  const parsed = (first: string[]) =>
    frame.derive((c) => ({
      n: when(c.t.isIn(first), -1).when(c.t.cast("i32").gt(0), c.t.cast("i32")).otherwise(lit(0)),
    })).collect({ engine });
  deepStrictEqual((await parsed(["x", "y"])).column("n").toArray(), [1, -1, -1, 0]);
  await rejects(parsed(["x"]), /"y" does not read as i32/);
});

Deno.test("only a window's own total can overflow", async () => {
  const most = 2n ** 63n - 1n,
    frame = fromColumns({ x: column([most, -most, most, -1n, 2n], "i64") });
  const rolled = await frame.derive((c) => ({ s: c.x.rolling(2).sum() })).collect({ engine });
  deepStrictEqual(rolled.column("s").toArray(), [most, 0n, 0n, most - 1n, 1n]);
  await rejects(
    frame.derive((c) => ({ s: c.x.cumSum() })).collect({ engine }),
    /^RangeError: Cannot compute .*cumSum.*does not fit in i64/,
  );
});

Deno.test("a timer can cancel a long query between its steps", async () => {
  let query = fromColumns({ x: Float64Array.from({ length: 200_000 }, (_, i) => Math.sin(i)) })
    .sort("x");
  for (let i = 0; i < 200; i++) query = query.derive((c) => ({ x: c.x.cumSum().sin() }));
  await rejects(cpuEngine.collect(planOf(query), { signal: AbortSignal.timeout(1) }), {
    name: "TimeoutError",
  });
});

Deno.test("a side whose keys all have a missing part matches nothing", async () => {
  const left = fromColumns({ a: [0.5, 1e300, 2], b: [1.5, -1e300, 3] });
  const right = fromColumns({ a: [0.5, 1e300], b: column([null, null], "f64") });
  const joined = await left.join(right, { on: ["a", "b"], how: "full" }).collect({ engine });
  deepStrictEqual(joined.column("b").toArray(), [1.5, -1e300, 3, null, null]);
});
