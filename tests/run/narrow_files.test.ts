import { deepStrictEqual, ok } from "node:assert/strict";
import { planOf } from "../../frame/internal.ts";
import { fromColumns, scanParquet, writeParquet } from "../../mod.ts";
import type { ScanNode } from "../../plan/plan.ts";
import { scratch } from "../io/files_support.ts";
import { testEngines } from "../support/engines.ts";

testEngines("a join's small side skips the parts of a file that cannot match", async (engine) => {
  using files = scratch();
  const day = Int32Array.from({ length: 4000 }, (_, row) => row >> 2),
    path = files.path("a.parquet");
  await writeParquet(fromColumns({ day, n: day.map((_, row) => row % 4) }), path, {
    rowGroupSize: 200,
  });
  const scan = await scanParquet(path), { source } = planOf(scan) as ScanNode;
  ok(source.kind === "stream");
  const { stream } = source, batches = stream.batches.bind(stream);
  let read = 0;
  stream.batches = async function* (request) {
    for await (const batch of batches(request)) {
      read += batch.rowCount;
      yield batch;
    }
  };

  const days = fromColumns({ day: [3, 510, 520, 990], kind: [0, 1, 1, 0] });
  for (const [kind, n] of [[1, 10], [2, null]]) {
    const joined = days.join(scan, { on: "day" }).filter((c) => c.kind.eq(kind).and(c.n.gt(1)));
    const total = await joined.aggregate((c) => ({ n: c.n.sum() })).collect({ engine });
    deepStrictEqual(total.toRows(), [{ n }]);
  }
  // A device may decode the file itself, and then the host reads no batch.
  ok(read === 200 || engine !== "cpu" && read === 0, `${read} rows were read`);
});
