import { deepStrictEqual, equal, match, ok, rejects } from "node:assert/strict";
import { cpuEngine } from "../../cpu/mod.ts";
import { planOf } from "../../frame/internal.ts";
import { fromColumns, type Query } from "../../mod.ts";
import type { Engine, Progress } from "../../plan/engine.ts";
import { printExpr } from "../../plan/print_expr.ts";
import { batchesOn, collectOn } from "../../run/query.ts";
import { testEngines } from "../support/engines.ts";
import { streamOf } from "./support.ts";

const rows = Array.from({ length: 100 }, (_, row) => row);
const frame = fromColumns({ x: rows, text: rows.map((row) => `t${row}`), unused: rows });
const total = (query: Query) => query.aggregate((c) => ({ x: c.x.sum() }));

testEngines("head stops reading and closes the source", async (engine) => {
  const { query, log } = streamOf(frame, [10]);
  const found = await query.filter((c) => c.x.ge(8)).select("x").head(3).collect({ engine });
  deepStrictEqual(found.column("x").toArray(), [8, 9, 10]);
  deepStrictEqual([log.read, log.open], [3, 0]);
});

Deno.test("a source is told the columns and tests of the query", async () => {
  const { query, log } = streamOf(frame, [10]);
  await total(query.filter((c) => c.text.ne("t1"))).collect({ engine: "cpu" });
  const asked = log.requests.map(({ columns, filters }) => [columns, filters.map(printExpr)]);
  deepStrictEqual(asked, [[["x", "text"], ['text.ne("t1")']]]);
  await query.head(50).filter((c) => c.x.gt(20)).collect({ engine: "cpu" });
  deepStrictEqual(log.requests[1].filters, []);
});

Deno.test("exactly one batch is read ahead of the one being computed", async () => {
  const { query, log } = streamOf(frame, [25]), begun: number[] = [];
  const slow: Engine = {
    ...cpuEngine,
    async collect(plan) {
      await new Promise((resolve) => setTimeout(resolve, 1));
      begun.push(log.read);
      return await cpuEngine.collect(plan);
    },
  };
  await collectOn(slow, planOf(query.filter((c) => c.x.gt(3))));
  deepStrictEqual(begun, [2, 3, 4, 4]);
});

Deno.test("a result comes out batch by batch, and may be left unfinished", async () => {
  const { query, log } = streamOf(frame, [10]);
  for await (const batch of batchesOn(cpuEngine, planOf(query.filter((c) => c.x.gt(3))))) {
    equal(batch.rowCount, 6);
    break;
  }
  deepStrictEqual([log.read, log.open], [2, 0]);
});

testEngines("cancelling or failing closes the source and frees the device", async (engine) => {
  const inUse = () => engine === "cpu" ? 0 : engine.bytesInUse, before = inUse();
  const reason = new Error("Cannot go on: the test says so"), right = frame.select("x").head(5);
  for (const how of ["signal", "source", "onProgress"]) {
    for (const verb of engine === "cpu" ? ["collect"] as const : ["collect", "toGpu"] as const) {
      const controller = new AbortController();
      const { query, log } = streamOf(frame, [10], (batch) => {
        if (batch === 4 && how === "signal") controller.abort(reason);
        if (batch === 4 && how === "source") throw reason;
      });
      const onProgress = ({ done }: Progress) => {
        if (done === 50 && how === "onProgress") throw reason;
      };
      const joined = query.select("x").join(right, { on: "x", how: "left" });
      await rejects(joined[verb]({ engine, signal: controller.signal, onProgress }), reason);
      deepStrictEqual([log.read, log.open, inUse()], [5, 0, before]);
    }
  }
});

testEngines("progress only rises, and ends at the total", async (engine) => {
  const { query } = streamOf(frame, [40]);
  const progressOf = async (of: Query) => {
    const seen: string[] = [];
    await of.collect({ engine, onProgress: (p) => seen.push(`${p.done}/${p.total} ${p.unit}`) });
    return seen.join(", ");
  };
  equal(await progressOf(total(query)), "40/100 rows, 80/100 rows, 100/100 rows");
  match(await progressOf(query.concat(query)), /100\/100 rows, 140\/200 .* 200\/200 rows$/);
  equal(await progressOf(total(frame.select("x"))), "100/100 rows");
});

testEngines("a file that fits is read once, however often the query uses it", async (engine) => {
  const { query, log } = streamOf(frame, [10]), x = query.select("x");
  deepStrictEqual((await total(x.concat(x)).collect({ engine })).toRows(), [{ x: 9900 }]);
  equal(log.requests.length, 1);
});

testEngines("explain reads only a first batch to show the shaders", async (engine) => {
  const { query, log } = streamOf(frame, [10]), kept = query.filter((c) => c.x.gt(3));
  equal((await total(kept).explain({ engine, wgsl: true })).includes("@compute"), engine !== "cpu");
  ok(log.read <= 2 && log.open === 0);
});
