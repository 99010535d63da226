import { rejects } from "node:assert/strict";
import { type Frame, fromColumns } from "../../mod.ts";
import { assertAgrees, testCluster } from "./server.ts";

const rows: Frame = fromColumns({
  k: [3, 1, 2, 1],
  text: ["a;b", null, "", "c"],
  xs: [[1, null], [], null, [4]],
}) as Frame;

testCluster("lists go through Spark, and the last steps on them run here", async (engine) => {
  const sorted = rows.sort("k");
  const queries: Record<string, Frame> = {
    sorted,
    first: rows.groupBy("k").aggregate((c) => ({ xs: c.xs.first() })),
    filled: rows.derive((c) => ({ xs: c.xs.fillMissing(c.xs.lag()) })),
    sizes: sorted.derive((c) => ({ n: c.xs.length(), last: c.xs.get(-1) })),
    exploded: sorted.derive((c) => ({ text: c.text.split(";") })).explode("text"),
  };
  for (const [name, query] of Object.entries(queries)) {
    await assertAgrees(query, query, engine, name);
  }
});

testCluster("any other work on lists is refused by name", async (engine) => {
  const refused = (query: Frame, name: RegExp) => rejects(query.collect({ engine }), name);
  await refused(rows.explode("xs").sort("xs"), /cannot compute explode xs/);
  await refused(
    rows.derive((c) => ({ n: c.xs.length() })).sort("n"),
    /cannot compute xs.length\(\)/,
  );
  await refused(rows.aggregate((c) => ({ k: c.k.list() })), /cannot compute k.list\(\)/);
});
