import { join } from "node:path";
import { assertColumns, within } from "../support/compare.ts";
import {
  DATASETS,
  FOLDER,
  groupedAnswer,
  groupedQuery,
  NOT_UTF8,
  readDataset,
} from "../support/rdatasets.ts";
import { Random, runs, SEED } from "../support/random.ts";
import { assertAgrees, testCluster } from "./server.ts";

const files = Object.keys(DATASETS);
if (files.length === 0) {
  Deno.test.ignore("left out: the Rdatasets files were not found; set LACUNA_RDATASETS", () => {});
} else {
  testCluster("the grouped queries of the Rdatasets files", async (engine) => {
    for (const [file, { grouped }] of Object.entries(DATASETS)) {
      if (grouped === null) continue;
      const result = await groupedQuery(await readDataset(file), grouped).collect({ engine });
      const answer = groupedAnswer(grouped)
        .map((column) => column.name === " sum" ? { ...column, near: within(1e-12) } : column);
      assertColumns(result, answer, file);
    }
  });

  testCluster("Spark reads Rdatasets files as the local reader does", async (cluster) => {
    for (const file of new Random(SEED).sample(files, runs(2))) {
      const encoding = file === NOT_UTF8 ? "windows-1252" : undefined;
      const scan = await cluster.scanCsv(join(FOLDER, file), { encoding });
      await assertAgrees(
        scan.sort("rownames"),
        (await readDataset(file)).sort("rownames"),
        cluster,
        file,
      );
    }
  });
}
