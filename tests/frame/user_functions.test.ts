import assert from "node:assert/strict";
import { column, fromColumns, wgsl } from "../../mod.ts";
import { testGpus } from "../support/engines.ts";
import { assertColumns } from "./support.ts";

const N = null;
const frame = fromColumns({ x: column([3, 8, N, 20, 5], "f32"), y: [4, 6, 1, N, 12] });

const squares = wgsl({
  args: { a: "f32", b: "f32" },
  returns: "f32",
  body: "return a * a + b * b;",
});
const previous = wgsl({
  args: { xs: { column: "f32" } },
  returns: "f32",
  body: "if (row == 0u || !xs_present(row - 1u)) { return f32(rowCount); } return xs(row - 1u);",
});
const proclaimed = wgsl({
  args: { xs: { column: "f32" } },
  returns: "bool",
  body: "return xs_present(row) && xs(row) > 5.0;",
  copyableArguments: true,
});

testGpus("a function of values gives missing for a missing argument", async (engine) => {
  const query = frame.derive((c) => ({ d: squares(c.x, c.y).sqrt() })).select("d");
  await assertColumns(query, engine, { d: [5, 10, N, N, 13] });
  assert.match(await query.explain({ engine }), /wgsl\(x, y\) is copyable, since it takes values/);
});

testGpus(
  "a function that reads its neighbours is not changed by a later filter",
  async (engine) => {
    const query = frame.derive((c) => ({ before: previous(c.x) }));
    await assertColumns(query.select("before"), engine, { before: [5, 3, 8, 5, 20] });
    const filtered = query.filter((c) => c.y.gt(4)).select("before");
    await assertColumns(filtered, engine, { before: [3, 20] });
    await assertColumns(query.slice(1, 3).select("before"), engine, { before: [3, 8] });
    assert.match(await filtered.explain({ engine }), /wgsl\(x\) is not copyable/);
  },
);

testGpus(
  "a column's index may be signed, and beyond either end nothing is present",
  async (engine) => {
    const around = wgsl({
      args: { xs: { column: "f32" } },
      returns: "f32",
      body: `let i = i32(row); // 1) before, 2) after: xs(
      return select(100.0, xs(i - 1), xs_present(i - 1)) + xs( /* ) */ (row + 1u));`,
    });
    await assertColumns(frame.derive((c) => ({ z: around(c.x) })).select("z"), engine, {
      z: [108, 3, 28, 105, 20],
    });
  },
);

testGpus("a function reads more whole columns than a pass has bindings", async (engine) => {
  const whole = { column: "i32" } as const;
  const next = wgsl({
    args: { a: whole, b: whole, c: whole, d: whole, e: whole },
    returns: "i32",
    body: "let i = row + 1u; return a(i) + b(i) + c(i) + d(i) + select(0, 7, e_present(i));",
  });
  using wide = await fromColumns({
    a: [N, -1, 2],
    b: [1, N, 300],
    c: [1, 70_000, N],
    d: [N, 10, 20],
    e: [1, N, 1],
  }).toGpu({ engine });
  const query = wide.derive((c) => ({ z: next(c.a, c.b, c.c, c.d, c.e) })).select("z");
  await assertColumns(query, engine, { z: [70_009, 329, 0] });
});

testGpus("a proclaimed function lets filters pass", async (engine) => {
  const query = frame.derive((c) => ({ big: proclaimed(c.x) })).filter((c) => c.y.gt(4));
  await assertColumns(query.select("big"), engine, { big: [true, false] });
  const text = await query.explain({ engine });
  assert.match(text, /is copyable, as proclaimed/);
  assert.match(text, /project .*wgsl\(x\)\n +filter y.gt\(4\)/);
});

testGpus("a function that does not compile throws the compiler's message", async (engine) => {
  const broken = wgsl({ args: { a: "f32" }, returns: "f32", body: "return a + nowhere;" });
  await assert.rejects(frame.derive((c) => ({ z: broken(c.x) })).collect({ engine }), /nowhere/);
});

Deno.test("the CPU refuses WGSL", async () => {
  await assert.rejects(frame.derive((c) => ({ z: squares(c.x, 1) })).collect({ engine: "cpu" }), {
    name: "TypeError",
    message: /Cannot run wgsl\(x, 1\) on the CPU: a WGSL function runs on the GPU alone/,
  });
});
