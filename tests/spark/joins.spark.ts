import assert from "node:assert/strict";
import { type Frame, fromColumns } from "../../mod.ts";
import { assertAgrees, testCluster } from "./server.ts";

const left = fromColumns({ k: ["a", "b", null, "a", "a"], t: [5, 1, 3, null, 2] }) as Frame;
const right = fromColumns({ k: ["a", "a", "b", "a"], t: [4, 1, 2, 4], v: [1, 2, 3, 5] }) as Frame;

testCluster("as-of and cross joins, and kept keys", async (cluster) => {
  const queries = {
    backward: left.joinAsOf(right, { on: "t" }),
    nearest: left.joinAsOf(right, { on: "t", by: "k", direction: "nearest", tolerance: 1 }),
    cross: left.join(right, { how: "cross" }),
    keepKeys: left.join(right, { on: "k", how: "full", keepKeys: true }),
  };
  for (const [name, query] of Object.entries(queries)) {
    await assertAgrees(query, query, cluster, name);
  }
});

testCluster("a join with where and linearModel are refused by name", async (engine) => {
  const joined = left.join(right, { where: (l, r) => l.t.lt(r.t) });
  await assert.rejects(joined.collect({ engine }), /Cannot run a join with where on Spark/);
  const model = right.linearModel({ y: "v", x: ["t"], engine });
  await assert.rejects(model, /Cannot run linearModel on Spark/);
});
