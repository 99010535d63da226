import fc from "fast-check";
import { frameOfTable } from "../../frame/internal.ts";
import {
  readArrow,
  readJson,
  readParquet,
  writeArrow,
  writeJson,
  writeParquet,
} from "../../mod.ts";
import { arbitraryTable, seeded } from "../support/arbitrary_columns.ts";
import { assertFrame, written } from "./files_support.ts";

Deno.test("every type survives Parquet", async () => {
  const options = fc.record({
    compression: fc.constantFrom(...["none", "snappy", "gzip", "zstd"] as const),
    rowGroupSize: fc.constantFrom(7, 16, 1000),
  }, { noNullPrototype: true });
  await fc.assert(
    fc.asyncProperty(arbitraryTable(), options, async ({ table, samples }, options) => {
      const bytes = await written((target) => writeParquet(frameOfTable(table), target, options));
      assertFrame(await readParquet(bytes), samples);
    }),
    seeded(100),
  );
});

Deno.test("every type survives Arrow IPC, as a file and as a stream", async () => {
  const formats = fc.constantFrom("file" as const, "stream" as const);
  await fc.assert(
    fc.asyncProperty(arbitraryTable(), formats, async ({ table, samples }, format) => {
      const bytes = await written((target) => writeArrow(frameOfTable(table), target, { format }));
      assertFrame(await readArrow(bytes), samples);
    }),
    seeded(100),
  );
});

Deno.test("every type survives JSON under the same types, as an array and as lines", async () => {
  await fc.assert(
    fc.asyncProperty(arbitraryTable(), fc.boolean(), async ({ table, samples }, lines) => {
      const frame = frameOfTable(table);
      const bytes = await written((target) => writeJson(frame, target, { lines }));
      const text = new TextDecoder().decode(bytes);
      for (const part of lines ? text.split("\n").slice(0, -1) : [text]) JSON.parse(part);
      assertFrame(await readJson(bytes, { types: frame.types, lines }), samples);
    }),
    seeded(150),
  );
});
