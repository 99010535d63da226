import { deepStrictEqual, rejects } from "node:assert/strict";
import { join } from "node:path";
import { count, fromColumns, readCsv } from "../../mod.ts";
import { assertColumns } from "../support/compare.ts";
import { type TestEngine, testEngines, testGpus } from "../support/engines.ts";
import {
  type ColumnFacts,
  DATASETS,
  FOLDER,
  groupedAnswer,
  groupedQuery,
  NOT_UTF8,
  readDataset,
} from "../support/rdatasets.ts";
import { NUMBERS, type Value } from "./edges.ts";
import { brieflyOn } from "./depth.ts";

brieflyOn("native");

if (Object.keys(DATASETS).length === 0) {
  Deno.test.ignore("left out: the Rdatasets files were not found; set LACUNA_RDATASETS", () => {});
} else {
  Deno.test("a file that is not UTF-8 names the encoding option", () =>
    rejects(readCsv(join(FOLDER, NOT_UTF8)), /encoding/));

  testGpus("neuro.V1 goes to the GPU and back with its missing values", async (engine) => {
    const original = (await readDataset("boot/neuro.csv")).column("V1");
    using onGpu = await original.toGpu({ engine });
    const back = await onGpu.toHost();
    deepStrictEqual(back.missingCount, 429);
    deepStrictEqual(back.toArray(), original.toArray());
  });
}

/** Each column has a query of its own, under one name, so that few shaders are compiled. */
async function checkColumn(engine: TestEngine, x: Value, facts: ColumnFacts, context: string) {
  const { kind, ...figures } = facts;
  deepStrictEqual(NUMBERS.includes(x.type) ? "number" : x.type, kind, context);
  const result = await fromColumns({ x }).aggregate((c: Value) => ({
    missing: count().sub(c.x.count()),
    ...kind === "number"
      ? { sum: c.x.sum(), min: c.x.min(), max: c.x.max() }
      : { distinct: c.x.countDistinct() },
  })).collect({ engine });
  const expected = Object.entries(figures).map(([name, value]) => ({ name, values: [value] }));
  assertColumns(result, expected, context);
}

for (const [file, { rows, width, columns, grouped }] of Object.entries(DATASETS)) {
  testEngines(`Rdatasets ${file}`, async (engine) => {
    const frame = await readDataset(file);
    deepStrictEqual([frame.rowCount, frame.columnNames.length], [rows, width]);
    for (const [name, facts] of Object.entries(columns)) {
      await checkColumn(engine, frame.column(name), facts, name);
    }
    if (grouped === null) return;
    const result = await groupedQuery(frame, grouped).collect({ engine });
    assertColumns(result, groupedAnswer(grouped), `Grouped by ${grouped.key}`);
  });
}
