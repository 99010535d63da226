// The main job, as a project that has installed the package runs it, on Deno or on Node.
// `scripts/package-test` copies this file there, and gives it a file that is large enough for workers.

import { count, readCsv, readParquet, writeParquet } from "@lacuna/lacuna";
import assert from "node:assert/strict";
import process from "node:process";
import { inspect } from "node:util";
import { z } from "zod";

// The reader does without workers that fail to load, so their replies are counted.
let parsedByWorkers = 0;
function countReply({ reply }: { reply?: { rows: number }[] }): void {
  if (reply?.[0]?.rows) parsedByWorkers++;
}
if ("Worker" in globalThis) {
  // Some packages replace the class like this too.
  globalThis.Worker = class extends Worker {
    constructor(url: string | URL, options?: WorkerOptions) {
      super(url, options);
      this.addEventListener("message", ({ data }) => countReply(data));
    }
  };
} else {
  process.on(
    "worker",
    (worker: unknown) => (worker as NodeJS.EventEmitter).on("message", countReply),
  );
}

const [path, repeatsText, adapter] = process.argv.slice(2);

const schema = z.object({
  species: z.string(),
  sex: z.string().nullable(),
  bill_length_mm: z.number().nullable(),
  bill_depth_mm: z.number().nullable(),
  body_mass_g: z.int32().nullable(),
});
const penguins = await readCsv(path, { schema });
assert.ok(parsedByWorkers > 0, "No worker parsed a block");

const heavy = penguins
  .filter((c) => c.body_mass_g.gt(3500).and(c.sex.isPresent()))
  .derive((c) => ({ ratio: c.bill_length_mm.div(c.bill_depth_mm) }))
  .groupBy("species", "sex")
  .aggregate((c) => ({ n: count(), ratio: c.ratio.mean() }));

const repeats = Number(repeatsText);
const expected = [
  { species: "Adelie", sex: "male", n: 2 * repeats, ratio: 2.25 },
  { species: "Gentoo", sex: "female", n: repeats, ratio: 3 },
];
for (const engine of ["auto", "cpu", "gpu"] as const) {
  if (engine === "gpu" && adapter === "no-webgpu") {
    await assert.rejects(heavy.collect({ engine }), /npm install webgpu/);
    continue;
  }
  const rows: { species: string; n: number; ratio: number | null }[] =
    (await heavy.collect({ engine })).toRows();
  assert.deepEqual(rows, expected);
}

// Parquet needs the packages that load on first use.
const { readable, writable } = new TransformStream<Uint8Array>();
const [copy] = await Promise.all([readParquet(readable), writeParquet(heavy, writable)]);
assert.deepEqual(copy.toRows(), expected);
assert.match(inspect(copy), /Gentoo +female/);

// @ts-expect-error The package's types know the columns.
assert.throws(() => penguins.filter((c) => c.body_mass.gt(0)), /body_mass_g/);
// @ts-expect-error They know that text is no number.
assert.throws(() => penguins.derive((c) => ({ root: c.species.sqrt() })));
